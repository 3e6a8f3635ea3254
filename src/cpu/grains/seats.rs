//! Finds the grains near a point.

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::{
    cell_size,
    sort::{cell_key, cell_of},
};
use crate::{backend::Grains, cpu::GRAIN, layout::*};

/// The grains that are not loose, in the order of their cells.
pub struct Seats {
    keys: Vec<u64>,
    grains: Vec<u32>,
    /// Each row of cells along x: its key without x, and its first seat.
    rows: Vec<(u64, usize)>,
    /// A bit for each level that has any.
    pub levels: u32,
}

impl Seats {
    pub fn new(all: &Grains, params: &Params) -> Self {
        let seat = |(index, (grain, tag)): (usize, (&Grain, &Tag))| {
            (grain.level() != LOOSE)
                .then(|| (cell_key(grain.level(), cell_of(grain, tag, grain.level(), params)), index as u32))
        };
        let mut seats: Vec<_> =
            all.grains.par_iter().zip(&all.tags).enumerate().with_min_len(GRAIN).filter_map(seat).collect();
        seats.par_sort();
        let (keys, grains): (Vec<_>, _) = seats.into_iter().unzip();
        let mut rows: Vec<_> = keys.iter().enumerate().map(|(seat, key)| (key >> 20, seat)).collect();
        rows.dedup_by_key(|row| row.0);
        let levels = rows.iter().fold(0, |levels, row| levels | 1 << (row.0 >> 40));
        rows.push((u64::MAX, keys.len()));
        Self { keys, grains, rows, levels }
    }

    /// Visits the grains of a level whose cells come within `reach` of a point.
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
                    .take_while(|&seat| self.keys[seat] <= to)
                    .for_each(|seat| visit(self.grains[seat] as usize));
            }
        }
    }
}
