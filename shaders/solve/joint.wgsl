// Solves one joint, with all its rows at once. `src/cpu/solve/joint.rs` gives the reasoning.
// It keeps its bodies in `end_a` and `end_b`, whose `shift` is here that of the centre.

import package::core::joint::{joint_line, joint_total};
import package::core::math::{
    IDENTITY, PI, ZERO, angle_of, axes_of, compose, most3, reciprocal, rotate, rotation_by, shortened, square,
    symmetric, tangents, undone, unit_or,
};
import package::solve::constraint::{End, PUSHING, RELAXING, end_a, end_b, end_of, relative_spin, response};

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

fn joint_end(body: u32, arm: vec3f, shares: f32) -> End {
    var end = end_of(body, ZERO, shares);
    end.arm = rotate(rotation_by(end.turning), arm);
    return end;
}

fn solve_joint(entry: ContactEntry, sweep: u32, shares: vec2f) {
    let index = entry.joint;
    joint = joints[index];
    end_a = joint_end(entry.a, joint.world_anchor_a, shares.x);
    end_b = joint_end(entry.b, joint.world_anchor_b, shares.y);
    let axes_b = compose(rotation_by(end_b.turning), joint.axes_b);
    let twist = compose(undone(axes_b), compose(rotation_by(end_a.turning), joint.axes_a));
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

fn least_for(room_left: f32) -> f32 {
    return select(min(-room_left * joint_pose.rate, MAX_JOINT_SPEED), -room_left / params.h, room_left > 0.0);
}

// The change to the limit's impulse that keeps `measure` within its limits.
fn hold_limits(mass: f32, speed: f32, measure: f32) -> f32 {
    let old = joint.limit_impulse;
    let kept = old * (1.0 - joint_pose.softness);
    joint.measure = measure;
    joint.limit_impulse = max(kept + mass * (least_for(measure - joint.low) - speed), 0.0);
    joint.limit_impulse += min(kept - mass * (least_for(joint.high - measure) + speed), 0.0);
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

// A symmetric matrix, inverted one row after another. A row that locks or earlier rows leave no motion is skipped.
struct Rows {
    columns: mat3x3f,
    masses: vec3f,
}

fn mass_above(pivot: f32, least: f32) -> f32 {
    return select(0.0, reciprocal(pivot), pivot > least);
}

fn eliminated(m: mat3x3f, least: vec3f) -> Rows {
    let first = mass_above(m[0].x, least.x);
    let y = vec3f(-m[0].y * first, 1.0, 0.0);
    let second = mass_above(dot(y, m * y), least.y);
    let z = vec3f(-m[0].z * first, 0.0, 1.0) - y * ((m * y).z * second);
    return Rows(mat3x3f(IDENTITY[0], y, z), vec3f(first, second, mass_above(dot(z, m * z), least.z)));
}

fn diagonal_of(m: mat3x3f) -> vec3f {
    return vec3f(m[0].x, m[1].y, m[2].z);
}

fn levers_of(arm: vec3f, rows: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(arm, rows[0]), cross(arm, rows[1]), cross(arm, rows[2]));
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
    let anchor = eliminated(mobility, 1e-5 * diagonal_of(mobility) + 1e-8 * most3(masses));
    let inverted = anchor.columns * symmetric(anchor.masses, ZERO) * transpose(anchor.columns);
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
        let middle = (joint.low + joint.high) / 2.0;
        let half_turn = joint_pose.twist.zw * inverseSqrt(max(dot(joint_pose.twist.zw, joint_pose.twist.zw), 1e-30));
        let turns = (2.0 * angle_of(half_turn.y, half_turn.x) - middle) / (2.0 * PI);
        let angle = middle + 2.0 * PI * (turns - floor(turns + 0.5));
        changes.z = driven + hold_limits(rows.masses.z, driven * reciprocal(rows.masses.z) - short.z, angle);
    }
    return rows.columns * changes;
}

// Returns whether it is overloaded. If so, it takes back what it passed on beyond its strength.
fn judge() -> bool {
    let whole = joint_total(joint, joint_pose.frame, joint_pose.gap);
    var borne = vec2f(length(whole[0]), joint.max_force * params.h);
    if joint.kind == JOINT_BOND {
        let force = whole[0] * joint_pose.frame;
        let torque = joint.moment / joint.bond_radius;
        let shear = length(force.xy) + 2.0 * abs(torque.z) - BOND_FRICTION * max(force.z, 0.0);
        borne.x = max(4.0 * length(torque.xy) - force.z, shear);
    } else if length(whole[0]) * joint.max_torque < length(whole[1]) * joint.max_force {
        borne = vec2f(length(whole[1]), joint.max_torque * params.h);
    }
    if borne.x <= borne.y {
        return false;
    }
    let excess = borne.y / borne.x - 1.0;
    give_at_anchors(whole[0] * excess, whole[1] * excess);
    joint.impulse = ZERO;
    joint.moment = ZERO;
    joint.motor_impulse = 0.0;
    joint.limit_impulse = 0.0;
    return true;
}
