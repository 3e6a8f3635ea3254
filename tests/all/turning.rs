//! Things that turn far within a step, against closed forms.

use std::f64::consts::{PI, TAU};

use rockfall::{
    Body, Joint, Material, Scene, Settings, Shape,
    glam::{DVec3, Quat, Vec3},
};

use crate::support::*;

fn rough() -> Material {
    Material::default().friction(1.0)
}

/// A prism along z, standing on a side, that rolls along x.
fn wheel(sides: u32, radius: f64, speed: f32) -> Body {
    let corner = |i: u32| {
        let (sin, cos) = ((f64::from(i / 2) - 0.5) * TAU / f64::from(sides)).sin_cos();
        DVec3::new(sin, -cos, f64::from(i % 2) - 0.5) * radius
    };
    let wheel = Body::dynamic(Shape::hull((0..2 * sides).map(corner)).unwrap()).name("wheel").material(rough());
    let height = radius * (PI / f64::from(sides)).cos();
    wheel.position([0.0, height, 0.0]).velocity([speed, 0.0, 0.0]).angular_velocity([0.0, 0.0, -speed / radius as f32])
}

#[test]
fn a_crate_keeps_its_place_on_a_turntable() {
    for (spin, radius) in [(0.5, 3.0), (2.2, 1.5)] {
        let table = Body::kinematic(Shape::cuboid([12.0, 0.2, 12.0])).name("table").position([0.0, -0.1, 0.0]);
        let rider = cube("crate", 0.4, [radius, 0.2, 0.0]).velocity([0.0, 0.0, -spin * radius as f32]);
        let spinning = |body: Body| body.material(rough()).angular_velocity([0.0, spin, 0.0]);
        on_both(&Scene::new().body(spinning(table)).body(spinning(rider)), |world| {
            let (table, rider) = (world.run_to(2.0).the("table"), world.the("crate"));
            let place = table.rotation.inverse() * rider.position.as_vec3();
            near(place.distance(Vec3::new(radius as f32, 0.2, 0.0)), 0.0, 0.005);
        });
    }
}

#[test]
fn a_bat_hits_a_ball_wherever_in_the_step_they_meet() {
    let lively = slick().restitution(0.5);
    for start in [0.6, 0.77, 0.94, 1.11] {
        let bat = Body::kinematic(Shape::cuboid([2.0, 0.06, 0.06])).rotation(Quat::from_rotation_y(-start));
        let scene = weightless().body(bat.angular_velocity([0.0, 40.0, 0.0]).material(lively));
        on_both(&scene.body(ball("ball", 0.04, [0.9, 0.0, 0.0]).material(lively)), |world| {
            near(world.run_to(0.05).the("ball").velocity.length(), 1.5 * 40.0 * 0.9, 2.0);
        });
    }
}

#[test]
fn a_faceted_wheel_hops_no_higher_than_its_corners_throw_it() {
    on_both(&Scene::new().body(ground().material(rough())).body(wheel(24, 0.3, 8.0)), |world| {
        let highest = world.track("wheel", 1.0).iter().map(|state| state.position.y).fold(0.0, f64::max);
        let throw = 8.0 * (PI / 24.0).sin();
        assert!(highest - 0.3 < 1.3 * throw * throw / (2.0 * f64::from(G)), "{highest}");
        assert!(world.the("wheel").position.x > 5.0);
    });
}

#[test]
fn rolling_friction_stops_a_narrow_hull_as_it_would_a_wheel() {
    let floor = ground().material(rough().rolling_friction(0.15));
    on_both(&Scene::new().body(floor).body(wheel(48, 0.3, 1.5)), |world| {
        // A round wheel would go v² / (4/3 μ g) = 1.15 m, and corners take a little off that.
        near(world.run_to(1.8).the("wheel").position.x, 1.0, 0.15);
    });
}

#[test]
fn a_ball_loops_the_loop() {
    let point = |i: u32| {
        let (sin, cos) = ((f64::from(i / 2) - 0.5) * TAU / 128.0).sin_cos();
        DVec3::new(2.0 * sin, -2.0 * cos, f64::from(i % 2) - 0.5)
    };
    let triangles: Vec<_> =
        (0..128).flat_map(|i| [[0, 1, 3], [0, 3, 2]].map(|of| of.map(|k| (2 * i + k) % 256))).collect();
    let track = Body::fixed(Shape::mesh((0..256).map(point), &triangles).unwrap()).material(slick());
    let runner = ball("ball", 0.1, [0.0, -1.899, 0.0]).velocity([14.0, 0.0, 0.0]).material(slick());
    on_both(&Scene::new().body(track).body(runner), |world| {
        world.track("ball", 1.1).iter().for_each(|state| near(state.position.length(), 1.9, 0.015));
    });
}

#[test]
fn a_gyroscope_precesses() {
    for spin in [60.0, 300.0] {
        let rate = G * 0.2 / (0.4 * 0.4 / 6.0 * spin);
        let wheel = Body::dynamic(Shape::cuboid([0.05, 0.4, 0.4])).name("wheel").position([0.2, 0.0, 0.0]);
        let wheel = wheel.angular_velocity([spin, rate, 0.0]).velocity([0.0, 0.0, -0.2 * rate]);
        on_both(&awake().body(wheel).joint(Joint::ball("wheel").anchor([0.0; 3])), |world| {
            let place = world.run_to(0.5).the("wheel").position;
            near((-place.z).atan2(place.x), 0.5 * rate, 0.01 * f64::from(rate));
            near(place.y, 0.0, 1e-3);
        });
    }
}

#[test]
fn a_hinged_blade_keeps_its_spin_however_thin_and_fast() {
    for (length, spin) in [(3.0, 60.0), (1.0, 220.0)] {
        let blade = Body::dynamic(Shape::cuboid([length, 0.05, 0.1])).name("blade").position([
            f64::from(length) / 2.0,
            0.0,
            0.0,
        ]);
        let blade = blade.angular_velocity([0.0, spin, 0.0]).velocity([0.0, 0.0, -spin * length / 2.0]);
        on_both(&weightless().body(blade).joint(Joint::hinge("blade", Vec3::Y).anchor([0.0; 3])), |world| {
            let blade = world.run_to(0.5).the("blade");
            near(blade.angular_velocity.distance(Vec3::Y * spin), 0.0, 0.01 * f64::from(spin));
            near(blade.position.length(), length / 2.0, 0.005);
        });
    }
}

#[test]
fn a_thin_rod_in_flight_keeps_its_momentum() {
    let (size, spin) = (Vec3::new(0.01, 2.0, 0.02), Vec3::new(12.0, 3.0, 5.0));
    let inertia = size.length_squared() - size * size;
    on_both(&weightless().body(Body::dynamic(Shape::cuboid(size)).name("rod").angular_velocity(spin)), |world| {
        let rod = world.run_to(1.0).the("rod");
        let momentum = rod.rotation * (inertia * (rod.rotation.inverse() * rod.angular_velocity));
        near(momentum.distance(inertia * spin), 0.0, 0.05);
    });
}

#[test]
fn tumbling_rocks_go_as_far_at_any_rate() {
    let stone = Material::default().friction(0.7).restitution(0.3);
    let rocks = Body::dynamic(prism()).name("rock").material(stone).random_rotation().position([16.0, 14.0, 0.0]);
    let slope = ground().rotation(Quat::from_rotation_z(0.66));
    let [coarse, fine] = [60.0, 240.0].map(|rate| {
        let scene = Scene::new().settings(Settings::default().rate(rate)).body(ground().material(stone));
        let rocks = rocks.clone().grid(rockfall::Grid::new([1, 1, 120], [4.0; 3]));
        let mut world = on_cpu(&scene.body(slope.clone().material(stone)).body(rocks));
        world.run_to(10.0).states().unwrap().iter().map(|rock| -rock.position.x).sum::<f64>() / 120.0
    });
    near(coarse / fine, 1.0, 0.15);
}
