//! A step taken one stage at a time, for `verify` and for timing.

use std::{sync::Arc, time::Duration};

use web_time::Instant;

use super::{
    Simulation,
    batch::Batch,
    readback::{PendingReadback, Report},
    stopwatch::Stopwatch,
};
use crate::{Result, backend::State, layout::*};

/// A step of which some stages have run.
struct StagedStep {
    params: Params,
    dispatches: u32,
    /// Its report, once it has been closed.
    closed: Option<(PendingReadback, Report)>,
}

impl Simulation {
    /// Takes a step, and shows `each` the state before and after each stage.
    pub async fn show_stages(
        &mut self,
        params: Params,
        geometry: &Arc<Geometry>,
        mut each: impl FnMut(Stage, &State, &mut State),
    ) -> Result<()> {
        let (mut state, mut step) = (State::default(), self.begin_stages(params).await?);
        self.download(&mut state, None, &params, geometry).await?;
        for stage in Stage::of(&params) {
            self.run_stage(&mut step, stage).await?;
            let before = state.clone();
            self.download(&mut state, Some(stage), &params, geometry).await?;
            each(stage, &before, &mut state);
        }
        self.end_stages(step).await
    }

    /// Takes a step, and gives each stage's time and dispatches. With no timestamp queries, the time is the host's.
    pub async fn time_stages(&mut self, params: Params) -> Result<Vec<(Stage, Duration, u32)>> {
        let mut step = self.begin_stages(params).await?;
        self.stopwatch = Stopwatch::new(&self.gpu)?;
        let timed = self.time_each(&mut step).await;
        self.stopwatch = None;
        let timed = timed?;
        self.end_stages(step).await.map(|()| timed)
    }

    async fn time_each(&mut self, step: &mut StagedStep) -> Result<Vec<(Stage, Duration, u32)>> {
        let (mut timed, params) = (Vec::new(), step.params);
        for stage in Stage::of(&params) {
            self.run_stage(step, stage).await?;
            let time = match &self.stopwatch {
                Some(stopwatch) => stopwatch.read(&self.gpu).await?,
                None => self.last_wait,
            };
            timed.push((stage, time, self.dispatches));
        }
        Ok(timed)
    }

    async fn begin_stages(&mut self, params: Params) -> Result<StagedStep> {
        self.wait().await?;
        self.force_in_use.clone_from(&self.force);
        Ok(StagedStep { params, dispatches: 0, closed: None })
    }

    async fn run_stage(&mut self, step: &mut StagedStep, stage: Stage) -> Result<()> {
        if stage == Stage::Aabbs {
            let counting: Vec<_> = Stage::of(&step.params).filter(|stage| stage.counts()).collect();
            self.run_until_fit(&step.params, &counting, false).await?;
        }
        // The events come last, and go back to the host with the report that closes the step.
        let closes = stage == Stage::Events;
        let reported = self.run_until_fit(&step.params, &[stage], closes).await?;
        (step.dispatches, step.closed) = (step.dispatches + self.dispatches, closes.then_some(reported));
        Ok(())
    }

    async fn end_stages(&mut self, mut step: StagedStep) -> Result<()> {
        let (readback, report) = match step.closed {
            Some(reported) => reported,
            None => {
                self.run_until_fit(&step.params, &[], true).await.inspect(|_| step.dispatches += self.dispatches)?
            }
        };
        self.dispatches = step.dispatches;
        self.buffers.end_step();
        self.accept(&step.params, readback, &report)
    }

    /// Runs stages and waits for them, again and again until they fit.
    async fn run_until_fit(
        &mut self,
        params: &Params,
        stages: &[Stage],
        close: bool,
    ) -> Result<(PendingReadback, Report)> {
        loop {
            self.dispatches = 0;
            let mut start = Instant::now();
            let (readback, submission) = Batch::submit(&self.gpu.clone(), |batch| {
                self.record_jobs(batch)?;
                self.record_stages(batch, params, stages, close).inspect(|_| start = Instant::now())
            });
            let mut readback = readback?;
            readback.download.submission = Some(submission);
            readback.download.wait(&self.gpu).await?;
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
