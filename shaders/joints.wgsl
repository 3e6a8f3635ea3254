// Fixes new joints to their bodies, and turns each to the world's axes before a solve.

import package::core::buffers::bodies;
import package::core::freedom::{let_go, prepared};
import package::core::joint::{broken, directions_of, joint_arms, joint_load, joint_total};
import package::core::math::{ZERO, compose, rotate, rotation_by, shortened, undone, unrotate};
import package::core::motion::relative_to;

@group(0) @binding(4) var<storage, read> joint_edits: array<Joint>;
@group(0) @binding(5) var<storage, read_write> joints: array<Joint>;
@group(0) @binding(6) var<storage, read> edits: array<Edit>;

fn edit_joints(item: u32) {
    let edit = joint_edits[item];
    if edit.flags == 0u {
        joints[edit.index] = Joint();
    } else if edit.flags == JOINT_ALIVE {
        let old = joints[edit.index];
        joints[edit.index].turn = changed(old.turn, edit.turn);
        joints[edit.index].travel = changed(old.travel, edit.travel);
        joints[edit.index].steer = setting(old.steer, edit.steer);
        joints[edit.index].friction = setting(old.friction, edit.friction);
    } else if has(edit.flags, JOINT_REFIT) {
        joints[edit.index] = refitted(joints[edit.index], edit);
    } else {
        joints[edit.index] = fastened(edit);
    }
}

fn refitted(old: Joint, edit: Joint) -> Joint {
    var joint = old;
    joint.anchor_a -= edit.anchor_a;
    joint.anchor_b -= edit.anchor_b;
    joint.impulse = ZERO;
    joint.moment = ZERO;
    joint.turn = let_go(old.turn);
    joint.travel = let_go(old.travel);
    if has(edit.flags, JOINT_REVERSE) {
        joint.a = old.b;
        joint.b = old.a;
        joint.flags ^= flag(old.kind == JOINT_WHEEL, JOINT_RAIL_A);
        joint.anchor_a = old.anchor_b - edit.anchor_b;
        joint.anchor_b = old.anchor_a - edit.anchor_a;
        joint.frame_a = compose(old.frame_b, vec4f(1.0, 0.0, 0.0, 0.0));
        joint.frame_b = compose(old.frame_a, vec4f(1.0, 0.0, 0.0, 0.0));
        joint.rail.x = 0.0 - old.rail.x;
        joint.steer = 0.0 - old.steer;
    }
    return joint;
}

// Marks the bonds within the edit's radius of its point.
fn sever_bonds(index: u32) {
    let bond = joints[index];
    if (bond.flags & (JOINT_ALIVE | JOINT_BROKEN)) == JOINT_ALIVE && bond.kind == JOINT_BOND {
        let a = bodies[bond.a];
        let away = vec3f(a.tile - edits[0].tile) + (a.offset + rotate(a.rotation, bond.anchor_a) - edits[0].value);
        joints[index].flags |= flag(length(away) < edits[0].radius && has(a.flags, DYNAMIC), JOINT_SEVERED);
    }
}

fn setting(old: f32, edit: f32) -> f32 {
    return select(edit, old, edit == UNCHANGED);
}

fn changed(old: Freedom, edit: Freedom) -> Freedom {
    var own = old;
    own.low = setting(old.low, edit.low);
    own.high = setting(old.high, edit.high);
    own.motor_speed = setting(old.motor_speed, edit.motor_speed);
    own.motor_strength = setting(old.motor_strength, edit.motor_strength);
    own.motor_target = setting(old.motor_target, edit.motor_target);
    own.stiffness = setting(old.stiffness, edit.stiffness);
    own.damping = setting(old.damping, edit.damping);
    own.rest = setting(old.rest, edit.rest);
    // A limit that has moved no longer holds what it did.
    own.limit_impulse *= f32(edit.high == UNCHANGED);
    return own;
}

fn fastened(loose: Joint) -> Joint {
    let a = bodies[loose.a];
    let b = bodies[loose.b];
    let centre_a = vec3f(a.tile - loose.tile) + a.offset;
    let centre_b = vec3f(b.tile - loose.tile) + b.offset;
    var end_a = select(loose.anchor_a, centre_a + rotate(a.rotation, loose.anchor_a), has(loose.flags, JOINT_CENTRE_A));
    var end_b = select(loose.anchor_b, centre_b + rotate(b.rotation, loose.anchor_b), has(loose.flags, JOINT_CENTRE_B));
    var joint = loose;
    if loose.kind == JOINT_DISTANCE {
        let span = distance(end_a, end_b);
        joint.travel.low = select(loose.travel.low, span, loose.travel.low < 0.0);
        joint.travel.high = select(loose.travel.high, span, loose.travel.high < 0.0);
        joint.travel.rest = select(loose.travel.rest, span, loose.travel.rest < 0.0);
        joint.travel.measure = span;
    } else if !has(loose.flags, JOINT_TWO_ENDS) {
        // Any but a distance joint is where one of its ends is, unless it is given both.
        end_a = select(end_a, end_b, has(loose.flags, JOINT_CENTRE_B));
        end_b = end_a;
    }
    let to_world = loose.a == loose.b;
    joint.flags &= JOINT_ALIVE | JOINT_COLLIDES | JOINT_RAIL_A;
    joint.anchor_a = unrotate(a.rotation, end_a - centre_a);
    joint.anchor_b = select(unrotate(b.rotation, end_b - centre_b), end_b, to_world);
    let own_axes = select(b.rotation, a.rotation, has(loose.flags, JOINT_AXES_A));
    let frame = select(loose.frame_a, compose(own_axes, loose.frame_a), has(loose.flags, JOINT_AXES_A | JOINT_AXES_B));
    joint.frame_a = compose(undone(a.rotation), frame);
    joint.frame_b = select(compose(undone(b.rotation), frame), frame, to_world);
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
    if has(joint.flags, JOINT_SEVERED) && has(a.flags, DYNAMIC) {
        joint = broken(joint);
    }
    let to_world = joint.a == joint.b;
    joint.between = select(relative_to(a, b), vec3f(a.tile - joint.tile) + (a.offset - joint.anchor_b), to_world);
    joint.world_anchor_a = rotate(a.rotation, joint.anchor_a);
    joint.world_anchor_b = select(rotate(b.rotation, joint.anchor_b), ZERO, to_world);
    let steering = select(vec4f(ZERO, 1.0), rotation_by(joint.rail * joint.steer), joint.steer != 0.0);
    let on_a = has(joint.flags, JOINT_RAIL_A);
    let frame_b = select(compose(joint.frame_b, steering), joint.frame_b, on_a);
    joint.axes_a = compose(a.rotation, select(joint.frame_a, compose(joint.frame_a, steering), on_a));
    joint.axes_b = select(compose(b.rotation, frame_b), frame_b, to_world);
    joint.turn = prepared(joint.turn);
    joint.travel = prepared(joint.travel);
    joint.moment = select(joint.moment, shortened(joint.moment, joint.friction * params.h), joint.kind == JOINT_BALL);
    let gap = joint.between + (joint.world_anchor_a - joint.world_anchor_b);
    let arms = joint_arms(joint, mat2x3f(joint.world_anchor_a, joint.world_anchor_b), gap);
    let whole = joint_total(joint, directions_of(joint, joint.axes_a, joint.axes_b, gap));
    joint.tension = joint_load(joint).x;
    joint.bending = joint_load(joint).y;
    joint.given = whole[0];
    joint.given_a = cross(arms[0], whole[0]) + whole[1];
    joint.given_b = cross(arms[1], whole[0]) + whole[1];
    joints[index] = joint;
}
