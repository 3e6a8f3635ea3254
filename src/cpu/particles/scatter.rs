//! Spreads the particles of an impossibly crowded cell over the room that they need, short of any fixed face.

use rayon::prelude::*;

use super::{cell_size, families, in_cube, level_for, round_seed};
use crate::{
    backend::State,
    cpu::{MIN_TASK, guard},
    geometry::math::hash,
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    let all = state.particles.particles.par_iter_mut().zip(&state.particles.tags).with_min_len(MIN_TASK);
    all.filter(|(particle, _)| particle.state >> CROWD_SHIFT != 0).for_each(|(particle, tag)| {
        let cells = 0.6 * ((particle.state >> CROWD_SHIFT) as f32 / 3.0).exp2();
        let family = &families(&state.geometry, params)[particle.family as usize];
        let spread = (cells * cell_size(level_for(particle, family, params), params)).min(TOP_PARTICLE_TRAVEL);
        let shift = in_cube(round_seed(params) ^ hash(hash(tag.serial).wrapping_add(particle.family))) * spread;
        let (shift, body) = (if family.walks() { shift.with_y(0.0) } else { shift }, particle.body(tag, family));
        let share = guard::clear_share(&body, shift, &state.bodies, &state.geometry, params);
        // Stopping all that are blocked at the face would crowd them there.
        particle.shift(shift * if share < 1.0 { share / 2.0 } else { 1.0 });
    });
}
