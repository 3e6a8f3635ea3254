//! What scene files can say, and how their mistakes are reported.

use std::fs;

use proptest::prelude::*;
use rockfall::{
    Action, Body, Grid, Lock, Material, Scene, SceneFile, Settings, Shape, VectorField, Water, Waves, Wind, Zone,
    glam::{Quat, Vec3},
};

const BALL: &str = "[[body]]\nname = \"ball\"\nshape = { type = \"sphere\", radius = 1 }\n";

fn ball() -> Body {
    Body::dynamic(Shape::sphere(1.0)).name("ball")
}

#[track_caller]
pub fn assert_same(read: rockfall::Result<Scene>, built: Scene) {
    assert_eq!(format!("{:#?}", read.unwrap()), format!("{built:#?}"));
}

#[track_caller]
pub fn assert_refused<T>(result: rockfall::Result<T>, words: &[&str]) {
    let Err(error) = result else { panic!("accepted, where {words:?} was expected") };
    assert!(error.is_bad_input());
    let message = error.to_string();
    assert!(words.iter().all(|word| message.contains(word)), "one of {words:?} is not in: {message}");
}

const BODIES: &str = r##"
version = 1
[world]
gravity = [0, -1.5, 0]
rate = 120
seed = 7
sleep = false
duration = 2.5
substeps = 6
[material.stone]
density = 2400
friction = 0.6
restitution = 0.1
rolling_friction = 0.05
[[static]]
shape = { type = "mesh", vertices = [[0, 0, 0], [1, 0, 0], [0, 1, 0]], triangles = [[0, 1, 2]], up = "z" }
material = { friction = 0 }
color = [0, 0.5, 1]
[[body]]
name = "log"
shape = { type = "capsule", radius = 0.2, height = 2 }
material = "stone"
position = [1e7, 2, 3]
rotation = "random"
color = "#ff0033"
grid = { count = [2, 3, 4], spacing = [1, 2, 3], jitter = 0.1 }
velocity = [1, 0, 0]
velocity_jitter = 0.5
angular_velocity = [0, 1, 0]
mass = 5
drag = 0.1
angular_drag = 0.2
lifetime = 9
force = [0, 0, 1]
max_speed = 30
lock = ["z", "rx"]
drive = [3, 0, 0]
layers = [1, 31]
mask = [0, 2]
[[body]]
shape = { type = "hull", points = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], scale = [2, 3, 4] }
kinematic = true
rotation = [0, 1, 0, 0]
"##;

#[test]
fn a_file_says_all_that_the_body_builders_do() {
    let settings = Settings::default().gravity([0.0, -1.5, 0.0]).rate(120.0).seed(7).sleep(false).duration(2.5);
    let log = Body::dynamic(Shape::capsule(0.2, 2.0))
        .name("log")
        .material(Material::default().density(2400.0).friction(0.6).restitution(0.1).rolling_friction(0.05))
        .position([1e7, 2.0, 3.0])
        .random_rotation()
        .color([1.0, 0.0, 0.2])
        .grid(Grid::new([2, 3, 4], [1.0, 2.0, 3.0]).jitter(0.1))
        .velocity(Vec3::X)
        .velocity_jitter(0.5)
        .angular_velocity(Vec3::Y)
        .mass(5.0)
        .drag(0.1)
        .angular_drag(0.2)
        .lifetime(9.0)
        .force(Vec3::Z)
        .max_speed(30.0)
        .lock([Lock::Z, Lock::Rx])
        .drive([3.0, 0.0, 0.0])
        .layers(2 | 1 << 31)
        .mask(5);
    let hull = Shape::hull([[0.0; 3], [2.0, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0, 0.0, 4.0]]).unwrap();
    let mesh = Shape::mesh([[0.0, 0.0, -0.0], [1.0, 0.0, -0.0], [0.0, 0.0, -1.0]], &[[0, 1, 2]]).unwrap();
    let built = Scene::new()
        .settings(settings.substeps(6))
        .body(log)
        .body(Body::kinematic(hull).rotation(Quat::from_xyzw(0.0, 1.0, 0.0, 0.0)))
        .body(Body::fixed(mesh).material(Material::default().friction(0.0)).color([0.0, 0.5, 1.0]));
    assert_same(Scene::parse(BODIES), built);
}

const ZONES_AND_ACTIONS: &str = r#"
action = [
    { time = 1, do = "impulse", target = "ball", value = [1, 0, 0] },
    { time = 2, do = "set_velocity", target = "ball", value = [0, 1, 0] },
    { time = 3, do = "teleport", target = "sea", value = [0, 0, 1] },
    { time = 4, do = "explode", position = [1, 2, 3], radius = 4, speed = 5 },
    { time = 5, do = "remove", target = "ball" },
]
[[zone]]
name = "sea"
shape = { type = "box", size = [8, 2, 8] }
position = [0, -1, 0]
mask = [3]
drag = 1
acceleration = [0, 1, 0]
force = [1, 0, 0]
attract = { point = [1, 2, 3], acceleration = -4 }
lift = 20
[zone.water]
density = 1025
flow = [0, 0, 1]
drag = 3
min_size = 0.1
waves = { height = 0.5, length = 10, direction = [0, 0, 1] }
field = { count = [2, 1, 1], spacing = 4, file = "current.csv" }
[[zone]]
[zone.wind]
velocity = [1, 0, 0]
density = 1
turbulence = 2
eddy_size = 3
field = { count = [1, 1, 1], spacing = [1, 2, 3], origin = [0, 1, 0], vectors = [[0, 0, 1]] }
"#;

#[test]
fn a_file_says_all_that_the_zone_and_action_builders_do() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("current.csv"), "u,v,w\n1, 0, 0\n\n0 1 0 # up\n").unwrap();
    fs::write(folder.path().join("sea.toml"), format!("{ZONES_AND_ACTIONS}{BALL}")).unwrap();
    let water = Water::default().density(1025.0).flow(Vec3::Z).drag(3.0).min_size(0.1);
    let current = VectorField::new([2, 1, 1], [4.0; 3], [Vec3::X, Vec3::Y]);
    let sea = Zone::new(Shape::cuboid([8.0, 2.0, 8.0]))
        .name("sea")
        .position([0.0, -1.0, 0.0])
        .mask(8)
        .drag(1.0)
        .acceleration(Vec3::Y)
        .force(Vec3::X)
        .attract([1.0, 2.0, 3.0], -4.0)
        .lift(20.0)
        .water(water.waves(Waves::new(0.5, 10.0).direction(Vec3::Z)).field(current));
    let gusts = VectorField::new([1, 1, 1], [1.0, 2.0, 3.0], [Vec3::Z]).origin(Vec3::Y);
    let wind = Wind::default().velocity(Vec3::X).density(1.0).turbulence(2.0).eddy_size(3.0).field(gusts);
    let built = Scene::new()
        .body(ball())
        .zone(sea)
        .zone(Zone::everywhere().wind(wind))
        .action(Action::impulse(1.0, "ball", Vec3::X))
        .action(Action::set_velocity(2.0, "ball", Vec3::Y))
        .action(Action::teleport(3.0, "sea", [0.0, 0.0, 1.0]))
        .action(Action::explode(4.0, [1.0, 2.0, 3.0], 4.0, 5.0))
        .action(Action::remove(5.0, "ball"));
    assert_same(Scene::load(folder.path().join("sea.toml")), built);

    fs::write(folder.path().join("current.csv"), "1 0 0\n0 1\n").unwrap();
    assert_refused(Scene::load(folder.path().join("sea.toml")), &["current.csv", "line 2"]);
}

#[test]
fn text_is_read_as_editors_save_it() {
    let folder = tempfile::tempdir().unwrap();
    let text = BALL.replace("ball", "Kügel 球").replace("sphere", "Sphere").replace('\n', "\r\n");
    let marked = format!("\u{feff}{text}");
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
    let (little, big) = (u16::to_le_bytes, u16::to_be_bytes);
    for bytes in [marked.clone().into(), utf16(&marked, little), utf16(&marked, big), utf16(&text, little)] {
        let path = folder.path().join("é scene.toml");
        fs::write(&path, bytes).unwrap();
        assert_same(Scene::load(path), Scene::new().body(ball().name("Kügel 球")));
    }
}

#[test]
fn mistakes_give_the_line_the_key_and_the_nearest_word() {
    let cases: &[(&str, &[&str])] = &[
        ("postion = [0, 1, 0]", &["scene:4:", "`body.postion`", "`position`", "4 | postion = [0, 1, 0]"]),
        ("position = [0, 1]", &["scene:4:", "position", "a list of 3 numbers"]),
        ("\nvelocity = [nan, 0, 0]", &["scene:5:", "body \"ball\"", "`velocity`"]),
        ("rotation = [0, 0, 0, 0]", &["scene:4:", "`rotation`"]),
        ("layers = [32]", &["layers", "0 to 31"]),
        ("color = \"red\"", &["color", "#rrggbb"]),
        ("lock = [\"rw\"]", &["lock", "\"rw\"", "\"rx\""]),
        ("grid = { count = [100000, 100000, 100000], spacing = 1 }", &["scene:4:", "grid.count"]),
        ("material = \"stne\"\n[material.stone]", &["scene:4:", "\"stne\"", "\"stone\""]),
        ("[material.stone]\ndensity = -1", &["scene:5:", "density"]),
        ("[[body]]\nshape = { type = \"spere\" }", &["scene:5:", "\"spere\"", "\"sphere\""]),
        ("[[body]]\nshape = { type = \"sphere\", raduis = 1 }", &["raduis", "`radius`"]),
        ("[[body]]\nshape = { type = \"sphere\" }", &["needs the key `radius`"]),
        ("[[body]]\n[body.shape]\ntype = \"sphere\"\nradius = -1", &["scene:7:", "shape.radius"]),
        ("[[body]]\nshape = { type = \"hull\", points = [[0, 0, 0]] }", &["scene:5:", "no volume"]),
        ("[[zone]]\nname = \"air\"\nwind = { density = -1 }", &["scene:6:", "zone \"air\"", "wind.density"]),
        ("[[action]]\ntime = 1\ndo = \"remove\"\ntarget = \"bal\"", &["scene:7:", "\"bal\"", "\"ball\""]),
        ("[zone]", &["[[zone]]"]),
        ("[wrld]", &["scene:4:", "`world`"]),
        ("[world]\nrate = 0", &["scene:5:", "`rate`"]),
        ("mass = ", &["scene:4:", "not valid TOML"]),
    ];
    for (mistake, words) in cases {
        assert_refused(Scene::parse(&format!("{BALL}{mistake}\n")), words);
    }
}

#[test]
fn a_newer_version_is_refused_before_its_keys() {
    assert_refused(Scene::parse("novelty = 1\nversion = 2"), &["scene:2:", "newer Rockfall"]);
}

#[test]
fn overrides_change_add_and_pick_by_name_or_number() {
    let file = SceneFile::from_text(&format!("{BALL}{BALL}{}", BALL.replace("ball", "big ball")))
        .set("world.rate", "120")
        .set("body.ball.mass", "3")
        .set("body.\"big ball\".shape.radius", "2")
        .set("body.0.name", "first");
    let built = Scene::new()
        .settings(Settings::default().rate(120.0))
        .body(ball().mass(3.0).name("first"))
        .body(ball().mass(3.0))
        .body(Body::dynamic(Shape::sphere(2.0)).name("big ball"));
    assert_same(file.read(), built);
}

#[test]
fn a_mistaken_override_is_shown() {
    let set = |path, value| SceneFile::from_text(BALL).set(path, value).read();
    assert_refused(set("world.rate", "0"), &["world.rate=0", "`rate` must be"]);
    assert_refused(set("world.rat", "1"), &["world.rat=1", "`rate`"]);
    assert_refused(set("body.bal.mass", "1"), &["\"bal\"", "\"ball\""]);
    assert_refused(set("body.ball.position", "[1, 2"), &["not a TOML value"]);
    assert_refused(set("body.ball.name.x", "1"), &["has no key `x`"]);
    assert_refused(set("", "1"), &["dotted path"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_file_is_valid_or_refused_with_its_line(
        at in 0..BODIES.len(),
        cut in 0..8_usize,
        junk in "[-0-9e\\[\\]{}\",.=é\n]{0,4}",
    ) {
        match Scene::parse(&format!("{}{junk}{}", &BODIES[..at], &BODIES[BODIES.len().min(at + cut)..])) {
            Ok(scene) => prop_assert!(scene.validate().is_ok()),
            Err(error) => prop_assert!(error.to_string().starts_with("scene:")),
        }
    }
}

#[test]
fn the_keys_for_games_and_artists_say_what_the_builders_do() {
    let text = r#"
        world = { shatter_delay = 0.1 }
        ignore = [{ a = "vase", b = "lift" }]
        action = [{ time = 1, do = "explode", position = [1, 2, 3], radius = 4, impulse = 50, mask = [1] }]
        joint = [{ type = "ball", a = "vase", b = "lift", local_anchor_a = [0, 1, 0], local_anchor_b = [1, 0, 0], local_axes = true }]
        [[body]]
        name = "vase"
        shape = { type = "box", size = [1, 1, 1] }
        material = { tag = 3 }
        shatter = { pieces = 9, speed = 2 }
        gravity_scale = 0.5
        inertia = [1, 2, 2.5]
        can_sleep = false
        model = 4
        user_data = 5
        [[body]]
        name = "lift"
        shape = { type = "box", size = [1, 1, 1] }
        kinematic = true
        one_way = true
        surface_velocity = [1, 0, 0]
        keyframes = [{ time = 0, position = [0, 1, 0] }, { time = 2, rotation = [0, 1, 0, 0] }]"#;
    let vase = Body::dynamic(Shape::cuboid([1.0; 3])).name("vase").material(Material::default().tag(3)).shatter(9, 2.0);
    let vase = vase.gravity_scale(0.5).inertia([1.0, 2.0, 2.5]).can_sleep(false).model(4).user_data(5);
    let turn = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
    let keys = [rockfall::Keyframe::at(0.0).position([0.0, 1.0, 0.0]), rockfall::Keyframe::at(2.0).rotation(turn)];
    let lift = Body::kinematic(Shape::cuboid([1.0; 3])).name("lift").one_way(true).surface_velocity(Vec3::X);
    let joint =
        rockfall::Joint::ball("vase").to("lift").local_anchor_a(Vec3::Y).local_anchor_b(Vec3::X).local_axes(true);
    let blast = Action::blast(1.0, rockfall::Blast::by_area([1.0, 2.0, 3.0], 4.0, 50.0).mask(2));
    let scene = Scene::new().settings(Settings::default().shatter_delay(0.1)).body(vase).body(lift.keyframes(keys));
    let scene = scene.ignore("vase", "lift").joint(joint).action(blast);
    // Checking cuts the vase's pieces, as reading does.
    scene.validate().unwrap();
    assert_same(Scene::parse(text), scene);
    assert_refused(Scene::parse(&text.replace("b = \"lift\"", "b = \"loft\"")), &["loft"]);
    assert_refused(Scene::parse(&text.replace("time = 2", "time = 0")), &["keyframes", "later"]);
    assert_refused(Scene::parse(&text.replace("kinematic = true", "")), &["kinematic"]);
}
