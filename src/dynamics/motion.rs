//! What a body will do in a step, as far as is known before contacts are solved.

use glam::{Mat3A, Vec3};

use crate::{
    geometry::{
        aabbs,
        math::{free_axes, is_finite, symmetric},
    },
    layout::*,
    portable::{Inverse, Rotate},
};

/// The velocity that the step starts with, after `drive`, locks and the speed cap.
#[inline]
pub fn start_velocity(body: &Body, motion: &BodyMotion, params: &Params) -> Vec3 {
    let driven = body.drive + params.up * params.up.dot(motion.linear - body.drive);
    let velocity = if body.is(DRIVEN) { driven } else { motion.linear };
    (velocity * free_axes(body.flags)).clamp_length_max(body.max_speed)
}

#[inline]
pub fn start_spin(body: &Body, motion: &BodyMotion) -> Vec3 {
    motion.angular * free_axes(body.flags >> 3)
}

#[inline]
pub fn travel(body: &Body, motion: &BodyMotion, params: &Params) -> Vec3 {
    start_velocity(body, motion, params) * params.dt
}

/// The part of a spin that changes the space that a body fills. A cylinder's spin about its own axis does not.
#[inline]
pub fn sweeping_spin(body: &Body, spin: Vec3) -> Vec3 {
    if body.kind == CYLINDER { spin.reject_from_normalized(body.rotation.rotate(Vec3::Y)) } else { spin }
}

/// How far turning may move the surface in `time`.
#[inline]
pub fn swing(body: &Body, motion: &BodyMotion, time: f32) -> f32 {
    (sweeping_spin(body, motion.angular).length() * time).min(2.0) * (body.outer - body.radius)
}

/// How far turning and acceleration may take the surface beyond its straight path in a step.
#[inline]
pub fn slack(body: &Body, motion: &BodyMotion, params: &Params) -> f32 {
    slack_in(body, motion, params.dt, params)
}

#[inline]
pub fn slack_in(body: &Body, motion: &BodyMotion, time: f32, params: &Params) -> f32 {
    let pull = params.gravity + body.force / body.mass;
    let acceleration = if body.is(DYNAMIC) && is_finite(pull) { pull.length() } else { 0.0 };
    swing(body, motion, time) + 0.65 * acceleration * time * time
}

/// How far any point of its surface may move in a step.
#[inline]
pub fn max_displacement(body: &Body, motion: &BodyMotion, params: &Params) -> f32 {
    travel(body, motion, params).length() + slack(body, motion, params)
}

/// The AABB of everything that a body may touch in a step.
pub fn swept_bounds(body: &Body, motion: &BodyMotion, geometry: &Geometry, params: &Params) -> Aabb {
    let (low, high) = aabbs::at_rest(body, geometry);
    let travel = travel(body, motion, params);
    let pad = MARGIN * body.inner + slack(body, motion, params);
    Aabb { low: low + travel.min(Vec3::ZERO) - pad, high: high + travel.max(Vec3::ZERO) + pad, key: 0, index: 0 }
}

/// The length that a pair's tolerances scale with.
#[inline]
pub fn pair_size(a: &Body, b: &Body) -> f32 {
    if b.is(DYNAMIC) { a.inner.min(b.inner) } else { a.inner }
}

/// How fast the fastest point moves, at most.
#[inline]
pub fn surface_speed(body: &Body, linear: Vec3, angular: Vec3) -> f32 {
    linear.length() + angular.length() * body.outer
}

#[inline]
pub fn sleep_speed(body: &Body) -> f32 {
    SLEEP_SPEED * body.inner.sqrt()
}

/// Whether contacts and forces move it in this step.
#[inline]
pub fn is_active(body: &Body, marks: &Marks) -> bool {
    body.is(DYNAMIC) && (!body.is(ASLEEP) || marks.wake > 0)
}

/// In world axes. A locked axis is taken out before inverting, which leaves the others their true inertia.
pub fn inverse_inertia(body: &Body) -> Mat3A {
    let axes = Mat3A::from_quat(body.rotation);
    // Scaled to about one, so that the determinant neither overflows nor underflows.
    let scale = 1.0 / (body.outer * body.outer);
    let inertia =
        axes * Mat3A::from(symmetric(body.inertia_diagonal, body.inertia_products)) * scale * axes.transpose();
    if !body.is(LOCKS & !7) {
        return inertia.portable_inverse() * (scale / body.mass);
    }
    let free = Mat3A::from_diagonal(free_axes(body.flags >> 3));
    free * (free * inertia * free + (Mat3A::IDENTITY - free)).portable_inverse() * (scale / body.mass)
}
