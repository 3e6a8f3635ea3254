//! Reading with no wait, and what hits tell.

use rockfall::{
    Body, Joint, Material, Part, Query, Scene, Shape,
    glam::{DVec3, Quat},
};

use crate::support::*;

#[test]
fn watched_bodies_and_joints_come_back_stamped_with_their_step() {
    let scene = awake().body(ball("bob", 0.1, [1.0, 0.0, 0.0]).mass(3.0)).body(ball("other", 0.1, [5.0, 0.0, 0.0]));
    on_both(&scene.joint(Joint::hinge("bob", [0.0, 0.0, 1.0]).name("pin").anchor([0.0; 3])), |world| {
        let (bob, other, pin) = (world.id("bob"), world.id("other"), world.joints_named("pin").next().unwrap());
        world.watch(bob, true).unwrap();
        world.watch_joint(pin, true).unwrap();
        let (state, joint) = (world.run_to(0.25).the("bob"), world.joint_state(pin).unwrap());
        (0..world.lag()).for_each(|_| world.step().unwrap());
        let report = world.watched_at(15).unwrap();
        assert_eq!((report.body(bob), report.joint(pin), report.body(other)), (Some(state), Some(joint), None));

        world.remove(bob).unwrap();
        world.watch(other, true).unwrap();
        let state = world.run_to(0.5).the("other");
        let report = world.watched().unwrap();
        assert_eq!((report.step(), report.bodies(), report.joint(pin)), (30, &[state][..], None));
    });
}

#[test]
fn a_slot_gives_its_body_and_a_body_what_it_was_given() {
    let weighted = cube("die", 1.0, [0.0; 3]).center_of_mass([0.0, -0.3, 0.0]).user_data(u64::MAX).lifetime(2.0);
    let mut world = on_cpu(&weightless().body(weighted));
    let (id, slot) = (world.id("die"), world.slot(world.id("die")).unwrap());
    let mut restored = world.run_to(0.5).snapshot().unwrap().restore(rockfall::Backend::Cpu).unwrap();
    let info = restored.body(id).unwrap();
    assert_eq!((info.user_data(), info.lifetime(), restored.body_in_slot(slot)), (u64::MAX, Some(1.5), Some(id)));
    near(info.shape().center_of_mass().y, -0.3, 1e-6);
    near(restored.the("die").position.y, -0.3, 1e-6);
    assert_eq!(restored.run_to(2.1).body_in_slot(slot), None);
}

#[test]
fn a_hit_gives_its_triangle_or_part_and_its_material() {
    let parts = [-1.0, 0.0, 1.0].map(|x| Part::new(Shape::sphere(0.4)).position([x, 0.0, 0.0]));
    let beads = Body::dynamic(Shape::compound(parts).unwrap()).position([20.0, 0.0, 0.0]);
    let beads = beads.rotation(Quat::from_rotation_y(std::f32::consts::PI)).material(Material::default().tag(9));
    let scene = weightless().body(Body::fixed(terrain([8, 8], 1.0, |_, _| 0.0))).body(beads);
    on_both(&scene.body(ball("ball", 1.0, [30.0, 0.0, 0.0])), |world| {
        let rays =
            [[5.2, 3.7], [5.7, 3.2], [19.0, 0.0], [30.0, 0.0]].map(|[x, z]| Query::ray([x, 5.0, z], [0.0, -1.0, 0.0]));
        let hits = world.run_to(0.05).query(&rays).unwrap();
        let hits = [0, 1, 2, 3].map(|index| hits.first(index).unwrap());
        assert_eq!(hits.map(|hit| hit.part), [Some(86), Some(87), Some(2), None]);
        assert_eq!(hits.map(|hit| hit.material.get_tag()), [0, 0, 9, 0]);
        near(hits[2].local_point.distance(DVec3::new(1.0, 0.4, 0.0)), 0.0, 1e-3);
    });
}

#[test]
fn queries_find_fast_bodies_where_a_step_or_an_edit_has_left_them() {
    let darts = ball("dart", 0.1, [0.0; 3]).grid(rockfall::Grid::new([1, 6, 6], [1.0; 3]));
    let bat = Body::kinematic(Shape::cuboid([1.0, 20.0, 20.0])).position([-3.0, 0.0, 0.0]).velocity([90.0, 0.0, 0.0]);
    on_both(&Scene::new().body(darts).body(bat), |world| {
        for step in 0..6 {
            world.step().unwrap();
            if step == 4 {
                world.teleport(world.id("dart"), [0.0, 50.0, 0.0]).unwrap();
            }
            for state in world.states().unwrap() {
                let hits = world.query(&[Query::overlap(Shape::sphere(0.01), state.position)]).unwrap();
                assert!(hits.of(0).iter().any(|hit| hit.body == state.id), "step {step}: {state:?}");
            }
        }
    });
}
