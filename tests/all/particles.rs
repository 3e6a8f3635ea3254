//! Particles and emitters.

mod beds;
mod placing;
mod sensing;

use rockfall::{
    Action, Body, Emitter, Error, Grid, Material, ParticleState, Particles, Radii, Scene, Settings, Shape, Water, Wind,
    World, Zone,
    glam::{DVec3, Quat, Vec3},
};

use crate::support::*;

fn grain(position: [f64; 3]) -> Particles {
    Particles::new(0.05).position(position)
}

fn block(count: [u32; 3], position: [f64; 3]) -> Particles {
    grain(position).grid(Grid::new(count, [0.11; 3]).jitter(0.004))
}

pub fn pit(half: f64) -> Scene {
    let wall = |side: Vec3| {
        Body::fixed(Shape::plane()).position(side.as_dvec3() * half).rotation(Quat::from_rotation_arc(Vec3::Y, -side))
    };
    [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(wall).into_iter().fold(Scene::new().body(ground()), Scene::body)
}

fn all(world: &mut World, seconds: f64) -> Vec<ParticleState> {
    world.run_to(seconds).particles().unwrap()
}

#[test]
fn a_particle_flies_as_a_sphere_does_through_wind_and_water() {
    let wood = Material::default().density(400.0);
    let scene = awake()
        .body(ball("ball", 0.05, [0.0, 0.5, 0.0]).material(wood).drag(0.2))
        .particles(grain([0.0, 0.5, 1.0]).material(wood).drag(0.2))
        .zone(Zone::everywhere().wind(Wind::default().velocity([9.0, 0.0, 0.0])))
        .zone(Zone::new(Shape::cuboid([20.0, 2.0, 20.0])).position([0.0, -1.0, 0.0]).water(Water::default()));
    on_both(&scene, |world| {
        let particle = all(world, 1.0)[0];
        near((particle.position - DVec3::Z).distance(world.the("ball").position), 0.0, 1e-3);
        assert!(particle.position.x > 0.05);
    });
}

#[test]
fn two_particles_collide_by_their_restitution_even_at_speed() {
    for (speed, restitution) in [(1.0, 0.0), (1.0, 0.8), (6.0, 0.5)] {
        let material = Material::default().restitution(restitution);
        let [left, right] = [-1.0, 1.0].map(|side: f32| {
            grain([f64::from(side) * 0.33, 0.0, 0.0]).velocity([-side * speed, 0.0, 0.0]).material(material)
        });
        on_both(&weightless().particles(left).particles(right), |world| {
            near(all(world, 0.4)[1].velocity.x, restitution * speed, 0.03 * f64::from(speed));
        });
    }
}

#[test]
fn a_particle_bounces_to_the_height_that_restitution_gives() {
    on_both(
        &awake().body(ground()).particles(grain([0.0, 0.55, 0.0]).material(Material::default().restitution(0.8))),
        |world| {
            let highest = (24..48).map(|step| all(world, f64::from(step) / 60.0)[0].position.y).fold(0.0, f64::max);
            near(highest, 0.05 + 0.64 * 0.5, 0.01);
        },
    );
}

#[test]
fn a_particle_rolls_down_a_slope_unless_rolling_friction_holds_it() {
    let slope = Quat::from_rotation_z(-0.2);
    let on_slope = |z: f32, rolling: f32| {
        Particles::new(0.05)
            .position(slope * Vec3::new(0.0, 0.05, z))
            .material(Material::default().rolling_friction(rolling))
    };
    on_both(
        &awake().body(ground().rotation(slope)).particles(on_slope(0.0, 0.0)).particles(on_slope(1.0, 0.25)),
        |world| {
            let both = all(world, 0.5);
            near(both[0].velocity.length(), 5.0 / 7.0 * G * 0.2_f32.sin() * 0.5, 0.005);
            near(both[1].velocity.length(), 0.0, 1e-5);
        },
    );
}

#[test]
fn a_particle_crosses_seams_and_does_not_pass_a_thin_mesh() {
    let floor = Body::fixed(terrain([12, 2], 0.3, |_, _| 0.0)).material(slick());
    let scene = awake().body(floor).particles(grain([0.1, 0.05, 0.31]).velocity([5.0, 0.0, 0.0]));
    on_both(&scene.particles(grain([3.4, 3.0, 0.5]).velocity([0.0, -100.0, 0.0])), |world| {
        let both = all(world, 0.5);
        assert!(both[0].velocity.abs_diff_eq(Vec3::X * 5.0, 1e-3), "{both:?}");
        near(both[1].position.y, 0.05, 1e-3);
    });
}

#[test]
fn a_bed_of_mixed_sizes_comes_to_rest_with_little_overlap() {
    let gravel = Particles::new(Radii::uniform(0.012, 0.06)).position([-0.19, 0.07, -0.19]).velocity_jitter(0.3);
    on_both(&pit(0.26).particles(gravel.grid(Grid::new([4, 14, 4], [0.125; 3]))), |world| {
        let bed = all(world, 2.0);
        assert!(
            bed.iter().all(|grain| grain.position.y > 0.98 * f64::from(grain.radius) && grain.position.x.abs() < 0.26)
        );
        near(bed.iter().map(|grain| grain.velocity.length()).sum::<f32>() / bed.len() as f32, 0.0, 0.01);
        near(world.overlap().unwrap().p99, 0.0, 0.1 * 0.036);
    });
}

#[test]
fn particles_and_bodies_keep_their_momentum() {
    let scene = weightless().particles(block([4, 4, 4], [0.0; 3]).velocity([3.0, 0.0, 0.0]).velocity_jitter(0.5));
    on_both(&scene.body(cube("crate", 0.5, [0.9, 0.3, 0.2]).mass(5.0)), |world| {
        let mut momentum =
            |time| world.run_to(time).states().unwrap().iter().map(|state| state.velocity * state.mass).sum::<Vec3>();
        let (before, after) = (momentum(0.0), momentum(0.5));
        near(before.distance(after) / before.length(), 0.0, 1e-4);
        assert!(world.the("crate").velocity.x > 1.5);
    });
}

#[test]
fn a_few_particles_on_the_floor_bear_a_heavy_crate() {
    let bearings = grain([-0.2, 0.05, -0.2]).grid(Grid::new([3, 1, 3], [0.2; 3]));
    on_both(
        &awake().body(ground()).particles(bearings).body(cube("crate", 0.6, [0.0, 0.4, 0.0]).mass(400.0)),
        |world| {
            near(world.run_to(1.5).the("crate").position.y, 0.4, 5e-3);
        },
    );
}

#[test]
fn sparks_and_unlike_layers_pass_through_particles() {
    let runner = |z: f64| grain([-0.3, 0.0, z]).velocity([1.0, 0.0, 0.0]);
    let scene =
        weightless().particles(runner(0.0).collide(false)).particles(runner(1.0).mask(2)).particles(runner(2.0));
    on_both(&scene.particles(grain([0.0; 3]).grid(Grid::new([1, 1, 3], [1.0; 3]))), |world| {
        for (grain, speed) in all(world, 0.6).iter().zip([1.0, 1.0, 0.5]) {
            near(grain.velocity.x, speed, 0.02);
        }
    });
}

#[test]
fn an_endless_emitter_keeps_its_count_its_memory_and_its_ids_apart() {
    let spark = Particles::new(0.01).name("spark").collide(false).lifetime(0.25);
    let crates =
        Emitter::bodies(cube("crate", 0.1, [9.0, 0.0, 0.0]).lifetime(0.5)).size([5.0; 3]).burst(4).burst_period(0.25);
    on_both(
        &Scene::new().emitter(Emitter::particles(spark).size([2.0; 3]).per_second(1200.0)).emitter(crates),
        |world| {
            let (early, bytes) = (all(world, 1.0), world.stats().unwrap().bytes);
            let late = all(world, 2.0);
            assert_eq!((early.len(), late.len(), world.body_count()), (300, 300, 8));
            assert!(
                early[299].id < late[0].id
                    && world.name(late[0].id).unwrap() == "spark"
                    && world.name(early[0].id).is_err()
            );
            assert!(
                late.iter().all(|spark| spark.position.x.abs() <= 1.0)
                    && late.iter().any(|spark| spark.position.x > 0.9)
            );
            assert!(world.stats().unwrap().bytes < bytes + bytes / 10);
        },
    );
}

#[test]
fn actions_and_bounds_reach_particles() {
    let scene = Scene::new()
        .settings(Settings::default().gravity([0.0; 3]).bounds([-9.0; 3], [9.0; 3]))
        .particles(grain([0.0; 3]).name("kicked").mass(2.0))
        .particles(grain([0.0, 5.0, 0.0]).name("blown"))
        .particles(grain([0.0, -5.0, 0.0]).name("gone"))
        .particles(grain([8.0, 0.0, 0.0]).velocity([30.0, 0.0, 0.0]))
        .action(Action::impulse(0.0, "kicked", [6.0, 0.0, 0.0]))
        .action(Action::explode(0.0, [0.0, 5.0, 1.0], 2.0, 4.0))
        .action(Action::remove(0.05, "gone"));
    on_both(&scene, |world| {
        let velocities: Vec<_> = all(world, 0.1).iter().map(|grain| grain.velocity).collect();
        assert_eq!(velocities, [Vec3::X * 3.0, Vec3::Z * -2.0]);
    });
}

#[test]
fn thousands_at_one_point_spread_out_above_the_floor_and_repeat() {
    let scene = Scene::new().body(ground()).particles(grain([0.0, 0.3, 0.0]).grid(Grid::new([3000, 1, 1], [0.0; 3])));
    on_both(&scene, |world| {
        assert_eq!(world.run_to(0.01).stats().unwrap().crowded, 3000);
        assert!(all(world, 0.25).iter().all(|grain| grain.position.y > 0.0 && grain.velocity.length() < 5.0));
        assert_eq!(world.stats().unwrap().crowded, 0);
    });
    let hash = || World::with_gpu(&scene, gpu()).unwrap().run_to(0.1).state_hash().unwrap();
    assert_eq!(hash(), hash());
}

#[test]
fn a_pile_far_from_the_origin_is_the_same_pile() {
    let far = block([3, 3, 3], [3000.0, 0.06, 0.0]);
    on_both(&Scene::new().body(ground()).particles(far).particles(grain([-3000.0, 0.05, 0.0])), |world| {
        let pile = all(world, 0.4);
        let closest = pile
            .iter()
            .flat_map(|a| pile.iter().filter(|b| a.id < b.id).map(|b| a.position.distance(b.position)))
            .fold(1.0, f64::min);
        near(closest, 0.1, 0.003);
    });
}

#[test]
fn too_many_particles_is_an_error_that_says_how_many_fit() {
    let scene = Scene::new().particles(block([1000, 1000, 1000], [0.0; 3]));
    assert!(
        matches!(scene.validate(), Err(Error::TooManyParticles { count: 1_000_000_000, needed: 260_000_000_000, fit, .. }) if fit == 1 << 25)
    );
    let mixed = Scene::new().particles(grain([0.0; 3])).particles(Particles::new(0.001));
    assert!(mixed.validate().unwrap_err().to_string().contains("20 to 1"));
}

#[test]
fn radii_follow_their_distributions() {
    let text = "[[particles]]\nradius = { median = 0.02, sigma = 0.3 }\ngrid = { count = [20, 20, 20], spacing = 1 }\n\
        [[particles]]\nradius = { values = [0.01, 0.03], shares = [3, 1] }\ngrid = { count = [20, 20, 20], spacing = 1 }";
    on_both(&Scene::parse(text).unwrap(), |world| {
        let all = world.particles().unwrap();
        let below = |grains: &[ParticleState], radius: f32| {
            grains.iter().filter(|grain| grain.radius < radius).count() as f64 / 8000.0
        };
        near(below(&all[..8000], 0.02), 0.5, 0.02);
        near(below(&all[..8000], 0.02 * 0.3_f32.exp()), 0.846, 0.02);
        near(below(&all[8000..], 0.02), 0.75, 0.02);
    });
}
