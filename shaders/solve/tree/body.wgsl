// One body, as a tree of joints sees it. `src/cpu/solve/tree/body.rs` says why it counts with added inertia.
// `own` is its place in `tree_work`, and `index` its solver index.

import package::core::buffers::bodies;
import package::core::math::{
    IDENTITY, NO_TURN, ZERO, compose, diagonal_of, free_axes, inverse, most3, rotation_by, square, symmetric, unrotate,
};
import package::solve::state::{solver_poses, solver_states, solver_velocities, world_inverse_inertia};
import package::solve::tree::work::{attempt, is_pushing, is_relaxing, tree_work};
import package::solve::turning::{free_turn, turn_by};

fn open_body(own: u32, index: u32) {
    let linear = select(solver_velocities[index].linear, solver_states[index].free_linear, !is_relaxing());
    let angular = select(solver_velocities[index].angular, solver_states[index].free_angular, !is_relaxing());
    tree_work[own].before = mat2x3f(linear, angular);
    tree_work[own].turn = NO_TURN;
}

// A spin that it would have alone, with the added inertia.
fn weighed(own: u32, spin: vec3f) -> vec3f {
    return tree_work[own].added_spin + tree_work[own].share * (spin - tree_work[own].added_spin);
}

fn weighed_velocity(own: u32, index: u32) -> mat2x3f {
    return mat2x3f(solver_velocities[index].linear, weighed(own, solver_velocities[index].angular));
}

fn begin_body(own: u32, index: u32) {
    if attempt.is_informed {
        tree_work[own].expected = weighed_velocity(own, index);
    }
    tree_work[own].share = mat3x3f();
    tree_work[own].new_inertia = 0.0;
    tree_work[own].later = mat2x3f();
    tree_work[own].rounding = vec2f();
}

// Turns its stiffness into a share, and finds its mobility and velocity with no joint.
fn weigh_body(own: u32, index: u32) {
    let before = tree_work[own].before;
    let flags = solver_velocities[index].flags;
    tree_work[own].added_spin = before[1] * (1.0 - tree_work[own].new_inertia / max(dot(diagonal_of(tree_work[own].share), vec3f(1.0)), 1e-30));
    // This is (ω h)² for its vibration. Enough inertia is added to bring that down to one.
    let added = world_inverse_inertia(solver_poses[index]) * tree_work[own].share;
    let pace = dot(diagonal_of(added), vec3f(0.5));
    tree_work[own].share = IDENTITY;
    if pace > 1.0 {
        tree_work[own].share = inverse(IDENTITY + added * (1.0 - 1.0 / pace));
    }
    tree_work[own].linear = symmetric(free_axes(flags) * solver_velocities[index].inverse_mass, ZERO);
    tree_work[own].coupling = mat3x3f();
    tree_work[own].angular = tree_work[own].share * world_inverse_inertia(solver_poses[index]);
    tree_work[own].velocity = weighed_velocity(own, index);
    if !attempt.is_informed {
        tree_work[own].expected = mat2x3f(before[0], weighed(own, before[1]));
    }
    if attempt.aims && has(flags, DYNAMIC) {
        tree_work[own].turn = free_turn(index, tree_work[own].expected[1]);
    }
}

fn note_rounding(own: u32, index: u32) {
    let angular = most3(diagonal_of(tree_work[own].share * world_inverse_inertia(solver_poses[index])));
    tree_work[own].rounding = 10.0 * ROUNDING * vec2f(solver_velocities[index].inverse_mass, angular);
}

// Whether its spin is so far from the expected one that its anchors would miss their aim.
fn is_surprising(own: u32, index: u32) -> bool {
    let spin = weighed_velocity(own, index)[1];
    let expected = tree_work[own].expected[1];
    return distance(spin, expected) * max(length(spin), length(expected)) * params.h * params.h > TREE_ERROR;
}

// Twice the kinetic energy that a velocity gives it.
fn energy_of(index: u32, velocity: mat2x3f) -> f32 {
    let slot = solver_states[index].slot;
    let spin = unrotate(compose(solver_states[index].turn, bodies[slot].rotation), velocity[1]);
    let inertia = symmetric(bodies[slot].inertia_diagonal, bodies[slot].inertia_products);
    return bodies[slot].mass * (square(velocity[0]) + dot(spin, inertia * spin));
}

// Keeps the path that a push has found. Returns its energy without the substep's impulses, and with.
fn aim_body(own: u32, index: u32) -> vec2f {
    let velocity = weighed_velocity(own, index);
    tree_work[own].path_velocity = velocity[0];
    tree_work[own].path_turn = compose(rotation_by((velocity[1] - tree_work[own].expected[1]) * params.h), tree_work[own].turn);
    return vec2f(energy_of(index, tree_work[own].before), energy_of(index, velocity));
}

// After a push, it also takes its turn.
fn close_body(own: u32, index: u32) {
    let before = solver_velocities[index];
    if !has(before.flags, DYNAMIC) {
        return;
    }
    let spin = weighed(own, before.angular);
    // What the added inertia held back is not to be given again in the next substep.
    solver_states[index].free_angular += spin - before.angular;
    solver_velocities[index].angular = spin;
    if has(before.flags, flag(is_pushing(), DYNAMIC)) {
        // The drift adds the rest.
        solver_poses[index].shift += (tree_work[own].path_velocity - before.linear) * params.h;
        turn_by(index, tree_work[own].path_turn);
    }
}
