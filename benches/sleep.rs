//! Times 100 awake bodies on the CPU backend, alone and beside 100,000 that sleep.

use std::time::Instant;

use rockfall::{Backend, Body, Grid, Result, Scene, Shape, World};

fn report(what: &str, scene: &Scene) -> Result<()> {
    let mut world = World::new(scene, Backend::Cpu)?;
    let mut step = |_| world.step();
    (0..120).try_for_each(&mut step)?;
    let start = Instant::now();
    (0..240).try_for_each(step)?;
    let milliseconds = start.elapsed().as_secs_f64() * 1e3 / 240.0;
    println!("{milliseconds:8.3} ms a step {what}; {} are awake", world.stats()?.awake);
    Ok(())
}

fn main() -> Result<()> {
    let cube = Body::dynamic(Shape::cuboid([0.5; 3]));
    let restless =
        cube.clone().position([-9.0, 0.25, 0.0]).grid(Grid::new([5, 4, 5], [0.9, 0.5, 0.9])).can_sleep(false);
    let alone = Scene::new().body(Body::fixed(Shape::plane())).body(restless);
    report("alone", &alone)?;
    let sleepers = cube.position([0.0, 0.25, 0.0]).grid(Grid::new([200, 4, 125], [0.55, 0.5, 0.55]));
    report("beside 100,000 sleepers", &alone.body(sleepers))
}
