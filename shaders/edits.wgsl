// Changes that are made to bodies between steps.

import package::core::math::{UP, free_axes, is_finite, rotate, unit_or};
import package::core::motion::{inverse_inertia_of, placed_pose};

@group(0) @binding(4) var<storage, read> edits: array<Edit>;
@group(0) @binding(5) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(6) var<storage, read_write> motions: array<BodyMotion>;
@group(0) @binding(7) var<storage, read_write> poses: array<RenderPose>;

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
        apply_edit(edits[i], slot);
    }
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
        case EDIT_BLAST {
            let away = vec3f(body.tile - edit.tile) + (body.offset - edit.value);
            if length(away) >= edit.radius {
                return;
            }
            motion.linear += unit_or(away, UP) * edit.speed * (1.0 - length(away) / edit.radius) * free;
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
