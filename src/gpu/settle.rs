//! Reads reports as they arrive, and has failed work done again.

use super::{
    Simulation, capacities,
    jobs::{Job, MergedQueries, Work},
    readback::{PendingReadback, Report},
};
use crate::{Error, Result, layout::*};

/// Lists are cut down once they have had room to spare for this many steps.
const ROOMY_STEPS: u32 = 100;

impl Simulation {
    /// Settles the jobs whose reports have arrived. It never waits.
    pub fn poll(&mut self) -> Result<()> {
        self.gpu.poll(wgpu::PollType::Poll)?;
        while self.recorded > 0 && self.jobs[0].readback.as_ref().is_none_or(|readback| readback.download.is_due()) {
            self.settle_due()?;
        }
        self.gpu.health()
    }

    /// Waits for the oldest job, which has been recorded, and settles it.
    pub(super) async fn settle_oldest(&mut self) -> Result<()> {
        if let Some(readback) = &self.jobs[0].readback {
            readback.download.wait(&self.gpu).await?;
        }
        self.settle_due()
    }

    /// Takes in the report of the oldest job. If that failed, what was full grows, and it and all later jobs are to be
    /// recorded again. After an error it stays in doubt, so later calls give no stale state.
    fn settle_due(&mut self) -> Result<()> {
        let report = self.jobs[0].readback.as_ref().map(|readback| readback.report(&self.gpu)).transpose()?;
        if let Some(report) = &report
            && report.plan.failed != 0
        {
            return self.redo(Report { ..*report });
        }
        self.recorded -= 1;
        match (self.jobs.pop_front(), report) {
            (Some(Job { work: Work::Step(params, ..), readback: Some(readback) }), Some(report)) => {
                self.accept(&params, readback, &report)
            }
            (Some(Job { work: Work::MergedQueries(query_batches), readback: Some(readback) }), Some(report)) => {
                let hits = readback.list(&self.gpu, report.counters.hits, &mut self.spare_staging)?;
                self.replies.extend(query_batches.replies(hits));
                Ok(())
            }
            (
                Some(Job { work: Work::Fetch { record_bytes, count, in_use, delivery, .. }, readback: Some(readback) }),
                Some(report),
            ) => readback.deliver(&self.gpu, count.min(in_use(&report.plan)) as usize * record_bytes, &delivery),
            (Some(Job { work: Work::Checkpoint(copies), .. }), _) => {
                copies.counts.get_or_init(|| (self.recent, self.recent_particles));
                self.replies.push(Reply::Mark);
                Ok(())
            }
            (Some(Job { work: Work::Rewind(copies), .. }), _) => {
                (self.recent, self.recent_particles) = *copies.counts.get().expect("its checkpoint came before it");
                self.replies.push(Reply::Mark);
                Ok(())
            }
            // With no job before it in doubt, it cannot have been skipped.
            (job, _) => {
                self.recent_particles += job.map_or(0, |job| job.work.particles());
                Ok(())
            }
        }
    }

    fn redo(&mut self, report: Report) -> Result<()> {
        if matches!(self.jobs[0].work, Work::Step(..)) {
            self.grow(&report.counters, self.recent)?;
        }
        let Job { work, readback } = &mut self.jobs[0];
        match work {
            Work::Step(_, from, _) => {
                *from = if report.plan.failed == FAILED_EVENTS { Stage::Events } else { Stage::Aabbs }
            }
            Work::MergedQueries(MergedQueries { hits, .. }) => {
                self.buffers.reserve::<RawHit>("hits", report.counters.hits)?;
                (*hits, self.spare_hits) = (report.counters.hits, report.counters.hits.saturating_mul(2).min(1 << 14));
            }
            _ => {}
        }
        self.buffers.parity = readback.as_ref().map_or(self.buffers.parity, |readback| readback.parity);
        (self.recorded, self.mend, self.grid) = (0, Some(report), None);
        Ok(())
    }

    pub(super) fn accept(&mut self, params: &Params, readback: PendingReadback, report: &Report) -> Result<()> {
        self.steps_done = self.steps_done.wrapping_add(1);
        if report.plan.steps != self.steps_done {
            return Err(Error::Gpu(format!("step {} was submitted and never run", u64::from(params.step) + 1)));
        }
        let before = std::mem::replace(&mut self.recent, report.counters);
        self.recent_particles = report.plan.old_particles;
        if params.watched_bodies + params.watched_joints > 0 {
            let (bodies, joints) = (readback.records(&self.gpu, 1, NONE)?, readback.records(&self.gpu, 2, NONE)?);
            self.replies.push(Reply::Watched(params.step, params.h, bodies, joints));
        }
        let events = readback.list(&self.gpu, report.counters.events, &mut self.spare_staging)?;
        if params.has(WITH_EVENTS) {
            self.replies.push(Reply::Events([params.step, params.round], events));
        }
        self.grow(&report.counters, before)?;
        self.trim(&report.counters)
    }

    /// Gives back the room for pairs and contacts that a settled world no longer needs. Only with no job in doubt is
    /// it known how much of the lists is in use.
    fn trim(&mut self, counters: &Counters) -> Result<()> {
        let Capacities { pairs, manifolds, .. } = capacities::least();
        let snug = Capacities { pairs, manifolds, ..self.capacities };
        let snug = capacities::for_counters(counters, counters, &snug, &self.buffers)?;
        let is_roomy = |room: u32, needed: u32| room > needed + needed / 50 + 256;
        let is_roomy =
            is_roomy(self.capacities.pairs, snug.pairs) || is_roomy(self.capacities.manifolds, snug.manifolds);
        self.roomy_steps = if is_roomy { self.roomy_steps.saturating_add(1) } else { 0 };
        if self.roomy_steps >= ROOMY_STEPS && self.jobs.is_empty() && !self.embedded {
            // Capacities come down first, so that they hold even if this fails half way.
            self.capacities.pairs = self.capacities.pairs.min(snug.pairs);
            self.capacities.manifolds = self.capacities.manifolds.min(snug.manifolds);
            self.buffers.trim(self.slots, &self.capacities)?;
        }
        Ok(())
    }

    pub(super) fn grow(&mut self, counters: &Counters, before: Counters) -> Result<()> {
        let overflow = self.overflow.note(counters.segments[OVERFLOW_COLOUR as usize]).into();
        let tracking = self.tracking.note(counters.tracked).into();
        let capacities = Capacities {
            overflow,
            tracking,
            ..capacities::for_counters(counters, &before, &self.capacities, &self.buffers)?
        };
        if capacities != self.capacities {
            self.buffers.fit(self.slots, &capacities)?;
            self.capacities = capacities;
        }
        Ok(())
    }
}
