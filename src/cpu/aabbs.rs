//! A box around everything that each body may touch in this step.

use rayon::prelude::*;

use super::tasks::{MIN_TASK, Tasks};
use crate::{backend::State, dynamics::motion, layout::*};

pub(super) fn run(state: &mut State, params: &Params) {
    let State { bodies, motions, aabbs, marks, geometry, live, .. } = state;
    let slots = live.slots.par_iter().zip(live.slots.pick(aabbs)).zip(live.slots.pick(marks));
    slots.tasks(2 * MIN_TASK).for_each(|((slot, bounds), marks)| {
        let (body, motion) = (&bodies[slot], &motions[slot]);
        *bounds = if body.is(MOVING) { motion::swept_bounds(body, motion, geometry, params) } else { Aabb::default() };
        *marks = Marks::default();
    });
}
