//! The end of one body's step: its new pose, its tumbling and its sleep.

use glam::{Quat, Vec3};

use super::{SolverBody, motion, tumbling::Inertia};
use crate::{
    geometry::math::is_finite,
    layout::*,
    portable::{Rotate, Unit, rotation_by},
};

const FARTHEST: glam::IVec3 = glam::IVec3::splat(FARTHEST_TILE);

/// A whole step of a dynamic body that touches nothing. A sleeping one is woken.
pub fn step_free(body: &mut Body, motion: &mut BodyMotion, load: &Load, params: &Params) {
    let marks = Marks { wake: 1, ..Marks::default() };
    let mut free = SolverBody::new(body, motion, &marks, load, params);
    for _ in 0..params.substeps {
        free.kick(load);
        free.drift(body, params.h);
    }
    *motion = free.motion();
    advance(body, motion, &mut RenderPose::default(), &marks, load, params);
}

/// Moves a body by what the solver found. A dynamic one may fall asleep instead.
pub fn advance(
    body: &mut Body,
    motion: &mut BodyMotion,
    pose: &mut RenderPose,
    marks: &Marks,
    load: &Load,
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
        motion.linear = motion.linear.clamp_length_max(body.max_speed);
        update_sleep(body, motion, marks, load, params);
    }
    if motion.flags & MOVING != 0 {
        let offset = body.offset + motion.shift;
        let whole = (offset + 0.5).floor();
        body.tile =
            (body.tile + whole.clamp(Vec3::splat(-1e9), Vec3::splat(1e9)).as_ivec3()).clamp(-FARTHEST, FARTHEST);
        body.offset = offset - whole;
        let rotation = tumbled(body, motion, params.dt).unit();
        if rotation.is_finite() && is_finite(motion.angular) {
            body.rotation = rotation;
        } else {
            (body.flags, *motion) = (body.flags | NON_FINITE, BodyMotion::default());
        }
    }
    *pose = RenderPose { previous_position, previous_rotation, ..RenderPose::placed(body, motion) };
}

/// Counts how long a body has been still, and puts it to sleep once that is long enough. One that is only passing a
/// turning point is still too, but accelerates steadily.
fn update_sleep(body: &mut Body, motion: &mut BodyMotion, marks: &Marks, load: &Load, params: &Params) {
    let limit = motion::sleep_speed(body) * if marks.flags & MARK_SUPPORTED != 0 { 1.0 } else { ADRIFT };
    let speed = motion::surface_speed(body, motion.linear, motion.angular)
        .max(motion::surface_speed(body, motion.shift, motion.delta_rotation) / params.dt);
    let driven = body.is(DRIVEN) && body.drive != Vec3::ZERO;
    let still = speed < limit && !driven && !body.is(ASLEEP);
    body.still_time = if still { body.still_time + params.dt } else { 0.0 };
    body.flags = body.flags & !(ASLEEP | ACCELERATING) & ((1 << CARRIED_SHIFT) - 1) | marks.carried << CARRIED_SHIFT;
    if !params.has(WITH_SLEEP) || !still {
        return;
    }
    let change = motion::surface_speed(body, motion.linear - load.start, motion.angular - load.start_spin);
    let rate = change / (params.dt * motion::sleep_speed(body));
    if rate > BALANCED && rate * body.still_time < JITTER {
        body.flags |= ACCELERATING;
    } else if body.still_time >= SLEEP_TIME && marks.flags & MARK_RESTLESS == 0 {
        body.flags |= ASLEEP;
        // It does not take this step's motion, so its contacts stay true to its pose.
        *motion = BodyMotion::default();
    }
}

/// The new rotation. Unless the solver has turned it in each substep, it tumbles here for the whole step.
fn tumbled(body: &Body, motion: &mut BodyMotion, dt: f32) -> Quat {
    let Some(inertia) = Inertia::uneven(body).filter(|_| motion.flags & TURNED == 0) else {
        return motion.rotation() * body.rotation;
    };
    let before = body.rotation.inverse().rotate(motion.angular.to_vec3a());
    let (turn, spin) = inertia.tumble(before, dt);
    let rotation = rotation_by(motion.delta_rotation - motion.angular * dt) * body.rotation * turn;
    motion.angular = (rotation.unit().rotate(spin) * inertia.restoring(before, spin)).into();
    rotation
}
