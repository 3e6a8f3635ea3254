//! Records work into an encoder.

use std::sync::Arc;

use super::{
    Simulation, batch::Batch, checkpoint::Copies, kernel::Kernel, own_force::OwnForce, readback::PendingReadback,
    record::Recorder,
};
use crate::{Result, layout::*};

/// A query batch builds a grid of its own if more bodies than this have been added or put elsewhere since the last was
/// built, since each probe goes through all of those.
const MOST_MISPLACED: usize = 256;

pub enum Work {
    /// Edits of single slots, sorted by slot; or edits of all, in order.
    Edits(Vec<Edit>, Arc<[Body]>),
    BodySpawns(BodySpawns),
    ParticleSpawn(Box<ParticleSpawn>),
    Placements(Vec<Placement>),
    Rescale {
        ratio: f32,
        joints: u32,
    },
    ParticleEdits(Vec<Edit>),
    AgentEdits(Vec<AgentEdit>),
    Joints(Vec<Joint>),
    SeverBonds(Edit, u32),
    /// Where the first of some rows of geometry goes, and a buffer of them.
    GeometryRows(u32, wgpu::Buffer),
    /// Places bodies on the hazard map, once that has been cleared if it says so.
    Hazards(Params, bool),
    Checkpoint(Arc<Copies>),
    Rewind(Arc<Copies>),
    MergedQueries(MergedQueries),
    /// A copy of a buffer's first records: as many as are `in_use` by then, and `count` at most.
    #[cfg_attr(not(any(feature = "cli", feature = "viewer")), expect(dead_code, reason = "only they ask for it"))]
    Fetch {
        name: &'static str,
        record_bytes: usize,
        count: u32,
        in_use: fn(&Plan) -> u32,
        delivery: Delivery,
    },
    /// Holds back the later jobs until the state has been read: before the jobs of a command, or with `None`, after them.
    Audit(Option<Box<Command>>),
    /// From this stage on.
    Step(Params, Stage, Option<OwnForce>),
}

/// What the grid was last built with.
#[derive(Clone, Copy)]
pub struct GridInUse {
    buckets: u32,
    finest_cell: f32,
    /// How many bodies have been added or put elsewhere since.
    misplaced: usize,
}

/// Query batches of the same instant, which share a pass.
pub struct MergedQueries {
    pub params: Params,
    pub probes: Vec<Probe>,
    /// Each query batch's ticket, and its first probe.
    pub tickets: Vec<(u64, u32)>,
    /// How many there is room for.
    pub hits: u32,
}

impl MergedQueries {
    /// Gives each query batch its own hits, with their probes numbered from its first.
    pub fn replies(&self, hits: Vec<RawHit>) -> Vec<Reply> {
        if let [(ticket, _)] = self.tickets[..] {
            return vec![Reply::Hits(ticket, hits)];
        }
        let mut lists = vec![Vec::new(); self.tickets.len()];
        for hit in hits {
            let query_batch = self.tickets.partition_point(|&(_, first)| first <= hit.probe) - 1;
            lists[query_batch].push(RawHit { probe: hit.probe - self.tickets[query_batch].1, ..hit });
        }
        self.tickets.iter().zip(lists).map(|(&(ticket, _), hits)| Reply::Hits(ticket, hits)).collect()
    }
}

impl Work {
    /// How many particles it adds.
    pub fn particles(&self) -> u32 {
        match self {
            Self::ParticleSpawn(particle_spawn) => particle_spawn.count,
            Self::Placements(placements) => placements.len() as u32,
            _ => 0,
        }
    }
}

/// Work that is kept until it is known to have been done.
pub struct Job {
    pub work: Work,
    /// Steps, query batches and fetches get one when they are recorded.
    pub readback: Option<PendingReadback>,
}

impl Simulation {
    /// Records the jobs that have not been, as far as the batch takes them.
    pub(super) fn record_jobs(&mut self, batch: &mut Batch) -> Result<()> {
        self.buffers.catch_up(batch.encoder);
        if let Some(report) = self.mend.take() {
            self.buffers.write(batch.encoder, "plan", 0, &[Plan { failed: 0, ..report.plan }])?;
            self.buffers.write(batch.encoder, "counters", 0, &[Counters { events: 0, ..report.counters }])?;
        }
        let (mut jobs, mut outcome) = (std::mem::take(&mut self.jobs), Ok(()));
        for job in jobs.iter_mut().skip(self.recorded) {
            if batch.is_full() || matches!(job.work, Work::Audit(_)) {
                break;
            }
            outcome = self.record_work(batch, &job.work).map(|readback| job.readback = readback);
            self.recorded += usize::from(outcome.is_ok());
            // A caller's encoder takes heavy steps one at a time, as when several are done again.
            if outcome.is_err() || matches!(job.work, Work::Step(..)) && batch.is_heavy() {
                break;
            }
        }
        self.jobs = jobs;
        outcome
    }

    fn record_work(&mut self, batch: &mut Batch, work: &Work) -> Result<Option<PendingReadback>> {
        let params = Params { slots: self.slots, ..Params::default() };
        let (kernels, items): (&[Kernel], _) = match work {
            Work::Edits(edits, templates) => {
                self.note_misplaced(
                    edits.iter().filter(|edit| matches!(edit.kind, EDIT_POSITION | EDIT_REDEFINE)).count(),
                );
                self.buffers.fill(batch.encoder, "templates", templates)?;
                self.buffers.fill(batch.encoder, "command_data", edits)?;
                (if edits[0].slot == NONE { &[Kernel::EditAll] } else { &[Kernel::EditSome] }, edits.len())
            }
            Work::BodySpawns(BodySpawns { templates, spawns }) => {
                self.note_misplaced(spawns.len());
                self.buffers.fill(batch.encoder, "templates", templates)?;
                self.buffers.fill(batch.encoder, "command_data", spawns)?;
                (&[Kernel::PlaceBodies], spawns.len())
            }
            Work::GeometryRows(first, rows) => {
                self.buffers.fill_from(batch.encoder, "command_data", rows)?;
                self.capacities.first = *first;
                (&[Kernel::WriteGeometry], rows.size() as usize / 16)
            }
            Work::Hazards(params, clear) => {
                self.capacities.items = params.hazard_cells.max(self.buffers.length::<HazardTrack>("hazard_tracks"));
                return self.record_pass(batch, params, |recorder| recorder.place_on_hazard_map(*clear)).map(|_| None);
            }
            Work::Audit(_) => return Ok(None),
            Work::Checkpoint(copies) => return self.record_checkpoint(batch, copies).map(|()| None),
            Work::Rewind(copies) => return self.record_rewind(batch, copies).map(|()| None),
            &Work::SeverBonds(reach, joints) => {
                self.buffers.fill(batch.encoder, "command_data", &[reach])?;
                let sever = |recorder: &mut Recorder| recorder.run(&[Kernel::SeverBonds]);
                return self.record_pass(batch, &Params { joints, ..params }, sever).map(|_| None);
            }
            Work::ParticleSpawn(particle_spawn) => {
                self.buffers.fill(batch.encoder, "command_data", &[**particle_spawn])?;
                (&[Kernel::SpawnParticles, Kernel::CloseSpawn], particle_spawn.count as usize)
            }
            Work::Placements(placements) => {
                self.buffers.fill(batch.encoder, "command_data", placements)?;
                (&[Kernel::PlaceParticles, Kernel::CloseSpawn], placements.len())
            }
            &Work::Rescale { ratio, joints } => {
                self.buffers.fill(batch.encoder, "command_data", &[ratio])?;
                return self
                    .record_pass(batch, &Params { joints, ..params }, |recorder| recorder.rescale())
                    .map(|_| None);
            }
            Work::ParticleEdits(edits) => {
                self.buffers.fill(batch.encoder, "command_data", edits)?;
                (&[Kernel::EditParticles], edits.len())
            }
            Work::AgentEdits(edits) => {
                self.buffers.fill(batch.encoder, "command_data", edits)?;
                (&[Kernel::EditAgents], edits.len())
            }
            Work::Joints(edits) => {
                self.buffers.fill(batch.encoder, "command_data", edits)?;
                (&[Kernel::EditJoints], edits.len())
            }
            Work::MergedQueries(MergedQueries { params, probes, hits, .. }) => {
                self.buffers.fill(batch.encoder, "command_data", probes)?;
                (self.capacities.items, self.capacities.hits) = (probes.len() as u32, *hits);
                let is_usable =
                    |grid: &GridInUse| grid.buckets == self.capacities.buckets && grid.misplaced <= MOST_MISPLACED;
                let grid = self.grid.filter(is_usable);
                let finest_cell = grid.map_or(params.finest_cell, |grid| grid.finest_cell);
                let params = Params { finest_cell, flags: params.flags & !WITHOUT_GRID, ..*params };
                self.record_pass(batch, &params, |recorder| recorder.query_batch(probes, grid.is_some()))?;
                let list = &[("hits", *hits as usize * size_of::<RawHit>())];
                return PendingReadback::ask(batch.encoder, &self.buffers, &mut self.spare_staging, list).map(Some);
            }
            Work::Fetch { name, record_bytes, count, .. } => {
                let list = &[(*name, (*count as usize * record_bytes).min(self.buffers.get(name).size() as usize))];
                return PendingReadback::ask(batch.encoder, &self.buffers, &mut self.spare_staging, list).map(Some);
            }
            Work::Step(params, from, force) => {
                self.force_in_use.clone_from(force);
                let stages: Vec<_> = Stage::of(params).filter(|stage| stage >= from).collect();
                self.dispatches = 0;
                let readback = self.record_stages(batch, params, &stages, true)?;
                self.buffers.end_step();
                return Ok(Some(readback));
            }
        };
        self.capacities.items = items as u32;
        self.record_pass(batch, &params, |recorder| recorder.run(kernels))?;
        Ok(None)
    }

    fn note_misplaced(&mut self, bodies: usize) {
        self.grid.iter_mut().for_each(|grid| grid.misplaced += bodies);
    }

    /// Records stages, then the end of the step if `close`, and asks for a report.
    pub(super) fn record_stages(
        &mut self,
        batch: &mut Batch,
        params: &Params,
        stages: &[Stage],
        close: bool,
    ) -> Result<PendingReadback> {
        let feel_zones = params.has(WITH_PARTICLES) && params.zone_tree != NONE;
        self.buffers
            .reserve::<ExternalForce>("external_forces", if feel_zones { self.capacities.particles } else { 0 })?;
        let counts_particles = params.has(WITH_PARTICLE_ZONES);
        self.buffers
            .reserve::<ZoneMembership>("memberships", if counts_particles { self.capacities.particles } else { 0 })?;
        self.buffers.reserve::<GaugeSum>("gauge_sums", (2 * params.gauged).next_power_of_two())?;
        let entries = params.tree_entries.next_multiple_of((params.tree_entries.next_power_of_two() / 16).max(1));
        if entries > 0 {
            self.buffers.reserve::<TreeWork>("tree_work", entries)?;
        }
        let [bodies, joints] = [params.watched_bodies, params.watched_joints].map(|count| count * u32::from(close));
        if bodies + joints > 0 {
            self.buffers.reserve::<WatchedBody>("watched_bodies", bodies.next_power_of_two())?;
            self.buffers.reserve::<Joint>("watched_joints", joints.next_power_of_two())?;
        }
        self.buffers.reserve::<ForceItem>("force_items", if self.force_in_use.is_some() { self.slots } else { 0 })?;
        self.dispatches += self.record_pass(batch, params, |recorder| {
            stages.iter().for_each(|&stage| recorder.stage(stage));
            recorder.run(if bodies + joints > 0 { &[Kernel::GatherWatched] } else { &[] });
            recorder.run(if close { &[Kernel::CloseStep] } else { &[] });
        })?;
        let events = if params.has(WITH_EVENTS) { self.capacities.events as usize } else { 0 };
        let lists = [
            ("events", events * size_of::<RawEvent>()),
            ("watched_bodies", bodies as usize * size_of::<WatchedBody>()),
            ("watched_joints", joints as usize * size_of::<Joint>()),
        ];
        PendingReadback::ask(batch.encoder, &self.buffers, &mut self.spare_staging, &lists)
    }

    /// Returns how many dispatches `work` made.
    pub(super) fn record_pass(
        &mut self,
        batch: &mut Batch,
        params: &Params,
        work: impl FnOnce(&mut Recorder),
    ) -> Result<u32> {
        let mut recorder =
            Recorder { params, capacities: &self.capacities, recent: &self.recent, dispatches: Vec::new() };
        work(&mut recorder);
        self.buffers.write(batch.encoder, "params", 0, &[*params])?;
        self.buffers.write(batch.encoder, "capacities", 0, &[self.capacities])?;
        let (mut left, mut own) = (&recorder.dispatches[..], 0);
        loop {
            let is_first = left.len() == recorder.dispatches.len();
            let (now, later) = left.split_at(batch.begin_pass(left.iter().map(|each| each.items)).min(left.len()));
            let stopwatch = self.stopwatch.as_ref();
            let timestamp_writes = stopwatch.and_then(|stopwatch| stopwatch.writes(is_first, later.is_empty()));
            let descriptor = wgpu::ComputePassDescriptor { label: Some("rockfall"), timestamp_writes };
            let mut pass = batch.encoder.begin_compute_pass(&descriptor);
            for dispatch in now {
                self.buffers.bind(&mut pass, dispatch.kernel, params.features, dispatch.pass_index);
                pass.dispatch_workgroups(dispatch.workgroups[0], dispatch.workgroups[1], 1);
                match (dispatch.kernel, &self.force_in_use) {
                    (Kernel::FillGrid, _) => {
                        let (buckets, finest_cell) = (self.capacities.buckets, params.finest_cell);
                        self.grid =
                            (!params.has(WITHOUT_GRID)).then_some(GridInUse { buckets, finest_cell, misplaced: 0 });
                    }
                    (Kernel::GatherForceInputs, Some(force)) => {
                        force.dispatch(&self.gpu, &mut pass, self.buffers.get("force_items"), dispatch.workgroups[0]);
                        own += 1;
                    }
                    _ => {}
                }
            }
            if later.is_empty() {
                return Ok(recorder.dispatches.len() as u32 + own);
            }
            left = later;
        }
    }
}
