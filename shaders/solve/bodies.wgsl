// The parts of a solve that each body does alone. `src/cpu/solve/mod.rs` describes the whole.

import package::core::buffers::{bodies, grid};
import package::core::grid::ENTRY_ASLEEP;
import package::core::math::{NO_TURN, ZERO, free_axes, is_finite, shortened};
import package::core::motion::{is_active, start_spin, start_velocity, surface_velocity};
import package::solve::state::{solver_indices, solver_poses, solver_states, solver_velocities};
import package::solve::sums::take_renewal;
import package::solve::turning::{free_turn, turn_by, with_inertia};

@group(0) @binding(5) var<storage, read> marks: array<Marks>;
@group(0) @binding(6) var<storage, read> loads: array<Load>;
@group(0) @binding(8) var<storage, read_write> motions: array<BodyMotion>;

// Makes a body's records, with the first substep's load applied.
fn prepare(index: u32) {
    let slot = grid[index - 1u].index & ~ENTRY_ASLEEP;
    let body = bodies[slot];
    var velocity = SolverVelocity();
    var pose = SolverPose();
    if has(body.flags, KINEMATIC) || is_active(body, marks[slot]) {
        velocity = SolverVelocity(start_velocity(body, motions[slot]), 0.0, start_spin(body, motions[slot]), body.flags & (LOCKS | MOVING | CONVEYS));
    }
    if has(velocity.flags, DYNAMIC) {
        let load = loads[slot];
        if has(body.flags, NON_FINITE) || !is_finite(load.kick) || !is_finite(load.angular_kick) {
            velocity = SolverVelocity(ZERO, 0.0, ZERO, NON_FINITE);
        } else {
            pose = with_inertia(pose, body);
            // The guard must know just where a compound's parts will go.
            velocity.flags |= flag(has(marks[slot].flags, MARK_TRACKED) || (has(body.flags, COMPOUND) && marks[slot].colours != 0u), TURNED);
            velocity = kicked(velocity, load, body.max_speed);
            velocity.inverse_mass = 1.0 / body.mass;
        }
    }
    if HAS_CONVEYORS && has(velocity.flags, CONVEYS) {
        let belt = surface_velocity(body);
        pose = SolverPose(ZERO, belt.x, ZERO, belt.y, ZERO, belt.z);
    }
    solver_velocities[index] = velocity;
    solver_poses[index] = pose;
    solver_states[index] = SolverState(velocity.linear, slot, velocity.angular, body.max_speed, NO_TURN, loads[slot].fall, 0u);
}

fn kicked(velocity: SolverVelocity, load: Load, max_speed: f32) -> SolverVelocity {
    let linear = shortened(velocity.linear * load.decay + load.kick * free_axes(velocity.flags), max_speed);
    return SolverVelocity(linear, velocity.inverse_mass, velocity.angular * load.angular_decay + load.angular_kick, velocity.flags);
}

// `base` + (`now` - `was`). It is exactly `base` where those are equal, in whatever order a compiler adds them.
fn plus_change(base: vec3f, now: vec3f, was: vec3f) -> vec3f {
    return select(base + (now - was), base, now == was);
}

// Applies a substep's load, and again whatever the contacts applied in the last substep.
fn kick(index: u32) {
    let velocity = solver_velocities[index];
    if has(velocity.flags, DYNAMIC) {
        let state = solver_states[index];
        let next = kicked(velocity, loads[state.slot], state.max_speed);
        var linear = plus_change(next.linear, velocity.linear, state.free_linear);
        var angular = plus_change(next.angular, velocity.angular, state.free_angular);
        if has(velocity.flags, TURNED) && has(marks[state.slot].flags, MARK_TRACKED) {
            linear += take_renewal(index, 0u);
            angular += take_renewal(index, 6u);
        }
        solver_velocities[index] = SolverVelocity(linear, velocity.inverse_mass, angular, velocity.flags);
        solver_states[index].free_linear = next.linear;
        solver_states[index].free_angular = next.angular;
    }
}

fn drift(index: u32) {
    let velocity = solver_velocities[index];
    if has(velocity.flags, MOVING) {
        solver_poses[index].shift += velocity.linear * params.h;
        solver_poses[index].delta_rotation += velocity.angular * params.h;
    }
    if (velocity.flags & (TURNED | IN_TREE)) == TURNED {
        turn_by(index, free_turn(index, velocity.angular));
    }
}

// Takes the results back to slot order. Within a solve, which is when `pass_index` is not zero, it takes only what
// tracked pairs need.
fn finish(slot: u32) {
    let index = solver_indices[slot];
    let velocity = solver_velocities[index];
    if pass_index == 0u || has(marks[slot].flags, MARK_TRACKED) || !has(velocity.flags, DYNAMIC) {
        let pose = solver_poses[index];
        motions[slot] = BodyMotion(velocity.linear, velocity.flags, velocity.angular, 0u, pose.shift, 0u, pose.delta_rotation, 0u, NO_TURN);
        if has(velocity.flags, TURNED) {
            motions[slot].turn = solver_states[index].turn;
        }
    }
}
