//! Whether the GPU agrees with the CPU backend, and with itself.

use std::time::Duration;

use web_time::Instant;

use super::{findings::Checked, steps::time_step};
use crate::{Gpu, Result, Scene, World};

/// The steps to check each scene for, in a report of this many seconds.
pub fn steps_within(seconds: f64) -> u64 {
    (seconds as u64 / 4).clamp(2, 60)
}

pub async fn check(name: &'static str, scene: &Scene, gpu: &Gpu, steps: u64) -> Result<Checked> {
    let (startup, first_hash) = run(scene, gpu, steps).await?;
    let (_, second_hash) = run(scene, gpu, steps).await?;
    let report = crate::verify_async(scene, gpu, steps).await?;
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
async fn run(scene: &Scene, gpu: &Gpu, steps: u64) -> Result<(Duration, u64)> {
    let start = Instant::now();
    let mut world = World::with_gpu(scene, gpu)?;
    time_step(&mut world).await?;
    let startup = start.elapsed();
    for _ in 1..steps {
        world.step_async().await?;
    }
    Ok((startup, world.state_hash_async().await?))
}
