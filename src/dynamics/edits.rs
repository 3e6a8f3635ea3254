//! What an edit does to one body.

use glam::{Quat, Vec3};

use super::motion;
use crate::{
    geometry::{
        collide::Piece,
        math::{free_axes, is_finite},
    },
    layout::*,
    portable::Rotate,
};

/// A blast by area, as the blast by speed that it is to one body.
pub fn blast_on(blast: &Edit, body: &Body, geometry: &Geometry) -> Edit {
    let away = (body.tile - blast.tile).as_vec3() + (body.offset - blast.value);
    let area = Piece::new(geometry, body, 0, Vec3::ZERO).facing_area(away.normalize_or(Vec3::Y));
    Edit { kind: EDIT_BLAST, speed: blast.speed * area / body.mass, ..*blast }
}

/// The axis times the angle of a rotation, by the shorter way round.
pub fn shortest_turn(turn: Quat) -> Vec3 {
    let sine = turn.xyz() * turn.w.signum();
    sine.normalize_or_zero() * 2.0 * libm::atan2f(sine.length(), turn.w.abs())
}

/// It keeps its state, and all that has an edit of its own.
fn redefine(edit: &Edit, template: &Body, body: &mut Body, motion: &mut BodyMotion, pose: &mut RenderPose) {
    let (Body { tile, rotation, effects_or_group, max_speed, force, drive, torque, steering, .. }, arm) =
        (*body, body.rotation.rotate(edit.centre));
    let (flags, offset) = (template.flags & !KEPT_FLAGS | body.flags & KEPT_FLAGS, body.offset + arm);
    *body = Body {
        tile,
        flags,
        offset,
        rotation,
        effects_or_group,
        max_speed,
        force,
        drive,
        torque,
        steering,
        ..*template
    };
    motion.linear = (motion.linear + motion.angular.cross(arm)) * free_axes(flags);
    motion.angular *= free_axes(flags >> 3);
    let (previous_position, previous_rotation) = (pose.previous_position + arm, pose.previous_rotation);
    *pose = RenderPose { previous_position, previous_rotation, ..RenderPose::placed(body, motion) };
}

pub fn apply(edit: &Edit, templates: &[Body], body: &mut Body, motion: &mut BodyMotion, pose: &mut RenderPose) {
    let free = free_axes(body.flags);
    match edit.kind {
        EDIT_REMOVE => (body.flags, *motion) = (0, BodyMotion::default()),
        EDIT_IMPULSE => motion.linear += edit.value / body.mass * free,
        EDIT_ANGULAR_IMPULSE => motion.angular += motion::inverse_inertia(body) * edit.value,
        EDIT_VELOCITY => motion.linear = edit.value * free,
        EDIT_ANGULAR_VELOCITY => motion.angular = edit.value * free_axes(body.flags >> 3),
        EDIT_POSITION => (body.tile, body.offset) = (edit.tile, edit.value + body.rotation.rotate(edit.centre)),
        EDIT_ROTATION => {
            body.offset += edit.rotation.rotate(edit.centre) - body.rotation.rotate(edit.centre);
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
        EDIT_MOVE_TO => {
            let way =
                (edit.tile - body.tile).as_vec3() + (edit.value + edit.rotation.rotate(edit.centre) - body.offset);
            motion.linear = way * edit.speed * free;
            let turn =
                if edit.rotation == body.rotation { Quat::IDENTITY } else { edit.rotation * body.rotation.inverse() };
            motion.angular = shortest_turn(turn) * edit.speed * free_axes(body.flags >> 3);
        }
        EDIT_REDEFINE => redefine(edit, &templates[edit.steering as usize], body, motion, pose),
        EDIT_SLEEP => {
            (body.flags, *motion) = (body.flags | ASLEEP, BodyMotion::default());
            *pose = RenderPose::placed(body, motion);
            return;
        }
        EDIT_BLAST => {
            let away = (body.tile - edit.tile).as_vec3() + (body.offset - edit.value);
            if away.length() >= edit.radius || !edit.reaches(body.layers) {
                return;
            }
            motion.linear += away.normalize_or(Vec3::Y) * edit.speed * (1.0 - away.length() / edit.radius) * free;
        }
        EDIT_DISTURB => {
            let away = (body.tile - edit.tile).as_vec3() + (body.offset - edit.value);
            if (away.abs() - edit.centre).with_y(0.0).max_element() > 2.0 * body.outer {
                return;
            }
            body.flags |= DISTURBED;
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
