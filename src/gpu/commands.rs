//! Turns commands into jobs. Small ones of a kind share a job, and so a compute pass.

use super::{
    Simulation,
    jobs::{Job, MergedQueries, Work},
};
use crate::{
    Result,
    blocking::{CAN_BLOCK, block_on},
    layout::*,
};

/// After this many bytes of uploads with no step between, the host lets the GPU catch up, to bound their memory.
const UPLOADS_AHEAD: usize = 256 << 20;
/// The most edits of everything, or probes of several query batches, that share a job.
const MERGED: usize = 256;

impl Simulation {
    pub fn run_command(&mut self, command: Command) -> Result<()> {
        if self.audit.is_none() {
            return self.queue_command(command);
        }
        self.upload(0, Work::Audit(Some(Box::new(command.clone()))))?;
        self.queue_command(command)?;
        self.upload(0, Work::Audit(None))
    }

    fn queue_command(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Edits(edits, templates) => {
                let templates: std::sync::Arc<[_]> = templates.into();
                let runs = edits.chunk_by(|a, b| a.slot != NONE && b.slot != NONE);
                for mut run in runs.flat_map(|run| run.chunks(1 << 18)).map(<[_]>::to_vec) {
                    if run[0].slot == NONE && self.merge_edit(run[0], false) {
                        continue;
                    }
                    // One thread takes all the edits of a slot, in the order that they were made.
                    run.sort_by_key(|edit| edit.slot);
                    self.upload(size_of_val(&*run), Work::Edits(run, templates.clone()))?;
                }
                Ok(())
            }
            Command::BodySpawns(spawns) => self.upload(size_of_val(&*spawns.spawns), Work::BodySpawns(spawns)),
            Command::Joints(edits) => edits
                .chunks(1 << 16)
                .try_for_each(|edits| self.upload(size_of_val(edits), Work::Joints(edits.to_vec()))),
            Command::Placements(all) => {
                all.chunks(1 << 18).try_for_each(|some| self.upload(size_of_val(some), Work::Placements(some.to_vec())))
            }
            Command::ParticleSpawn(particle_spawn) => self.upload(0, Work::ParticleSpawn(particle_spawn)),
            Command::ParticleEdit(edit) if self.merge_edit(edit, true) => Ok(()),
            Command::ParticleEdit(edit) => self.upload(0, Work::ParticleEdits(vec![edit])),
            Command::AgentEdits(all) => {
                all.chunks(1 << 18).try_for_each(|some| self.upload(size_of_val(some), Work::AgentEdits(some.to_vec())))
            }
            Command::SeverBonds(reach, joints) => self.upload(0, Work::SeverBonds(reach, joints)),
            Command::Rescale { ratio, joints } => self.upload(0, Work::Rescale { ratio, joints }),
            Command::QueryBatch(query_batch) => self.queue_query_batch(query_batch),
        }
    }

    pub fn place_on_hazard_map(&mut self, params: Params, clear: bool) -> Result<()> {
        self.buffers.reserve::<HazardCell>("hazard_cells", params.hazard_cells)?;
        self.buffers.reserve::<HazardTrack>("hazard_tracks", self.slots)?;
        self.upload(0, Work::Hazards(params, clear))
    }

    /// Adds an edit of all bodies, or of particles, to a job of such edits that is still waiting, if there is one.
    fn merge_edit(&mut self, edit: Edit, of_particles: bool) -> bool {
        // Edits of bodies and of particles do not affect each other, and a blast makes one of each.
        for job in self.jobs.range_mut(self.recorded..).rev().take(2) {
            let edits = match &mut job.work {
                Work::Edits(edits, _) if !of_particles && edits[0].slot == NONE => edits,
                Work::ParticleEdits(edits) if of_particles => edits,
                Work::Edits(..) if of_particles => continue,
                Work::ParticleEdits(_) => continue,
                _ => break,
            };
            let fits = edits.len() < MERGED;
            edits.extend(fits.then_some(edit));
            return fits;
        }
        false
    }

    fn queue_query_batch(&mut self, QueryBatch { ticket, params, probes }: QueryBatch) -> Result<()> {
        let casts = |probes: &[Probe]| matches!(probes[0].mode, PROBE_FIRST | PROBE_EVERY) && probes.len() < MERGED;
        let last = self.jobs.range_mut(self.recorded..).next_back().map(|job| &mut job.work);
        let earlier = match last {
            Some(Work::MergedQueries(last)) if last.params == params && casts(&last.probes) && casts(&probes) => {
                Some(last)
            }
            _ => None,
        };
        let all = || earlier.iter().flat_map(|earlier| &earlier.probes).chain(&probes);
        let (count, unbounded) =
            (all().count() as u32, all().any(|probe| probe.mode != PROBE_FIRST || probe.particles != 0));
        let hits = count + if unbounded { self.spare_hits } else { 0 };
        self.buffers.reserve::<Probe>("command_data", count)?;
        self.buffers.reserve::<RawHit>("hits", hits)?;
        let Some(earlier) = earlier else {
            let bytes = size_of_val(&*probes);
            return self.upload(
                bytes,
                Work::MergedQueries(MergedQueries { params, probes, tickets: vec![(ticket, 0)], hits }),
            );
        };
        earlier.tickets.push((ticket, earlier.probes.len() as u32));
        earlier.probes.extend(probes);
        earlier.hits = earlier.hits.max(hits);
        Ok(())
    }

    pub(super) fn upload(&mut self, bytes: usize, work: Work) -> Result<()> {
        self.jobs.push_back(Job { work, readback: None });
        self.uploads += bytes;
        if self.uploads > UPLOADS_AHEAD && !self.embedded && CAN_BLOCK {
            block_on(self.wait())?;
            block_on(self.gpu.wait_for(None))?;
        }
        Ok(())
    }
}
