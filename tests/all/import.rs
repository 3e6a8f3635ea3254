//! Mesh files as tools write them.

pub mod gltf;

use std::fs;

use proptest::{prelude::*, test_runner::RngSeed};
use rockfall::{Backend, Body, MeshFile, Scene, Shape, World};

use crate::scene_file::{assert_refused, assert_same};

const POINTS: &str = "v 0 0 0\nv 0 0 2\nv 2 0 2\n";
const TRIANGLE: [[f32; 3]; 3] = [[0.0; 3], [0.0, 0.0, 2.0], [2.0, 0.0, 2.0]];

fn with_file<T>(name: &str, content: impl AsRef<[u8]>, read: impl FnOnce(MeshFile) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, content).unwrap();
    read(path.into())
}

fn load(
    name: &str,
    content: impl AsRef<[u8]>,
    make: fn(MeshFile) -> rockfall::Result<Shape>,
) -> rockfall::Result<Scene> {
    with_file(name, content, make).map(scene_of)
}

fn scene_of(shape: Shape) -> Scene {
    Scene::new().body(Body::fixed(shape))
}

/// The name of each object in a file, its volume in litres, and the x of its centre in millimetres.
fn objects(name: &str, content: impl AsRef<[u8]>) -> Vec<(String, i32, i32)> {
    let objects = with_file(name, content, |file| file.objects()).unwrap();
    let scene = objects.into_iter().fold(Scene::new(), |all, (name, hull)| all.body(Body::dynamic(hull).name(&name)));
    let mut world = World::new(&scene, Backend::Cpu).unwrap();
    let states = world.states().unwrap().into_iter();
    let round = |value: f64| value.round() as i32;
    states.map(|it| (world.name(it.id).unwrap().into(), round(it.mass.into()), round(it.position.x * 1e3))).collect()
}

fn text_stl(name: &str, triangles: &[[[f32; 3]; 3]]) -> String {
    let facet = |corners: &[[f32; 3]; 3]| {
        let vertices = corners.map(|[x, y, z]| format!("  vertex {x:e} {y:e} {z:e}\n")).concat();
        format!("facet normal 0 0 0\n outer loop\n{vertices} endloop\nendfacet\n")
    };
    format!("solid {name}\n{}endsolid {name}\n", triangles.iter().map(facet).collect::<String>())
}

fn binary_stl(count: u32) -> Vec<u8> {
    let numbers = [0.0; 3].iter().chain(TRIANGLE.as_flattened()).flat_map(|number| number.to_le_bytes());
    format!("{:80}", "solid though binary").bytes().chain(count.to_le_bytes()).chain(numbers).chain([0; 2]).collect()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn every_spelling_of_a_triangle_gives_the_same_mesh() {
    let triangle = Shape::mesh([[0.0; 3], [0.0, 0.0, 2.0], [2.0, 0.0, 2.0]], &[[0, 1, 2]]).unwrap();
    let forms = [
        format!("{POINTS}f -3 -2 -1").into_bytes(),
        format!("\u{feff}{POINTS}mtllib gone.mtl\nusemtl\nf 1/7/1 2//1 3/1\nl 1 2\n").replace('\n', "\r\n").into(),
        format!("{}f 1 2 \\\n 3 # the floor\n", POINTS.replacen('\n', " 0.5 0.5 0.5 1\n", 2)).into(),
        [b"# caf\xe9\n", POINTS.as_bytes(), b"f 1 2 3\n"].concat(),
        format!("{POINTS}f 1 2 3\n").to_uppercase().replace('\n', "\r").into(),
        utf16(&format!("{POINTS}f 1 2 3")),
    ];
    for form in forms {
        assert_same(load("a floor.OBJ", form, Shape::mesh_file), scene_of(triangle.clone()));
    }
    let text = text_stl("floor", &[TRIANGLE]);
    let padded = [binary_stl(1), vec![0; 7]].concat();
    for form in [utf16(&text), text.to_uppercase().replace('\n', "\r\n").into(), text.into(), binary_stl(1), padded] {
        assert_same(load("étage.STL", form, Shape::mesh_file), scene_of(triangle.clone()));
    }
}

#[test]
fn a_triangle_with_no_area_is_skipped_with_a_warning() {
    let scene = load("floor.obj", format!("{POINTS}f 1 2 3\nf 1 1 2\n"), Shape::mesh_file).unwrap();
    assert_eq!(scene.warnings(), ["static: skipped 1 triangles with no area"]);
}

#[test]
fn a_cloud_of_points_makes_a_hull_in_the_worlds_axes() {
    let read = load("rock.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n", |file| {
        Shape::hull_file(file.scale([2.0, 3.0, 4.0]).z_up(true))
    });
    let hull = Shape::hull([[0.0, 0.0, -0.0], [2.0, 0.0, -0.0], [0.0, 0.0, -3.0], [0.0, 4.0, -0.0]]).unwrap();
    assert_same(read, Scene::new().body(Body::fixed(hull)));
}

#[test]
fn broken_meshes_are_named() {
    let cases = [
        ("empty.obj", String::new(), "no vertices"),
        ("faceless.obj", POINTS.into(), "at least one triangle"),
        ("index.obj", format!("{POINTS}f 1 2 9\n"), "does not have"),
        ("zero.obj", format!("{POINTS}f 0 1 2\n"), "does not have"),
        ("nan.obj", format!("{POINTS}v nan 0 0\nf 1 2 3 4\n"), "NaN"),
        ("short.obj", format!("# a comment\n{POINTS}v 1 2\nf 1 2 3\n"), "line 5"),
        ("open.stl", text_stl("", &[TRIANGLE]).replace("endsolid", ""), "cut short"),
        ("comma.stl", text_stl("", &[TRIANGLE]).replace("2e0", "2,0"), "line 5"),
        ("level.fbx", POINTS.into(), "unknown mesh format"),
    ];
    for (name, content, cause) in cases {
        assert_refused(load(name, content, Shape::mesh_file), &[name, cause]);
    }
    assert_refused(load("vast.stl", binary_stl(u32::MAX), Shape::mesh_file), &["vast.stl", "cut short"]);
    let flat = with_file("shards.obj", format!("o sliver\n{POINTS}f 1 2 3"), |file| file.objects());
    assert_refused(flat, &["shards.obj", "\"sliver\"", "no volume"]);
    let lost = Scene::parse("[[static]]\nshape = { type = \"mesh\", file = \"absent.obj\" }");
    assert_refused(lost, &["scene:2:", "absent.obj"]);
}

#[test]
fn a_concave_polygon_keeps_its_notch() {
    // An L, starting at a corner from which a fan would cover the notch.
    let outline = "v 4 0 2\nv 2 0 2\nv 2 0 4\nv 0 0 4\nv 0 0 0\nv 4 0 0\nf 1 2 3 4 5 6\n";
    let ball = |x, z| Body::dynamic(Shape::sphere(0.1)).position([x, 0.2, z]);
    let scene = load("l.obj", outline, Shape::mesh_file).unwrap().body(ball(1.0, 3.0)).body(ball(2.5, 2.5));
    let mut world = World::new(&scene, Backend::Cpu).unwrap();
    (0..60).for_each(|_| world.step().unwrap());
    let balls = world.states().unwrap();
    assert!(balls[0].position.y > 0.09 && balls[1].position.y < -1.0);
}

/// A tetrahedron of 1 m³ whose centre is at `x` + 0.25, after the statements `heading`.
fn shard(heading: &str, x: i32) -> String {
    format!("{heading}\nv {x} 0 0\nv {} 0 0\nv {x} 2 0\nv {x} 0 3\nf -4 -3 -2\nusemtl inside\nf -1 -2 -3\n", x + 1)
}

#[test]
fn each_object_group_or_solid_becomes_a_named_hull() {
    let expected = [("Box#01".into(), 1000, 250), ("éclat 2".into(), 1000, 5250)];
    for [first, second] in [
        ["o Box#01", "o éclat 2"],
        ["g Box#01", "g éclat 2"],
        ["o wall\ng Box#01", "g éclat 2"],
        ["o Box#01\ng stone", "o éclat 2\ng stone"],
    ] {
        assert_eq!(objects("shards.obj", shard(first, 0) + &shard(second, 5)), expected, "{first}");
    }
    let solid = |name, x| {
        let [a, b, c, d] = [[x, 0.0, 0.0], [x + 1.0, 0.0, 0.0], [x, 2.0, 0.0], [x, 0.0, 3.0]];
        text_stl(name, &[[a, b, c], [b, c, d]])
    };
    assert_eq!(objects("shards.stl", solid("Box#01", 0.0) + &solid("éclat 2", 5.0)), expected);
}

/// A file of each format, with a name.
pub fn samples() -> [(&'static str, Vec<u8>); 5] {
    [
        ("m.obj", (shard("o a", 0) + &shard("g b", 5) + "f 1 2 7 8 3").into_bytes()),
        ("m.stl", text_stl("a", &[TRIANGLE; 2]).into_bytes()),
        ("m.stl", binary_stl(1)),
        ("m.gltf", gltf::embedded(gltf::shards()).into_bytes()),
        ("m.glb", gltf::glb(gltf::shards())),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_damaged_file_loads_or_is_refused_by_name(
        kind in 0..5_usize,
        flaws in prop::collection::vec((any::<prop::sample::Index>(), 0..3_usize, prop::sample::select(FLAWS)), 1..4),
    ) {
        let (name, mut bytes) = samples()[kind].clone();
        for (at, lost, flaw) in flaws {
            let at = at.index(bytes.len());
            let lost = if name == "m.glb" { flaw.len() } else { lost };
            bytes.splice(at..bytes.len().min(at + lost), flaw.iter().copied());
        }
        let errors = with_file(name, bytes, |file| [file.objects().err(), Shape::mesh_file(file).err()]);
        for error in errors.into_iter().flatten() {
            prop_assert!(error.is_bad_input() && error.to_string().contains(name), "{error}");
        }
    }
}

const FLAWS: &[&[u8]] =
    &[b"", b"0", b"1", b"7", b"-", b" ", b"\n", b"\0", b"\xff\xff", b"\\", b"e308", b"nan", b"4294967295", b"\nf\n"];

#[test]
fn a_file_that_is_given_as_bytes_is_found_by_its_path_before_its_name() {
    let floor = |y: u32| format!("v 0 {y} 0\nv 0 {y} 1\nv 1 {y} 0\nf 1 2 3").into_bytes();
    let scene = |path: &str| {
        let file = rockfall::SceneFile::from_text(&format!("[[static]]\nshape = {{ type = 'mesh', file = '{path}' }}"));
        file.file("floor.obj", floor(1)).file("upper/floor.obj", floor(2)).read()
    };
    for (path, height) in [("floor.obj", 1.0), ("lower/floor.obj", 1.0), ("upper/floor.obj", 2.0)] {
        let ray = rockfall::Query::ray([0.2, 5.0, 0.2], [0.0, -1.0, 0.0]);
        let hits = crate::support::on_cpu(&scene(path).unwrap()).query(&[ray]).unwrap();
        assert_eq!(hits.first(0).unwrap().distance, 5.0 - height, "{path}");
    }
    assert!(scene("wall.obj").unwrap_err().to_string().contains("cannot read wall.obj"));
}
