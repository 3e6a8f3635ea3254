// Where a body is, and what it will do in a step as far as is known before contacts are solved.

import package::core::math::{
    IDENTITY, UP, ZERO, axes_of, free_axes, inverse, is_finite, reciprocal, rejected, rotate, rotation_by, shortened, symmetric,
};

// From the world's origin; less precise the farther away it is.
fn position_of(body: Body) -> vec3f {
    return vec3f(body.tile) + body.offset;
}

// From `other`'s centre to `body`'s, at full precision.
fn relative_to(body: Body, other: Body) -> vec3f {
    return vec3f(body.tile - other.tile) + (body.offset - other.offset);
}

// From `other`'s centre to a point that is given from `body`'s. Whole metres cancel first, so a point that is near `other`
// keeps its digits.
fn point_relative_to(body: Body, point: vec3f, other: Body) -> vec3f {
    return (vec3f(body.tile - other.tile) + point) + (body.offset - other.offset);
}

// The length, beside its own size, that rounding errors scale with for something this far from a body's centre.
fn rounded_length(body: Body, apart: f32) -> f32 {
    return select(apart, body.width, body.kind == PLANE || body.kind == HEIGHTFIELD);
}

// A zone's index in the table of effects; NONE for a trigger.
fn effects_index(zone: Body) -> u32 {
    return zone.effects_or_group;
}

// Bodies of one collision group pass through each other.
fn group_of(body: Body) -> u32 {
    return body.effects_or_group;
}

fn may_collide(a: Body, b: Body) -> bool {
    return has(a.layers, b.mask) && has(b.layers, a.mask) && (group_of(a) != group_of(b) || group_of(a) == NONE) && !has(a.flags & b.flags, INDEPENDENT);
}

// The velocity of its surface along it, in world axes.
fn surface_velocity(body: Body) -> vec3f {
    return select(ZERO, rotate(body.rotation, body.inertia_products), has(body.flags, CONVEYS));
}

// Whether a body holds back something at this normal from it, which has sunk in by `depth` of its size.
fn bears(body: Body, normal: vec3f, depth: f32) -> bool {
    return !has(body.flags, ONE_WAY) || (dot(normal, rotate(body.rotation, UP)) > ONE_WAY_COSINE && depth < ONE_WAY_DEPTH);
}

fn blast_reaches(blast: Edit, layers: u32) -> bool {
    return blast.spared == 0u || has(layers, ~blast.spared);
}

// The velocity that the step starts with, after `drive`, locks and the speed cap.
fn start_velocity(body: Body, motion: BodyMotion) -> vec3f {
    let driven = body.drive + params.up * dot(params.up, motion.linear - body.drive);
    return shortened(select(motion.linear, driven, has(body.flags, DRIVEN)) * free_axes(body.flags), body.max_speed);
}

fn start_spin(body: Body, motion: BodyMotion) -> vec3f {
    return motion.angular * free_axes(body.flags >> 3u);
}

fn travel_of(body: Body, motion: BodyMotion) -> vec3f {
    return start_velocity(body, motion) * params.dt;
}

// The part of a spin that changes the space that a body fills. A cylinder's spin about its own axis does not.
fn sweeping_spin(body: Body, spin: vec3f) -> vec3f {
    return select(spin, rejected(spin, rotate(body.rotation, UP)), HAS_CYLINDERS && body.kind == CYLINDER);
}

// How far turning may move the surface in `time`.
fn swing_of(body: Body, motion: BodyMotion, time: f32) -> f32 {
    return min(length(sweeping_spin(body, motion.angular)) * time, 2.0) * (body.outer - body.radius);
}

// How far turning and acceleration may take the surface beyond its straight path in a step.
fn slack_of(body: Body, motion: BodyMotion) -> f32 {
    return slack_in(body, motion, params.dt);
}

fn slack_in(body: Body, motion: BodyMotion, time: f32) -> f32 {
    let pull = params.gravity + body.force * reciprocal(body.mass);
    let acceleration = length(select(ZERO, pull, has(body.flags, DYNAMIC) && is_finite(pull)));
    return swing_of(body, motion, time) + 0.65 * acceleration * time * time;
}

// How the last solve turned a body, in world axes.
fn rotation_of(motion: BodyMotion) -> vec4f {
    return select(rotation_by(motion.delta_rotation), motion.turn, has(motion.flags, TURNED));
}

// How far any point of its surface may move in a step.
fn max_displacement(body: Body, motion: BodyMotion) -> f32 {
    return length(travel_of(body, motion)) + slack_of(body, motion);
}

// The length that a pair's tolerances scale with.
fn pair_size(a: Body, b: Body) -> f32 {
    return select(a.inner, min(a.inner, b.inner), has(b.flags, DYNAMIC));
}

// How fast the fastest point moves, at most.
fn surface_speed(body: Body, linear: vec3f, angular: vec3f) -> f32 {
    return length(linear) + length(angular) * body.outer;
}

fn sleep_speed(body: Body) -> f32 {
    return SLEEP_SPEED * sqrt(body.inner);
}

// Whether contacts and forces move it in this step.
fn is_active(body: Body, told: Marks) -> bool {
    return has(body.flags, DYNAMIC) && (!has(body.flags, ASLEEP) || told.wake > 0u);
}

// In world axes. A locked axis is taken out before inverting, which leaves the others their true inertia.
fn inverse_inertia_of(body: Body) -> mat3x3f {
    let axes = axes_of(body.rotation);
    // Scaled to about one, so that the determinant neither overflows nor underflows.
    let scale = 1.0 / (body.outer * body.outer);
    let inertia = axes * (symmetric(body.inertia_diagonal, body.inertia_products) * scale) * transpose(axes);
    let free = symmetric(free_axes(body.flags >> 3u), ZERO);
    return free * inverse(free * inertia * free + (IDENTITY - free)) * (scale / body.mass);
}

// The pose of a body that has not moved since it was placed.
fn placed_pose(body: Body, motion: BodyMotion) -> RenderPose {
    let awake = has(body.flags, MOVING) && !has(body.flags, ASLEEP);
    let flags = flag(has(body.flags, ALIVE), POSE_ALIVE) | flag(awake, POSE_AWAKE);
    return RenderPose(position_of(body), flags, body.rotation, position_of(body), length(motion.linear), body.rotation);
}
