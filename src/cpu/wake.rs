//! Decides who wakes in this step, and who may not yet sleep.

use super::narrowphase::flag;
use crate::{backend::State, dynamics::motion, layout::*};

pub fn run(state: &mut State, params: &Params) {
    if params.has(WITH_EDITS) {
        wake_unsupported(state);
    }
    for index in 0..state.pairs.len() {
        let pair = state.pairs[index];
        if pair.is(PAIR_CONTACT | PAIR_PARTED | PAIR_INSIDE) {
            let rise = state.axes[index].normal.dot(params.up);
            mark(state, &pair, [pair.a, pair.b], rise, params);
            mark(state, &pair, [pair.b, pair.a], -rise, params);
        }
        if pair.is(PAIR_ANCHORED) && state.axes[index].separation < -0.5 * state.bodies[pair.a as usize].inner {
            state.marks[pair.a as usize].flags |= MARK_DEEP;
        }
    }
    for depth in (2..=WAKE_DEPTH).rev() {
        if state.marks.iter().any(|marks| marks.wake == depth) {
            spread(state, depth);
        }
    }
    if params.has(WITH_SLEEP) {
        wake_trees(state, params);
    }
}

/// A tree of joints wakes and sleeps as one. A sleeper in it would hold the rest as a wall does, and two would fight.
fn wake_trees(state: &mut State, params: &Params) {
    let State { geometry, bodies, marks, .. } = state;
    for tree in geometry.list::<JointTree>(params.tree_table, params.trees) {
        let slots = || geometry.list::<TreeEntry>(tree.row, tree.bodies).iter().map(|entry| entry.slot as usize);
        let is_ready = |slot: usize| {
            let is_still = bodies[slot].still_time + params.dt >= SLEEP_TIME && !bodies[slot].is(ASLEEP | ACCELERATING);
            is_still && marks[slot].flags & MARK_RESTLESS == 0
        };
        if slots().any(|slot| motion::is_active(&bodies[slot], &marks[slot])) {
            let flags = flag(!slots().all(is_ready), MARK_RESTLESS);
            for slot in slots() {
                wake(bodies, marks, slot as u32, 1);
                marks[slot].flags |= flags;
            }
        }
    }
}

fn wake(bodies: &[Body], marks: &mut [Marks], slot: u32, depth: u32) {
    if bodies[slot as usize].is(ASLEEP) {
        marks[slot as usize].wake = marks[slot as usize].wake.max(depth);
    }
}

/// Whether a change to `other` matters to a body that is paired with it.
fn matters(other: &Body, pair: &Pair) -> bool {
    if pair.is(PAIR_ZONE) { other.effects() != NONE } else { pair.is(PAIR_CONTACT) }
}

/// Wakes what touched something that has been removed or taken elsewhere.
fn wake_unsupported(state: &mut State) {
    for old in &state.old_pairs {
        for (slot, other) in [(old.a, old.b), (old.b, old.a)] {
            let other = &state.bodies[other as usize];
            if other.is(DISTURBED) && matters(other, old) {
                wake(&state.bodies, &mut state.marks, slot, WAKE_DEPTH);
            }
        }
    }
}

/// What the body in `other_slot` does to the one in `slot`, which it pushes upward if `rise` is near 1.
fn mark(state: &mut State, pair: &Pair, [slot, other_slot]: [u32; 2], rise: f32, params: &Params) {
    let (body, other) = (&state.bodies[slot as usize], &state.bodies[other_slot as usize]);
    if !body.is(DYNAMIC) {
        return;
    }
    let mut depth = if pair.is(PAIR_PARTED) { 2 } else { 0 };
    if other.is(DISTURBED) && matters(other, pair) {
        depth = WAKE_DEPTH;
    }
    if other.is(CONVEYS) && pair.is(PAIR_CLOSE) {
        state.marks[slot as usize].flags |= MARK_RESTLESS;
    }
    let is_carried = pair.is(PAIR_TRACKED) && other.is(DYNAMIC) && other.outer > 2.0 * body.outer;
    state.marks[slot as usize].flags |= flag(pair.is(PAIR_LOADED), MARK_SUPPORTED)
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
        state.marks[slot as usize].carried = state.marks[slot as usize].carried.max(carried);
        // The harder the knock, the deeper it wakes; a neighbour that only stirs wakes nobody.
        let knock = (0.5 * speed / motion::sleep_speed(body)).min(WAKE_DEPTH as f32) as u32;
        let sinks = rise > 0.5 && -motion.linear.dot(params.up) > 2.0 * motion::sleep_speed(body);
        let swings = pair.joint().is_some() && other.is(ACCELERATING);
        let stirs = other.is(DYNAMIC) && other.still_time < SLEEP_TIME / 2.0 || swings;
        // A sleeper would hold up whatever is jointed to it, so they wake together.
        depth = depth.max(if carried > 0 || sinks || stirs && pair.joint().is_some() { WAKE_DEPTH } else { knock });
        if carried > 0 || stirs {
            state.marks[slot as usize].flags |= MARK_RESTLESS;
        }
    }
    wake(&state.bodies, &mut state.marks, slot, depth);
}

fn spread(state: &mut State, depth: u32) {
    for pair in state.pairs.iter().filter(|pair| pair.is(PAIR_CLOSE) && !pair.is(PAIR_ANCHORED)) {
        for (slot, other) in [(pair.a, pair.b), (pair.b, pair.a)] {
            if state.marks[other as usize].wake == depth {
                wake(&state.bodies, &mut state.marks, slot, depth - 1);
            }
        }
    }
}
