//! The end of one body's step: its new pose, its tumbling and its sleep.

use glam::{Quat, Vec3};

use super::{SolverBody, motion};
use crate::{
    geometry::math::{is_tame, rotation_by, symmetric},
    layout::*,
};

const FARTHEST: glam::IVec3 = glam::IVec3::splat(FARTHEST_TILE);

/// A whole step of a dynamic body that touches nothing. A sleeping one is woken.
pub fn step_free(body: &mut Body, mover: &mut Mover, load: &Load, params: &Params) {
    let marks = Marks { wake: 1, ..Marks::default() };
    let mut free = SolverBody::new(body, mover, &marks, load, params);
    for _ in 0..params.substeps {
        free.kick(load);
        free.drift(params.h);
    }
    *mover = free.mover();
    advance(body, mover, &mut RenderPose::default(), &marks, 1.0, params);
}

/// Moves a body by what the solver found. A dynamic one takes only `share` of its shift, and may fall asleep instead.
pub fn advance(body: &mut Body, mover: &mut Mover, pose: &mut RenderPose, marks: &Marks, share: f32, params: &Params) {
    let (previous_position, previous_rotation) = if params.round == 0 {
        (body.position(), body.rotation)
    } else {
        (pose.previous_position, pose.previous_rotation)
    };
    body.flags &= !DISTURBED;
    if mover.flags & SPOILT != 0 || !is_tame(mover.linear) || !is_tame(mover.angular) {
        (body.flags, *mover) = (body.flags | SPOILT, Mover::default());
    }
    if mover.flags & DYNAMIC != 0 {
        mover.shift *= share;
        mover.linear = mover.linear.clamp_length_max(body.max_speed);
        doze(body, mover, marks, params);
    }
    if mover.flags & MOVING != 0 {
        let offset = body.offset + mover.shift;
        let whole = (offset + 0.5).floor();
        body.tile =
            (body.tile + whole.clamp(Vec3::splat(-1e9), Vec3::splat(1e9)).as_ivec3()).clamp(-FARTHEST, FARTHEST);
        body.offset = offset - whole;
        let rotation = turn(body, mover, params.dt).normalize();
        if rotation.is_finite() && is_tame(mover.angular) {
            body.rotation = rotation;
        } else {
            (body.flags, *mover) = (body.flags | SPOILT, Mover::default());
        }
    }
    *pose = RenderPose { previous_position, previous_rotation, ..RenderPose::placed(body, mover) };
}

/// Counts how long a body has been still, and puts it to sleep once that is long enough.
fn doze(body: &mut Body, mover: &mut Mover, marks: &Marks, params: &Params) {
    let limit = motion::sleep_speed(body) * if marks.flags & MARK_SUPPORTED != 0 { 1.0 } else { ADRIFT };
    let speed = motion::surface_speed(body, mover.linear, mover.angular)
        .max(motion::surface_speed(body, mover.shift, mover.turn) / params.dt);
    let driven = body.is(DRIVEN) && body.drive != Vec3::ZERO;
    let still = speed < limit && !driven && !body.is(ASLEEP);
    body.still_time = if still { body.still_time + params.dt } else { 0.0 };
    body.flags = body.flags & !ASLEEP & ((1 << CARRIED_SHIFT) - 1) | marks.carried << CARRIED_SHIFT;
    if params.has(WITH_SLEEP) && body.still_time >= SLEEP_TIME && marks.flags & MARK_RESTLESS == 0 {
        body.flags |= ASLEEP;
        // It does not take this step's motion, so its contacts stay true to its pose.
        *mover = Mover::default();
    }
}

/// The new rotation. A free body's spin also wanders by Euler's equations: in the body's axes, momentum turns
/// about the spin at the middle of each part of the step, which keeps both energy and angular momentum.
fn turn(body: &Body, mover: &mut Mover, dt: f32) -> Quat {
    let is_even = body.inertia_diagonal == Vec3::splat(body.inertia_diagonal.x) && body.inertia_products == Vec3::ZERO;
    if mover.flags & (KINEMATIC | LOCKS & !7) != 0 || is_even {
        return rotation_by(mover.turn) * body.rotation;
    }
    let inertia = symmetric(body.inertia_diagonal, body.inertia_products) / (body.outer * body.outer);
    let inverse = inertia.inverse();
    let mut spin = body.rotation.inverse() * mover.angular;
    let energy = spin.dot(inertia * spin);
    let parts = (spin.length() * dt / TUMBLE_ANGLE).ceil().clamp(1.0, 16.0);
    let mut rotation = rotation_by(mover.turn - mover.angular * dt) * body.rotation;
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
    mover.angular = rotation.normalize() * spin * if reached > 1e-20 { (energy / reached).sqrt() } else { 1.0 };
    rotation
}
