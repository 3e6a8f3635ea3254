//! Reads reports as they arrive, and has failed work done again.

use super::{
    Simulation,
    jobs::{Job, Surveys, Work},
    receipt::{Receipt, Report},
    room,
};
use crate::{Error, Result, layout::*};

impl Simulation {
    /// Settles the jobs whose reports have arrived. It never waits.
    pub fn poll(&mut self) -> Result<()> {
        self.gpu.poll(wgpu::PollType::Poll)?;
        while self.recorded > 0 && self.jobs[0].receipt.as_ref().is_none_or(Receipt::is_due) {
            self.settle_oldest()?;
        }
        self.gpu.health()
    }

    /// Waits for the oldest job, which has been recorded. If it failed, what was full grows, and it and all later
    /// jobs are to be recorded again. After an error it stays in doubt, so later calls give no stale state.
    pub(super) fn settle_oldest(&mut self) -> Result<()> {
        let report = self.jobs[0].receipt.as_ref().map(|receipt| receipt.report(&self.gpu)).transpose()?;
        if let Some(report) = &report
            && report.plan.failed != 0
        {
            return self.redo(Report { ..*report });
        }
        self.recorded -= 1;
        match (self.jobs.pop_front(), report) {
            (Some(Job { work: Work::Step(params, _), receipt: Some(receipt) }), Some(report)) => {
                self.accept(&params, receipt, &report)
            }
            (Some(Job { work: Work::Surveys(surveys), receipt: Some(receipt) }), Some(report)) => {
                let hits = receipt.list(&self.gpu, report.tally.hits, &mut self.spare_staging)?;
                self.replies.extend(surveys.replies(hits));
                Ok(())
            }
            (
                Some(Job { work: Work::Fetch { record_bytes, count, delivery, .. }, receipt: Some(receipt) }),
                Some(report),
            ) => receipt.deliver(&self.gpu, count.unwrap_or(report.plan.old_grains) as usize * record_bytes, &delivery),
            // With no job before it in doubt, it cannot have been skipped.
            (job, _) => {
                self.recent_grains += job.map_or(0, |job| job.work.grains());
                Ok(())
            }
        }
    }

    fn redo(&mut self, report: Report) -> Result<()> {
        if matches!(self.jobs[0].work, Work::Step(..)) {
            self.grow(&report.tally, self.recent)?;
        }
        let Job { work, receipt } = &mut self.jobs[0];
        match work {
            Work::Step(_, from) => {
                *from = if report.plan.failed == FAILED_EVENTS { Stage::Events } else { Stage::Bounds }
            }
            Work::Surveys(Surveys { hits, .. }) => {
                self.buffers.reserve::<RawHit>("hits", report.tally.hits)?;
                (*hits, self.spare_hits) = (report.tally.hits, report.tally.hits.saturating_mul(2).min(1 << 14));
            }
            _ => {}
        }
        self.buffers.parity = receipt.as_ref().map_or(self.buffers.parity, |receipt| receipt.parity);
        (self.recorded, self.mend) = (0, Some(report));
        Ok(())
    }

    pub(super) fn accept(&mut self, params: &Params, receipt: Receipt, report: &Report) -> Result<()> {
        self.steps_done = self.steps_done.wrapping_add(1);
        if report.plan.steps != self.steps_done {
            return Err(Error::Gpu(format!("step {} was submitted and never run", u64::from(params.step) + 1)));
        }
        let before = std::mem::replace(&mut self.recent, report.tally);
        self.recent_grains = report.plan.old_grains;
        let events = receipt.list(&self.gpu, report.tally.events, &mut self.spare_staging)?;
        if params.has(WITH_EVENTS) {
            self.replies.push(Reply::Events([params.step, params.round], events));
        }
        self.grow(&report.tally, before)
    }

    pub(super) fn grow(&mut self, tally: &Tally, before: Tally) -> Result<()> {
        let overflow = self.overflow.note(tally).into();
        let room = Room { overflow, ..room::for_tally(tally, &before, &self.room, &self.buffers)? };
        if room != self.room {
            self.buffers.fit(self.slots, &room)?;
            self.room = room;
        }
        Ok(())
    }
}
