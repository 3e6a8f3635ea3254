//! Moves each body by what the solver found, and puts those that have been still to sleep.

use rayon::prelude::*;

use super::{MIN_TASK, guard};
use crate::{backend::State, dynamics::integrate::advance, layout::*};

pub fn run(state: &mut State, params: &Params) {
    guard::run(state, params);
    let slots = (&mut state.bodies, &mut state.motions, &mut state.poses, &state.marks, &state.loads).into_par_iter();
    slots.with_min_len(MIN_TASK).for_each(|(body, motion, pose, marks, load)| {
        motion.shift *= 1.0 - (marks.flags >> MARK_HELD_SHIFT) as f32 / MARK_HELD_WHOLE;
        advance(body, motion, pose, marks, load, params);
    });
}
