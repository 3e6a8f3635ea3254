//! `rockfall bench`.

use std::num::NonZeroU64;

use clap::Args;
use serde_json::json;

use super::{
    console,
    failure::Result,
    options::{BackendOption, SceneOptions},
    run,
};
use crate::{
    StageProfile, World,
    blocking::block_on,
    report::steps::{PROFILED_STEPS, median, milliseconds, time_stages, time_step},
};

#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    backend: BackendOption,
    /// Steps to take before timing
    #[arg(long, value_name = "N", default_value_t = 60)]
    warmup: u64,
    /// Steps to time
    #[arg(long, value_name = "N", default_value = "60")]
    steps: NonZeroU64,
    /// Print the figures as one JSON object
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub fn execute(&self) -> Result<()> {
        self.backend.start_threads()?;
        let mut scene = self.scene.load()?;
        scene.events = None;
        let mut world = self.backend.world(&scene)?;
        let [ms_per_step, slowest] = self.time_steps(&mut world)?;
        let mut summary = run::summary(&mut world, &self.scene, self.steps.get(), ms_per_step)?;
        let (stats, overlap) = (world.stats()?, world.overlap()?);
        let locality = block_on(world.engine.locality())?.map(|found| {
            let [spatial_order, slot_order] = [found.spatial_order, found.slot_order]
                .map(|touched| json!({ "sectors": touched.sectors, "lines": touched.lines }));
            json!({ "spatial_order": spatial_order, "slot_order": slot_order })
        });
        let stages = block_on(time_stages(&mut world, self.steps.get().min(PROFILED_STEPS)))?;

        if self.json {
            summary["warmup"] = json!(self.warmup);
            summary["slowest_ms"] = json!(slowest);
            summary["stages"] = stages.iter().map(stage_object).collect();
            summary["pairs"] = json!(stats.pairs);
            summary["contacts"] = json!(stats.contacts);
            summary["dispatches_per_step"] = json!(stats.dispatches);
            summary["gpu_bytes"] = json!(stats.bytes);
            summary["solver_memory"] = json!(locality);
            summary["overlap"] = json!({ "p99": overlap.p99, "largest": overlap.largest });
            return console::say(summary);
        }
        let Self { steps, warmup, .. } = self;
        console::say(format_args!(
            "{ms_per_step:.3} ms a step (median of {steps}, after {warmup}); {slowest:.3} at most"
        ))?;
        console::say("  stage                   ms  dispatches        MB      GB/s")?;
        for &StageProfile { name, time, dispatches, bytes } in &stages {
            let (ms, megabytes) = (milliseconds(time), bytes as f64 / 1e6);
            let rate = if ms > 0.0 { megabytes / ms } else { 0.0 };
            console::say(format_args!("  {name:<16}{ms:>10.3}{dispatches:>12}{megabytes:>10.1}{rate:>10.1}"))?;
        }
        let (bodies, awake, pairs, contacts) = (stats.bodies, stats.awake, stats.pairs, stats.contacts);
        console::say(format_args!("{bodies} bodies, {awake} awake, {pairs} pairs, {contacts} contacts"))?;
        let (dispatches, megabytes) = (stats.dispatches, stats.bytes as f64 / 1e6);
        console::say(format_args!("{dispatches} dispatches a step, {megabytes:.1} MB of buffers"))?;
        console::say(format_args!("overlap: p99 {:.2} mm, largest {:.2} mm", overlap.p99 * 1e3, overlap.largest * 1e3))
    }

    /// The median and the most milliseconds of a whole step, waited for.
    fn time_steps(&self, world: &mut World) -> Result<[f64; 2]> {
        let total = self.warmup.saturating_add(self.steps.get());
        let progress = console::progress(total);
        let mut times = Vec::new();
        for step in 0..total {
            let time = block_on(time_step(world))?;
            if step >= self.warmup {
                times.push(time);
            }
            progress.inc(1);
        }
        let slowest = times.iter().copied().max().unwrap_or_default();
        Ok([median(times), slowest].map(milliseconds))
    }
}

fn stage_object(stage: &StageProfile) -> serde_json::Value {
    json!({ "name": stage.name, "ms": milliseconds(stage.time), "dispatches": stage.dispatches, "bytes": stage.bytes })
}
