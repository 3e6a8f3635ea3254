//! Changes that are made to bodies between steps.

use rayon::prelude::*;

use super::MIN_TASK;
use crate::{
    backend::State,
    dynamics::edits::{apply, blast_on},
    layout::*,
};

pub fn run(state: &mut State, edits: &[Edit], templates: &[Body]) {
    let State { bodies, motions, poses, geometry, parking, .. } = state;
    for edit in edits {
        if edit.slot == NONE {
            let slots = (0..bodies.len() as u32, &mut *bodies, &mut *motions, &mut *poses).into_par_iter();
            let slots = slots.with_min_len(MIN_TASK).filter(|(_, body, ..)| body.is(DYNAMIC));
            let woken = slots.filter_map(|(slot, body, motion, pose)| {
                let slept = body.is(ASLEEP);
                let edit = if edit.kind == EDIT_BLAST_BY_AREA { blast_on(edit, body, geometry) } else { *edit };
                apply(&edit, templates, body, motion, pose);
                (slept && !body.is(ASLEEP)).then_some(slot)
            });
            woken.collect::<Vec<_>>().into_iter().for_each(|slot| parking.disturb(slot));
        } else {
            parking.disturb(edit.slot);
            let slot = edit.slot as usize;
            apply(edit, templates, &mut bodies[slot], &mut motions[slot], &mut poses[slot]);
        }
    }
}
