//! Turns errands into jobs. Small ones of a kind share a job, and so a compute pass.

use super::{
    Simulation,
    jobs::{Job, Surveys, Work},
};
use crate::{Result, layout::*};

/// After this many bytes of uploads with no step between, the host lets the GPU catch up, to bound their memory.
const UPLOADS_AHEAD: usize = 256 << 20;
/// The most edits of everything, or probes of several surveys, that share a job.
const MERGED: usize = 256;

impl Simulation {
    pub fn run_errand(&mut self, errand: Errand) -> Result<()> {
        if self.audit.is_none() {
            return self.queue_errand(errand);
        }
        let audited = self.audited(errand)?;
        self.audit.get_or_insert_default().push(audited);
        Ok(())
    }

    pub(super) fn queue_errand(&mut self, errand: Errand) -> Result<()> {
        match errand {
            Errand::Edits(edits) => {
                let runs = edits.chunk_by(|a, b| a.slot != NONE && b.slot != NONE);
                for mut run in runs.flat_map(|run| run.chunks(1 << 18)).map(<[_]>::to_vec) {
                    if run[0].slot == NONE && self.merge_edit(run[0], false) {
                        continue;
                    }
                    // One thread takes all the edits of a slot, in the order that they were made.
                    run.sort_by_key(|edit| edit.slot);
                    self.upload(size_of_val(&*run), Work::Edits(run))?;
                }
                Ok(())
            }
            Errand::Births(births) => self.upload(size_of_val(&*births.births), Work::Births(births)),
            Errand::Joints(edits) => edits
                .chunks(1 << 16)
                .try_for_each(|edits| self.upload(size_of_val(edits), Work::Joints(edits.to_vec()))),
            Errand::Newcomers(all) => {
                all.chunks(1 << 18).try_for_each(|some| self.upload(size_of_val(some), Work::Newcomers(some.to_vec())))
            }
            Errand::Sowing(sowing) => self.upload(0, Work::Sowing(sowing)),
            Errand::GrainEdit(edit) if self.merge_edit(edit, true) => Ok(()),
            Errand::GrainEdit(edit) => self.upload(0, Work::GrainEdits(vec![edit])),
            Errand::Survey(survey) => self.queue_survey(survey),
        }
    }

    /// Adds an edit of all bodies, or of grains, to a job of such edits that is still waiting, if there is one.
    fn merge_edit(&mut self, edit: Edit, of_grains: bool) -> bool {
        // Edits of bodies and of grains do not affect each other, and a blast makes one of each.
        for job in self.jobs.range_mut(self.recorded..).rev().take(2) {
            let edits = match &mut job.work {
                Work::Edits(edits) if !of_grains && edits[0].slot == NONE => edits,
                Work::GrainEdits(edits) if of_grains => edits,
                Work::Edits(_) if of_grains => continue,
                Work::GrainEdits(_) => continue,
                _ => break,
            };
            let fits = edits.len() < MERGED;
            edits.extend(fits.then_some(edit));
            return fits;
        }
        false
    }

    fn queue_survey(&mut self, Survey { ticket, params, probes }: Survey) -> Result<()> {
        let casts = |probes: &[Probe]| matches!(probes[0].mode, PROBE_FIRST | PROBE_EVERY) && probes.len() < MERGED;
        let last = self.jobs.range_mut(self.recorded..).next_back().map(|job| &mut job.work);
        let earlier = match last {
            Some(Work::Surveys(last)) if last.params == params && casts(&last.probes) && casts(&probes) => Some(last),
            _ => None,
        };
        let all = || earlier.iter().flat_map(|earlier| &earlier.probes).chain(&probes);
        let (count, unbounded) = (all().count() as u32, all().any(|probe| probe.mode != PROBE_FIRST));
        let hits = count + if unbounded { self.spare_hits } else { 0 };
        self.buffers.reserve::<Probe>("inbox", count)?;
        self.buffers.reserve::<RawHit>("hits", hits)?;
        let Some(earlier) = earlier else {
            let bytes = size_of_val(&*probes);
            return self.upload(bytes, Work::Surveys(Surveys { params, probes, tickets: vec![(ticket, 0)], hits }));
        };
        earlier.tickets.push((ticket, earlier.probes.len() as u32));
        earlier.probes.extend(probes);
        earlier.hits = earlier.hits.max(hits);
        Ok(())
    }

    pub(super) fn upload(&mut self, bytes: usize, work: Work) -> Result<()> {
        self.jobs.push_back(Job { work, receipt: None });
        self.uploads += bytes;
        if self.uploads > UPLOADS_AHEAD && !self.embedded {
            self.wait()?;
            self.gpu.wait_for(None)?;
        }
        Ok(())
    }
}
