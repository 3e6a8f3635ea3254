//! Finds the particles near a point.

use glam::{IVec3, Vec3, Vec3A};
use rayon::prelude::*;

use super::{
    cell_at, midway,
    sort::{cell_key, cell_of},
};
use crate::{backend::ParticleBuffers, cpu::MIN_TASK, layout::*};

/// The particles that are not loose, in the order of their cells.
pub struct CellGrid {
    entries: Vec<Entry>,
    rows: Vec<Row>,
    /// A bit for each level that has any.
    pub levels: u32,
}

#[derive(Clone, Copy)]
struct Entry {
    /// Half way through the step.
    centre: Vec3A,
    key: u64,
    particle: u32,
}

/// The cells along x that have the same level, y and z.
struct Row {
    /// Without x.
    key: u64,
    first: usize,
    /// The highest index among its particles.
    last_particle: u32,
}

/// Where the last search found its rows and cells. Searches in the order of the cells find the next ones close by.
#[derive(Default)]
pub struct Hints {
    rows: [usize; 4],
    entries: [usize; 16],
}

/// The first index whose item is not `before`, searching outward from `hint` in doubling steps.
#[inline]
fn gallop<T>(list: &[T], hint: usize, before: impl Fn(&T) -> bool) -> usize {
    let (mut low, mut high, mut step) = (hint.min(list.len()), hint.min(list.len()), 1);
    while low > 0 && !before(&list[low - 1]) {
        (high, low, step) = (low - 1, low.saturating_sub(step), 2 * step);
    }
    while high < list.len() && before(&list[high]) {
        (low, high, step) = (high + 1, (high + step).min(list.len()), 2 * step);
    }
    low + list[low..high].partition_point(before)
}

impl CellGrid {
    pub fn new(all: &ParticleBuffers, params: &Params) -> Self {
        let entry = |(index, (particle, tag)): (usize, (&Particle, &Tag))| {
            let level = particle.level();
            let key = if level == LOOSE { u64::MAX } else { cell_key(level, cell_of(particle, tag, level, params)) };
            Entry { centre: particle.counted(midway(particle, tag, params)).into(), key, particle: index as u32 }
        };
        let mut entries: Vec<_> =
            all.particles.par_iter().zip(&all.tags).enumerate().with_min_len(MIN_TASK).map(entry).collect();
        entries.retain(|entry| entry.key != u64::MAX);
        entries.par_sort_unstable_by_key(|entry| (entry.key, entry.particle));
        let (mut rows, mut first) = (Vec::new(), 0);
        for row in entries.chunk_by(|a, b| a.key >> 20 == b.key >> 20) {
            let last_particle = row.iter().fold(0, |last, entry| entry.particle.max(last));
            rows.push(Row { key: row[0].key >> 20, first, last_particle });
            first += row.len();
        }
        let levels = rows.iter().fold(0, |levels, row| levels | 1 << (row.key >> 40));
        rows.push(Row { key: u64::MAX, first, last_particle: 0 });
        Self { entries, rows, levels }
    }

    /// Visits the particles of a level, from the index `least` up, that come within about `reach` of a point.
    #[inline]
    pub fn near(
        &self,
        (level, least): (u32, u32),
        (centre, reach): (Vec3, f32),
        hints: &mut Hints,
        params: &Params,
        mut visit: impl FnMut(usize),
    ) {
        let reach = reach + 4.0 * ROUNDING * centre.abs().max_element();
        let extent = Vec3::new(reach, if level == AGENTS { AGENT_REACH } else { reach }, reach);
        let (low, high) = (cell_at(centre - extent, level, params), cell_at(centre + extent, level, params));
        let centre = if level == AGENTS { centre.with_y(0.0) } else { centre };
        for z in low.z..=high.z {
            let (from, to) = (cell_key(level, IVec3 { z, ..low }), cell_key(level, IVec3 { z, ..high }));
            let hint = &mut hints.rows[z as usize % 4];
            *hint = gallop(&self.rows, *hint, |row| row.key < from >> 20);
            for pair in self.rows[*hint..].windows(2).take_while(|pair| pair[0].key <= to >> 20) {
                if pair[0].last_particle < least {
                    continue;
                }
                let (from, to) = (pair[0].key << 20 | from & 0xf_ffff, pair[0].key << 20 | to & 0xf_ffff);
                let (row, hint) = (&self.entries[pair[0].first..pair[1].first], pair[0].key as usize % 4);
                let hint = &mut hints.entries[z as usize % 4 * 4 + hint];
                *hint = gallop(row, *hint, |entry| entry.key < from);
                for entry in row[*hint..].iter().take_while(|entry| entry.key <= to) {
                    if (entry.particle >= least) & (entry.centre.distance_squared(centre.into()) < reach * reach) {
                        visit(entry.particle as usize);
                    }
                }
            }
        }
    }
}
