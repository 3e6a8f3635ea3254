//! The room that the host makes, and how it splits the work, change no result.

use crate::{
    Action, Body, EventFilter, Gauge, Grid, Particles, Scene, Settings, Shape, World, Zone, backend::Engine,
    layout::COLOURS, testing,
};

#[test]
fn a_step_that_overflows_gives_what_a_roomy_one_does() {
    let plate = Body::dynamic(Shape::cuboid([3.0, 0.2, 3.0])).position([0.8, 0.1, 0.8]);
    let crates = Body::dynamic(Shape::cuboid([0.3; 3])).name("crate").position([0.0, 0.45, 0.0]).random_rotation();
    let scene = Scene::new()
        .events(EventFilter::default())
        .body(Body::fixed(Shape::plane()))
        .body(plate)
        .body(crates.grid(Grid::new([5, 2, 5], [0.4; 3])))
        .particles(Particles::new(0.05).position([0.0, 1.2, 0.0]).grid(Grid::new([4; 3], [0.1; 3]).jitter(0.002)))
        .gauge(Gauge::new("load", "crate"))
        .zone(Zone::new(Shape::sphere(1.0)).report_particles(true))
        .action(Action::impulse(0.1, "crate", [5.0, 0.0, 0.0]))
        .action(Action::explode(0.25, [0.0; 3], 2.0, 2.0));
    let run = |cramped: bool| {
        let mut world = World::with_gpu(&scene, testing::gpu()).unwrap();
        for step in 0..30 {
            if let Engine::Gpu(simulation) = &mut world.engine
                && cramped
            {
                // Each kind of room runs out by itself, with later steps and edits already on their way.
                let capacities = &mut simulation.capacities;
                *[
                    &mut capacities.pairs,
                    &mut capacities.manifolds,
                    &mut capacities.split_bodies,
                    &mut capacities.events,
                    &mut capacities.overflow,
                    &mut capacities.neighbours,
                    &mut capacities.body_contacts,
                ][step % 7] = 0;
            }
            world.step().unwrap();
        }
        world.sense().unwrap();
        (world.state_hash().unwrap(), world.drain_events())
    };
    let roomy = run(false);
    assert!(roomy.1.len() > 50);
    assert_eq!(run(true), roomy);
}

/// The state after each step has been given this many wide colours, and the dispatches of the last.
fn with_wide_colours(scene: &Scene, steps: u32, wide_colours: u32) -> (u64, u32) {
    let mut world = World::with_gpu(scene, testing::gpu()).unwrap();
    for _ in 0..steps {
        if let Engine::Gpu(simulation) = &mut world.engine {
            simulation.capacities.wide_colours = wide_colours;
        }
        world.step().unwrap();
        world.wait().unwrap();
    }
    (world.state_hash().unwrap(), world.stats().unwrap().dispatches)
}

#[test]
fn colours_that_share_a_dispatch_give_what_separate_ones_do() {
    let plate = Body::dynamic(Shape::cuboid([3.0, 0.2, 3.0])).position([0.8, 0.1, 0.8]);
    let crates = Body::dynamic(Shape::cuboid([0.3; 3])).position([0.0, 0.4, 0.0]).random_rotation();
    let scene = Scene::new().body(Body::fixed(Shape::plane())).body(plate);
    let scene = scene.body(crates.grid(Grid::new([6, 3, 6], [0.36; 3])));
    let [narrow, mixed, wide] = [0, 3, COLOURS].map(|pass_indices| with_wide_colours(&scene, 20, pass_indices));
    assert_eq!([narrow.0, mixed.0], [wide.0; 2]);
    // Eight sweeps, of one dispatch or of sixteen.
    assert_eq!(wide.1 - narrow.1, 8 * 15);
}

#[test]
fn a_colour_too_long_for_one_workgroup_gets_its_own_dispatch() {
    let balls = Body::dynamic(Shape::sphere(0.1)).position([0.0, 0.1, 0.0]).grid(Grid::new([66, 1, 66], [0.3; 3]));
    let scene = Scene::new().settings(Settings::default().substeps(1)).body(Body::fixed(Shape::plane())).body(balls);
    assert_eq!(with_wide_colours(&scene, 2, 0), with_wide_colours(&scene, 2, 1));
}
