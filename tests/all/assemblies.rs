//! Jointed things that are defined once and placed many times.

use rockfall::{
    Action, Assembly, Backend, Body, Fracture, Grid, Joint, Scene, SceneFile, Shape, Snapshot, World,
    glam::{DVec3, Quat, Vec3},
};

use crate::{
    scene_file::{assert_refused, assert_same},
    support::*,
};

/// Two balls on a rod, 1 m apart along x.
fn dumbbell() -> Assembly {
    let balls = Assembly::new().body(ball("left", 0.1, [-0.5, 0.0, 0.0])).body(ball("right", 0.1, [0.5, 0.0, 0.0]));
    balls.name("dumbbell").joint(Joint::distance("left").to("right").name("rod"))
}

/// Two cubes that overlap by half, and that no joint joins.
fn overlapping() -> Assembly {
    Assembly::new().body(cube("low", 0.4, [0.0, 0.2, 0.0])).body(cube("high", 0.4, [0.0, 0.4, 0.0]))
}

#[test]
fn each_copy_holds_its_own_parts() {
    let thrown = dumbbell().grid(Grid::new([3, 2, 2], [3.0; 3]).jitter(0.3)).random_rotation();
    on_both(&weightless(), |world| {
        let copies = world.spawn_assemblies([thrown.clone().velocity_jitter(0.5).angular_velocity([0.0, 0.0, 3.0])]);
        let copies = copies.unwrap();
        assert_eq!(
            (copies.len(), world.bodies_named("dumbbell").count(), world.joints_named("rod").count()),
            (12, 24, 12)
        );
        world.remove_joint(copies[5].joints()[0]).unwrap();
        world.run_to(0.5);
        let mut directions = Vec::new();
        for (number, copy) in copies.iter().enumerate() {
            assert_eq!(world.name(copy.bodies()[1]).unwrap(), "right");
            let [left, right] = [0, 1].map(|part| world.state(copy.bodies()[part]).unwrap().position);
            assert_eq!((left.distance(right) - 1.0).abs() < 1e-3, number != 5, "copy {number}");
            directions.push(right - left);
        }
        assert!(directions[0].distance(directions[1]) > 0.05);
    });
}

#[test]
fn a_copy_is_placed_and_thrown_as_one_body() {
    let quarter = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let spinner = ball("top", 0.1, [1.0, 2.0, 0.0]).velocity([1.0, 0.0, 0.0]).angular_velocity([5.0, 0.0, 0.0]);
    let placed = Assembly::new().body(spinner).position([1e6, 0.0, 0.0]).rotation(quarter);
    on_both(&weightless().assembly(placed.velocity([0.0, 3.0, 0.0]).angular_velocity([0.0, 2.0, 0.0])), |world| {
        let top = world.the("top");
        near(top.position.distance(DVec3::new(1e6, 2.0, -1.0)), 0.0, 1e-6);
        near(top.rotation.dot(quarter).abs(), 1.0, 1e-6);
        near(top.velocity.distance(Vec3::new(-2.0, 3.0, -1.0)), 0.0, 1e-5);
        near(top.angular_velocity.distance(Vec3::new(0.0, 2.0, -5.0)), 0.0, 1e-5);
    });
}

#[test]
fn anchors_axes_and_limits_turn_with_a_copy() {
    let flap = Joint::hinge("flap", [0.0, 0.0, 1.0]).anchor([0.5, 0.0, 0.0]).limits(-30.0, 0.0);
    let post = Body::fixed(Shape::cuboid([0.2; 3])).name("post");
    let gate = Assembly::new().body(cube("flap", 0.2, [1.5, 0.0, 0.0]).drag(2.0)).body(post);
    let gate = gate.position([4.0, 5.0, 0.0]).rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    for joint in [flap.clone(), flap.to("post")] {
        let gates = gate.clone().joint(joint).grid(Grid::new([2, 1, 1], [3.0; 3]));
        on_both(&Scene::new().assembly(gates), |world| {
            let last = world.run_to(1.0).the("flap").position;
            near(last.distance(DVec3::new(7.0, 4.5, -0.5 - 0.75_f64.sqrt())), 0.0, 0.005);
        });
    }
}

#[test]
fn parts_may_pass_through_their_own_copy_and_no_other() {
    let scene = |collide| {
        let two = overlapping().collide(collide).grid(Grid::new([1, 2, 1], [0.7; 3]));
        awake().body(ground()).assembly(two)
    };
    for (collide, top) in [(true, 1.4), (false, 0.6)] {
        on_both(&scene(collide), |world| near(world.run_to(1.2).the("high").position.y, top, 0.01));
    }
}

#[test]
fn a_snapshot_keeps_who_passes_through_whom() {
    let ghosts =
        overlapping().collide(false).body(Body::fixed(Shape::cuboid([1.0, 0.1, 1.0])).position([0.0, -0.1, 0.0]));
    on_both(&awake().body(ground().position([0.0, -1.0, 0.0])).assembly(ghosts), |world| {
        let snapshot = Snapshot::from_bytes(world.run_to(0.1).snapshot().unwrap().into_bytes()).unwrap();
        let mut again =
            world.gpu().map_or_else(|| snapshot.restore(Backend::Cpu), |gpu| snapshot.restore_on(gpu)).unwrap();
        for world in [&mut *world, &mut again] {
            near(world.run_to(0.9).the("high").position.y, -0.8, 0.01);
            // A later copy has a group of its own, so it lands on the first one's static.
            world.spawn_assemblies([overlapping().collide(false)]).unwrap();
            near(world.run_to(1.5).the("high").position.y, 0.15, 0.01);
        }
        assert_eq!(again.state_hash().unwrap(), world.state_hash().unwrap());
    });
}

#[test]
fn actions_reach_a_part_a_joint_or_the_whole() {
    let scene = weightless().assembly(dumbbell().grid(Grid::new([1, 3, 1], [1.0; 3])));
    let left_after = |target| {
        let mut world = on_cpu(&scene.clone().action(Action::remove(0.1, target)));
        (world.run_to(0.2).body_count(), world.joints_named("rod").count())
    };
    assert_eq!(["left", "rod", "dumbbell"].map(left_after), [(3, 0), (6, 0), (0, 0)]);
}

#[test]
fn a_wrong_assembly_is_refused_and_adds_nothing() {
    let mut world = World::new(&Scene::new(), Backend::Cpu).unwrap();
    let part = || cube("part", 0.5, [0.0; 3]);
    let wrong = [
        (Assembly::new().name("hollow"), ["hollow", "at least one part"]),
        (dumbbell().joint(Joint::ball("lefd")), ["lefd", "\"left\""]),
        (dumbbell().body(part()).body(part()).joint(Joint::ball("part")), ["part", "2 bodies"]),
        (dumbbell().body(part().grid(Grid::new([2, 1, 1], [1.0; 3]))), ["part", "grid"]),
        (dumbbell().body(part().fracture(Fracture::new(4, 1e6))), ["part", "fracture"]),
        (dumbbell().grid(Grid::new([4096, 4096, 1], [1.0; 3])), ["dumbbell", "33554432 bodies"]),
        (dumbbell().position([1e8, 0.0, 0.0]).body(cube("far", 1.0, [1e7, 0.0, 0.0])), ["dumbbell", "position"]),
        (dumbbell().rotation(Quat::NAN), ["dumbbell", "rotation"]),
    ];
    for (assembly, words) in wrong {
        assert_refused(Scene::new().assembly(assembly.clone()).validate(), &words);
        assert_refused(world.spawn_assemblies([dumbbell(), assembly]), &words);
        assert_eq!(world.body_count(), 0);
    }
}

const FILE: &str = r#"
[[assembly]]
name = "dumbbell"
position = [0, 2, 0]
rotation = "random"
grid = { count = [2, 1, 3], spacing = 2 }
velocity = [1, 0, 0]
velocity_jitter = 0.5
angular_velocity = [0, 1, 0]
collide = false
[[assembly.body]]
name = "left"
shape = { type = "sphere", radius = 0.1 }
position = [-0.5, 0, 0]
[[assembly.body]]
name = "right"
shape = { type = "sphere", radius = 0.1 }
position = [0.5, 0, 0]
[[assembly.joint]]
name = "rod"
type = "distance"
a = "left"
b = "right"

[[assembly]]
name = "spare"
copy_of = "dumbbell"
position = [9, 0, 0]
[[assembly.static]]
shape = { type = "box", size = [1, 1, 1] }
"#;

#[test]
fn a_file_says_what_the_builders_do() {
    let first = dumbbell().position([0.0, 2.0, 0.0]).random_rotation().grid(Grid::new([2, 1, 3], [2.0; 3]));
    let first = first.velocity([1.0, 0.0, 0.0]).velocity_jitter(0.5).angular_velocity([0.0, 1.0, 0.0]).collide(false);
    let spare =
        dumbbell().name("spare").position([9.0, 0.0, 0.0]).collide(false).body(Body::fixed(Shape::cuboid([1.0; 3])));
    assert_same(Scene::parse(FILE), Scene::new().assembly(first).assembly(spare));
}

#[test]
fn a_mistake_in_a_file_is_shown_at_its_line() {
    let with = |from, to| Scene::parse(&FILE.replace(from, to));
    assert_refused(with("b = \"right\"", "b = \"rigth\""), &["scene:23:", "rod", "\"right\""]);
    assert_refused(with("copy_of = \"dumbbell\"", "copy_of = \"bell\""), &["scene:27:", "copy_of", "bell"]);
    assert_refused(with("collide", "colide"), &["scene:10:", "`collide`"]);
    let more = SceneFile::from_text(FILE).set("assembly.dumbbell.grid.count", "[5, 1, 1]").read().unwrap();
    assert_eq!(on_cpu(&more).body_count(), 12);
}
