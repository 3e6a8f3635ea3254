//! Changes that are made to bodies between steps.

use rayon::prelude::*;

use super::MIN_TASK;
use crate::{backend::State, dynamics::edits::apply, layout::*};

pub fn run(state: &mut State, edits: &[Edit]) {
    for edit in edits {
        if edit.slot == NONE {
            let slots =
                (&mut state.bodies, &mut state.motions, &mut state.poses).into_par_iter().with_min_len(MIN_TASK);
            slots
                .filter(|(body, ..)| body.is(DYNAMIC))
                .for_each(|(body, motion, pose)| apply(edit, body, motion, pose));
        } else {
            let slot = edit.slot as usize;
            apply(edit, &mut state.bodies[slot], &mut state.motions[slot], &mut state.poses[slot]);
        }
    }
}
