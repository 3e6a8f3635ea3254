//! A box around everything that each body may touch in this step.

use rayon::prelude::*;

use super::MIN_TASK;
use crate::{backend::State, dynamics::motion, layout::*};

pub(super) fn run(state: &mut State, params: &Params) {
    let each = |(body, motion): (&Body, &BodyMotion)| {
        if body.is(MOVING) { motion::swept_bounds(body, motion, &state.geometry, params) } else { Aabb::default() }
    };
    state.bodies.par_iter().zip(&state.motions).with_min_len(MIN_TASK).map(each).collect_into_vec(&mut state.aabbs);
    state.marks.clear();
    state.marks.resize(state.bodies.len(), Marks::default());
}
