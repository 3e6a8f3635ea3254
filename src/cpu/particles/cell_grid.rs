//! Finds the particles near a point.

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::{
    cell_size,
    sort::{cell_key, cell_of},
};
use crate::{backend::ParticleBuffers, cpu::MIN_TASK, layout::*};

/// The particles that are not loose, in the order of their cells.
pub struct CellGrid {
    keys: Vec<u64>,
    particles: Vec<u32>,
    /// Each row of cells along x: its key without x, and its first seat.
    rows: Vec<(u64, usize)>,
    /// A bit for each level that has any.
    pub levels: u32,
}

impl CellGrid {
    pub fn new(all: &ParticleBuffers, params: &Params) -> Self {
        let cell_entry = |(index, (particle, tag)): (usize, (&Particle, &Tag))| {
            (particle.level() != LOOSE)
                .then(|| (cell_key(particle.level(), cell_of(particle, tag, particle.level(), params)), index as u32))
        };
        let mut cell_grid: Vec<_> =
            all.particles.par_iter().zip(&all.tags).enumerate().with_min_len(MIN_TASK).filter_map(cell_entry).collect();
        cell_grid.par_sort();
        let (keys, particles): (Vec<_>, _) = cell_grid.into_iter().unzip();
        let mut rows: Vec<_> = keys.iter().enumerate().map(|(cell_entry, key)| (key >> 20, cell_entry)).collect();
        rows.dedup_by_key(|row| row.0);
        let levels = rows.iter().fold(0, |levels, row| levels | 1 << (row.0 >> 40));
        rows.push((u64::MAX, keys.len()));
        Self { keys, particles, rows, levels }
    }

    /// Visits the particles of a level whose cells come within `reach` of a point.
    #[inline]
    pub fn near(&self, level: u32, centre: Vec3, reach: f32, params: &Params, mut visit: impl FnMut(usize)) {
        let reach = reach + 2.0 * ROUNDING * centre.abs();
        let [low, high] = [centre - reach, centre + reach].map(|corner| {
            let cell = (corner / cell_size(level, params)).floor().as_ivec3();
            if level == AGENTS { cell.with_y(0) } else { cell }
        });
        for z in low.z..=high.z {
            let [from, to] = [low, high].map(|corner| cell_key(level, IVec3 { z, ..corner }));
            let first = self.rows.partition_point(|row| row.0 < from >> 20);
            for pair in self.rows[first..].windows(2).take_while(|pair| pair[0].0 <= to >> 20) {
                let ([from, to], row) = ([from, to].map(|key| pair[0].0 << 20 | key & 0xf_ffff), pair[0].1..pair[1].1);
                let start = row.start + self.keys[row.clone()].partition_point(|&key| key < from);
                (start..row.end)
                    .take_while(|&cell_entry| self.keys[cell_entry] <= to)
                    .for_each(|cell_entry| visit(self.particles[cell_entry] as usize));
            }
        }
    }
}
