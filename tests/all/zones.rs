//! Each effect of a zone, against its formula.

use std::f32::consts::PI;

use rockfall::{
    Body, Grid, Material, Scene, Settings, Shape, VectorField, Water, Waves, Wind, Zone,
    glam::{Quat, Vec3},
};

use crate::support::*;

fn lake(water: Water) -> Zone {
    Zone::new(Shape::cuboid([400.0, 20.0, 400.0])).position([0.0, -10.0, 0.0]).water(water)
}

fn of_density(density: f32) -> Material {
    Material::default().density(density)
}

#[test]
fn accelerations_forces_and_beams_add_up() {
    let scene = weightless()
        .zone(Zone::everywhere().acceleration([0.0, 3.0, 0.0]))
        .zone(Zone::new(Shape::capsule(20.0, 50.0)).force([8.0, 0.0, 0.0]))
        .zone(Zone::new(Shape::sphere(20.0)).attract([0.0, 0.0, 1e5], -2.0))
        .zone(Zone::everywhere().mask(0b10).acceleration([100.0; 3]))
        .body(cube("crate", 1.0, [0.0; 3]).mass(4.0));
    on_both(&scene, |world| {
        near(world.run_to(0.5).the("crate").velocity.distance(Vec3::new(1.0, 1.5, -1.0)), 0.0, 1e-3)
    });
}

#[test]
fn the_largest_drag_holds_and_the_own_comes_back() {
    on_both(&weightless().body(ball("ball", 0.1, [0.0; 3]).velocity([1.0, 0.0, 0.0]).drag(1.0)), |world| {
        let syrup = |drag| Zone::new(Shape::sphere(5.0)).drag(drag);
        let (thick, thin) = (world.add_zone(syrup(4.0)).unwrap(), world.add_zone(syrup(2.0)).unwrap());
        world.run_to(0.1).remove_zone(thick).unwrap();
        world.run_to(0.2).replace_zone(thin, syrup(0.0)).unwrap();
        world.run_to(0.3).move_zone(thin, [0.0, 50.0, 0.0]).unwrap();
        near(world.run_to(0.4).the("ball").velocity.x.ln(), -0.4 - 0.2 - 0.0 - 0.1, 1e-4);
    });
}

#[test]
fn lift_settles_at_its_depth_however_stiff() {
    for lift in [200.0, 2e6] {
        let pool = Zone::new(Shape::cuboid([9.0, 10.0, 9.0])).position([0.0, -5.0, 0.0]).lift(lift).drag(8.0);
        let mut world = on_cpu(&awake().zone(pool).body(cube("crate", 0.5, [0.0; 3]).mass(2.0)));
        near(world.run_to(4.0).the("crate").position.y, -2.0 * G / lift, 1e-4);
    }
}

#[test]
fn wind_drags_by_the_area_that_faces_it() {
    let areas = [
        0.47 * PI / 16.0,
        0.8 * PI * 0.15 * 0.15 + 0.8 * 0.3 * 0.4 * 0.4_f32.cos(),
        1.05 * 0.4 * (0.5 * 0.3_f32.cos() + 0.3 * 0.3_f32.sin()),
        1.05 * 0.18,
        1.05 * PI * 0.04 * 0.4_f32.sin() + 0.8 * 0.2 * 0.4_f32.cos(),
    ];
    let bodies =
        each_shape().into_iter().zip(0..).map(|((body, _), i)| body.position([f64::from(i), 0.0, 0.0]).mass(100.0));
    let gale = Zone::everywhere().wind(Wind::default().velocity([0.0, 0.0, 20.0]));
    on_both(&bodies.fold(weightless().zone(gale), Scene::body), |world| {
        for (state, area) in world.run_to(0.1).states().unwrap().iter().zip(areas) {
            near(state.velocity.z / (0.1 * 0.6 * area * 400.0 / 100.0), 1.0, 5e-3);
        }
    });
}

/// Bodies so light that they move with the air, after one step.
fn tracers(wind: Wind, seed: u64, grid: Grid) -> Scene {
    let tracers = ball("tracer", 0.001, [0.0; 3]).mass(1e-12).mask(0).grid(grid);
    let settings = Settings::default().gravity([0.0; 3]).seed(seed);
    Scene::new().settings(settings).zone(Zone::everywhere().wind(wind)).body(tracers)
}

#[test]
fn turbulence_is_seeded_free_of_divergence_and_as_strong_as_asked() {
    let gusts = |seed, grid| {
        let states = on_cpu(&tracers(Wind::default().turbulence(3.0), seed, grid)).run_to(1.0 / 60.0).states().unwrap();
        states.iter().map(|state| state.velocity).collect::<Vec<_>>()
    };
    let wide = gusts(1, Grid::new([12; 3], [3.7; 3]));
    near((wide.iter().map(|v| v.length_squared()).sum::<f32>() / wide.len() as f32).sqrt(), 3.0, 0.3);

    let close = Grid::new([2; 3], [0.005; 3]);
    let v = gusts(1, close);
    let gradients = Vec3::new(v[1].x - v[0].x, v[2].y - v[0].y, v[4].z - v[0].z);
    assert!(gradients.element_sum().abs() < 0.05 * gradients.abs().element_sum(), "{gradients}");
    assert_eq!(v, gusts(1, close));
    assert_ne!(v, gusts(2, close));
}

#[test]
fn a_field_is_interpolated_and_held_beyond_its_edge() {
    let field = VectorField::new([2, 1, 1], [2.0; 3], [Vec3::Y * 4.0, Vec3::Y * 8.0]).origin([0.0; 3]);
    on_both(&tracers(Wind::default().field(field), 1, Grid::new([3, 1, 1], [1.5; 3])), |world| {
        for (state, speed) in world.run_to(0.05).states().unwrap().iter().zip([4.0, 7.0, 8.0]) {
            near(state.velocity.y, speed, 0.01);
        }
    });
}

#[test]
fn every_shape_floats_level_at_half_the_density_of_water() {
    let bodies = each_shape()
        .into_iter()
        .zip(0..)
        .map(|((body, _), i)| body.position([f64::from(i), 0.0, 0.0]).material(of_density(500.0)));
    on_both(&bodies.fold(awake().zone(lake(Water::default().flow([0.0, 0.0, 1.0]))), Scene::body), |world| {
        for state in world.run_to(0.5).states().unwrap() {
            near(state.position.y, 0.0, 1e-4);
            // Resistance is 2 / s times the displaced mass, which is the body's own.
            near(state.velocity.z, 1.0 - (-1.0_f32).exp(), 1e-3);
        }
    });
}

#[test]
fn water_is_stable_from_foam_to_lead_at_any_rate() {
    for (rate, density) in [(10.0, 0.5), (10.0, 300.0), (60.0, 1.0), (400.0, 20.0), (15.0, 11_000.0)] {
        let raft = Body::dynamic(Shape::cuboid([2.0, 0.5, 1.5])).name("raft").position([0.0, 1.0, 0.0]);
        let raft = raft.rotation(Quat::from_rotation_z(0.3)).material(of_density(density));
        let scene = Scene::new().settings(Settings::default().rate(rate).sleep(false)).zone(lake(Water::default()));
        let mut world = on_cpu(&scene.body(ground().position([0.0, -3.0, 0.0])).body(raft));
        let track = world.track("raft", 12.0);
        assert!(track.iter().all(|state| state.position.y <= 1.0), "launched at {rate} Hz");
        let end = track.last().unwrap();
        near(end.position.y, if density < 1000.0 { 0.25 - density / 2000.0 } else { -2.75 }, 1e-3);
        near((end.rotation * Vec3::Y).y, 1.0, 1e-5);
    }
}

#[test]
fn waters_do_not_add_up_and_pebbles_sink() {
    let half =
        |x: f64| Zone::new(Shape::cuboid([10.0; 3])).position([x, -5.0, 0.0]).water(Water::default().min_size(0.2));
    let scene = awake()
        .zone(half(-5.0))
        .zone(half(5.0))
        .zone(half(8.0))
        .body(ball("across a border", 0.5, [0.1, 0.0, 0.0]).material(of_density(500.0)))
        .body(ball("in two", 0.5, [6.0, 0.0, 0.0]).material(of_density(500.0)))
        .body(ball("pebble", 0.05, [-4.0, -1.0, 0.0]).material(of_density(500.0)));
    on_both(&scene, |world| {
        near(world.run_to(0.5).the("across a border").position.y, 0.0, 1e-4);
        near(world.the("in two").position.y, 0.0, 1e-4);
        near(world.the("pebble").velocity.y, -G / 4.0 * (1.0 - (-2.0_f32).exp()), 1e-3);
    });
}

#[test]
fn a_cork_rides_the_waves_and_does_not_sleep() {
    let swell = Water::default().waves(Waves::new(0.4, 20.0));
    let cork = ball("cork", 0.05, [0.0, 0.2, 0.0]).material(of_density(500.0));
    let mut world = on_cpu(&Scene::new().zone(lake(swell)).body(cork));
    let (wave_number, rate) = (f64::from(PI) / 10.0, f64::from(G * PI / 10.0).sqrt());
    for (state, step) in world.track("cork", 8.0).iter().zip(1..) {
        near(state.position.y, 0.2 * (wave_number * state.position.x - rate * f64::from(step) / 60.0).cos(), 0.02);
    }
}

#[test]
fn a_bad_zone_is_named() {
    let tilted = lake(Water::default()).rotation(Quat::from_rotation_x(0.1));
    let faults = [
        (Zone::new(Shape::sphere(-1.0)), "shape.radius"),
        (lake(Water::default().density(-1.0)), "water.density"),
        (Zone::everywhere().force([f32::NAN; 3]), "force"),
        (tilted, "rotation"),
    ];
    for (zone, key) in faults {
        let message = on_cpu(&Scene::new()).add_zone(zone.name("bay")).unwrap_err().to_string();
        assert!(message.contains("zone \"bay\"") && message.contains(key), "{message}");
    }
}
