// Turns a body in a substep, with its inertia.

import package::core::buffers::bodies;
import package::core::math::{compose, diagonal_of, rotate, rotation_by, unrotate};
import package::core::motion::inverse_inertia_of;
import package::core::tumbling::{inertia_of, is_uneven, restoring, spin_after, tumble};
import package::solve::state::{solver_poses, solver_states, solver_velocities};

// How it would turn in a substep from the spin `angular`, with no torque.
fn free_turn(index: u32, angular: vec3f) -> vec4f {
    let body = bodies[solver_states[index].slot];
    if !is_uneven(body) {
        return rotation_by(angular * params.h);
    }
    let rotation = compose(solver_states[index].turn, body.rotation);
    let turn = tumble(inertia_of(body), unrotate(rotation, angular), params.h).turn;
    return vec4f(rotate(rotation, turn.xyz), turn.w);
}

fn with_inertia(pose: SolverPose, body: Body) -> SolverPose {
    let inverted = inverse_inertia_of(body);
    return SolverPose(pose.shift, inverted[0].y, pose.delta_rotation, inverted[0].z, diagonal_of(inverted), inverted[1].z);
}

// It keeps its angular momentum.
fn turn_by(index: u32, turn: vec4f) {
    let state = solver_states[index];
    var body = bodies[state.slot];
    let before = compose(state.turn, body.rotation);
    let whole = normalize(compose(turn, state.turn));
    solver_states[index].turn = whole;
    if !is_uneven(body) {
        return;
    }
    body.rotation = compose(whole, body.rotation);
    let inertia = inertia_of(body);
    let own = vec4f(unrotate(before, turn.xyz), turn.w);
    let spin = unrotate(before, solver_velocities[index].angular);
    let after = spin_after(inertia, own, spin);
    var factor = restoring(inertia, spin, after);
    // A joint may turn it a little off its free path, which rightly changes its energy a little.
    factor = select(factor, min(1.001 * factor, 1.0), has(solver_velocities[index].flags, IN_TREE));
    solver_velocities[index].angular = rotate(body.rotation, after) * factor;
    solver_states[index].free_angular = rotate(body.rotation, spin_after(inertia, own, unrotate(before, state.free_angular))) * factor;
    solver_poses[index] = with_inertia(solver_poses[index], body);
}
