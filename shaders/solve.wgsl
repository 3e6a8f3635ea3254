// Sweeps over the contacts and joints of one colour, which share no dynamic body.

import package::core::math::is_finite;
import package::solve::constraint::{End, PUSHING, RELAXING, bounce_delay, end_a, end_b, solve_contact};
import package::solve::joint::solve_joint;
import package::solve::state::{change_free_velocity, solver_poses, solver_velocities};

@group(0) @binding(5) var<storage, read> contact_entries: array<ContactEntry>;

fn push(at: u32) { solve_coloured(at, PUSHING); }
fn relax(at: u32) { solve_coloured(at, RELAXING); }

fn solve_coloured(at: u32, sweep: u32) {
    let entry = contact_entries[at];
    if solve_entry(at, entry, sweep, vec2f(1.0)) {
        store_end(entry.a, end_a);
        store_end(entry.b, end_b);
    }
}

// Leaves the bodies in `end_a` and `end_b`, and returns whether it changed them. Each counts with 1 / `shares` of its
// mass.
fn solve_entry(at: u32, entry: ContactEntry, sweep: u32, shares: vec2f) -> bool {
    bounce_delay = -1.0;
    if HAS_SOFT_JOINTS && entry.joint != NONE {
        return solve_joint(entry, sweep, shares);
    }
    return solve_contact(at, entry, sweep, shares);
}

fn store_end(body: u32, end: End) {
    if HAS_RESTITUTION && bounce_delay >= 0.0 && has(end.flags, DYNAMIC) && is_finite_end(end) {
        let linear = end.linear - solver_velocities[body].linear;
        let angular = end.angular - solver_velocities[body].angular;
        change_free_velocity(body, linear, angular);
        solver_poses[body].shift -= linear * bounce_delay;
        solver_poses[body].delta_rotation -= angular * bounce_delay;
    }
    store_velocity(body, end);
}

fn store_velocity(body: u32, end: End) {
    if !has(end.flags, DYNAMIC) {
        return;
    }
    if is_finite_end(end) {
        solver_velocities[body].linear = end.linear;
        solver_velocities[body].angular = end.angular;
    } else {
        solver_velocities[body].flags = end.flags | NON_FINITE;
    }
}

fn is_finite_end(end: End) -> bool {
    return is_finite(abs(end.linear) + abs(end.angular));
}
