// The parts of a solve that each body does alone. `src/cpu/solve/mod.rs` describes the whole.

import package::core::buffers::{bodies, grid};
import package::core::grid::ENTRY_ASLEEP;
import package::core::math::{ZERO, free_axes, is_finite, shortened};
import package::core::motion::{inverse_inertia_of, is_active, start_spin, start_velocity};
import package::solve::state::{free_velocities, solver_indices, solver_poses, solver_velocities};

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
        velocity = SolverVelocity(start_velocity(body, motions[slot]), 0.0, start_spin(body, motions[slot]), body.flags & (LOCKS | MOVING));
    }
    if has(velocity.flags, DYNAMIC) {
        let load = loads[slot];
        if has(body.flags, NON_FINITE) || !is_finite(load.kick) || !is_finite(load.angular_kick) {
            velocity = SolverVelocity(ZERO, 0.0, ZERO, NON_FINITE);
        } else {
            let inverted = inverse_inertia_of(body);
            pose = SolverPose(ZERO, inverted[0].y, ZERO, inverted[0].z, vec3f(inverted[0].x, inverted[1].y, inverted[2].z), inverted[1].z);
            velocity = kicked(velocity, load, body.max_speed);
            velocity.inverse_mass = 1.0 / body.mass;
        }
    }
    solver_velocities[index] = velocity;
    solver_poses[index] = pose;
    free_velocities[index] = FreeVelocity(velocity.linear, slot, velocity.angular, body.max_speed);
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
        let free = free_velocities[index];
        let next = kicked(velocity, loads[free.slot], free.max_speed);
        let linear = plus_change(next.linear, velocity.linear, free.linear);
        let angular = plus_change(next.angular, velocity.angular, free.angular);
        solver_velocities[index] = SolverVelocity(linear, velocity.inverse_mass, angular, velocity.flags);
        free_velocities[index] = FreeVelocity(next.linear, free.slot, next.angular, free.max_speed);
    }
}

fn drift(index: u32) {
    let velocity = solver_velocities[index];
    if has(velocity.flags, MOVING) {
        solver_poses[index].shift += velocity.linear * params.h;
        solver_poses[index].delta_rotation += velocity.angular * params.h;
    }
}

// Takes the results back to slot order.
fn finish(slot: u32) {
    let velocity = solver_velocities[solver_indices[slot]];
    let pose = solver_poses[solver_indices[slot]];
    motions[slot] = BodyMotion(velocity.linear, velocity.flags, velocity.angular, 0u, pose.shift, 0u, pose.delta_rotation, 0u);
}
