//! A box around everything that each body may touch in this step.

use rayon::prelude::*;

use super::GRAIN;
use crate::{backend::State, dynamics::motion, layout::*};

pub(super) fn run(state: &mut State, params: &Params) {
    let each = |(body, mover): (&Body, &Mover)| {
        if body.is(MOVING) { motion::swept_bounds(body, mover, &state.geometry, params) } else { Bounds::default() }
    };
    state.bodies.par_iter().zip(&state.movers).with_min_len(GRAIN).map(each).collect_into_vec(&mut state.bounds);
    state.marks.clear();
    state.marks.resize(state.bodies.len(), Marks::default());
}
