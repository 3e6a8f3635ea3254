//! Moves each body by what the solver found, and puts those that have been still to sleep.

use rayon::prelude::*;

use super::{MIN_TASK, guard};
use crate::{backend::State, dynamics::integrate::advance, layout::*};

pub fn run(state: &mut State, params: &Params) {
    let allowed = |slot: usize| guard::allowed_share(state, slot, params);
    let shares: Vec<_> = (0..state.bodies.len()).into_par_iter().with_min_len(MIN_TASK).map(allowed).collect();
    let slots = (&mut state.bodies, &mut state.motions, &mut state.poses, &state.marks, shares).into_par_iter();
    slots.with_min_len(MIN_TASK).for_each(|(body, motion, pose, marks, share)| {
        advance(body, motion, pose, marks, share, params);
    });
}
