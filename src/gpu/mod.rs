//! The GPU backend.
//!
//! All work is a job in one queue. Jobs are recorded without waiting, and each step sends back a small report. A
//! step that outgrows a buffer sets a flag before it changes any state, and all later work does nothing while the
//! flag is set. When the host sees the report, it grows the buffer and records that step and everything after it
//! again. So the result is that of buffers that were large enough, whenever the report arrives.

mod audit;
mod batch;
mod buffers;
mod by_stages;
mod capacities;
mod checkpoint;
mod commands;
#[cfg(all(feature = "page", target_family = "wasm"))]
mod compiling;
mod context;
mod download;
mod draw;
mod jobs;
mod kernel;
mod link;
#[cfg(any(test, feature = "cli"))]
pub mod locality;
mod own_force;
mod pipelines;
mod readback;
mod record;
mod restore;
mod settle;
mod source;
mod stopwatch;
#[cfg(test)]
mod tests;
#[cfg(feature = "render")]
mod viewing;

use std::{collections::VecDeque, ops::Range, sync::Arc, time::Duration};

pub use audit::Audited;
use batch::Batch;
use buffers::Buffers;
pub use checkpoint::Copies;
pub use context::{Download, Gpu};
pub use draw::{Listing, Models, empty_list};
use jobs::{Job, Work};
use readback::Report;

use crate::{Result, blocking::block_on, layout::*};

/// Rows of geometry in one job. They pass through a buffer that keeps its size.
const ROWS_PER_JOB: usize = 1 << 16;

pub struct Simulation {
    pub gpu: Gpu,
    buffers: Buffers,
    /// How many there is room for.
    slots: u32,
    capacities: Capacities,
    jobs: VecDeque<Job>,
    /// How many of the jobs are in an encoder.
    recorded: usize,
    /// The report of a failure whose flag is still to be cleared.
    mend: Option<Report>,
    /// The last jobs went into a caller's encoder, which nothing may overtake.
    embedded: bool,
    /// Has a clone for each pass in a caller's encoder that is not yet done.
    open_passes: Arc<()>,
    overflow: capacities::OptionalDispatches,
    tracking: capacities::OptionalDispatches,
    /// Steps in a row in which the lists of pairs and contacts have had room to spare.
    roomy_steps: u32,
    grid: Option<jobs::GridInUse>,
    /// The user's own force: for the steps to come, and for the one that is being recorded.
    force: Option<own_force::OwnForce>,
    force_in_use: Option<own_force::OwnForce>,
    uploads: usize,
    steps_done: u32,
    spare_staging: Vec<wgpu::Buffer>,
    /// Room for hits beyond one for each probe.
    spare_hits: u32,
    /// How long the host waited for the last stage that was taken alone.
    last_wait: Duration,
    /// Only while stages are timed.
    stopwatch: Option<stopwatch::Stopwatch>,
    #[cfg(feature = "render")]
    particle_list: Option<[wgpu::Buffer; 2]>,
    /// The counts of the last step that is known to be done.
    pub recent: Counters,
    /// How many particles there are before the jobs in the queue.
    pub recent_particles: u32,
    pub dispatches: u32,
    pub replies: Vec<Reply>,
    /// While there is one, each command runs by itself, in a `wait`.
    pub audit: Option<audit::Audit>,
}

impl Simulation {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let mut buffers = Buffers::new(gpu)?;
        let capacities = capacities::least();
        buffers.fit(0, &capacities)?;
        Ok(Self {
            gpu: gpu.clone(),
            buffers,
            slots: 0,
            capacities,
            jobs: VecDeque::new(),
            recorded: 0,
            mend: None,
            embedded: false,
            open_passes: Arc::default(),
            overflow: Default::default(),
            tracking: Default::default(),
            roomy_steps: 0,
            grid: None,
            force: None,
            force_in_use: None,
            uploads: 0,
            steps_done: 0,
            spare_staging: Vec::new(),
            spare_hits: 256,
            last_wait: Duration::ZERO,
            stopwatch: None,
            #[cfg(feature = "render")]
            particle_list: None,
            recent: Counters::default(),
            recent_particles: 0,
            dispatches: 0,
            replies: Vec::new(),
            audit: None,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.buffers.bytes()
    }

    pub fn pose_buffer(&self) -> &wgpu::Buffer {
        self.buffers.get("poses")
    }

    /// Makes room for this many slots. If it fails, nothing has changed.
    pub fn reserve(&mut self, slots: u32) -> Result<()> {
        if slots <= self.slots {
            return Ok(());
        }
        let (capacity, capacities) = capacities::for_slots(slots, &self.capacities, &self.buffers);
        self.buffers.fit(capacity, &capacities)?;
        (self.capacities, self.slots) = (capacities, capacity);
        // A renderer may draw from the new buffers before the next step.
        if self.buffers.has_grown() && !self.embedded { self.submit() } else { Ok(()) }
    }

    /// The most that there can be after the jobs so far.
    fn most_particles(&self) -> u64 {
        self.jobs.iter().fold(self.recent_particles.into(), |count, job| match &job.work {
            Work::Rewind(copies) => copies.most_particles.into(),
            work => count + u64::from(work.particles()),
        })
    }

    /// Makes room for `more` particles than that.
    pub fn reserve_particles(&mut self, more: u64) -> Result<()> {
        let capacities = capacities::for_particles(self.most_particles() + more, &self.capacities, &self.buffers)?;
        if capacities != self.capacities {
            self.buffers.fit(self.slots, &capacities)?;
            self.capacities = capacities;
        }
        Ok(())
    }

    pub fn expect_agents(&mut self) -> Result<()> {
        let capacities = Capacities { agents: 1, ..self.capacities };
        self.buffers.fit(self.slots, &capacities).map(|()| self.capacities = capacities)
    }

    pub fn reserve_joints(&mut self, joints: u32) -> Result<()> {
        let rounded = joints.next_multiple_of((joints.next_power_of_two() / 16).max(16));
        self.buffers
            .reserve::<Joint>("joints", u64::from(rounded).min(self.buffers.most::<Joint>()).max(joints.into()) as u32)
    }

    /// Uploads some rows of the geometry.
    pub fn set_geometry(&mut self, geometry: &Geometry, Range { start, end }: Range<u32>) -> Result<()> {
        let (rows, room) = (
            geometry.end(),
            if self.buffers.has("geometry") { self.buffers.length::<[u32; 4]>("geometry") } else { 0 },
        );
        if rows > room {
            // One that grows while the world runs is likely to go on growing.
            let wanted = u64::from(rows + if self.steps_done > 0 { rows / 4 } else { 0 });
            let spare =
                wanted.next_power_of_two().min(wanted.next_multiple_of(1 << 16)).min(self.buffers.most::<[u32; 4]>());
            self.buffers.reserve::<[u32; 4]>("geometry", rows.max(spare as u32))?;
        }
        for (first, rows) in
            (start..).step_by(ROWS_PER_JOB).zip(geometry.rows[start as usize..end as usize].chunks(ROWS_PER_JOB))
        {
            let staged = self.buffers.staged(bytemuck::cast_slice(rows))?;
            self.upload(size_of_val(rows), Work::GeometryRows(first, staged))?;
        }
        Ok(())
    }

    fn queue_step(&mut self, params: Params) {
        self.jobs.push_back(Job { work: Work::Step(params, Stage::FIRST, self.force.clone()), readback: None });
        self.uploads = 0;
    }

    /// How many steps are not known to be done, but for those that a rewind has undone for certain.
    pub fn steps_in_doubt(&self) -> u32 {
        let is_undoing = |job: &&Job| matches!(&job.work, Work::Rewind(copies) if copies.counts.get().is_some());
        let ends_step = |job: &&Job| matches!(&job.work, Work::Step(params, ..) if params.round + 1 == params.rounds);
        self.jobs.iter().rev().take_while(|job| !is_undoing(job)).filter(ends_step).count() as u32
    }

    /// Waits until no more steps than this are in doubt.
    pub async fn catch_up(&mut self, steps: u32) -> Result<()> {
        self.leave_encoders().await?;
        while self.steps_in_doubt() > steps {
            self.submit()?;
            self.settle_oldest().await?;
        }
        Ok(())
    }

    /// Submits the jobs so far, unless a caller's encoder is to take them.
    pub fn dispatch(&mut self) -> Result<()> {
        if self.embedded { Ok(()) } else { self.submit() }
    }

    /// Waits for the jobs in a caller's encoders, which what we submit must not overtake.
    async fn leave_encoders(&mut self) -> Result<()> {
        if self.embedded {
            for readback in self.jobs.iter().filter_map(|job| job.readback.as_ref()) {
                readback.download.wait(&self.gpu).await?;
            }
            self.embedded = false;
        }
        Ok(())
    }

    fn submit(&mut self) -> Result<()> {
        block_on(self.leave_encoders())?;
        if self.recorded == self.jobs.len() && !self.buffers.has_grown() {
            return Ok(());
        }
        let first = self.recorded;
        let (outcome, submission) = Batch::submit(&self.gpu.clone(), |batch| self.record_jobs(batch));
        for readback in self.jobs.range_mut(first..self.recorded).filter_map(|job| job.readback.as_mut()) {
            readback.download.submission = Some(submission.clone());
        }
        outcome
    }

    /// Submits a step, and the earlier ones that turn out to need doing again.
    pub fn step(&mut self, params: Params) -> Result<()> {
        self.submit()?;
        self.queue_step(params);
        self.submit()?;
        self.poll()?;
        self.submit()
    }

    /// Records the jobs so far into a caller's encoder, and then a step if there is one.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, step: Option<Params>) -> Result<()> {
        self.embedded = true;
        self.gpu.note_embedding();
        step.into_iter().for_each(|params| self.queue_step(params));
        self.record_jobs(&mut Batch::of_caller(encoder, &self.open_passes))
    }

    pub async fn wait(&mut self) -> Result<()> {
        let embedded = self.embedded;
        self.uploads = 0;
        self.leave_encoders().await?;
        self.submit()?;
        while let Some(oldest) = self.jobs.front() {
            match oldest.work {
                Work::Audit(_) => self.audit_oldest().await?,
                _ => self.settle_oldest().await?,
            }
            self.submit()?;
        }
        self.embedded = embedded;
        self.gpu.health()
    }
}
