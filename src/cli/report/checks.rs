//! Whether the GPU agrees with the CPU backend, and with itself.

use std::time::{Duration, Instant};

use super::findings::Checked;
use crate::{Gpu, Result, Scene, World};

/// The steps to check each scene for, in a report of this many seconds.
pub fn steps_within(seconds: f64) -> u64 {
    (seconds as u64 / 4).clamp(2, 60)
}

pub fn check(name: &'static str, scene: &Scene, gpu: &Gpu, steps: u64) -> Result<Checked> {
    let (startup, first_hash) = run(scene, gpu, steps)?;
    let (_, second_hash) = run(scene, gpu, steps)?;
    let report = crate::verify(scene, gpu, steps)?;
    Ok(Checked {
        scene: name,
        steps,
        startup_seconds: startup.as_secs_f64(),
        repeats: first_hash == second_hash,
        compared: report.stages.iter().map(|stage| stage.compared).sum(),
        borderline: report.stages.iter().map(|stage| stage.borderline).sum(),
        first_difference: report.first_difference.as_ref().map(ToString::to_string).or_else(|| report.doubt()),
    })
}

/// Returns the time until the first step was done, and the hash of the last state.
fn run(scene: &Scene, gpu: &Gpu, steps: u64) -> Result<(Duration, u64)> {
    let start = Instant::now();
    let mut world = World::with_gpu(scene, gpu)?;
    world.step()?;
    world.wait()?;
    let startup = start.elapsed();
    (1..steps).try_for_each(|_| world.step())?;
    Ok((startup, world.state_hash()?))
}
