// Fixes new joints to their bodies, and turns each to the world's axes before a solve.

import package::core::buffers::bodies;
import package::core::joint::{joint_load, joint_total};
import package::core::math::{ZERO, axes_of, compose, rotate, undone, unrotate};
import package::core::motion::relative_to;

@group(0) @binding(4) var<storage, read> joint_edits: array<Joint>;
@group(0) @binding(5) var<storage, read_write> joints: array<Joint>;

fn edit_joints(item: u32) {
    let edit = joint_edits[item];
    if edit.flags == 0u {
        joints[edit.index] = Joint();
    } else if edit.flags == JOINT_ALIVE {
        joints[edit.index].motor_speed = edit.motor_speed;
        joints[edit.index].motor_torque = edit.motor_torque;
    } else {
        joints[edit.index] = fastened(edit);
    }
}

fn fastened(loose: Joint) -> Joint {
    let a = bodies[loose.a];
    let b = bodies[loose.b];
    let centre_a = vec3f(a.tile - loose.tile) + a.offset;
    let centre_b = vec3f(b.tile - loose.tile) + b.offset;
    var end_a = select(loose.anchor_a, centre_a, has(loose.flags, JOINT_CENTRE_A));
    var end_b = select(loose.anchor_b, centre_b, has(loose.flags, JOINT_CENTRE_B));
    var joint = loose;
    if loose.kind == JOINT_DISTANCE {
        joint.low = select(loose.low, distance(end_a, end_b), loose.low < 0.0);
        joint.high = select(loose.high, distance(end_a, end_b), loose.high < 0.0);
    } else {
        // Only a distance joint has two ends. Any other is where one of them is.
        end_a = select(end_a, end_b, has(loose.flags, JOINT_CENTRE_B));
        end_b = end_a;
    }
    let to_world = loose.a == loose.b;
    joint.flags &= JOINT_ALIVE | JOINT_COLLIDES;
    joint.anchor_a = unrotate(a.rotation, end_a - centre_a);
    joint.anchor_b = select(unrotate(b.rotation, end_b - centre_b), end_b, to_world);
    joint.frame_a = compose(undone(a.rotation), loose.frame_a);
    joint.frame_b = select(compose(undone(b.rotation), loose.frame_a), loose.frame_a, to_world);
    return joint;
}

// Also finds the impulses that the warm start gives its bodies.
fn prepare_joints(index: u32) {
    joints[index].in_tree = 0u;
    var joint = joints[index];
    if (joint.flags & (JOINT_ALIVE | JOINT_BROKEN)) != JOINT_ALIVE {
        return;
    }
    let a = bodies[joint.a];
    let b = bodies[joint.b];
    let to_world = joint.a == joint.b;
    joint.between = select(relative_to(a, b), vec3f(a.tile - joint.tile) + (a.offset - joint.anchor_b), to_world);
    joint.world_anchor_a = rotate(a.rotation, joint.anchor_a);
    joint.world_anchor_b = select(rotate(b.rotation, joint.anchor_b), ZERO, to_world);
    joint.axes_a = compose(a.rotation, joint.frame_a);
    joint.axes_b = select(compose(b.rotation, joint.frame_b), joint.frame_b, to_world);
    let whole = joint_total(joint, axes_of(joint.axes_b), joint.between + (joint.world_anchor_a - joint.world_anchor_b));
    joint.tension = joint_load(joint).x;
    joint.bending = joint_load(joint).y;
    joint.given = whole[0];
    joint.given_a = cross(joint.world_anchor_a, whole[0]) + whole[1];
    joint.given_b = cross(joint.world_anchor_b, whole[0]) + whole[1];
    joints[index] = joint;
}
