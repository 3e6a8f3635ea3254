// Sweeps over the contacts that got no colour. Each acts on a share of its bodies' masses, and the shares are then
// averaged (Tonge et al. 2012). Such a body is a mass-split body: many threads add to its sums, and
// `gather_split_bodies` alone writes it.

import package::core::math::{Words, ZERO, from_words, to_words};
import package::generated::writable_manifolds::load_manifold;
import package::solve::{contact_entries, is_finite_end, solve_entry};
import package::solve::constraint::{End, PUSHING, RELAXING, bounce_delay, end_a, end_b};
import package::solve::state::{change_free_velocity, solver_poses, solver_velocities};

@group(0) @binding(8) var<storage, read> marks: array<Marks>;
@group(0) @binding(9) var<storage, read_write> split_bodies: array<AtomicSplitBody>;

// Where each of a mass-split body's sums starts.
const LINEAR = 0u;
const ANGULAR = 6u;
const BOUNCE_LINEAR = 12u;
const BOUNCE_ANGULAR = 18u;
// The changes of a bounce, times the share of the substep that had passed.
const LATE_LINEAR = 24u;
const LATE_ANGULAR = 30u;

fn push_overflow(at: u32) { solve_overflow(at, PUSHING); }
fn relax_overflow(at: u32) { solve_overflow(at, RELAXING); }

fn slots_of(at: u32) -> vec2u {
    let whole = load_manifold(at);
    return vec2u(whole.a, whole.b);
}

fn shares_of(slots: vec2u) -> vec2f {
    return vec2f(max(vec2u(marks[slots.x].overflow_contacts, marks[slots.y].overflow_contacts), vec2u(1u)));
}

fn solve_overflow(at: u32, sweep: u32) {
    let entry = contact_entries[at];
    let slots = slots_of(at);
    if solve_entry(at, entry, sweep, shares_of(slots)) {
        add_to_split_body(slots.x, entry.a, end_a);
        add_to_split_body(slots.y, entry.b, end_b);
    }
}

fn add_to_split_body(slot: u32, body: u32, end: End) {
    if !has(end.flags, DYNAMIC) {
        return;
    }
    let split_body = marks[slot].split_body - 1u;
    if !is_finite_end(end) {
        atomicOr(&split_bodies[split_body].flags, NON_FINITE);
        return;
    }
    let linear = (end.linear - solver_velocities[body].linear) / f32(max(marks[slot].overflow_contacts, 1u));
    let angular = (end.angular - solver_velocities[body].angular) / f32(max(marks[slot].overflow_contacts, 1u));
    let bounced = HAS_RESTITUTION && bounce_delay >= 0.0;
    add_to_sum(split_body, select(LINEAR, BOUNCE_LINEAR, bounced), linear);
    add_to_sum(split_body, select(ANGULAR, BOUNCE_ANGULAR, bounced), angular);
    if bounced {
        add_to_sum(split_body, LATE_LINEAR, linear * (bounce_delay / params.h));
        add_to_sum(split_body, LATE_ANGULAR, angular * (bounce_delay / params.h));
    }
}

fn add_to_sum(split_body: u32, first: u32, value: vec3f) {
    let words = to_words(value);
    for (var axis = 0u; axis < 3u; axis++) {
        if words.high[axis] != 0 {
            atomicAdd(&split_bodies[split_body].sums[first + axis], words.high[axis]);
        }
        atomicAdd(&split_bodies[split_body].sums[first + 3u + axis], words.low[axis]);
    }
}

fn take_words(split_body: u32, first: u32) -> vec3i {
    let x = atomicExchange(&split_bodies[split_body].sums[first], 0);
    let y = atomicExchange(&split_bodies[split_body].sums[first + 1u], 0);
    return vec3i(x, y, atomicExchange(&split_bodies[split_body].sums[first + 2u], 0));
}

fn take_sum(split_body: u32, first: u32) -> vec3f {
    return from_words(Words(take_words(split_body, first), take_words(split_body, first + 3u)));
}

fn gather_split_bodies(split_body: u32) {
    let body = atomicLoad(&split_bodies[split_body].body);
    var linear = ZERO;
    var angular = ZERO;
    if HAS_RESTITUTION {
        linear = take_sum(split_body, BOUNCE_LINEAR);
        angular = take_sum(split_body, BOUNCE_ANGULAR);
        change_free_velocity(body, linear, angular);
        solver_poses[body].shift -= take_sum(split_body, LATE_LINEAR) * params.h;
        solver_poses[body].delta_rotation -= take_sum(split_body, LATE_ANGULAR) * params.h;
    }
    solver_velocities[body].linear += take_sum(split_body, LINEAR) + linear;
    solver_velocities[body].angular += take_sum(split_body, ANGULAR) + angular;
    solver_velocities[body].flags |= atomicExchange(&split_bodies[split_body].flags, 0u);
}
