//! Beds of particles: their substeps, their sleep and the loads in them.

use rockfall::{Action, Body, Emitter, Gauge, Material, Particles, Radii, Scene, Settings, Shape, World, Zone};

use super::{all, block, grain, pit};
use crate::support::*;

/// Between smooth walls.
fn column(half: f32, height: f32) -> Scene {
    let grains = Particles::new(Radii::uniform(0.045, 0.055)).name("grain").material(slick());
    let shape = Shape::cuboid([2.0 * half, height, 2.0 * half]);
    pit(half.into()).particles(grains.position([0.0, f64::from(height) / 2.0, 0.0]).fill(shape))
}

fn bed() -> Scene {
    pit(0.22).particles(block([4, 5, 4], [-0.165, 0.055, -0.165]).velocity_jitter(0.3))
}

fn awake_count(world: &mut World) -> usize {
    world.stats().unwrap().awake
}

#[test]
fn substeps_follow_the_load_up_and_down() {
    let press = Body::dynamic(Shape::cuboid([0.43, 0.2, 0.43])).name("press").position([0.0, 0.66, 0.0]).mass(900.0);
    on_both(&bed().body(press).action(Action::remove(1.0, "press")), |world| {
        let first = world.substeps();
        let loaded = world.run_to(1.0).substeps();
        assert!(first <= 16 && loaded >= 32, "{first} and then {loaded}");
        assert!(world.run_to(3.8).substeps() <= 16);
    });
}

#[test]
fn a_deep_bed_has_little_overlap_and_comes_to_rest() {
    let mut world = on_cpu(&column(0.16, 7.0));
    assert_eq!(awake_count(world.run_to(6.0)), 0);
    near(world.overlap().unwrap().p99, 0.0, 0.004);
    assert_eq!(world.substeps_needed(), None);
}

#[test]
fn substeps_that_are_set_are_kept_and_said_to_be_too_few() {
    let mut world = on_cpu(&column(0.16, 7.0).settings(Settings::default().substeps(8)));
    assert_eq!(world.run_to(3.0).substeps(), 8);
    assert!(world.substeps_needed().is_some_and(|needed| needed >= 24), "{:?}", world.substeps_needed());
    assert_eq!(on_cpu(&bed().settings(Settings::default().substeps(8))).run_to(3.0).substeps_needed(), None);
}

#[test]
fn a_change_of_substeps_leaves_a_bed_and_a_stack_at_rest() {
    let scene = bed().body(stack(0.1, 2).position([0.0, 0.7, 0.0])).gauge(Gauge::new("floor", "ground"));
    on_both(&scene, |world| {
        let (before, substeps) = (world.run_to(2.0).gauge("floor").unwrap().force.y, world.substeps());
        world.spawn_particles(Particles::new(0.004).position([0.0, 50.0, 0.0])).unwrap();
        world.spawn(ball("pea", 0.004, [0.0, 60.0, 0.0])).unwrap();
        for _ in 0..4 {
            world.step().unwrap();
            near(world.gauge("floor").unwrap().force.y / before, 1.0, 0.03);
        }
        assert!(world.substeps() > substeps);
    });
}

#[test]
fn a_bed_and_the_crate_on_it_sleep_until_their_floor_goes() {
    let scene = bed().settings(Settings::default().substeps(16)).body(cube("crate", 0.3, [0.0, 0.7, 0.0]).mass(5.0));
    on_both(&scene, |world| {
        let time = (2..=8).map(f64::from).find(|&time| awake_count(world.run_to(time)) == 0).expect("all asleep");
        assert!(all(world, time + 0.1).iter().all(|grain| !grain.awake));
        let (hash, height) = (world.state_hash().unwrap(), world.the("crate").position.y);
        assert_eq!(world.run_to(time + 0.3).state_hash().unwrap(), hash);
        world.remove(world.id("ground")).unwrap();
        // Only the walls hold them now.
        assert!(all(world, time + 0.8).iter().filter(|grain| grain.position.y < 0.0).count() > 40);
        assert!(world.the("crate").position.y < height - 0.3);
    });
}

#[test]
fn whatever_changes_the_forces_on_a_resting_particle_wakes_it() {
    let scene = Scene::new().body(ground()).particles(grain([0.0, 0.05, 0.0]));
    let causes: [fn(&mut World); 5] = [
        |world| world.set_gravity([5.0, -9.81, 0.0]).unwrap(),
        |world| _ = world.add_zone(Zone::everywhere().acceleration([5.0, 0.0, 0.0])).unwrap(),
        |world| world.explode([-0.5, 0.05, 0.0], 2.0, 1.0).unwrap(),
        |world| _ = world.spawn_particles(grain([-0.2, 0.05, 0.0]).velocity([2.0, 0.0, 0.0])).unwrap(),
        |world| world.set_velocity(world.id("blade"), [1.0, 0.0, 0.0]).unwrap(),
    ];
    let blade = Body::kinematic(Shape::cuboid([0.1; 3])).name("blade").position([-0.25, 0.05, 0.06]);
    for cause in causes {
        on_both(&scene.clone().body(blade.clone().position([-0.35, 0.05, 0.0])), |world| {
            assert!(!all(world, 1.0)[0].awake);
            cause(world);
            assert!(all(world, 1.4)[0].position.x > 0.05);
        });
    }
}

#[test]
fn a_body_falls_when_the_sleeping_particles_under_it_die() {
    let bearings = grain([-0.1, 0.05, -0.1]).grid(rockfall::Grid::new([2, 1, 2], [0.2; 3])).lifetime(2.0);
    on_both(
        &Scene::new().body(ground()).particles(bearings).body(cube("crate", 0.4, [0.0, 0.3, 0.0]).mass(4.0)),
        |world| {
            assert_eq!(awake_count(world.run_to(1.9)), 0);
            near(world.run_to(2.5).the("crate").position.y, 0.2, 0.005);
        },
    );
}

#[test]
fn sleepers_keep_momentum_when_struck() {
    let row = grain([0.0; 3]).grid(rockfall::Grid::new([6, 1, 1], [0.1; 3]));
    on_both(&Scene::new().settings(Settings::default().gravity([0.0; 3])).particles(row), |world| {
        assert_eq!(awake_count(world.run_to(0.8)), 0);
        world.spawn(cube("bullet", 0.1, [-0.2, 0.0, 0.0]).mass(1.0).velocity([3.0, 0.0, 0.0])).unwrap();
        let states = world.run_to(1.1).states().unwrap();
        near(states.iter().map(|state| state.mass * state.velocity.x).sum::<f32>(), 3.0, 1e-3);
    });
}

#[test]
fn grains_that_trickle_onto_a_sleeping_bed_all_weigh_on_its_floor() {
    let rough = Material::default().rolling_friction(0.2);
    let trickle = Emitter::particles(grain([0.0, 0.62, 0.0]).material(rough).velocity_jitter(0.3)).per_second(2.0);
    let mut world =
        on_cpu(&column(0.25, 0.5).emitter(trickle.start(2.0).stop(6.0)).gauge(Gauge::new("floor", "ground")));
    let weight: f32 = all(&mut world, 9.0).iter().map(|grain| G * grain.mass).sum();
    near(-world.gauge("floor").unwrap().force.y / f64::from(weight), 1.0, 0.02);
}

#[test]
fn each_particle_of_a_column_bears_those_above_it() {
    let column = grain([0.0, 0.05, 0.0]).grid(rockfall::Grid::new([1, 3, 1], [0.1; 3])).mass(2.0);
    on_both(&Scene::new().body(ground()).particles(column), |world| {
        let stresses = world.run_to(1.0).particle_stresses().unwrap();
        assert_eq!(stresses.iter().map(|stress| stress.contacts).collect::<Vec<_>>(), [2, 2, 1]);
        for (stress, weights) in stresses.iter().zip([5.0, 3.0, 1.0]) {
            near(stress.pressure * 4.0 * std::f32::consts::PI * 0.05 * 0.05 / (2.0 * G), weights, 0.1);
        }
    });
}

#[test]
fn a_bed_that_is_saved_while_it_settles_or_rests_goes_on_the_same() {
    on_both(&bed().gauge(Gauge::new("floor", "ground")).action(Action::explode(3.2, [0.0; 3], 1.0, 1.0)), |world| {
        let mut copy = None;
        for time in [0.3, 1.0, 3.1, 3.4] {
            let outcome = |world: &mut World| (world.run_to(time).state_hash().unwrap(), world.gauge("floor").unwrap());
            let wanted = outcome(world);
            assert!(copy.as_mut().map(outcome).is_none_or(|found| found == wanted), "at {time} s");
            let snapshot = world.snapshot().unwrap();
            copy = Some(
                world.gpu().map_or_else(|| snapshot.restore(world.backend()), |gpu| snapshot.restore_on(gpu)).unwrap(),
            );
        }
    });
}
