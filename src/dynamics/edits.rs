//! What an edit does to one body.

use glam::Vec3;

use super::motion;
use crate::{
    geometry::math::{free_axes, is_finite},
    layout::*,
};

pub fn apply(edit: &Edit, body: &mut Body, motion: &mut BodyMotion, pose: &mut RenderPose) {
    let free = free_axes(body.flags);
    match edit.kind {
        EDIT_REMOVE => (body.flags, *motion) = (0, BodyMotion::default()),
        EDIT_IMPULSE => motion.linear += edit.value / body.mass * free,
        EDIT_ANGULAR_IMPULSE => motion.angular += motion::inverse_inertia(body) * edit.value,
        EDIT_VELOCITY => motion.linear = edit.value * free,
        EDIT_ANGULAR_VELOCITY => motion.angular = edit.value * free_axes(body.flags >> 3),
        EDIT_POSITION => (body.tile, body.offset) = (edit.tile, edit.value + body.rotation * edit.centre),
        EDIT_ROTATION => {
            body.offset += edit.rotation * edit.centre - body.rotation * edit.centre;
            body.rotation = edit.rotation;
        }
        EDIT_IMPULSE_AT => {
            let arm = (edit.tile - body.tile).as_vec3() + (edit.centre - body.offset);
            motion.linear += edit.value / body.mass * free;
            motion.angular += motion::inverse_inertia(body) * arm.cross(edit.value);
        }
        EDIT_FORCE => body.force = edit.value,
        EDIT_TORQUE => body.torque = edit.value,
        EDIT_MAX_SPEED => body.max_speed = edit.speed,
        EDIT_STEERING => (body.steering, body.flags) = (edit.steering, body.flags & !(BOUNCY | HOMING) | edit.flags),
        EDIT_INPUT => (body.drive, body.flags) = (edit.value, body.flags | HAS_INPUT),
        EDIT_DRIVE => (body.drive, body.flags) = (edit.value, body.flags | DRIVEN),
        EDIT_RELEASE_DRIVE => body.flags &= !DRIVEN,
        EDIT_BLAST => {
            let away = (body.tile - edit.tile).as_vec3() + (body.offset - edit.value);
            if away.length() >= edit.radius {
                return;
            }
            motion.linear += away.normalize_or(Vec3::Y) * edit.speed * (1.0 - away.length() / edit.radius) * free;
        }
        _ => {}
    }
    if body.is(NON_FINITE) || !is_finite(motion.linear) || !is_finite(motion.angular) {
        (body.flags, *motion) = (body.flags | NON_FINITE, BodyMotion::default());
    }
    body.flags &= !ASLEEP;
    body.still_time = 0.0;
    if matches!(edit.kind, EDIT_REMOVE | EDIT_POSITION | EDIT_ROTATION | EDIT_STEERING) {
        body.flags |= DISTURBED;
        *pose = RenderPose::placed(body, motion);
    }
}
