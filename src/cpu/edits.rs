//! Changes that are made to bodies between steps.

use rayon::prelude::*;

use super::GRAIN;
use crate::{backend::State, dynamics::edits::apply, layout::*};

pub fn run(state: &mut State, edits: &[Edit]) {
    for edit in edits {
        if edit.slot == NONE {
            let slots = (&mut state.bodies, &mut state.movers, &mut state.poses).into_par_iter().with_min_len(GRAIN);
            slots.filter(|(body, ..)| body.is(DYNAMIC)).for_each(|(body, mover, pose)| apply(edit, body, mover, pose));
        } else {
            let slot = edit.slot as usize;
            apply(edit, &mut state.bodies[slot], &mut state.movers[slot], &mut state.poses[slot]);
        }
    }
}
