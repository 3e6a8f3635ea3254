//! Copies a world's buffers on the device, and puts them back.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use wgpu::BufferUsages as Usage;

use super::{Gpu, Simulation, batch::Batch, jobs::Work, kernel::Kernel};
use crate::{Result, layout::*};

/// All that outlasts a step, but for the geometry.
const LASTING: [&str; 16] = [
    "plan",
    "bodies",
    "motions",
    "poses",
    "joints",
    "old_pairs",
    "old_offsets",
    "old_manifolds",
    "old_particles",
    "old_tags",
    "old_neighbours",
    "old_body_contacts",
    "old_memberships",
    "old_agents",
    "hazard_cells",
    "hazard_tracks",
];

pub struct Copies {
    gpu: Gpu,
    /// Once it has been recorded: each buffer by its name, and the capacities that they had.
    buffers: Mutex<(Vec<(&'static str, wgpu::Buffer)>, Capacities)>,
    /// Once it is known to be done: the last step's counts, and how many particles there were.
    pub(super) counts: OnceLock<(Counters, u32)>,
    pub(super) most_particles: u32,
}

impl Drop for Copies {
    fn drop(&mut self) {
        let (buffers, _) = self.buffers.get_mut().unwrap_or_else(PoisonError::into_inner);
        buffers.iter().for_each(|(_, buffer)| self.gpu.free(buffer));
    }
}

impl Simulation {
    pub fn checkpoint(&mut self) -> Result<Arc<Copies>> {
        let most_particles = self.most_particles().min(self.capacities.particles.into()) as u32;
        let copies = Arc::new(Copies {
            gpu: self.gpu.clone(),
            buffers: Mutex::default(),
            counts: OnceLock::new(),
            most_particles,
        });
        self.upload(0, Work::Checkpoint(copies.clone())).map(|()| copies)
    }

    pub fn rewind(&mut self, copies: &Arc<Copies>) -> Result<()> {
        self.upload(0, Work::Rewind(copies.clone()))
    }

    pub(super) fn record_checkpoint(&mut self, batch: &mut Batch, copies: &Copies) -> Result<()> {
        self.buffers.catch_up(batch.encoder);
        let copy = |name: &'static str| {
            let source = self.buffers.get(name);
            let copy = self.gpu.buffer("checkpoint", source.size(), Usage::STORAGE | Usage::COPY_DST)?;
            batch.encoder.copy_buffer_to_buffer(source, 0, &copy, 0, source.size());
            Ok((name, copy))
        };
        let buffers = LASTING.into_iter().filter(|name| self.buffers.has(name)).map(copy).collect::<Result<_>>()?;
        *copies.buffers.lock().unwrap_or_else(PoisonError::into_inner) = (buffers, self.capacities);
        Ok(())
    }

    pub(super) fn record_rewind(&mut self, batch: &mut Batch, copies: &Copies) -> Result<()> {
        let (saved, then) = copies.buffers.lock().unwrap_or_else(PoisonError::into_inner).clone();
        // Only these two lists are ever cut down.
        let (pairs, manifolds) = (self.capacities.pairs.max(then.pairs), self.capacities.manifolds.max(then.manifolds));
        let capacities = Capacities { pairs, manifolds, ..self.capacities };
        self.buffers.fit(self.slots, &capacities)?;
        (self.capacities, self.grid) = (capacities, None);
        let kernels = [Kernel::RestoreWords, Kernel::RestorePlan];
        // A slot that is added later must find no pairs in either half of the offsets.
        let offsets = saved.iter().filter(|(name, _)| *name == "old_offsets").map(|(_, copy)| ("offsets", copy));
        for (name, copy) in saved.iter().map(|(name, copy)| (*name, copy)).chain(offsets) {
            let restored = self.buffers.get(name).clone();
            (self.capacities.items, self.capacities.first) = ((restored.size() / 4) as u32, (copy.size() / 4) as u32);
            self.buffers.lend(&[("saved", copy), ("restored", &restored)], &kernels);
            let kernel = kernels[usize::from(name == "plan")];
            self.record_pass(batch, &Params::default(), |recorder| recorder.run(&[kernel]))?;
        }
        self.buffers.give_back(&["saved", "restored"], &kernels);
        Ok(())
    }
}
