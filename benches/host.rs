//! Times what the GPU backend does on the host, which a software adapter shows as well as a real one.

use std::time::Instant;

use rockfall::{Backend, Body, Gpu, Grid, Result, Scene, Settings, Shape, World};

/// The least milliseconds of several tries.
fn least(tries: usize, mut time: impl FnMut() -> Result<f64>) -> Result<f64> {
    (0..tries).try_fold(f64::INFINITY, |least, _| Ok(least.min(time()?)))
}

fn milliseconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    work().map(|_| start.elapsed().as_secs_f64() * 1e3)
}

/// Boxes that touch their neighbours, so that the solver has many colours.
fn boxes(side: u32) -> Body {
    Body::dynamic(Shape::cuboid([0.5; 3])).random_rotation().grid(Grid::new([side, 10, side], [0.65; 3]))
}

/// 49,928 triangles.
fn chunk(index: u32) -> Result<Body> {
    let point = |i: u32| [f64::from(i / 159), f64::from(i + index).sin() / 4.0, f64::from(i % 159)];
    let corners = (0..158 * 158).map(|square| square / 158 * 159 + square % 158);
    let triangles: Vec<_> = corners.flat_map(|k| [[k, k + 1, k + 160], [k, k + 160, k + 159]]).collect();
    let place = [f64::from(index % 8) * 158.0, 0.0, f64::from(index / 8) * 158.0];
    Body::fixed(Shape::mesh((0..159 * 159).map(point), &triangles)?).position(place).prepare()
}

/// In a level of `count` chunks.
fn streaming(mut world: World, count: u32) -> Result<()> {
    let gpu = world.gpu().cloned();
    let mut present =
        std::collections::VecDeque::from(world.spawn_all((0..count).map(chunk).collect::<Result<Vec<_>>>()?)?);
    let mut times = Vec::new();
    for index in count..count + 30 {
        let chunk = chunk(index)?;
        world.step()?;
        world.wait()?;
        let mut encoder = gpu.as_ref().map(|gpu| gpu.device().create_command_encoder(&Default::default()));
        times.push(milliseconds(|| {
            present.push_back(world.spawn(chunk)?);
            match &mut encoder {
                Some(encoder) => world.record_edits(encoder),
                None => world.wait(),
            }
        })?);
        gpu.iter().zip(encoder).for_each(|(gpu, encoder)| _ = gpu.queue().submit([encoder.finish()]));
        world.remove_all(present.pop_front())?;
    }
    times.sort_by(f64::total_cmp);
    let (median, most) = (times[times.len() / 2], times[times.len() - 1]);
    println!(
        "{median:8.2} ms (at most {most:.2}) to add a prepared chunk of 50,000 triangles to {count} others, on {}",
        world.adapter_name()
    );
    Ok(())
}

fn main() -> Result<()> {
    let (gpu, scene) = (Gpu::new()?, Scene::new().settings(Settings::default().sleep(false).substeps(4)));
    println!("on {}", gpu.name());
    let spawning = least(5, || {
        let mut world = World::with_gpu(&scene, &gpu)?;
        // The first grow the buffers.
        let first = world.spawn_all([boxes(100)])?;
        world.remove_all(first)?;
        (0..10).try_for_each(|_| world.step())?;
        world.wait()?;
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        milliseconds(|| world.spawn_all([boxes(100)]).and_then(|_| world.record_edits(&mut encoder)))
    })?;
    println!("{spawning:8.2} ms to spawn 100,000 bodies and record their upload");

    // A chunk takes under 6 MB, and a software adapter's buffers may be small.
    let fit = (gpu.device().limits().max_storage_buffer_binding_size / 10_000_000).min(40) as u32;
    let level = Scene::new().body(boxes(3).position([9.0; 3]));
    streaming(World::with_gpu(&level, &gpu)?, fit)?;
    streaming(World::new(&level, Backend::Cpu)?, 40)?;

    for side in [10, 100] {
        let mut world = World::with_gpu(&scene.clone().body(boxes(side)), &gpu)?;
        let recording = least(6, || {
            world.wait()?;
            let mut encoder = gpu.device().create_command_encoder(&Default::default());
            let recorded = milliseconds(|| world.record(&mut encoder))?;
            let start = Instant::now();
            let commands = encoder.finish();
            let finished = start.elapsed().as_secs_f64() * 1e3;
            gpu.queue().submit([commands]);
            Ok(recorded + finished)
        })?;
        let (bodies, dispatches) = (world.body_count(), world.stats()?.dispatches);
        println!(
            "{recording:8.2} ms to record a step of {bodies} bodies, in {dispatches} dispatches, and finish its encoder"
        );
    }
    Ok(())
}
