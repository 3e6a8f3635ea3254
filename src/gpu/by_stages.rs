//! A step taken one stage at a time, for `verify` and for timing.

use std::time::{Duration, Instant};

use super::{
    Simulation,
    batch::Batch,
    readback::{PendingReadback, Report},
    stopwatch::Stopwatch,
};
use crate::{Result, layout::*};

impl Simulation {
    /// `between` is called before the first stage, with `None`, and after each.
    pub fn step_by_stages(
        &mut self,
        params: Params,
        mut between: impl FnMut(Option<Stage>, &Self) -> Result<()>,
    ) -> Result<()> {
        self.wait()?;
        self.force_in_use.clone_from(&self.force);
        between(None, self)?;
        let mut dispatches = 0;
        for stage in Stage::of(&params).filter(|&stage| stage != Stage::Events) {
            if stage == Stage::Aabbs {
                let counting: Vec<_> = Stage::of(&params).filter(|stage| stage.counts()).collect();
                self.run_until_fit(&params, &counting, false)?;
            }
            self.run_until_fit(&params, &[stage], false)?;
            dispatches += self.dispatches;
            between(Some(stage), self)?;
        }
        let events: &[Stage] = if params.has(WITH_EVENTS) { &[Stage::Events] } else { &[] };
        let (readback, report) = self.run_until_fit(&params, events, true)?;
        events.iter().try_for_each(|&stage| between(Some(stage), self))?;
        self.dispatches += dispatches;
        self.buffers.end_step();
        self.accept(&params, readback, &report)
    }

    /// Takes a step, and gives each stage's time and dispatches. With no timestamp queries, the time is the host's.
    pub fn time_stages(&mut self, params: Params) -> Result<Vec<(Stage, Duration, u32)>> {
        self.wait()?;
        self.stopwatch = Stopwatch::new(&self.gpu, &self.buffers)?;
        let mut timed = Vec::new();
        let outcome = self.step_by_stages(params, |stage, simulation| {
            if let Some(stage) = stage {
                let time =
                    simulation.stopwatch.as_ref().map(|stopwatch| stopwatch.read(&simulation.gpu)).transpose()?;
                timed.push((stage, time.unwrap_or(simulation.last_wait), simulation.dispatches));
            }
            Ok(())
        });
        self.stopwatch = None;
        outcome.map(|()| timed)
    }

    /// Runs stages and waits for them, again and again until they fit.
    fn run_until_fit(&mut self, params: &Params, stages: &[Stage], close: bool) -> Result<(PendingReadback, Report)> {
        loop {
            self.dispatches = 0;
            let mut start = Instant::now();
            let (readback, submission) = Batch::submit(&self.gpu.clone(), |batch| {
                self.record_jobs(batch)?;
                self.record_stages(batch, params, stages, close).inspect(|_| start = Instant::now())
            });
            let mut readback = readback?;
            readback.submission = Some(submission);
            let report = readback.report(&self.gpu)?;
            self.last_wait = start.elapsed();
            if report.plan.failed == 0 {
                return Ok((readback, report));
            }
            self.grow(&report.counters, self.recent)?;
            self.mend = Some(report);
        }
    }
}
