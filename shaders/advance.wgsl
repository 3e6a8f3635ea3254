// Moves each body by what the solver found, and puts those that have been still to sleep.

import package::core::math::{
    ZERO, compose, inverse, is_finite, reciprocal, rotate, rotation_by, shortened, symmetric, unrotate,
};
import package::core::motion::{placed_pose, position_of, sleep_speed, surface_speed};

@group(0) @binding(4) var<storage, read> marks: array<Marks>;
@group(0) @binding(5) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(6) var<storage, read_write> motions: array<BodyMotion>;
@group(0) @binding(7) var<storage, read_write> poses: array<RenderPose>;

fn advance(slot: u32) {
    let before = bodies[slot];
    var body = before;
    var motion = motions[slot];
    body.flags &= ~DISTURBED;
    if has(motion.flags, NON_FINITE) || !is_finite(motion.linear) || !is_finite(motion.angular) {
        body.flags |= NON_FINITE;
        motion = BodyMotion();
        motions[slot] = motion;
    }
    if has(motion.flags, DYNAMIC) {
        let told = marks[slot].flags;
        motion.linear = shortened(motion.linear, body.max_speed);
        body.still_time = select(0.0, body.still_time + params.dt, is_still(body, motion, told));
        body.flags = (body.flags & ~ASLEEP & ((1u << CARRIED_SHIFT) - 1u)) | (marks[slot].carried << CARRIED_SHIFT);
        if has(params.flags, WITH_SLEEP) && body.still_time >= SLEEP_TIME && !has(told, MARK_RESTLESS) {
            body.flags |= ASLEEP;
            // It does not take this step's motion, so its contacts stay true to its pose.
            motion = BodyMotion();
            motions[slot] = motion;
        }
    }
    if has(motion.flags, MOVING) {
        let offset = body.offset + motion.shift;
        let whole = floor(offset + 0.5);
        body.tile = clamp(body.tile + vec3i(clamp(whole, vec3f(-1e9), vec3f(1e9))), vec3i(-FARTHEST_TILE), vec3i(FARTHEST_TILE));
        body.offset = offset - whole;
        let rotation = normalize(turned(body, &motion));
        if is_finite(rotation.xyz) && is_finite(motion.angular) {
            body.rotation = rotation;
        } else {
            body.flags |= NON_FINITE;
            motion = BodyMotion();
        }
        bodies[slot].tile = body.tile;
        bodies[slot].offset = body.offset;
        bodies[slot].rotation = body.rotation;
        motions[slot].linear = motion.linear;
        motions[slot].angular = motion.angular;
        motions[slot].shift = motion.shift;
    }
    bodies[slot].flags = body.flags;
    bodies[slot].still_time = body.still_time;

    var pose = placed_pose(body, motion);
    pose.previous_position = select(poses[slot].previous_position, position_of(before), params.round == 0u);
    pose.previous_rotation = select(poses[slot].previous_rotation, before.rotation, params.round == 0u);
    poses[slot] = pose;
}

fn is_still(body: Body, motion: BodyMotion, told: u32) -> bool {
    let limit = sleep_speed(body) * select(ADRIFT, 1.0, has(told, MARK_SUPPORTED));
    let speed = max(surface_speed(body, motion.linear, motion.angular), surface_speed(body, motion.shift, motion.delta_rotation) / params.dt);
    let driven = has(body.flags, DRIVEN) && any(body.drive != ZERO);
    return speed < limit && !driven && !has(body.flags, ASLEEP);
}

// The new rotation. A free body's spin also wanders by Euler's equations: in the body's axes, momentum turns
// about the spin at the middle of each part of the step, which keeps both energy and angular momentum.
fn turned(body: Body, motion: ptr<function, BodyMotion>) -> vec4f {
    let is_even = all(body.inertia_diagonal == body.inertia_diagonal.yzx) && all(body.inertia_products == ZERO);
    if has((*motion).flags, KINEMATIC | (LOCKS & ~7u)) || is_even {
        return compose(rotation_by((*motion).delta_rotation), body.rotation);
    }
    let inertia = symmetric(body.inertia_diagonal, body.inertia_products) * (1.0 / (body.outer * body.outer));
    let inverse_inertia = inverse(inertia);
    var spin = unrotate(body.rotation, (*motion).angular);
    let energy = dot(spin, inertia * spin);
    let parts = clamp(ceil(length(spin) * params.dt / TUMBLE_ANGLE), 1.0, 16.0);
    var rotation = compose(rotation_by((*motion).delta_rotation - (*motion).angular * params.dt), body.rotation);
    for (var part = 0u; part < u32(parts); part++) {
        let start = spin;
        var halfway = vec4f();
        for (var i = 0u; i < 4u; i++) {
            halfway = rotation_by((start + spin) * (0.5 * params.dt / parts));
            spin = inverse_inertia * unrotate(halfway, inertia * start);
        }
        rotation = compose(rotation, halfway);
    }
    // At spins too fast for the iteration to settle, this still holds the energy.
    let reached = dot(spin, inertia * spin);
    (*motion).angular = rotate(normalize(rotation), spin) * select(1.0, sqrt(energy * reciprocal(reached)), reached > 1e-20);
    return rotation;
}
