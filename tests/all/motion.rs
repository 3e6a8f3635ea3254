//! Free motion, against closed forms.

use rockfall::{
    Body, Lock, Scene, Settings, Shape,
    glam::{DVec3, Quat, Vec3},
};

use crate::support::*;

#[test]
fn a_projectile_follows_its_parabola() {
    on_both(&Scene::new().body(ball("ball", 0.1, [0.0, 5.0, 0.0]).velocity([10.0, 10.0, 0.0])), |world| {
        let ball = world.run_to(1.0).the("ball");
        near(ball.position.x, 10.0, 1e-4);
        // Semi-implicit Euler falls g h t / 2 further.
        near(ball.position.y, 15.0 - G / 2.0 - G / 480.0, 1e-4);
    });
}

#[test]
fn drag_and_force_do_not_depend_on_the_rate() {
    for rate in [10.0, 120.0] {
        let cart = cube("cart", 1.0, [0.0; 3]).mass(2.0).drag(3.0).force([0.0, 0.0, 12.0]).velocity([10.0, 0.0, 0.0]);
        let cart = cart.angular_velocity([0.0, 2.0, 0.0]).angular_drag(1.0);
        on_both(&Scene::new().settings(Settings::default().gravity([0.0; 3]).rate(rate)).body(cart), |world| {
            let cart = world.run_to(0.5).the("cart");
            near(cart.velocity.x, 10.0 * (-1.5_f32).exp(), 1e-3);
            near(cart.velocity.z, 2.0 * (1.0 - (-1.5_f32).exp()), 1e-3);
            near(cart.angular_velocity.y, 2.0 * (-0.5_f32).exp(), 1e-3);
        });
    }
}

#[test]
fn speed_is_capped() {
    on_both(&Scene::new().body(ball("ball", 0.1, [0.0; 3]).max_speed(2.0)), |world| {
        near(world.run_to(0.5).the("ball").velocity.y, -2.0, 1e-5);
    });
}

#[test]
fn a_box_spun_about_its_middle_axis_flips_and_keeps_its_momentum() {
    let slab = Body::dynamic(Shape::cuboid([1.0, 2.0, 3.0])).name("slab").angular_velocity([0.3, 8.0, 0.3]);
    on_both(&weightless().body(slab), |world| {
        let track = world.track("slab", 2.0);
        let local = |rotation: Quat, spin: Vec3| rotation.inverse() * spin;
        assert!(track.iter().any(|state| local(state.rotation, state.angular_velocity).y < -7.0));
        let (end, inertia) = (track.last().unwrap(), Vec3::new(13.0, 10.0, 5.0));
        let momentum = end.rotation * (inertia * local(end.rotation, end.angular_velocity));
        near(momentum.distance(inertia * Vec3::new(0.3, 8.0, 0.3)), 0.0, 0.05);
    });
}

#[test]
fn each_shape_has_its_true_mass_and_inertia() {
    let corners =
        (0..8).map(|i| DVec3::new(f64::from(i & 1) + 5.0, f64::from(i >> 1 & 1) * 2.0, f64::from(i >> 2) * 3.0));
    let pi = std::f32::consts::PI;
    // The capsule is a tube of 2π m³ and two caps of 4π/3 m³, whose inertias about x are 7π/6 and 43π/15 per unit density.
    let shapes = [
        (Shape::sphere(1.0), 4.0 / 3.0 * pi, 8.0 / 15.0 * pi),
        (Shape::cuboid([1.0, 2.0, 3.0]), 6.0, 6.5),
        (Shape::hull(corners).unwrap(), 6.0, 6.5),
        (Shape::cylinder(1.0, 3.0), 3.0 * pi, 3.0 * pi),
        (Shape::capsule(1.0, 4.0), 10.0 / 3.0 * pi, (7.0 / 6.0 + 43.0 / 15.0) * pi),
    ];
    for (shape, volume, inertia) in shapes {
        on_both(&weightless().body(Body::dynamic(shape).name("it")), |world| {
            world.apply_angular_impulse(world.id("it"), [1000.0, 0.0, 0.0]).unwrap();
            near(world.the("it").mass, 1000.0 * volume, 0.01);
            near(world.the("it").angular_velocity.x, 1.0 / inertia, 1e-5);
        });
    }
}

#[test]
fn locked_axes_keep_a_body_in_its_plane() {
    let slope = ground().rotation(Quat::from_rotation_x(0.3));
    let tile = cube("tile", 0.5, [0.0, 0.6, 0.0]).rotation(Quat::from_rotation_z(0.5)).velocity([2.0, 0.0, 1.0]);
    on_both(&awake().body(slope).body(tile.lock([Lock::Z, Lock::Rx, Lock::Ry])), |world| {
        let tile = world.run_to(1.0).the("tile");
        assert_eq!((tile.position.z, tile.rotation.x, tile.rotation.y), (0.0, 0.0, 0.0));
        assert!(tile.position.x > 0.3 && tile.position.y > 0.25, "{tile:?}");
    });
}

#[test]
fn slow_bodies_move_and_rest_however_far_apart_they_are() {
    let far = [4e6, 0.1, -3e5];
    let scene = awake().body(ground().material(slick())).body(ball("here", 0.1, [0.0, 0.1, 0.0]));
    on_both(&scene.body(ball("far", 0.1, far).velocity([0.002, 0.0, 0.0])), |world| {
        let ball = world.run_to(1.0).the("far");
        near(ball.position.x - far[0], 0.002, 1e-5);
        near(ball.position.y, 0.1, 2e-4);
    });
}
