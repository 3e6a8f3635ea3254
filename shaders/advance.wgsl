// Moves each body by what the solver found, and puts those that have been still to sleep.

import package::core::math::{ZERO, compose, is_finite, rotate, rotation_by, shortened, unrotate};
import package::core::motion::{placed_pose, position_of, rotation_of, sleep_speed, surface_speed};
import package::core::tumbling::{inertia_of, is_uneven, restoring, tumble};

@group(0) @binding(4) var<storage, read> marks: array<Marks>;
@group(0) @binding(5) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(6) var<storage, read_write> motions: array<BodyMotion>;
@group(0) @binding(7) var<storage, read_write> poses: array<RenderPose>;
@group(0) @binding(8) var<storage, read> loads: array<Load>;
// The shift that the guard allows each slot.
@group(0) @binding(9) var<storage, read> scratch: array<vec3f>;

fn advance(slot: u32) {
    let before = bodies[slot];
    var body = before;
    var motion = motions[slot];
    motion.shift = scratch[slot] * (1.0 - f32(marks[slot].flags >> MARK_HELD_SHIFT) / MARK_HELD_WHOLE);
    body.flags &= ~DISTURBED;
    if has(motion.flags, NON_FINITE) || !is_finite(motion.linear) || !is_finite(motion.angular) {
        body.flags |= NON_FINITE;
        motion = BodyMotion();
        motions[slot] = motion;
    }
    if has(motion.flags, DYNAMIC) {
        let told = marks[slot].flags;
        motion.linear = shortened(motion.linear, body.max_speed);
        let still = is_still(body, motion, told);
        body.still_time = select(0.0, body.still_time + params.dt, still);
        body.flags = (body.flags & ~(ASLEEP | ACCELERATING) & ((1u << CARRIED_SHIFT) - 1u)) | (marks[slot].carried << CARRIED_SHIFT);
        let may_sleep = has(params.flags, WITH_SLEEP) && still;
        if may_sleep && is_accelerating(body, motion, loads[slot]) {
            body.flags |= ACCELERATING;
        } else if may_sleep && body.still_time >= SLEEP_TIME && !has(told, MARK_RESTLESS) {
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

// A body that is only passing a turning point is still too, but accelerates steadily.
fn is_accelerating(body: Body, motion: BodyMotion, load: Load) -> bool {
    let rate = surface_speed(body, motion.linear - load.start, motion.angular - load.start_spin) / (params.dt * sleep_speed(body));
    return rate > BALANCED && rate * body.still_time < JITTER;
}

// The new rotation. Unless the solver has turned it in each substep, it tumbles here for the whole step.
fn turned(body: Body, motion: ptr<function, BodyMotion>) -> vec4f {
    if has((*motion).flags, TURNED) || !is_uneven(body) {
        return compose(rotation_of(*motion), body.rotation);
    }
    let inertia = inertia_of(body);
    let before = unrotate(body.rotation, (*motion).angular);
    let after = tumble(inertia, before, params.dt);
    let rotation = compose(compose(rotation_by((*motion).delta_rotation - (*motion).angular * params.dt), body.rotation), after.turn);
    (*motion).angular = rotate(normalize(rotation), after.spin) * restoring(inertia, before, after.spin);
    return rotation;
}
