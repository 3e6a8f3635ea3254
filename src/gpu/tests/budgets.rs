//! What a step costs on the GPU, by count.

use super::simulation;
use crate::{Area, Body, Crowd, Grid, Group, Particles, Scene, Settings, Shape, World, testing::gpu};

#[test]
fn the_pile_keeps_to_its_dispatches_and_bytes() {
    let scene = Scene::load(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/pile.toml")).unwrap();
    let mut world = World::with_gpu(&scene, gpu()).unwrap();
    for _ in 0..241 {
        world.step().unwrap();
        world.wait().unwrap();
    }
    let stats = world.stats().unwrap();
    assert!(stats.dispatches <= 110 && stats.bytes <= 2600 * 9680, "{stats:?}");
    assert!(world.overlap().unwrap().p99 < 0.005);
}

#[test]
fn the_solver_keeps_neighbours_together_whatever_their_slots() {
    // Eight lattices, each of every other cell, so that no two bodies that touch have nearby slots.
    let lattice = |corner: u32| {
        let position = [corner & 1, corner >> 1 & 1, corner >> 2].map(|odd| f64::from(odd) * 0.5);
        Body::dynamic(Shape::sphere(0.25)).position(position).grid(Grid::new([8; 3], [1.0; 3]).jitter(0.004))
    };
    let scene = (0..8).map(lattice).fold(Scene::new().settings(Settings::default().gravity([0.0; 3])), Scene::body);
    let mut world = World::with_gpu(&scene, gpu()).unwrap();
    (0..3).for_each(|_| world.step().unwrap());
    world.wait().unwrap();
    let found = pollster::block_on(simulation(&mut world).locality()).unwrap();
    assert!(found.spatial_order.sectors < found.slot_order.sectors, "{found:?}");
    assert!(found.spatial_order.lines * 10 < found.slot_order.lines * 9, "{found:?}");
}

#[test]
fn a_bed_of_particles_keeps_to_its_dispatches_and_bytes() {
    let grains =
        Particles::new(0.05).position([0.0, 0.0525, 0.0]).grid(Grid::new([32, 8, 32], [0.105; 3]).jitter(0.002));
    let scene = Scene::new().settings(Settings::default().substeps(8).sleep(false)).body(Body::fixed(Shape::plane()));
    let mut world = World::with_gpu(&scene.clone().particles(grains), gpu()).unwrap();
    (0..12).for_each(|_| world.step().unwrap());
    let solve = world.profile_step().unwrap().into_iter().find(|stage| stage.name == "solve").unwrap();
    let stats = world.stats().unwrap();
    let fixed = World::with_gpu(&scene, gpu()).unwrap().stats().unwrap().bytes;
    assert!(
        stats.dispatches <= 32 && stats.bytes - fixed <= 260 * 8192 && solve.bytes <= 180 * 8 * 8192,
        "{stats:?} {solve:?}"
    );
}

#[test]
fn a_crowd_keeps_to_its_dispatches_and_bytes() {
    let strip = |from: f64, to: f64| Area::rectangle([from, 0.0], [to, 50.0]).unwrap();
    let crowd = Crowd::new().walkable(strip(0.0, 60.0)).goal("east", strip(59.0, 60.0));
    let scene = Scene::new().crowd(crowd.group(Group::within(strip(0.0, 50.0), 2500).goal("east")));
    let mut world = World::with_gpu(&scene, gpu()).unwrap();
    (0..5).for_each(|_| world.step().unwrap());
    let stats = world.stats().unwrap();
    assert!(stats.dispatches <= 21 && stats.bytes <= 1500 * 2500, "{stats:?}");
}
