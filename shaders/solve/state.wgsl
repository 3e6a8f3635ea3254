// The solver's bodies, by solver index. `src/layout/solver.rs` describes their order.

import package::core::math::symmetric;

@group(0) @binding(20) var<storage, read_write> solver_velocities: array<SolverVelocity>;
@group(0) @binding(21) var<storage, read_write> solver_poses: array<SolverPose>;
@group(0) @binding(22) var<storage, read_write> free_velocities: array<FreeVelocity>;
// By slot.
@group(0) @binding(23) var<storage, read> solver_indices: array<u32>;

fn world_inverse_inertia(pose: SolverPose) -> mat3x3f {
    return symmetric(pose.inverse_diagonal, vec3f(pose.inverse_xy, pose.inverse_xz, pose.inverse_yz));
}

// Changes a body's velocity by an impulse that is not carried to the next substep.
fn change_free_velocity(body: u32, linear: vec3f, angular: vec3f) {
    free_velocities[body].linear += linear;
    free_velocities[body].angular += angular;
}
