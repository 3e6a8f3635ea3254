// Solves one bond, or one joint that no tree holds, with all its rows at once. `src/cpu/solve/joint.rs` gives the
// reasoning. It keeps its bodies in `end_a` and `end_b`, whose `shift` is here that of the centre.

import package::core::joint::{
    Rows, broken, eliminated, hinge_angle, inverse_of, joint_line, joint_total, least_speed, levers_of, overload_of,
};
import package::core::math::{
    IDENTITY, ZERO, axes_of, compose, diagonal_of, most3, reciprocal, rotate, shortened, square, symmetric, tangents,
    undone, unit_or,
};
import package::solve::constraint::{PUSHING, RELAXING, end_a, end_b, end_of, relative_spin, response};
import package::solve::state::solver_rotation;

@group(0) @binding(7) var<storage, read_write> joints: array<Joint>;

struct JointPose {
    // From b's anchor to a's.
    gap: vec3f,
    frame: mat3x3f,
    // a's axes in b's.
    twist: vec4f,
    // The speed that closes an error, the share of its impulse that a row lets go, and how far ahead it looks.
    rate: f32,
    softness: f32,
    time: f32,
}

var<private> joint: Joint;
var<private> joint_pose: JointPose;

// Returns whether it is the sweeps' to solve.
fn solve_joint(entry: ContactEntry, sweep: u32, shares: vec2f) -> bool {
    let index = entry.joint;
    if joints[index].in_tree != 0u {
        return false;
    }
    joint = joints[index];
    let turn_a = solver_rotation(entry.a);
    let turn_b = solver_rotation(entry.b);
    end_a = end_of(entry.a, ZERO, shares.x);
    end_b = end_of(entry.b, ZERO, shares.y);
    end_a.arm = rotate(turn_a, joint.world_anchor_a);
    end_b.arm = rotate(turn_b, joint.world_anchor_b);
    let axes_b = compose(turn_b, joint.axes_b);
    let twist = compose(undone(axes_b), compose(turn_a, joint.axes_a));
    let gap = joint.between + (end_a.arm - end_b.arm) + (end_a.shift - end_b.shift);
    let pushing = f32(sweep == PUSHING);
    joint_pose = JointPose(gap, axes_of(axes_b), twist, pushing * (PUSH / params.h), pushing * YIELD, pushing * params.h);
    if sweep == PUSHING {
        let whole = joint_total(joint, joint_pose.frame, joint_pose.gap);
        let about_a = cross(end_a.arm, whole[0]) + whole[1];
        give(whole[0] - joint.given, about_a - joint.given_a, cross(end_b.arm, whole[0]) + whole[1] - joint.given_b);
    }
    let holds = !has(joint.flags, JOINT_BROKEN);
    if joint.kind == select(JOINT_BOND, JOINT_DISTANCE, holds) {
        solve_line();
    } else if holds {
        solve_block();
    }
    if sweep == RELAXING && holds && judge() {
        joints[index].flags |= JOINT_BROKEN;
    }
    joints[index].motor_impulse = joint.motor_impulse;
    joints[index].limit_impulse = joint.limit_impulse;
    joints[index].impulse = joint.impulse;
    joints[index].measure = joint.measure;
    joints[index].moment = joint.moment;
    joints[index].given = joint.given;
    joints[index].given_a = joint.given_a;
    joints[index].given_b = joint.given_b;
    return true;
}

fn give(impulse: vec3f, about_a: vec3f, about_b: vec3f) {
    end_a.linear += end_a.inverse_mass * impulse;
    end_a.angular += end_a.inverse_inertia * about_a;
    end_b.linear -= end_b.inverse_mass * impulse;
    end_b.angular -= end_b.inverse_inertia * about_b;
    joint.given += impulse;
    joint.given_a += about_a;
    joint.given_b += about_b;
}

fn give_at_anchors(impulse: vec3f, moment: vec3f) {
    give(impulse, cross(end_a.arm, impulse) + moment, cross(end_b.arm, impulse) + moment);
}

// An anchor's mean velocity over the time ahead.
fn anchor_velocity(end: End) -> vec3f {
    let spin = end.angular;
    let circling = cross(spin, end.arm);
    let most = square(end_a.linear - end_b.linear);
    let fade = max(square(circling) / max(most, 1e-12), 1.0) + 4.0 * square(spin) * joint_pose.time * joint_pose.time;
    return end.linear + circling + cross(spin, circling) * (joint_pose.time / 2.0 / fade);
}

// The change to the limit's impulse that keeps `measure` within its limits.
fn hold_limits(mass: f32, speed: f32, measure: f32) -> f32 {
    let old = joint.limit_impulse;
    let kept = old * (1.0 - joint_pose.softness);
    joint.measure = measure;
    joint.limit_impulse = max(kept + mass * (least_speed(measure - joint.low, joint_pose.rate) - speed), 0.0);
    joint.limit_impulse += min(kept - mass * (least_speed(joint.high - measure, joint_pose.rate) + speed), 0.0);
    return joint.limit_impulse - old;
}

fn solve_line() {
    let line = joint_line(joint, joint_pose.frame, joint_pose.gap);
    let velocity = anchor_velocity(end_a) - anchor_velocity(end_b);
    let span = dot(line, joint_pose.gap);
    let sideways = length(cross(velocity, line)) * f32(joint.kind == JOINT_DISTANCE);
    let speed = dot(line, velocity) + sideways * min(sideways * joint_pose.time / max(2.0 * span, 1e-20), 1.0);
    give_at_anchors(line * hold_limits(reciprocal(dot(line, response(line)[0])), speed, span), ZERO);
}

fn solve_block() {
    let along = unit_or(select(end_b.arm, end_a.arm, square(end_a.arm) > square(end_b.arm)), IDENTITY[0]);
    let rows = mat3x3f(along, tangents(along)[0], tangents(along)[1]);
    let levers_a = levers_of(end_a.arm, rows);
    let levers_b = levers_of(end_b.arm, rows);
    let spins_a = end_a.inverse_inertia * levers_a;
    let spins_b = end_b.inverse_inertia * levers_b;
    let masses = end_a.inverse_mass + end_b.inverse_mass + joint.give;
    let mobility = transpose(rows) * symmetric(masses, ZERO) * rows + transpose(levers_a) * spins_a + transpose(levers_b) * spins_b;
    let inverted = inverse_of(eliminated(mobility, 1e-5 * diagonal_of(mobility) + 1e-8 * most3(masses)));
    let short = (-shortened(joint_pose.gap * joint_pose.rate, MAX_JOINT_SPEED) - (anchor_velocity(end_a) - anchor_velocity(end_b))) * rows;
    let coupling = transpose(joint_pose.frame) * (spins_a + spins_b);

    var moment = ZERO;
    if joint.kind != JOINT_BALL {
        let turning = transpose(joint_pose.frame) * (end_a.inverse_inertia + end_b.inverse_inertia) * joint_pose.frame + IDENTITY * joint.turning_give;
        let least = 1e-6 * diagonal_of(turning) + 1e-8 * most3(diagonal_of(turning));
        moment = solve_turning(eliminated(turning - coupling * inverted * transpose(coupling), least), coupling * (inverted * short));
    }
    let impulse = rows * (inverted * (short - moment * coupling)) - joint.impulse * joint_pose.softness;
    moment -= joint.moment * joint_pose.softness;
    joint.impulse += impulse;
    joint.moment += vec3f(moment.xy, select(moment.z, 0.0, joint.kind == JOINT_HINGE));
    give_at_anchors(impulse, joint_pose.frame * moment);
}

// The change of angular impulse, in the joint's axes. `knock` is the spin that the anchor's rows would add.
fn solve_turning(rows: Rows, knock: vec3f) -> vec3f {
    let is_hinge = joint.kind == JOINT_HINGE;
    let bent = select(joint_pose.twist.xyz * select(2.0, -2.0, joint_pose.twist.w < 0.0), cross(IDENTITY[2], rotate(joint_pose.twist, IDENTITY[2])), is_hinge);
    let short = (-shortened(bent * joint_pose.rate, MAX_JOINT_SPEED) - (relative_spin() * joint_pose.frame + knock)) * rows.columns;
    var changes = short * rows.masses;
    if is_hinge {
        let most = joint.motor_torque * params.h;
        let driven = clamp(joint.motor_impulse + rows.masses.z * (joint.motor_speed + short.z), -most, most) - joint.motor_impulse;
        joint.motor_impulse += driven;
        let angle = hinge_angle(joint, joint_pose.twist);
        changes.z = driven + hold_limits(rows.masses.z, driven * reciprocal(rows.masses.z) - short.z, angle);
    }
    return rows.columns * changes;
}

// Returns whether it is overloaded. If so, it takes back what it passed on beyond its strength.
fn judge() -> bool {
    let whole = joint_total(joint, joint_pose.frame, joint_pose.gap);
    let overload = overload_of(joint, joint_pose.frame, joint_pose.gap);
    if overload <= 1.0 {
        return false;
    }
    give_at_anchors(whole[0] * (1.0 / overload - 1.0), whole[1] * (1.0 / overload - 1.0));
    joint = broken(joint);
    return true;
}
