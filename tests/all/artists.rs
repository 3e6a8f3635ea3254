//! Keyframes, and a mass that is placed by hand.

use rockfall::{
    Backend, Body, Keyframe, Scene, Shape,
    glam::{Quat, Vec3},
};

use crate::support::*;

#[test]
fn keyframes_carry_what_stands_on_them_and_go_on_after_a_snapshot() {
    let turn = Quat::from_rotation_y(1.0);
    let keys = [Keyframe::at(0.25), Keyframe::at(1.25).position([0.0, 1.0, 0.0]), Keyframe::at(1.75).rotation(turn)];
    let lift = Body::kinematic(Shape::cuboid([3.0, 0.2, 3.0])).name("lift").keyframes(keys);
    on_both(&Scene::new().body(lift).body(cube("crate", 0.4, [0.0, 0.3, 0.0])), |world| {
        near(world.run_to(0.25).the("lift").position.y, 0.0, 1e-6);
        near(world.run_to(0.75).the("lift").position.y, 0.5, 1e-5);
        near(world.the("crate").velocity.y, 1.0, 0.02);
        let mut restored = world.snapshot().unwrap().restore(Backend::Cpu).unwrap();
        for world in [world, &mut restored] {
            let lift = world.run_to(2.0).the("lift");
            assert!(lift.rotation.abs_diff_eq(turn, 1e-4) && lift.angular_velocity == Vec3::ZERO, "{lift:?}");
            near(world.the("crate").position.y, 1.3, 0.005);
        }
    });
}

#[test]
fn gravity_scale_and_inertia_are_as_given() {
    let wheel = cube("wheel", 1.0, [0.0; 3]).mass(1.0).inertia([2.0, 4.0, 5.0]).gravity_scale(-0.5);
    on_both(&awake().body(wheel), |world| {
        world.apply_angular_impulse(world.id("wheel"), [0.0, 8.0, 0.0]).unwrap();
        let mut restored = world.snapshot().unwrap().restore(Backend::Cpu).unwrap();
        for world in [world, &mut restored] {
            let wheel = world.run_to(1.0).the("wheel");
            near(wheel.velocity.y, G / 2.0, 1e-3);
            near(wheel.angular_velocity.y, 2.0, 1e-3);
        }
    });
}

#[test]
fn a_weighted_ball_rolls_until_its_weight_is_lowest() {
    let toy = ball("toy", 0.5, [0.0, 0.5, 0.0]).center_of_mass([0.3, 0.0, 0.0]).angular_drag(8.0);
    on_both(&Scene::new().body(ground()).body(toy), |world| near(world.run_to(3.0).the("toy").position.y, 0.2, 0.01));
}
