// Changes that are made to bodies between steps.

import package::collide::piece::{facing_area, piece_of};
import package::core::math::{UP, ZERO, compose, free_axes, is_finite, rotate, undone, unit_or};
import package::core::motion::{blast_reaches, inverse_inertia_of, placed_pose};

@group(0) @binding(4) var<storage, read> edits: array<Edit>;
@group(0) @binding(5) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(6) var<storage, read_write> motions: array<BodyMotion>;
@group(0) @binding(7) var<storage, read_write> poses: array<RenderPose>;
@group(0) @binding(8) var<storage, read> templates: array<Body>;

// Edits are sorted by slot, and the first of each slot does them all.
fn edit_some(first: u32) {
    let slot = edits[first].slot;
    if first > 0u && edits[first - 1u].slot == slot {
        return;
    }
    for (var i = first; i < capacities.items && edits[i].slot == slot; i++) {
        apply_edit(edits[i], slot);
    }
}

fn edit_all(slot: u32) {
    for (var i = 0u; i < flag(has(bodies[slot].flags, DYNAMIC), capacities.items); i++) {
        var edit = edits[i];
        if edit.kind == EDIT_BLAST_BY_AREA {
            let body = bodies[slot];
            let away = vec3f(body.tile - edit.tile) + (body.offset - edit.value);
            edit.kind = EDIT_BLAST;
            edit.speed *= facing_area(piece_of(body, 0u, ZERO), unit_or(away, UP)) / body.mass;
        }
        apply_edit(edit, slot);
    }
}

// It keeps its state, and all that has an edit of its own.
fn redefined(old: Body, edit: Edit) -> Body {
    var body = templates[edit.steering];
    body.flags = (body.flags & ~KEPT_FLAGS) | (old.flags & KEPT_FLAGS);
    body.tile = old.tile;
    body.offset = old.offset + rotate(old.rotation, edit.centre);
    body.rotation = old.rotation;
    body.effects_or_group = old.effects_or_group;
    body.max_speed = old.max_speed;
    body.force = old.force;
    body.drive = old.drive;
    body.torque = old.torque;
    body.steering = old.steering;
    return body;
}

// The axis times the angle of a rotation, by the shorter way round.
fn shortest_turn(turn: vec4f) -> vec3f {
    let sine = turn.xyz * select(1.0, -1.0, turn.w < 0.0);
    let square = dot(sine, sine);
    // A series keeps the digits of a small angle, which `atan2` need not.
    let per_sine = select(atan2(length(sine), abs(turn.w)) / max(length(sine), 0.1), 1.0 + square * (1.0 / 6.0 + 0.075 * square), square < 0.01);
    return sine * (2.0 * per_sine);
}

fn apply_edit(edit: Edit, slot: u32) {
    var body = bodies[slot];
    var motion = motions[slot];
    let free = free_axes(body.flags);
    switch edit.kind {
        case EDIT_REMOVE {
            body.flags = 0u;
            motion = BodyMotion();
        }
        case EDIT_IMPULSE { motion.linear += edit.value / body.mass * free; }
        case EDIT_ANGULAR_IMPULSE { motion.angular += inverse_inertia_of(body) * edit.value; }
        case EDIT_VELOCITY { motion.linear = edit.value * free; }
        case EDIT_ANGULAR_VELOCITY { motion.angular = edit.value * free_axes(body.flags >> 3u); }
        case EDIT_POSITION {
            body.tile = edit.tile;
            body.offset = edit.value + rotate(body.rotation, edit.centre);
        }
        case EDIT_ROTATION {
            body.offset += rotate(edit.rotation, edit.centre) - rotate(body.rotation, edit.centre);
            body.rotation = edit.rotation;
        }
        case EDIT_IMPULSE_AT {
            let arm = vec3f(edit.tile - body.tile) + (edit.centre - body.offset);
            motion.linear += edit.value / body.mass * free;
            motion.angular += inverse_inertia_of(body) * cross(arm, edit.value);
        }
        case EDIT_FORCE { body.force = edit.value; }
        case EDIT_TORQUE { body.torque = edit.value; }
        case EDIT_MAX_SPEED { body.max_speed = edit.speed; }
        case EDIT_STEERING {
            body.steering = edit.steering;
            body.flags = (body.flags & ~(BOUNCY | HOMING)) | edit.flags;
        }
        case EDIT_INPUT {
            body.drive = edit.value;
            body.flags |= HAS_INPUT;
        }
        case EDIT_DRIVE {
            body.drive = edit.value;
            body.flags |= DRIVEN;
        }
        case EDIT_RELEASE_DRIVE { body.flags &= ~DRIVEN; }
        case EDIT_MOVE_TO {
            let way = vec3f(edit.tile - body.tile) + (edit.value + rotate(edit.rotation, edit.centre) - body.offset);
            let turn = select(shortest_turn(compose(edit.rotation, undone(body.rotation))), ZERO, all(edit.rotation == body.rotation));
            motion.linear = way * edit.speed * free;
            motion.angular = turn * edit.speed * free_axes(body.flags >> 3u);
        }
        case EDIT_REDEFINE {
            let arm = rotate(body.rotation, edit.centre);
            body = redefined(body, edit);
            motion.linear = (motion.linear + cross(motion.angular, arm)) * free_axes(body.flags);
            motion.angular *= free_axes(body.flags >> 3u);
            var pose = placed_pose(body, motion);
            pose.previous_position = poses[slot].previous_position + arm;
            pose.previous_rotation = poses[slot].previous_rotation;
            poses[slot] = pose;
        }
        case EDIT_SLEEP {
            body.flags |= ASLEEP;
            bodies[slot].flags = body.flags;
            motions[slot] = BodyMotion();
            poses[slot] = placed_pose(body, BodyMotion());
            return;
        }
        case EDIT_BLAST {
            let away = vec3f(body.tile - edit.tile) + (body.offset - edit.value);
            if length(away) >= edit.radius || !blast_reaches(edit, body.layers) {
                return;
            }
            motion.linear += unit_or(away, UP) * edit.speed * (1.0 - length(away) / edit.radius) * free;
        }
        case EDIT_DISTURB {
            let beyond = abs(vec3f(body.tile - edit.tile) + (body.offset - edit.value)) - edit.centre;
            if max(beyond.x, beyond.z) > 2.0 * body.outer {
                return;
            }
            body.flags |= DISTURBED;
        }
        default {}
    }
    if has(body.flags, NON_FINITE) || !is_finite(motion.linear) || !is_finite(motion.angular) {
        body.flags |= NON_FINITE;
        motion = BodyMotion();
    }
    body.flags &= ~ASLEEP;
    body.still_time = 0.0;
    if edit.kind == EDIT_REMOVE || edit.kind == EDIT_POSITION || edit.kind == EDIT_ROTATION || edit.kind == EDIT_STEERING {
        body.flags |= DISTURBED;
        poses[slot] = placed_pose(body, motion);
    }
    bodies[slot] = body;
    motions[slot] = motion;
}
