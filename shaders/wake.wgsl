// Decides who wakes in this step, and who may not yet sleep.

import package::core::buffers::{bodies, counters, motions};
import package::core::motion::{effects_index, sleep_speed, start_velocity, surface_speed};
import package::generated::geometry::{load_jointtree, load_treeentry};

@group(0) @binding(4) var<storage, read> pairs: array<Pair>;
@group(0) @binding(5) var<storage, read> old_pairs: array<Pair>;
@group(0) @binding(6) var<storage, read> axes: array<Axis>;
@group(0) @binding(7) var<storage, read_write> marks: array<AtomicMarks>;

fn wake(slot: u32, depth: u32) {
    if depth > 0u && has(bodies[slot].flags, ASLEEP) && atomicMax(&marks[slot].wake, depth) < depth {
        atomicStore(&counters.woken[depth], 1u);
    }
}

// Whether `other` has been changed in a way that matters to a body that is paired with it.
fn upsets(other: u32, pair: Pair) -> bool {
    let matters = select(has(pair.flags, PAIR_CONTACT), effects_index(bodies[other]) != NONE, has(pair.flags, PAIR_ZONE));
    return matters && has(bodies[other].flags, DISTURBED);
}

// Wakes what touched something that has been removed or taken elsewhere.
fn wake_unsupported(index: u32) {
    let old = old_pairs[index];
    wake(old.a, flag(upsets(old.b, old), WAKE_DEPTH));
    wake(old.b, flag(upsets(old.a, old), WAKE_DEPTH));
}

fn mark_neighbours(index: u32) {
    let pair = pairs[index];
    if has(pair.flags, PAIR_CONTACT | PAIR_PARTED | PAIR_INSIDE) {
        let rise = dot(axes[index].normal, params.up);
        mark(pair, pair.a, pair.b, rise);
        mark(pair, pair.b, pair.a, -rise);
    }
    if has(pair.flags, PAIR_TRACKED) {
        atomicAdd(&counters.tracked, 1u);
    }
    if has(pair.flags, PAIR_ANCHORED) && axes[index].separation < -0.5 * bodies[pair.a].inner {
        atomicOr(&marks[pair.a].flags, MARK_DEEP);
    }
}

// What the body in `other_slot` does to the one in `slot`, which it pushes upward if `rise` is near 1.
fn mark(pair: Pair, slot: u32, other_slot: u32, rise: f32) {
    if !has(bodies[slot].flags, DYNAMIC) {
        return;
    }
    var flags = flag(has(pair.flags, PAIR_LOADED), MARK_SUPPORTED) | flag(has(pair.flags, PAIR_TRACKED), MARK_TRACKED);
    flags |= flag(has(bodies[other_slot].flags, CONVEYS) && has(pair.flags, PAIR_CLOSE), MARK_RESTLESS);
    let is_carried = has(pair.flags, PAIR_TRACKED) && bodies[other_slot].outer > 2.0 * bodies[slot].outer;
    flags |= flag(has(bodies[other_slot].flags, KINEMATIC | flag(is_carried, DYNAMIC)), MARK_NEAR_MOVER) | flag(pair.part >= JOINT_PART, MARK_JOINTED);
    if has(params.flags, WITH_SLEEP) {
        var depth = max(flag(has(pair.flags, PAIR_PARTED), 2u), flag(upsets(other_slot, pair), WAKE_DEPTH));
        let other = bodies[other_slot];
        if has(pair.flags, PAIR_CLOSE) && has(other.flags, MOVING) && !has(other.flags, ASLEEP) {
            let motion = motions[other_slot];
            let speed = surface_speed(other, start_velocity(other, motion), motion.angular);
            let carry = select(max(other.flags >> CARRIED_SHIFT, 1u) - 1u, CARRY_DEPTH, has(other.flags, KINEMATIC) && speed > 0.0);
            let carried = carry > 0u;
            if carried {
                atomicMax(&marks[slot].carried, carry);
            }
            // The harder the knock, the deeper it wakes; a neighbour that only stirs wakes nobody.
            let knock = u32(min(0.5 * speed / sleep_speed(bodies[slot]), f32(WAKE_DEPTH)));
            let sinks = rise > 0.5 && -dot(motion.linear, params.up) > 2.0 * sleep_speed(bodies[slot]);
            let swings = pair.part >= JOINT_PART && has(other.flags, ACCELERATING);
            let stirs = (has(other.flags, DYNAMIC) && other.still_time < SLEEP_TIME / 2.0) || swings;
            // A sleeper would hold up whatever is jointed to it, so they wake together.
            depth = max(depth, select(knock, WAKE_DEPTH, carried || sinks || (stirs && pair.part >= JOINT_PART)));
            flags |= flag(carried || stirs, MARK_RESTLESS);
        }
        wake(slot, depth);
    }
    if flags != 0u {
        atomicOr(&marks[slot].flags, flags);
    }
}

// `pass_index` is the depth. This writes only lesser depths, so what it reads does not depend on the order of threads.
fn spread_waking(index: u32) {
    if atomicLoad(&counters.woken[pass_index]) == 0u {
        return;
    }
    let pair = pairs[index];
    if has(pair.flags, PAIR_CLOSE) && !has(pair.flags, PAIR_ANCHORED) {
        wake(pair.a, flag(atomicLoad(&marks[pair.b].wake) == pass_index, pass_index - 1u));
        wake(pair.b, flag(atomicLoad(&marks[pair.a].wake) == pass_index, pass_index - 1u));
    }
}

// A tree of joints wakes and sleeps as one. A sleeper in it would hold the rest as a wall does, and two would fight.
fn wake_trees(number: u32) {
    let tree = load_jointtree(params.tree_table + number);
    var is_active = false;
    var is_ready = true;
    for (var i = 0u; i < tree.bodies; i++) {
        let slot = load_treeentry(tree.row + i).slot;
        is_active = is_active || !has(bodies[slot].flags, ASLEEP) || atomicLoad(&marks[slot].wake) > 0u;
        let is_still = bodies[slot].still_time + params.dt >= SLEEP_TIME && !has(bodies[slot].flags, ASLEEP | ACCELERATING);
        is_ready = is_ready && is_still && !has(atomicLoad(&marks[slot].flags), MARK_RESTLESS);
    }
    for (var i = 0u; i < flag(is_active, tree.bodies); i++) {
        let slot = load_treeentry(tree.row + i).slot;
        wake(slot, 1u);
        atomicOr(&marks[slot].flags, flag(!is_ready, MARK_RESTLESS));
    }
}
