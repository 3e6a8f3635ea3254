//! Moves each body by what the solver found, and puts those that have been still to sleep.

use rayon::prelude::*;

use super::{
    guard,
    tasks::{MIN_TASK, Tasks},
};
use crate::{backend::State, dynamics::integrate::advance, layout::*};

pub fn run(state: &mut State, params: &Params) {
    guard::run(state, params);
    let State { bodies, motions, poses, marks, loads, live, .. } = state;
    let slots = (live.slots.par_iter(), live.slots.pick(bodies), live.slots.pick(motions), live.slots.pick(poses));
    slots.into_par_iter().tasks(2 * MIN_TASK).for_each(|(slot, body, motion, pose)| {
        motion.shift *= 1.0 - (marks[slot].flags >> MARK_HELD_SHIFT) as f32 / MARK_HELD_WHOLE;
        advance(body, motion, pose, &marks[slot], &loads[slot], params);
    });
}
