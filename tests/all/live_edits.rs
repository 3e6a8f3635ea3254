//! Changing what a live body is, and the surfaces and pairs that games need.

use rockfall::{
    Backend, Body, Character, Emitter, Error, Joint, Lock, Material, Particles, Scene, Shape, World,
    glam::{DVec3, Quat, Vec3},
};

use crate::support::*;

#[test]
fn a_new_mass_or_shape_keeps_the_id_and_the_joint() {
    let rope = Joint::distance("bob").name("rope").anchor([0.0, 3.0, 0.0]).anchor_a([0.0, 1.0, 0.0]);
    on_both(&Scene::new().body(ball("bob", 0.2, [0.0, 1.0, 0.0]).mass(2.0)).joint(rope), |world| {
        let (bob, rope) = (world.id("bob"), world.joints_named("rope").next().unwrap());
        near(world.run_to(1.0).joint_state(rope).unwrap().force, 2.0 * G, 0.2);
        world.set_mass(bob, Some(50.0)).unwrap();
        near(world.run_to(1.4).joint_state(rope).unwrap().force, 50.0 * G, 5.0);
        world.set_shape(bob, prism()).unwrap();
        world.set_gravity_scale(bob, 0.5).unwrap();
        near(world.run_to(1.8).joint_state(rope).unwrap().force, 25.0 * G, 2.5);
        near(world.the("bob").position.y, 1.0, 0.005);
        assert_eq!((world.body(bob).unwrap().mass(), world.the("bob").mass), (50.0, 50.0));
    });
}

#[test]
fn a_resting_body_that_is_made_light_does_not_jump() {
    on_both(&awake().body(ground()).body(cube("crate", 1.0, [0.0, 0.5, 0.0])), |world| {
        let id = world.run_to(0.3).id("crate");
        world.set_mass(id, Some(1.0)).unwrap();
        world.track("crate", 0.6).iter().for_each(|state| near(state.position.y, 0.5, 0.003));
    });
}

#[test]
fn material_layers_drag_and_locks_take_effect_on_a_sleeper() {
    on_both(&Scene::new().body(ground().material(slick())).body(cube("crate", 1.0, [0.0, 0.5, 0.0])), |world| {
        let id = world.run_to(1.0).id("crate");
        assert!(!world.the("crate").awake);
        world.set_material(id, slick().density(10.0)).unwrap();
        world.set_drag(id, 2.0, 0.0).unwrap();
        world.set_locks(id, [Lock::Z]).unwrap();
        world.apply_impulse(id, [10.0, 0.0, 10.0]).unwrap();
        let state = world.run_to(1.5).the("crate");
        near(state.velocity.x, (-1.0_f64).exp(), 0.01);
        near(state.position.z, 0.0, 1e-6);
        world.set_layers(id, 2, 2).unwrap();
        assert!(world.run_to(2.0).the("crate").position.y < 0.0);
        let info = world.body(id).unwrap();
        assert_eq!((info.layers(), info.drag(), info.is_locked(Lock::Z), info.mass()), (2, 2.0, true, 10.0));
    });
}

#[test]
fn a_body_is_held_moved_and_let_go() {
    on_both(&Scene::new().body(cube("crate", 0.5, [0.0, 10.0, 0.0])), |world| {
        let (id, turn) = (world.id("crate"), Quat::from_rotation_y(0.5));
        world.set_kinematic(id, true).unwrap();
        near(world.run_to(0.2).the("crate").position.y, 10.0, 1e-6);
        world.move_to(id, [1.0, 11.0, 0.0], turn).unwrap();
        let held = world.run_to(0.3).the("crate");
        near(held.position.distance(DVec3::new(1.0, 11.0, 0.0)), 0.0, 1e-4);
        assert!(held.rotation.abs_diff_eq(turn, 1e-4) && held.velocity == Vec3::ZERO);
        world.set_kinematic(id, false).unwrap();
        near(world.run_to(0.8).the("crate").velocity.y, -G / 2.0, 1e-3);
        world.set_kinematic_at(id, [0.0, 3.0, 0.0], Quat::IDENTITY).unwrap();
        near(world.run_to(1.0).the("crate").position.distance(DVec3::Y * 3.0), 0.0, 1e-5);
    });
}

#[test]
fn sleep_and_lifetime_can_be_set() {
    let scene = Scene::new().body(ground()).body(cube("crate", 1.0, [0.0, 0.5, 0.0]).lifetime(0.5).can_sleep(false));
    on_both(&scene.body(ball("ball", 0.2, [5.0, 9.0, 0.0])), |world| {
        let [crate_, ball] = ["crate", "ball"].map(|name| world.id(name));
        world.set_lifetime(crate_, None).unwrap();
        world.put_to_sleep(ball).unwrap();
        assert!(world.run_to(1.0).the("crate").awake);
        near(world.the("ball").position.y, 9.0, 1e-6);
        world.wake(ball).unwrap();
        world.set_can_sleep(crate_, true).unwrap();
        world.set_lifetime(crate_, Some(1.0)).unwrap();
        assert!(!world.run_to(1.9).the("crate").awake && world.the("ball").position.y < 6.0);
        assert!(!world.run_to(2.1).contains(crate_));
    });
}

#[test]
fn a_bad_edit_is_an_error_that_changes_nothing() {
    let scene = Scene::new().body(ground()).body(cube("crate", 1.0, [0.0, 2.0, 0.0]));
    let (mut world, mut untouched) = (on_cpu(&scene), on_cpu(&scene));
    let [id, ground] = ["crate", "ground"].map(|name| world.id(name));
    let outcomes = [
        world.set_mass(id, Some(-1.0)),
        world.set_material(id, Material::default().friction(f32::NAN)),
        world.set_drag(id, -1.0, 0.0),
        world.set_gravity_scale(id, f32::INFINITY),
        world.set_shape(id, Shape::plane()),
        world.set_shape(id, Shape::sphere(0.0)),
        world.set_lifetime(id, Some(-1.0)),
        world.set_one_way(id, true),
        world.set_surface_velocity(id, [1.0, 0.0, 0.0]),
        world.set_kinematic(ground, false),
        world.set_kinematic_at(id, [f64::NAN; 3], Quat::IDENTITY),
        world.move_to(id, [0.0; 3], Quat::IDENTITY),
        world.put_to_sleep(ground),
        world.set_ignored(id, id, true),
        world.set_model(id, u32::MAX),
        world.break_bonds([0.0; 3], -1.0),
        world.shatter(id, 1.0).map(drop),
        world.shatter_at(id, [0.0; 3], 0, 1.0).map(drop),
        world.shatter_at(id, [0.0; 3], 5, f32::NAN).map(drop),
    ];
    for (index, outcome) in outcomes.iter().enumerate() {
        assert!(matches!(outcome, Err(Error::Invalid { .. })), "edit {index} gave {outcome:?}");
    }
    assert_eq!(world.run_to(1.0).state_hash().unwrap(), untouched.run_to(1.0).state_hash().unwrap());
}

#[test]
fn a_joints_anchors_may_be_in_its_bodies_own_axes() {
    let turned = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let post = Body::kinematic(Shape::cuboid([0.2; 3])).name("post").position([0.0, 5.0, 0.0]).rotation(turned);
    let joint = Joint::ball("bob").to("post").local_anchor_a([0.0, 1.0, 0.0]).local_anchor_b([2.0, 0.0, 0.0]);
    on_both(&Scene::new().body(post).body(ball("bob", 0.1, [0.0, 5.9, 0.0])).joint(joint), |world| {
        near(world.run_to(1.0).the("bob").position.distance(DVec3::Y * 6.0), 0.0, 0.005);
    });
}

#[test]
fn an_ignored_pair_passes_through_until_it_is_not_and_is_saved() {
    let table = Body::fixed(Shape::cuboid([4.0, 0.2, 4.0])).name("table").position([0.0, 1.0, 0.0]);
    let scene = Scene::new().body(ground()).body(table).body(ball("ghost", 0.2, [0.0, 1.5, 0.0]));
    on_both(&scene.body(ball("solid", 0.2, [1.0, 1.5, 0.0])).ignore("ghost", "table"), |world| {
        let mut restored = world.snapshot().unwrap().restore(Backend::Cpu).unwrap();
        near(restored.run_to(1.0).the("ghost").position.y, 0.2, 0.01);
        near(world.run_to(1.0).the("ghost").position.y, 0.2, 0.01);
        near(world.the("solid").position.y, 1.3, 0.01);
        world.run_to(1.5);
        world.set_ignored(world.id("solid"), world.id("table"), true).unwrap();
        world.set_ignored(world.id("table"), world.id("ghost"), false).unwrap();
        world.teleport(world.id("ghost"), [0.0, 1.5, 0.0]).unwrap();
        near(world.run_to(2.5).the("ghost").position.y, 1.3, 0.01);
        near(world.the("solid").position.y, 0.2, 0.01);
    });
}

#[test]
fn a_one_way_platform_is_jumped_through_and_landed_on() {
    let platform = Body::fixed(Shape::cuboid([8.0, 0.2, 4.0])).position([0.0, 2.0, 0.0]).one_way(true);
    let scene =
        Scene::new().body(ground()).body(platform).body(cube("crate", 0.4, [2.0, 0.2, 0.0]).velocity([0.0, 7.5, 0.0]));
    let scene = scene.body(ball("short", 0.2, [3.0, 0.2, 0.0]).velocity([0.0, 5.7, 0.0]));
    let scene = scene.particles(Particles::new(0.05).position([-2.0, 0.05, 0.0]).velocity([0.0, 7.5, 0.0]));
    on_both(&scene.character(Character::default().name("hero").position([0.0, 0.9, 0.0])), |world| {
        world.step().unwrap();
        assert!(world.jump(world.id("hero"), 7.5).unwrap());
        near(world.run_to(2.0).the("crate").position.y, 2.3, 0.01);
        near(world.the("short").position.y, 0.2, 0.01);
        near(world.the("hero").position.y, 3.0, 0.02);
        near(world.particles().unwrap()[0].position.y, 2.15, 0.01);
    });
}

#[test]
fn a_conveyor_carries_bodies_grains_and_characters_and_stays_put() {
    let belt = Body::kinematic(Shape::cuboid([40.0, 1.0, 40.0])).name("belt").position([0.0, -0.5, 0.0]);
    let belt = belt.rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2)).surface_velocity([1.0, 0.0, 0.0]);
    let rough = Material::default().rolling_friction(0.5);
    let scene = Scene::new().body(belt).body(cube("crate", 0.4, [2.0, 0.2, 0.0]));
    let scene = scene.particles(Particles::new(0.05).position([-2.0, 0.05, 0.0]).material(rough));
    on_both(&scene.character(Character::default().name("hero").position([0.0, 0.9, 0.0])), |world| {
        near(world.run_to(1.0).the("crate").velocity.distance(Vec3::NEG_Z), 0.0, 0.01);
        near(world.the("hero").position.z, -1.0, 0.1);
        assert!(world.particles().unwrap()[0].velocity.z < -0.2);
        near(world.the("belt").position.z, 0.0, 1e-6);
        world.set_surface_velocity(world.id("belt"), Vec3::ZERO).unwrap();
        assert!(!world.run_to(2.2).the("crate").awake);
        world.set_surface_velocity(world.id("belt"), [-2.0, 0.0, 0.0]).unwrap();
        near(world.run_to(3.0).the("crate").velocity.z, 2.0, 0.01);
    });
}

#[test]
fn an_emitter_changes_its_rate_and_aim() {
    let mut world = on_cpu(&weightless());
    let id = world.add_emitter(Emitter::particles(Particles::new(0.01).collide(false)).per_second(60.0)).unwrap();
    world.run_to(1.0).set_emitter_rate(id, 0.0).unwrap();
    assert_eq!(world.run_to(2.0).particles().unwrap().len(), 60);
    world.set_emitter_rate(id, 300.0).unwrap();
    world.set_emitter_velocity(id, [0.0, 0.0, 4.0]).unwrap();
    let mut restored = world.run_to(2.5).snapshot().unwrap().restore(Backend::Cpu).unwrap();
    let aimed = |world: &mut World| world.particles().unwrap().iter().filter(|grain| grain.velocity.z == 4.0).count();
    assert_eq!([aimed(world.run_to(3.0)), aimed(restored.run_to(3.0))], [300; 2]);
}

#[test]
fn substeps_come_down_when_the_small_thing_has_gone() {
    on_both(&Scene::new().body(ground()).body(cube("crate", 1.0, [0.0, 0.5, 0.0])), |world| {
        let before = world.run_to(0.1).substeps();
        world.spawn(cube("casing", 0.01, [2.0, 0.1, 0.0]).lifetime(0.1)).unwrap();
        assert!(world.run_to(0.15).substeps() > before);
        assert_eq!(world.run_to(1.5).substeps(), before);
        near(world.the("crate").position.y, 0.5, 0.003);
    });
}

#[test]
fn many_bodies_are_spawned_changed_and_visited_at_once_or_not_at_all() {
    use rockfall::{Change, Start};

    let lift = Body::kinematic(Shape::sphere(0.1)).name("lift").position([0.0, 9.0, 0.0]);
    on_both(&weightless().body(lift), |world| {
        let starts = [0.0, 2.0, 4.0].map(|x| Start::new([x, 0.0, 0.0]).velocity([0.0, 0.0, 1.0].into()));
        let mut ids = world.spawn_at(ball("ball", 0.1, [50.0; 3]), &starts).unwrap();
        assert!(world.spawn_at(ball("ball", 0.1, [0.0; 3]), &[starts[0], Start::new([f64::NAN; 3])]).is_err());
        ids.push(world.id("lift"));
        assert!(world.change_all(&ids, |_| Change::Impulse([9.0; 3].into())).is_err(), "the lift takes no impulse");
        world.change_all(&ids[1..], |index| Change::Velocity([index as f32, 0.0, 0.0].into())).unwrap();
        let mut found = Vec::new();
        world.run_to(1.0).visit_bodies(|state, name| found.push(format!("{name} {:.2}", state.position))).unwrap();
        let places = ["[2.00, 9.00, 0.00]", "[0.00, 0.00, 1.00]", "[2.00, 0.00, 0.00]", "[5.00, 0.00, 0.00]"];
        let wanted = ["lift", "ball", "ball", "ball"].iter().zip(places).map(|(name, at)| format!("{name} {at}"));
        assert_eq!(found, wanted.collect::<Vec<_>>());
    });
}
