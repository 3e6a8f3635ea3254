//! The end of one body's step: its new pose, its tumbling and its sleep.

use glam::{Quat, Vec3};

use super::{SolverBody, motion};
use crate::{
    geometry::math::{is_finite, rotation_by, symmetric},
    layout::*,
};

const FARTHEST: glam::IVec3 = glam::IVec3::splat(FARTHEST_TILE);

/// A whole step of a dynamic body that touches nothing. A sleeping one is woken.
pub fn step_free(body: &mut Body, motion: &mut BodyMotion, load: &Load, params: &Params) {
    let marks = Marks { wake: 1, ..Marks::default() };
    let mut free = SolverBody::new(body, motion, &marks, load, params);
    for _ in 0..params.substeps {
        free.kick(load);
        free.drift(params.h);
    }
    *motion = free.motion();
    advance(body, motion, &mut RenderPose::default(), &marks, 1.0, params);
}

/// Moves a body by what the solver found. A dynamic one takes only `share` of its shift, and may fall asleep instead.
pub fn advance(
    body: &mut Body,
    motion: &mut BodyMotion,
    pose: &mut RenderPose,
    marks: &Marks,
    share: f32,
    params: &Params,
) {
    let (previous_position, previous_rotation) = if params.round == 0 {
        (body.position(), body.rotation)
    } else {
        (pose.previous_position, pose.previous_rotation)
    };
    body.flags &= !DISTURBED;
    if motion.flags & NON_FINITE != 0 || !is_finite(motion.linear) || !is_finite(motion.angular) {
        (body.flags, *motion) = (body.flags | NON_FINITE, BodyMotion::default());
    }
    if motion.flags & DYNAMIC != 0 {
        motion.shift *= share;
        motion.linear = motion.linear.clamp_length_max(body.max_speed);
        update_sleep(body, motion, marks, params);
    }
    if motion.flags & MOVING != 0 {
        let offset = body.offset + motion.shift;
        let whole = (offset + 0.5).floor();
        body.tile =
            (body.tile + whole.clamp(Vec3::splat(-1e9), Vec3::splat(1e9)).as_ivec3()).clamp(-FARTHEST, FARTHEST);
        body.offset = offset - whole;
        let rotation = tumbled(body, motion, params.dt).normalize();
        if rotation.is_finite() && is_finite(motion.angular) {
            body.rotation = rotation;
        } else {
            (body.flags, *motion) = (body.flags | NON_FINITE, BodyMotion::default());
        }
    }
    *pose = RenderPose { previous_position, previous_rotation, ..RenderPose::placed(body, motion) };
}

/// Counts how long a body has been still, and puts it to sleep once that is long enough.
fn update_sleep(body: &mut Body, motion: &mut BodyMotion, marks: &Marks, params: &Params) {
    let limit = motion::sleep_speed(body) * if marks.flags & MARK_SUPPORTED != 0 { 1.0 } else { ADRIFT };
    let speed = motion::surface_speed(body, motion.linear, motion.angular)
        .max(motion::surface_speed(body, motion.shift, motion.delta_rotation) / params.dt);
    let driven = body.is(DRIVEN) && body.drive != Vec3::ZERO;
    let still = speed < limit && !driven && !body.is(ASLEEP);
    body.still_time = if still { body.still_time + params.dt } else { 0.0 };
    body.flags = body.flags & !ASLEEP & ((1 << CARRIED_SHIFT) - 1) | marks.carried << CARRIED_SHIFT;
    if params.has(WITH_SLEEP) && body.still_time >= SLEEP_TIME && marks.flags & MARK_RESTLESS == 0 {
        body.flags |= ASLEEP;
        // It does not take this step's motion, so its contacts stay true to its pose.
        *motion = BodyMotion::default();
    }
}

/// The new rotation. A free body's spin also wanders by Euler's equations: in the body's axes, momentum turns
/// about the spin at the middle of each part of the step, which keeps both energy and angular momentum.
fn tumbled(body: &Body, motion: &mut BodyMotion, dt: f32) -> Quat {
    let is_even = body.inertia_diagonal == Vec3::splat(body.inertia_diagonal.x) && body.inertia_products == Vec3::ZERO;
    if motion.flags & (KINEMATIC | LOCKS & !7) != 0 || is_even {
        return rotation_by(motion.delta_rotation) * body.rotation;
    }
    let inertia = symmetric(body.inertia_diagonal, body.inertia_products) / (body.outer * body.outer);
    let inverse = inertia.inverse();
    let mut spin = body.rotation.inverse() * motion.angular;
    let energy = spin.dot(inertia * spin);
    let parts = (spin.length() * dt / TUMBLE_ANGLE).ceil().clamp(1.0, 16.0);
    let mut rotation = rotation_by(motion.delta_rotation - motion.angular * dt) * body.rotation;
    for _ in 0..parts as u32 {
        let (momentum, mut middle, start) = (inertia * spin, spin, spin);
        for _ in 0..4 {
            middle = (start + spin) / 2.0;
            spin = inverse * (rotation_by(-middle * (dt / parts)) * momentum);
        }
        rotation *= rotation_by(middle * (dt / parts));
    }
    // At spins too fast for the iteration to settle, this still holds the energy.
    let reached = spin.dot(inertia * spin);
    motion.angular = rotation.normalize() * spin * if reached > 1e-20 { (energy / reached).sqrt() } else { 1.0 };
    rotation
}
