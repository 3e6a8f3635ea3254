//! Lists each particle's neighbours, with what it remembers of them from the last step.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::{cell_grid::CellGrid, cell_size, families, midway};
use crate::{
    backend::{ParticleBuffers, State, pack, unpack},
    cpu::MIN_TASK,
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    let all = &state.particles;
    let search =
        Search { all, cell_grid: CellGrid::new(all, params), families: families(&state.geometry, params), params };

    let batch = |first: usize| {
        let mut neighbours = Vec::with_capacity(8 * MIN_TASK);
        let reaches: Vec<_> = (first..all.particles.len().min(first + MIN_TASK))
            .map(|index| search.around(index, &mut neighbours))
            .collect();
        (reaches, neighbours)
    };
    let batches: Vec<_> = (0..all.particles.len()).into_par_iter().step_by(MIN_TASK).map(batch).collect();
    let ParticleBuffers { tags, neighbours, .. } = &mut state.particles;
    neighbours.clear();
    for (tags, (reaches, found)) in tags.chunks_mut(MIN_TASK).zip(batches) {
        let mut first = neighbours.len() as u32;
        for (tag, reach) in tags.iter_mut().zip(reaches) {
            (tag.neighbours, tag.reach) = (first, reach);
            first += reach & 0xffff;
        }
        neighbours.extend(found);
    }
}

struct Search<'a> {
    all: &'a ParticleBuffers,
    cell_grid: CellGrid,
    families: &'a [Family],
    params: &'a Params,
}

/// A particle's radius with its skin, which is thicker the faster it goes.
fn skinned(particle: &Particle, params: &Params) -> f32 {
    let moves = particle.velocity.length() * params.dt / 2.0;
    ((1.0 + LEAST_SKIN) * particle.radius + moves).min((1.0 + MOST_SKIN) * particle.radius)
}

impl Search<'_> {
    /// Adds a particle's neighbours, and returns its tag's `reach`.
    fn around(&self, index: usize, neighbours: &mut Vec<Neighbour>) -> u32 {
        let (particle, tag, params) = (&self.all.particles[index], &self.all.tags[index], self.params);
        let (centre, own, first) = (midway(particle, tag, params), skinned(particle, params), neighbours.len());
        let mut fastest: f32 = 0.0;
        let kin = match particle.level() {
            LOOSE => 0..0,
            AGENTS => AGENTS..LOOSE,
            _ => 0..AGENTS,
        };
        for level in kin.filter(|level| self.cell_grid.levels >> level & 1 == 1) {
            self.cell_grid.near(level, centre, own + 0.501 * cell_size(level, params), params, |other| {
                if self.meet(index, other, own) {
                    fastest = fastest.max(self.all.particles[other].velocity.length());
                    neighbours.push(Neighbour { other: other as u32, memory: self.recall(index, other) });
                }
            });
        }
        let stir = (fastest * params.dt * STIR_UNITS / particle.radius).min(65535.0) as u32;
        (neighbours.len() - first) as u32 | stir << 16
    }

    fn meet(&self, index: usize, other: usize, own: f32) -> bool {
        let (a, b) = (&self.all.particles[index], &self.all.particles[other]);
        let apart = a.counted(a.relative_to(b) + (a.velocity - b.velocity) * (self.params.dt / 2.0)).length_squared();
        if index == other || apart >= (own + (1.0 + MOST_SKIN) * b.radius).powi(2) {
            return false;
        }
        let (ours, theirs) = (&self.families[a.family as usize], &self.families[b.family as usize]);
        apart < (own + skinned(b, self.params)).powi(2)
            && ours.layers & theirs.mask != 0
            && theirs.layers & ours.mask != 0
            && (!ours.walks() || a.relative_to(b).y.abs() < ours.stretch + theirs.stretch)
    }

    fn recall(&self, index: usize, other: usize) -> [u32; 2] {
        let ParticleBuffers { particles, tags, old_tags, old_neighbours, .. } = self.all;
        let (was, other_was) = (tags[index].was, tags[other].was);
        match old_neighbours[old_tags[was as usize].neighbour_range()]
            .iter()
            .find(|neighbour| neighbour.other == other_was)
        {
            Some(old) if (was < other_was) == (index < other) => old.memory,
            Some(old) => pack(unpack(old.memory) * Vec4::new(-1.0, -1.0, -1.0, 1.0), 0.5),
            None => {
                // An overlap that no spring built up holds no energy: it is let be, and parts slowly.
                let (a, b) = (&particles[index], &particles[other]);
                pack(
                    Vec3::ZERO.extend((a.counted(a.relative_to(b)).length() / (a.radius + b.radius) - 1.0).min(0.0)),
                    0.5,
                )
            }
        }
    }
}
