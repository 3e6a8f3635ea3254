//! Lists each grain's neighbours, with what it remembers of them from the last step.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::{cell_size, families, midway, seats::Seats};
use crate::{
    backend::{Grains, State, pack, unpack},
    cpu::GRAIN,
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    let all = &state.grains;
    let search = Search { all, seats: Seats::new(all, params), families: families(&state.geometry, params), params };

    let batch = |first: usize| {
        let mut links = Vec::with_capacity(8 * GRAIN);
        let reaches: Vec<_> =
            (first..all.grains.len().min(first + GRAIN)).map(|index| search.around(index, &mut links)).collect();
        (reaches, links)
    };
    let batches: Vec<_> = (0..all.grains.len()).into_par_iter().step_by(GRAIN).map(batch).collect();
    let Grains { tags, links, .. } = &mut state.grains;
    links.clear();
    for (tags, (reaches, found)) in tags.chunks_mut(GRAIN).zip(batches) {
        let mut first = links.len() as u32;
        for (tag, reach) in tags.iter_mut().zip(reaches) {
            (tag.links, tag.reach) = (first, reach);
            first += reach & 0xffff;
        }
        links.extend(found);
    }
}

struct Search<'a> {
    all: &'a Grains,
    seats: Seats,
    families: &'a [Family],
    params: &'a Params,
}

/// A grain's radius with its skin, which is thicker the faster it goes.
fn skinned(grain: &Grain, params: &Params) -> f32 {
    let moves = grain.velocity.length() * params.dt / 2.0;
    ((1.0 + LEAST_SKIN) * grain.radius + moves).min((1.0 + MOST_SKIN) * grain.radius)
}

impl Search<'_> {
    /// Adds a grain's links, and returns its tag's `reach`.
    fn around(&self, index: usize, links: &mut Vec<Link>) -> u32 {
        let (grain, tag, params) = (&self.all.grains[index], &self.all.tags[index], self.params);
        let (centre, own, first) = (midway(grain, tag, params), skinned(grain, params), links.len());
        let mut fastest: f32 = 0.0;
        let kin = match grain.level() {
            LOOSE => 0..0,
            AGENTS => AGENTS..LOOSE,
            _ => 0..AGENTS,
        };
        for level in kin.filter(|level| self.seats.levels >> level & 1 == 1) {
            self.seats.near(level, centre, own + 0.501 * cell_size(level, params), params, |other| {
                if self.meet(index, other, own) {
                    fastest = fastest.max(self.all.grains[other].velocity.length());
                    links.push(Link { other: other as u32, memory: self.recall(index, other) });
                }
            });
        }
        let stir = (fastest * params.dt * STIR_UNITS / grain.radius).min(65535.0) as u32;
        (links.len() - first) as u32 | stir << 16
    }

    fn meet(&self, index: usize, other: usize, own: f32) -> bool {
        let (a, b) = (&self.all.grains[index], &self.all.grains[other]);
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
        let Grains { grains, tags, old_tags, old_links, .. } = self.all;
        let (was, other_was) = (tags[index].was, tags[other].was);
        match old_links[old_tags[was as usize].link_range()].iter().find(|link| link.other == other_was) {
            Some(old) if (was < other_was) == (index < other) => old.memory,
            Some(old) => pack(unpack(old.memory) * Vec4::new(-1.0, -1.0, -1.0, 1.0), 0.5),
            None => {
                // An overlap that no spring built up holds no energy: it is let be, and parts slowly.
                let (a, b) = (&grains[index], &grains[other]);
                pack(
                    Vec3::ZERO.extend((a.counted(a.relative_to(b)).length() / (a.radius + b.radius) - 1.0).min(0.0)),
                    0.5,
                )
            }
        }
    }
}
