//! Changes that are made to bodies between steps.

use rayon::prelude::*;

use super::MIN_TASK;
use crate::{
    backend::State,
    dynamics::edits::{apply, blast_on},
    layout::*,
};

pub fn run(state: &mut State, edits: &[Edit], templates: &[Body]) {
    let State { bodies, motions, poses, geometry, .. } = state;
    for edit in edits {
        if edit.slot == NONE {
            let slots = (&mut *bodies, &mut *motions, &mut *poses).into_par_iter().with_min_len(MIN_TASK);
            slots.filter(|(body, ..)| body.is(DYNAMIC)).for_each(|(body, motion, pose)| {
                let edit = if edit.kind == EDIT_BLAST_BY_AREA { blast_on(edit, body, geometry) } else { *edit };
                apply(&edit, templates, body, motion, pose);
            });
        } else {
            let slot = edit.slot as usize;
            apply(edit, templates, &mut bodies[slot], &mut motions[slot], &mut poses[slot]);
        }
    }
}
