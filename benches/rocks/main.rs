//! Times independent rocks on a height field of 2,048² cells, with a hazard map; with the `bench-rapier` feature, on
//! Rapier's height field too.
//!
//! `cargo bench --bench rocks -- [cpu|gpu] [COUNT] [STEPS]`

#[path = "../support/peers.rs"]
mod peers;
mod slope;

use std::{error::Error, time::Instant};

use rockfall::{Area, Backend, Body, Heightfield, Material, Release, Scene, Shape, World, glam::Vec3};
use slope::*;

#[rustfmt::skip]
const ROCK: [[f32; 3]; 12] = [
    [0.72, 0.04, 0.1], [-0.68, 0.12, -0.06], [0.1, 0.54, 0.08], [-0.06, -0.5, 0.12], [0.04, 0.08, 0.62],
    [0.12, -0.06, -0.6], [0.42, 0.36, -0.34], [-0.4, 0.34, 0.38], [0.4, -0.34, 0.38], [-0.42, -0.32, -0.36],
    [-0.34, 0.38, -0.38], [0.44, -0.36, -0.3],
];

fn scene(rock: Shape, count: u32) -> rockfall::Result<Scene> {
    let heights: Vec<_> = (0..SIDE * SIDE).map(|cell| height(cell % SIDE, cell / SIDE)).collect();
    let ground = Body::fixed(Shape::heightfield(Heightfield::new([SIDE as u32; 2], [1.0; 2], &heights)?));
    let material = Material::default().friction(FRICTION).restitution(RESTITUTION);
    let release = Release::new(Area::rectangle([10.0, -1950.0], [100.0, -100.0])?, count, 2.0).independent(true);
    let rocks = Body::dynamic(rock).random_rotation().release(release);
    Ok(Scene::new().body(ground.material(material)).body(rocks.material(material)).hazard_map(None))
}

fn descend(world: &mut World, steps: usize) -> rockfall::Result<Descent> {
    world.step().and_then(|()| world.wait())?;
    let start = Instant::now();
    (1..steps).try_for_each(|_| world.step()).and_then(|()| world.wait())?;
    Ok(Descent {
        ms_per_step: start.elapsed().as_secs_f64() * 1e3 / (steps - 1) as f64,
        engine: format!("Rockfall, {}", world.adapter_name()),
        ends: world.states()?.iter().map(|state| state.position.as_vec3().into()).collect(),
        awake: world.stats()?.awake,
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let word = |index: usize, default: &'static str| words.get(index).map_or(default, String::as_str);
    let (backend, count) = match word(0, "gpu") {
        "cpu" => (Backend::Cpu, word(1, "10000").parse()?),
        "gpu" => (Backend::Gpu, word(1, "100000").parse()?),
        other => return Err(format!("{other:?} is neither cpu nor gpu").into()),
    };
    let rock = Shape::hull(ROCK.map(Vec3::from))?;
    let corners = ROCK.map(|corner| (Vec3::from(corner) - rock.center_of_mass().as_vec3()).into()).into();
    let mut world = World::new(&scene(rock, count)?, backend)?;
    let rocks = world.states()?.iter().map(|state| (state.position.as_vec3().into(), state.rotation.into())).collect();
    let slope = Slope { corners, rocks, steps: word(2, "3600").parse::<usize>()?.max(2) };

    let mut rows = peers::run("slope", &slope)?;
    rows.push(descend(&mut world, slope.steps)?);
    println!("{count} rocks, {} steps, {} threads", slope.steps, world.thread_count());
    println!("{:>12}{:>10}{:>14}{:>14}", "ms a step", "awake", "underground", "median x, m");
    for Descent { engine, ms_per_step, mut ends, awake } in rows {
        let on_map = ends.iter().filter(|[x, _, z]| x.min(*z) >= 0.0 && x.max(*z) <= (SIDE - 1) as f32);
        let under = on_map.filter(|[x, y, z]| *y < height(*x as usize, *z as usize) - 2.0).count();
        ends.sort_by(|a, b| a[0].total_cmp(&b[0]));
        println!("{ms_per_step:>12.3}{awake:>10}{under:>14}{:>14.1}  {engine}", ends[ends.len() / 2][0]);
    }
    let (stats, profile) = (world.stats()?, world.profile_step()?);
    println!(
        "\nThe last step: {} pairs, {} dispatches, {:.0} MB",
        stats.pairs,
        stats.dispatches,
        stats.bytes as f64 / 1e6
    );
    profile.iter().for_each(|stage| println!("{stage:?}"));
    Ok(())
}
