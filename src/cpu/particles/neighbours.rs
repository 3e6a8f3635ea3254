//! Lists each pair of particles that may touch, once, with what it remembers from the last step.

use glam::Vec3A;
use rayon::prelude::*;

use super::{
    cell_grid::{CellGrid, Hints},
    cell_size, families, midway,
};
use crate::{
    backend::{ParticleBuffers, State},
    cpu::MIN_TASK,
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    const BATCH: usize = 4 * MIN_TASK;
    let all = &state.particles;
    let search =
        Search { all, cell_grid: CellGrid::new(all, params), families: families(&state.geometry, params), params };

    let batch = |first: usize| {
        let (mut neighbours, mut hints) = (Vec::with_capacity(4 * BATCH), Hints::default());
        let counts: Vec<_> = (first..all.particles.len().min(first + BATCH))
            .map(|index| search.around(index, &mut hints, &mut neighbours))
            .collect();
        (counts, neighbours)
    };
    let batches: Vec<_> = (0..all.particles.len()).into_par_iter().step_by(BATCH).map(batch).collect();
    let ParticleBuffers { tags, neighbours, .. } = &mut state.particles;
    neighbours.clear();
    for (tags, (counts, found)) in tags.chunks_mut(BATCH).zip(batches) {
        let mut first = neighbours.len() as u32;
        for (tag, count) in tags.iter_mut().zip(counts) {
            (tag.neighbours, tag.neighbour_count) = (first, count);
            first += count;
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
    /// Adds the pairs that a particle owns, and returns how many.
    fn around(&self, index: usize, hints: &mut Hints, neighbours: &mut Vec<Neighbour>) -> u32 {
        let (particle, tag, params) = (&self.all.particles[index], &self.all.tags[index], self.params);
        let (centre, own, first) = (midway(particle, tag, params), skinned(particle, params), neighbours.len());
        let kin = match particle.level() {
            LOOSE => 0..0,
            AGENTS => AGENTS..LOOSE,
            level => 0..level + 1,
        };
        for level in kin.filter(|level| self.cell_grid.levels >> level & 1 == 1) {
            let least = if level == particle.level() { index as u32 + 1 } else { 0 };
            let reach = own + 0.501 * cell_size(level, params);
            self.cell_grid.near((level, least), (centre, reach), hints, params, |other| {
                if self.meet(index, other, own) {
                    neighbours.push(self.recall(index, other));
                }
            });
        }
        (neighbours.len() - first) as u32
    }

    fn meet(&self, index: usize, other: usize, own: f32) -> bool {
        let (a, b) = (&self.all.particles[index], &self.all.particles[other]);
        let apart = a.counted(a.relative_to(b) + (a.velocity - b.velocity) * (self.params.dt / 2.0)).length_squared();
        let (ours, theirs) = (&self.families[a.family as usize], &self.families[b.family as usize]);
        // Agents that have turned their shoulders meet only when closer. By then they overlap, which is let be.
        let turn = if ours.walks() { a.still_beats().max(b.still_beats()) as f32 / TURN_STEPS } else { 0.0 };
        let heading = |agent: &Particle| agent.wanted_velocity().normalize_or_zero();
        let turn = if turn > 1.0 && heading(a).dot(heading(b)) > ALIGNED { 1.0 } else { turn };
        let limit = (own + skinned(b, self.params)) * narrowed(turn);
        apart < limit * limit
            && ours.layers & theirs.mask != 0
            && theirs.layers & ours.mask != 0
            && (!ours.walks() || a.relative_to(b).y.abs() < ours.stretch + theirs.stretch)
    }

    fn recall(&self, index: usize, other: usize) -> Neighbour {
        let ParticleBuffers { particles, tags, old_tags, old_neighbours, .. } = self.all;
        let find = |owner: usize, other: usize| {
            let old = &old_neighbours[old_tags[tags[owner].was as usize].neighbour_range()];
            old.iter().find(|neighbour| neighbour.other == tags[other].was)
        };
        let mut neighbour = Neighbour { other: other as u32, memory: [0; 2] };
        if let Some(old) = find(index, other) {
            neighbour.memory = old.memory;
        } else if let Some(old) = find(other, index) {
            // The other owned it. Turning the normal round turns the grip and the first tangent, and not the second.
            neighbour.set_shares(old.shares() * Vec3A::new(1.0, -1.0, 1.0), 0.5);
        } else {
            // An overlap that no spring built up holds no energy: it is let be, and parts slowly.
            let (a, b) = (&particles[index], &particles[other]);
            let gap = a.counted(a.relative_to(b)).length() / (a.radius + b.radius) - 1.0;
            neighbour.set_shares(Vec3A::Z * gap.min(0.0), 0.5);
        }
        neighbour
    }
}
