//! Decides who wakes in this step, and who may not yet sleep.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::{
    narrowphase::flag,
    tasks::{MIN_TASK, SharedMarks, Tasks},
};
use crate::{backend::State, dynamics::motion, layout::*};

const TASK: usize = 8 * MIN_TASK;

struct Waking<'a> {
    state: &'a State,
    marks: &'a [SharedMarks],
    params: &'a Params,
}

pub fn run(state: &mut State, params: &Params) {
    let mut marks = std::mem::take(&mut state.marks);
    let waking = Waking { state, marks: SharedMarks::of(&mut marks), params };
    if params.has(WITH_EDITS) {
        state.old_pairs.par_iter().tasks(TASK).for_each(|old| waking.wake_unsupported(old));
    }
    state.pairs.par_iter().zip(&state.axes).tasks(TASK).for_each(|(pair, axis)| {
        if pair.is(PAIR_CONTACT | PAIR_PARTED | PAIR_INSIDE) {
            let rise = axis.normal.dot(params.up);
            waking.mark(pair, [pair.a, pair.b], rise);
            waking.mark(pair, [pair.b, pair.a], -rise);
        }
        if pair.is(PAIR_ANCHORED) && axis.separation < -0.5 * state.bodies[pair.a as usize].inner {
            set(&waking.marks[pair.a as usize].flags, MARK_DEEP);
        }
    });
    let depths = state.live.slots.par_iter().tasks(4 * TASK).map(|slot| waking.marks[slot].wake.load(Relaxed));
    for depth in (2..=depths.max().unwrap_or(0)).rev() {
        state.pairs.par_iter().tasks(2 * TASK).for_each(|pair| waking.spread(pair, depth));
    }
    if params.has(WITH_SLEEP) {
        let trees = state.geometry.list::<JointTree>(params.tree_table, params.trees);
        state.live.trees.par_iter().tasks(MIN_TASK).for_each(|&index| waking.wake_tree(&trees[index as usize]));
    }
    state.marks = marks;
}

/// These two read first, since a write takes the cache line from other threads.
fn set(flags: &AtomicU32, more: u32) {
    if flags.load(Relaxed) & more != more {
        flags.fetch_or(more, Relaxed);
    }
}

fn raise(value: &AtomicU32, least: u32) {
    if value.load(Relaxed) < least {
        value.fetch_max(least, Relaxed);
    }
}

/// Whether a change to `other` matters to a body that is paired with it.
fn matters(other: &Body, pair: &Pair) -> bool {
    if pair.is(PAIR_ZONE) { other.effects() != NONE } else { pair.is(PAIR_CONTACT) }
}

impl Waking<'_> {
    fn wake(&self, slot: u32, depth: u32) {
        if self.state.bodies[slot as usize].is(ASLEEP) {
            raise(&self.marks[slot as usize].wake, depth);
        }
    }

    /// A tree of joints wakes and sleeps as one. A sleeper in it would hold the rest as a wall does, and two would fight.
    fn wake_tree(&self, tree: &JointTree) {
        let entries = self.state.geometry.list::<TreeEntry>(tree.row, tree.bodies);
        let members =
            || entries.iter().map(|entry| (&self.state.bodies[entry.slot as usize], &self.marks[entry.slot as usize]));
        let is_ready = |(body, marks): (&Body, &SharedMarks)| {
            let is_still = body.still_time + self.params.dt >= SLEEP_TIME && !body.is(ASLEEP | ACCELERATING);
            is_still && marks.flags.load(Relaxed) & MARK_RESTLESS == 0
        };
        if members().any(|(body, marks)| body.is(DYNAMIC) && (!body.is(ASLEEP) || marks.wake.load(Relaxed) > 0)) {
            let flags = flag(!members().all(is_ready), MARK_RESTLESS);
            for entry in entries {
                self.wake(entry.slot, 1);
                set(&self.marks[entry.slot as usize].flags, flags);
            }
        }
    }

    /// Wakes what touched something that has been removed or taken elsewhere.
    fn wake_unsupported(&self, old: &Pair) {
        for (slot, other) in [(old.a, old.b), (old.b, old.a)] {
            let other = &self.state.bodies[other as usize];
            if other.is(DISTURBED) && matters(other, old) {
                self.wake(slot, WAKE_DEPTH);
            }
        }
    }

    /// What the body in `other_slot` does to the one in `slot`, which it pushes upward if `rise` is near 1.
    #[inline(always)]
    fn mark(&self, pair: &Pair, [slot, other_slot]: [u32; 2], rise: f32) {
        let Self { state, params, .. } = *self;
        let (body, other) = (&state.bodies[slot as usize], &state.bodies[other_slot as usize]);
        if !body.is(DYNAMIC) {
            return;
        }
        let mut depth = if pair.is(PAIR_PARTED) { 2 } else { 0 };
        if other.is(DISTURBED) && matters(other, pair) {
            depth = WAKE_DEPTH;
        }
        let is_carried = pair.is(PAIR_TRACKED) && other.is(DYNAMIC) && other.outer > 2.0 * body.outer;
        let mut flags = flag(other.is(CONVEYS) && pair.is(PAIR_CLOSE), MARK_RESTLESS)
            | flag(pair.is(PAIR_LOADED), MARK_SUPPORTED)
            | flag(pair.is(PAIR_TRACKED), MARK_TRACKED)
            | flag(other.is(KINEMATIC) || is_carried, MARK_NEAR_MOVER)
            | flag(pair.joint().is_some(), MARK_JOINTED);
        if params.has(WITH_SLEEP) && pair.is(PAIR_CLOSE) && other.is(MOVING) && !other.is(ASLEEP) {
            let motion = &state.motions[other_slot as usize];
            let speed = motion::surface_speed(other, motion::start_velocity(other, motion, params), motion.angular);
            let carried = if other.is(KINEMATIC) && speed > 0.0 {
                CARRY_DEPTH
            } else {
                (other.flags >> CARRIED_SHIFT).saturating_sub(1)
            };
            raise(&self.marks[slot as usize].carried, carried);
            // The harder the knock, the deeper it wakes; a neighbour that only stirs wakes nobody.
            let knock = (0.5 * speed / motion::sleep_speed(body)).min(WAKE_DEPTH as f32) as u32;
            let sinks = rise > 0.5 && -motion.linear.dot(params.up) > 2.0 * motion::sleep_speed(body);
            let swings = pair.joint().is_some() && other.is(ACCELERATING);
            let stirs = other.is(DYNAMIC) && other.still_time < SLEEP_TIME / 2.0 || swings;
            // A sleeper would hold up whatever is jointed to it, so they wake together.
            depth = depth.max(if carried > 0 || sinks || stirs && pair.joint().is_some() { WAKE_DEPTH } else { knock });
            flags |= flag(carried > 0 || stirs, MARK_RESTLESS);
        }
        set(&self.marks[slot as usize].flags, flags);
        self.wake(slot, depth);
    }

    fn spread(&self, pair: &Pair, depth: u32) {
        for (slot, other) in [(pair.a, pair.b), (pair.b, pair.a)] {
            if pair.is(PAIR_CLOSE) && !pair.is(PAIR_ANCHORED) && self.marks[other as usize].wake.load(Relaxed) == depth
            {
                self.wake(slot, depth - 1);
            }
        }
    }
}
