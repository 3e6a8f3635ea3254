//! The time that steps take.

use std::time::Duration;

use web_time::Instant;

use crate::{Result, StageProfile, World};

/// Further steps that are timed stage by stage. Timing stages slows a step, so these are not among the others.
pub const PROFILED_STEPS: u64 = 9;

/// Takes a step and waits for it.
pub async fn time_step(world: &mut World) -> Result<Duration> {
    let start = Instant::now();
    world.step_async().await?;
    world.wait_async().await?;
    Ok(start.elapsed())
}

/// Each stage with its median time, in the order they run.
pub async fn time_stages(world: &mut World, steps: u64) -> Result<Vec<StageProfile>> {
    let mut stages: Vec<(StageProfile, Vec<_>)> = Vec::new();
    for _ in 0..steps {
        for stage in world.profile_step_async().await? {
            match stages.iter_mut().find(|(known, _)| known.name == stage.name) {
                Some((_, times)) => times.push(stage.time),
                None => stages.push((stage, vec![stage.time])),
            }
        }
    }
    Ok(stages.into_iter().map(|(stage, times)| StageProfile { time: median(times), ..stage }).collect())
}

/// `times` is not empty.
pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}
