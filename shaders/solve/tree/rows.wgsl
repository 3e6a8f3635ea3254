// What one joint of a tree holds, as up to three rows at its anchor and three of turning.

import package::core::joint::{hinge_angle, joint_line, least_speed};
import package::core::math::{
    IDENTITY, ZERO, axes_of, chord, compose, rotate, rotation_by, shortened, square, tangents, undone, unit_or, unrotate,
};
import package::solve::state::{solver_poses, solver_rotation, solver_velocities};
import package::solve::tree::work::{Link, attempt, joints, tree_work, velocity_at};

struct JointRows {
    // Each column is a row's direction, or zero for a row that there is not.
    linear: mat3x3f,
    angular: mat3x3f,
    // Added to the mobility of each of the anchor's rows.
    give: vec3f,
    // The change wanted in the velocity of a against b, in world axes.
    short: mat2x3f,
}

// The inertia with which a loaded distance joint resists a change in how its ends move across it.
struct Sway {
    resists: bool,
    // The inverse of its mass.
    give: f32,
    // How much it counts beside the ends' own masses, and how much of it is new; each from 0 to 1.
    share: f32,
    fresh: f32,
}

// How one end of a joint moves, and is expected to.
struct Moving {
    velocity: mat2x3f,
    before: mat2x3f,
    expected: mat2x3f,
    turn: vec4f,
}

// The speed that a joint's limits or motor hold its measure to, if `holds`.
struct Drive {
    holds: bool,
    speed: f32,
}

// Finds where a joint is. Its impulse acts at one point for both bodies, which keeps angular momentum.
fn place_link(link: Link) {
    let joint = joints[link.joint];
    let turn_a = solver_rotation(link.indices.x);
    let turn_b = solver_rotation(link.indices.y);
    let anchor = rotate(turn_a, joint.world_anchor_a);
    let arm_b = rotate(turn_b, joint.world_anchor_b);
    let gap = joint.between + (anchor - arm_b) + (solver_poses[link.indices.x].shift - solver_poses[link.indices.y].shift);
    // A joint that has been pulled far apart would act on a lever that is not there.
    let most = select(0.1 * length(anchor), 0.0, joint.kind == JOINT_DISTANCE);
    tree_work[link.own].arms = mat2x3f(anchor - shortened(gap, most), arm_b);
    tree_work[link.own].anchor = anchor;
    tree_work[link.own].axes_a = compose(turn_a, joint.axes_a);
    tree_work[link.own].axes_b = compose(turn_b, joint.axes_b);
    tree_work[link.own].gap = gap;
}

fn moving_end(own: u32, index: u32) -> Moving {
    if own != NONE {
        return Moving(tree_work[own].velocity, tree_work[own].before, tree_work[own].expected, tree_work[own].turn);
    }
    let velocity = mat2x3f(solver_velocities[index].linear, solver_velocities[index].angular);
    return Moving(velocity, velocity, velocity, rotation_by(velocity[1] * params.h));
}

// The rotation that a's axes have from b's, of those that the joint holds.
fn bend(kind: u32, a: vec4f, b: vec4f) -> vec3f {
    let turn = compose(a, undone(b));
    return select(turn.xyz * select(2.0, -2.0, turn.w < 0.0), cross(rotate(b, IDENTITY[2]), rotate(a, IDENTITY[2])), kind == JOINT_HINGE);
}

fn rows_of(link: Link, sway: Sway) -> JointRows {
    let kind = joints[link.joint].kind;
    let a = moving_end(link.ends.x, link.indices.x);
    let b = moving_end(link.ends.y, link.indices.y);
    let arms = tree_work[link.own].arms;
    let gap = tree_work[link.own].gap;
    let axes_a = tree_work[link.own].axes_a;
    let axes_b = tree_work[link.own].axes_b;
    let velocity = velocity_at(a.velocity, arms[0]) - velocity_at(b.velocity, arms[1]);
    let expected = velocity_at(a.expected, arms[0]) - velocity_at(b.expected, arms[1]);
    let pushing = f32(attempt.aims);
    let rate = pushing * (TREE_PUSH / params.h);
    // How far the anchors are expected to part in the substep.
    var parting = (a.expected[0] - b.expected[0]) * params.h + chord(a.turn, tree_work[link.own].anchor) - chord(b.turn, arms[1]);
    let frame = axes_of(axes_b);

    // The row that limits and a motor act on, and the speed along it.
    let line = joint_line(joints[link.joint], frame, gap);
    var speed = dot(line, velocity[1]);
    var is_taut = false;
    if kind == JOINT_DISTANCE {
        parting -= (parting - line * dot(line, parting)) * select(sway.share * sway.fresh, 0.0, attempt.is_informed);
        let growth = dot(parting, 2.0 * gap + parting) / max(length(gap + parting) + length(gap), 1e-20);
        speed = dot(line, velocity[0]) + pushing * (growth / params.h - dot(line, expected[0]));
        joints[link.joint].measure = length(gap);
        is_taut = attempt.is_first && attempt.aims && length(gap) > (1.0 - TAUT) * joints[link.joint].high;
    } else if kind == JOINT_HINGE {
        joints[link.joint].measure = hinge_angle(joints[link.joint], compose(undone(axes_b), axes_a));
    }
    let driven = drive(link, speed, is_taut, rate);
    let axis = select(ZERO, line, driven.holds);
    tree_work[link.own].axis = select(ZERO, axis, kind == JOINT_DISTANCE || kind == JOINT_HINGE);
    if kind == JOINT_DISTANCE {
        let before = velocity_at(a.before, arms[0])[0] - velocity_at(b.before, arms[1])[0];
        let short = before * (1.0 - sway.fresh) - tree_work[link.own].swayed * sway.give - velocity[0];
        let flat = tangents(line) * f32(sway.resists);
        let wanted = flat * (short * flat) + axis * (driven.speed - speed);
        return JointRows(mat3x3f(flat[0], flat[1], axis), mat3x3f(), vec3f(sway.give, sway.give, 0.0), mat2x3f(wanted, ZERO));
    }

    // With a row along the longer arm, a long pendulum loses nothing to rounding.
    let along = unit_or(select(arms[1], arms[0], square(arms[0]) > square(arms[1])), IDENTITY[0]);
    let bent = bend(kind, axes_a, axes_b);
    let will_bend = bend(kind, compose(a.turn, axes_a), compose(b.turn, axes_b));
    let linear = pushing * (expected[0] - parting / params.h - shortened(gap * rate, MAX_JOINT_SPEED)) - velocity[0];
    var angular = pushing * (expected[1] - (will_bend - bent) / params.h - shortened(bent * rate, MAX_JOINT_SPEED)) - velocity[1];
    angular += select(ZERO, axis * (driven.speed - speed - dot(axis, angular)), kind == JOINT_HINGE);
    let turning = mat3x3f(frame[0], frame[1], select(frame[2], axis, kind == JOINT_HINGE)) * f32(kind != JOINT_BALL);
    return JointRows(mat3x3f(along, tangents(along)[0], tangents(along)[1]), turning, ZERO, mat2x3f(linear, angular));
}

// As the impulse of limits and motor rises, it holds the upper limit, then the motor's speed, then the lower limit.
// Between those the motor gives all that it has, and the speed is free. This also stores the bounds of that impulse.
fn drive(link: Link, speed: f32, is_taut: bool, rate: f32) -> Drive {
    let joint = joints[link.joint];
    let least = least_speed(joint.measure - joint.low, rate);
    let most = -least_speed(joint.high - joint.measure, rate);
    let strength = joint.motor_torque * params.h;
    let driven = min(max(joint.motor_speed, least), most);
    let is_full = joint.motor_impulse >= strength;
    let is_reversed = joint.motor_impulse <= -strength;
    var found = Drive(true, driven);
    var bounds = vec2f(-strength, strength);
    if joint.low >= joint.high {
        found.speed = clamp((joint.low - joint.measure) * rate, -MAX_JOINT_SPEED, MAX_JOINT_SPEED);
        bounds = vec2f(-HUGE, HUGE);
    } else if joint.limit_impulse > 0.0 || (joint.limit_impulse == 0.0 && is_full && speed < least) {
        found.speed = least;
        bounds = vec2f(strength, HUGE);
    } else if joint.limit_impulse < 0.0 || (is_reversed && (speed > most || is_taut)) {
        found.speed = most;
        bounds = vec2f(-HUGE, -strength);
    } else {
        found.holds = (!is_full || speed > driven) && (!is_reversed || speed < driven);
    }
    tree_work[link.own].bounds = bounds;
    return found;
}

// Set by `keep` if a bound cuts an impulse short.
var<private> is_clamped: bool;

// Adds to a joint's impulses as much of `change` as its bounds allow, and returns that.
fn keep(link: Link, change: mat2x3f) -> mat2x3f {
    let kind = joints[link.joint].kind;
    let axis = mat2x3f(tree_work[link.own].axis * f32(kind == JOINT_DISTANCE), tree_work[link.own].axis * f32(kind == JOINT_HINGE));
    if kind != JOINT_DISTANCE {
        joints[link.joint].impulse += change[0];
        joints[link.joint].moment += unrotate(tree_work[link.own].axes_b, change[1]) * vec3f(1.0, 1.0, f32(kind != JOINT_HINGE));
    }
    let driven = dot(axis[0], change[0]) + dot(axis[1], change[1]);
    if driven == 0.0 {
        return change;
    }
    let wanted = joints[link.joint].motor_impulse + joints[link.joint].limit_impulse + driven;
    let strength = joints[link.joint].motor_torque * params.h;
    let allowed = min(max(wanted, tree_work[link.own].bounds.x), tree_work[link.own].bounds.y);
    let motor = clamp(allowed, -strength, strength);
    joints[link.joint].motor_impulse = motor;
    joints[link.joint].limit_impulse = select(allowed - motor, 0.0, allowed == motor);
    is_clamped = is_clamped || allowed != wanted;
    return change + axis * (allowed - wanted);
}
