//! Times each kind of scene at rising sizes, until the device or the time runs out.

use std::time::Duration;

use web_time::Instant;

use super::{
    findings::{Comparison, Series, StageTime, Timed},
    scenes::{self, Family},
    steps::{PROFILED_STEPS, median, milliseconds, time_stages, time_step},
};
use crate::{Backend, Gpu, Result, Scene, World, blocking::CAN_BLOCK};

/// The steps of a run that has the time. The last fifth are timed, when a pile has come to rest.
const STEPS: usize = 300;
/// One run on the GPU takes this share of the time that is left, at most; one on the CPU takes half as much.
const SHARE: f64 = 1.0 / 6.0;
/// The most bodies on an adapter whose memory is the host's, where running out may end the process.
const MOST_IN_HOST_MEMORY: u64 = 1_100_000;
/// Beyond this size the CPU is timed only while the GPU has not overtaken it.
const ALWAYS_COMPARED: u64 = 10_000;

/// Every family takes its turn at a size before any goes on to the next.
pub async fn time_all(gpu: &Gpu, deadline: Instant, note: &dyn Fn(String), all: &mut Vec<Series>) -> Result<()> {
    let timer = Timer { gpu, deadline, note };
    all.extend(scenes::TO_TIME.iter().map(|family| Series::new(family.name)));
    for size in 0..scenes::TO_TIME.iter().map(|family| family.sides.len()).max().unwrap_or(0) {
        for (family, series) in scenes::TO_TIME.iter().zip(&mut *all) {
            if let Some(&side) = family.sides.get(size).filter(|_| series.stopped.is_none()) {
                timer.extend(series, family, side).await?;
            }
        }
    }
    Ok(())
}

struct Timer<'a> {
    gpu: &'a Gpu,
    deadline: Instant,
    note: &'a dyn Fn(String),
}

impl Timer<'_> {
    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Times one more size, or notes why not.
    async fn extend(&self, series: &mut Series, family: &Family, side: u32) -> Result<()> {
        let bodies = family.bodies(side);
        let stopped = |reason: &str| Some(format!("{bodies} and up: {reason}"));
        if let Some(reason) = self.reason_to_stop(series, bodies) {
            series.stopped = stopped(reason);
            return Ok(());
        }
        (self.note)(format!("timing {} at {bodies}", family.name));
        let with_cpu = bodies <= ALWAYS_COMPARED || series.gpu_faster_from.is_none();
        match self.time(&(family.scene)(side)?, bodies, with_cpu).await {
            Err(error) if error.is_lack_of_room() => {
                series.stopped = stopped(&error.to_string());
            }
            timed => series.push(timed?),
        }
        Ok(())
    }

    fn reason_to_stop(&self, series: &Series, bodies: u64) -> Option<&'static str> {
        let last = series.sizes.last()?;
        // A size takes its start-up and a few steps however little time it is given. This guess is never reported.
        let least_seconds = (last.startup_seconds + 4e-3 * last.ms_per_step) * bodies as f64 / last.bodies as f64;
        let own_memory = self.gpu.device().adapter_info().device_type == wgpu::DeviceType::DiscreteGpu;
        if least_seconds > self.time_left().as_secs_f64() / 2.0 {
            Some("too little time was left")
        } else {
            (bodies > MOST_IN_HOST_MEMORY && !own_memory)
                .then_some("the adapter is not known to have memory of its own")
        }
    }

    async fn time(&self, scene: &Scene, bodies: u64, with_cpu: bool) -> Result<Timed> {
        let allowed = self.time_left().mul_f64(SHARE);
        let (mut world, on_gpu) = self.run(|| World::with_gpu(scene, self.gpu), STEPS, allowed).await?;
        let (stats, steps) = (world.stats_async().await?, last_fifth(on_gpu.len()));
        let ms_per_step = median_ms(&on_gpu, steps);
        let profiled = (milliseconds(allowed) / 10.0 / ms_per_step) as u64;
        let stages = time_stages(&mut world, profiled.clamp(1, PROFILED_STEPS)).await?;
        drop(world);

        let mut versus_cpu = None;
        if with_cpu {
            let (_, on_cpu) = self.run(|| World::new(scene, Backend::Cpu), on_gpu.len(), allowed / 2).await?;
            let steps = last_fifth(on_cpu.len());
            let [gpu_ms_per_step, cpu_ms_per_step] = [&on_gpu, &on_cpu].map(|times| median_ms(times, steps));
            versus_cpu = Some(Comparison { steps, gpu_ms_per_step, cpu_ms_per_step });
        }
        Ok(Timed {
            bodies,
            startup_seconds: on_gpu[0].as_secs_f64(),
            steps,
            ms_per_step,
            dispatches_per_step: stats.dispatches,
            gpu_bytes: stats.bytes,
            stages: stages.iter().map(|stage| StageTime { name: stage.name, ms: milliseconds(stage.time) }).collect(),
            versus_cpu,
        })
    }

    /// Takes `steps` steps, or as many as are `allowed` but at least two, and returns the time of each.
    /// The first includes making the world.
    async fn run(
        &self,
        make: impl FnOnce() -> Result<World>,
        steps: usize,
        allowed: Duration,
    ) -> Result<(World, Vec<Duration>)> {
        let start = Instant::now();
        let mut world = make()?;
        let mut times = vec![start.elapsed() + time_step(&mut world).await?];
        while times.len() < 2 || times.len() < steps && start.elapsed() < allowed {
            times.push(time_step(&mut world).await?);
            // The CPU backend never waits, and would keep a page from drawing or answering.
            if !CAN_BLOCK && world.gpu().is_none() {
                self.gpu.wait_for(None).await?;
            }
        }
        Ok((world, times))
    }
}

/// The first and last step to time, counted from 1.
fn last_fifth(steps: usize) -> [usize; 2] {
    [steps + 1 - steps.div_ceil(5), steps]
}

fn median_ms(times: &[Duration], [first, last]: [usize; 2]) -> f64 {
    milliseconds(median(times[first - 1..last].to_vec()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_run_times_steps_241_to_300_and_no_run_times_its_first() {
        assert_eq!([STEPS, 2, 6].map(last_fifth), [[241, 300], [2, 2], [5, 6]]);
    }
}
