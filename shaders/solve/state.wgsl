// The solver's bodies, by solver index. `src/layout/solver.rs` describes their order.

import package::core::math::{rotation_by, symmetric};

@group(0) @binding(20) var<storage, read_write> solver_velocities: array<SolverVelocity>;
@group(0) @binding(21) var<storage, read_write> solver_poses: array<SolverPose>;
@group(0) @binding(22) var<storage, read_write> solver_states: array<SolverState>;
// By slot.
@group(0) @binding(23) var<storage, read> solver_indices: array<u32>;

fn off_diagonal(pose: SolverPose) -> vec3f {
    return vec3f(pose.inverse_xy, pose.inverse_xz, pose.inverse_yz);
}

fn world_inverse_inertia(pose: SolverPose) -> mat3x3f {
    let may_convey = HAS_CONVEYORS && all(pose.inverse_diagonal == vec3f());
    return symmetric(pose.inverse_diagonal, select(off_diagonal(pose), vec3f(), may_convey));
}

// How a body has turned in this step, in world axes.
fn solver_rotation(body: u32) -> vec4f {
    if has(solver_velocities[body].flags, TURNED) {
        return solver_states[body].turn;
    }
    return rotation_by(solver_poses[body].delta_rotation);
}

// Changes a body's velocity by an impulse that is not carried to the next substep.
fn change_free_velocity(body: u32, linear: vec3f, angular: vec3f) {
    solver_states[body].free_linear += linear;
    solver_states[body].free_angular += angular;
}

// The velocity of a body's surface along it, in world axes. `flags` are its own.
fn belt_velocity(body: u32, flags: u32) -> vec3f {
    if HAS_CONVEYORS && has(flags, CONVEYS) {
        return off_diagonal(solver_poses[body]);
    }
    return vec3f();
}
