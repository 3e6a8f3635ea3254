//! Counts the memory that a sweep of the solver touches for its bodies.

use super::{Simulation, source::LARGE_WORKGROUP};
use crate::{Result, layout::*};

/// The pieces of memory that hold the bodies of a workgroup's contacts, summed over the workgroups of a sweep.
#[derive(Debug, Clone, Copy, Default)]
pub struct Touched {
    /// Of 32 bytes, the least that a GPU's caches fetch.
    pub sectors: usize,
    /// Of 128 bytes.
    pub lines: usize,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Locality {
    pub spatial_order: Touched,
    /// What it would be if the bodies lay in slot order, and the contacts in that of their pairs.
    pub slot_order: Touched,
}

impl Touched {
    /// Takes one colour's contacts, each as the indices of its bodies.
    fn add(&mut self, manifolds: &[[u32; 2]]) {
        for workgroup in manifolds.chunks(LARGE_WORKGROUP as usize) {
            for record in [size_of::<SolverVelocity>(), size_of::<SolverPose>()] {
                let distinct = |piece: usize| {
                    let starts = workgroup.as_flattened().iter().map(|&body| body as usize * record);
                    let mut all: Vec<_> = starts.flat_map(|at| at / piece..(at + record).div_ceil(piece)).collect();
                    all.sort_unstable();
                    all.dedup();
                    all.len()
                };
                (self.sectors, self.lines) = (self.sectors + distinct(32), self.lines + distinct(128));
            }
        }
    }
}

impl Simulation {
    /// Of the last step, which has been waited for.
    pub async fn locality(&self) -> Result<Locality> {
        let segments = &self.recent.segments[..COLOURS as usize];
        let count = segments.iter().sum();
        let entries = self.read::<ContactEntry>("contact_entries", 0, count).await?;
        let mut manifolds = entries.into_iter().zip(self.read_manifolds("old_manifolds", count).await?);
        let mut locality = Locality::default();
        for &length in segments {
            let colour = manifolds.by_ref().take(length as usize);
            let (by_index, mut by_slot): (Vec<_>, Vec<_>) =
                colour.map(|(entry, manifold)| ([entry.a, entry.b], [manifold.a, manifold.b])).unzip();
            by_slot.sort_unstable();
            locality.spatial_order.add(&by_index);
            locality.slot_order.add(&by_slot);
        }
        Ok(locality)
    }
}
