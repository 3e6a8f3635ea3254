//! Records work into an encoder.

use glam::Vec4;

use super::{Simulation, batch::Batch, kernel::Kernel, receipt::Receipt, record::Recorder};
use crate::{Result, layout::*};

pub enum Work {
    /// Edits of single slots, sorted by slot; or edits of all, in order.
    Edits(Vec<Edit>),
    Births(Births),
    Sowing(Box<Sowing>),
    Newcomers(Vec<Newcomer>),
    GrainEdits(Vec<Edit>),
    Joints(Vec<Joint>),
    /// Rows of geometry, and where the first goes.
    Parcel(u32, Vec<Vec4>),
    Surveys(Surveys),
    /// A copy of a buffer's first records: this many, or with `None`, as many as there are grains.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only exports ask for it"))]
    Fetch {
        name: &'static str,
        record_bytes: usize,
        count: Option<u32>,
        delivery: Delivery,
    },
    /// From this stage on.
    Step(Params, Stage),
}

/// Surveys of the same instant, which share a pass.
pub struct Surveys {
    pub params: Params,
    pub probes: Vec<Probe>,
    /// Each survey's ticket, and its first probe.
    pub tickets: Vec<(u64, u32)>,
    /// How many there is room for.
    pub hits: u32,
}

impl Surveys {
    /// Gives each survey its own hits, with their probes numbered from its first.
    pub fn replies(&self, hits: Vec<RawHit>) -> Vec<Reply> {
        if let [(ticket, _)] = self.tickets[..] {
            return vec![Reply::Hits(ticket, hits)];
        }
        let mut lists = vec![Vec::new(); self.tickets.len()];
        for hit in hits {
            let survey = self.tickets.partition_point(|&(_, first)| first <= hit.probe) - 1;
            lists[survey].push(RawHit { probe: hit.probe - self.tickets[survey].1, ..hit });
        }
        self.tickets.iter().zip(lists).map(|(&(ticket, _), hits)| Reply::Hits(ticket, hits)).collect()
    }
}

impl Work {
    /// How many grains it adds.
    pub fn grains(&self) -> u32 {
        match self {
            Self::Sowing(sowing) => sowing.count,
            Self::Newcomers(newcomers) => newcomers.len() as u32,
            _ => 0,
        }
    }
}

/// Work that is kept until it is known to have been done.
pub struct Job {
    pub work: Work,
    /// Steps, surveys and fetches get one when they are recorded.
    pub receipt: Option<Receipt>,
}

impl Simulation {
    /// Records the jobs that have not been, as far as the batch takes them.
    pub(super) fn record_jobs(&mut self, batch: &mut Batch) -> Result<()> {
        self.buffers.catch_up(batch.encoder);
        if let Some(report) = self.mend.take() {
            self.buffers.write(batch.encoder, "plan", 0, &[Plan { failed: 0, ..report.plan }])?;
            self.buffers.write(batch.encoder, "tally", 0, &[Tally { events: 0, ..report.tally }])?;
        }
        let (mut jobs, mut outcome) = (std::mem::take(&mut self.jobs), Ok(()));
        for job in jobs.iter_mut().skip(self.recorded) {
            if batch.is_full() {
                break;
            }
            outcome = self.record_work(batch, &job.work).map(|receipt| job.receipt = receipt);
            self.recorded += usize::from(outcome.is_ok());
            // A caller's encoder takes heavy steps one at a time, as when several are done again.
            if outcome.is_err() || matches!(job.work, Work::Step(..)) && batch.is_heavy() {
                break;
            }
        }
        self.jobs = jobs;
        outcome
    }

    fn record_work(&mut self, batch: &mut Batch, work: &Work) -> Result<Option<Receipt>> {
        let params = Params { slots: self.slots, ..Params::default() };
        let (kernels, items): (&[Kernel], _) = match work {
            Work::Edits(edits) => {
                self.buffers.fill(batch.encoder, "inbox", edits)?;
                (if edits[0].slot == NONE { &[Kernel::EditAll] } else { &[Kernel::EditSome] }, edits.len())
            }
            Work::Births(Births { templates, births }) => {
                self.buffers.fill(batch.encoder, "templates", templates)?;
                self.buffers.fill(batch.encoder, "inbox", births)?;
                (&[Kernel::PlaceBodies], births.len())
            }
            Work::Parcel(first, rows) => {
                self.buffers.fill(batch.encoder, "inbox", rows)?;
                self.room.first = *first;
                (&[Kernel::Deliver], rows.len())
            }
            Work::Sowing(sowing) => {
                self.buffers.fill(batch.encoder, "inbox", &[**sowing])?;
                (&[Kernel::Sow, Kernel::CloseSowing], sowing.count as usize)
            }
            Work::Newcomers(newcomers) => {
                self.buffers.fill(batch.encoder, "inbox", newcomers)?;
                (&[Kernel::Welcome, Kernel::CloseSowing], newcomers.len())
            }
            Work::GrainEdits(edits) => {
                self.buffers.fill(batch.encoder, "inbox", edits)?;
                (&[Kernel::EditGrains], edits.len())
            }
            Work::Joints(edits) => {
                self.buffers.fill(batch.encoder, "inbox", edits)?;
                (&[Kernel::EditJoints], edits.len())
            }
            Work::Surveys(Surveys { params, probes, hits, .. }) => {
                self.buffers.fill(batch.encoder, "inbox", probes)?;
                (self.room.items, self.room.hits) = (probes.len() as u32, *hits);
                self.record_pass(batch, params, |recorder| recorder.survey(probes[0].mode))?;
                let list = ("hits", *hits as usize * size_of::<RawHit>());
                return Receipt::ask(batch.encoder, &self.buffers, &mut self.spare_staging, list).map(Some);
            }
            Work::Fetch { name, record_bytes, count, .. } => {
                let list = (*name, count.unwrap_or(self.room.grains) as usize * record_bytes);
                return Receipt::ask(batch.encoder, &self.buffers, &mut self.spare_staging, list).map(Some);
            }
            Work::Step(params, from) => {
                let stages: Vec<_> = Stage::of(params).filter(|stage| stage >= from).collect();
                self.dispatches = 0;
                let receipt = self.record_stages(batch, params, &stages, true)?;
                self.buffers.end_step();
                return Ok(Some(receipt));
            }
        };
        self.room.items = items as u32;
        self.record_pass(batch, &params, |recorder| recorder.run(kernels))?;
        Ok(None)
    }

    /// Records stages, then the end of the step if `close`, and asks for a report.
    pub(super) fn record_stages(
        &mut self,
        batch: &mut Batch,
        params: &Params,
        stages: &[Stage],
        close: bool,
    ) -> Result<Receipt> {
        let feel_zones = params.has(WITH_GRAINS) && params.zone_tree != NONE;
        self.buffers.reserve::<Waft>("wafts", if feel_zones { self.room.grains } else { 0 })?;
        self.dispatches += self.record_pass(batch, params, |recorder| {
            stages.iter().for_each(|&stage| recorder.stage(stage));
            recorder.run(if close { &[Kernel::CloseStep] } else { &[] });
        })?;
        let events = if params.has(WITH_EVENTS) { self.room.events as usize } else { 0 };
        Receipt::ask(batch.encoder, &self.buffers, &mut self.spare_staging, ("events", events * size_of::<RawEvent>()))
    }

    /// Returns how many dispatches `work` made.
    pub(super) fn record_pass(
        &mut self,
        batch: &mut Batch,
        params: &Params,
        work: impl FnOnce(&mut Recorder),
    ) -> Result<u32> {
        let mut recorder = Recorder { params, room: &self.room, recent: &self.recent, dispatches: Vec::new() };
        work(&mut recorder);
        self.buffers.write(batch.encoder, "params", 0, &[*params])?;
        self.buffers.write(batch.encoder, "room", 0, &[self.room])?;
        let mut left = &recorder.dispatches[..];
        loop {
            let is_first = left.len() == recorder.dispatches.len();
            let (now, later) = left.split_at(batch.begin_pass(left.iter().map(|each| each.items)).min(left.len()));
            let stopwatch = self.stopwatch.as_ref();
            let timestamp_writes = stopwatch.and_then(|stopwatch| stopwatch.writes(is_first, later.is_empty()));
            let descriptor = wgpu::ComputePassDescriptor { label: Some("rockfall"), timestamp_writes };
            let mut pass = batch.encoder.begin_compute_pass(&descriptor);
            for dispatch in now {
                self.buffers.bind(&mut pass, dispatch.kernel, params.features, dispatch.turn);
                pass.dispatch_workgroups(dispatch.workgroups[0], dispatch.workgroups[1], 1);
            }
            if later.is_empty() {
                return Ok(recorder.dispatches.len() as u32);
            }
            left = later;
        }
    }
}
