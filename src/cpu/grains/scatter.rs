//! Spreads the grains of an impossibly crowded cell over the room that they need, short of any fixed face.

use rayon::prelude::*;

use super::{cell_size, families, in_cube, level_for, round_seed};
use crate::{
    backend::State,
    cpu::{GRAIN, guard},
    geometry::math::hash,
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    let all = state.grains.grains.par_iter_mut().zip(&state.grains.tags).with_min_len(GRAIN);
    all.filter(|(grain, _)| grain.state >> CROWD_SHIFT != 0).for_each(|(grain, tag)| {
        let cells = 0.6 * ((grain.state >> CROWD_SHIFT) as f32 / 3.0).exp2();
        let family = &families(&state.geometry, params)[grain.family as usize];
        let spread = (cells * cell_size(level_for(grain, family, params), params)).min(TOP_GRAIN_TRAVEL);
        let shift = in_cube(round_seed(params) ^ hash(hash(tag.serial).wrapping_add(grain.family))) * spread;
        let (shift, body) = (if family.walks() { shift.with_y(0.0) } else { shift }, grain.body(tag, family));
        let share = guard::clear_share(&body, shift, &state.bodies, &state.geometry, params);
        // Stopping all that are blocked at the face would crowd them there.
        grain.shift(shift * if share < 1.0 { share / 2.0 } else { 1.0 });
    });
}
