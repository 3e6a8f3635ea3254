// Solves one bond, or one joint that no tree holds, with all its rows at once. `src/cpu/solve/joint.rs` gives the
// reasoning. It keeps its bodies in `end_a` and `end_b`, whose `shift` is here that of the centre.

import package::core::freedom::{impulse_of, solved_alone};
import package::core::joint::{
    Directions, broken, directions_of, eliminated, friction_give, held_part, inverse_of, is_hinged, joint_arms,
    joint_total, levers_of, measured, overload_of, slides,
};
import package::core::math::{
    IDENTITY, ZERO, compose, diagonal_of, most3, reciprocal, rotate, shortened, square, symmetric, tangents, undone,
    unit_or,
};
import package::solve::constraint::{PUSHING, RELAXING, end_a, end_b, end_of, relative_spin, response};
import package::solve::state::solver_rotation;

@group(0) @binding(7) var<storage, read_write> joints: array<Joint>;

struct JointPose {
    // From b's anchor to a's.
    gap: vec3f,
    directions: Directions,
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
    let anchors = mat2x3f(rotate(turn_a, joint.world_anchor_a), rotate(turn_b, joint.world_anchor_b));
    let gap = joint.between + (anchors[0] - anchors[1]) + (end_a.shift - end_b.shift);
    end_a.arm = joint_arms(joint, anchors, gap)[0];
    end_b.arm = joint_arms(joint, anchors, gap)[1];
    let axes_a = compose(turn_a, joint.axes_a);
    let axes_b = compose(turn_b, joint.axes_b);
    let directions = directions_of(joint, axes_a, axes_b, gap);
    joint = measured(joint, axes_a, axes_b, dot(directions.line, gap), sweep == RELAXING);
    let pushing = f32(sweep == PUSHING);
    joint_pose = JointPose(gap, directions, compose(undone(axes_b), axes_a), pushing * (PUSH / params.h), pushing * YIELD, pushing * params.h);
    if sweep == PUSHING {
        let whole = joint_total(joint, joint_pose.directions);
        let about_a = cross(end_a.arm, whole[0]) + whole[1];
        give(whole[0] - joint.given, about_a - joint.given_a, cross(end_b.arm, whole[0]) + whole[1] - joint.given_b);
    }
    let holds = !has(joint.flags, JOINT_BROKEN);
    if joint.kind == select(JOINT_BOND, JOINT_DISTANCE, holds) || (holds && slides(joint.kind)) {
        solve_line();
    }
    if holds && joint.kind != JOINT_DISTANCE {
        solve_block();
    }
    if sweep == RELAXING && holds && judge() {
        joints[index].flags |= JOINT_BROKEN;
        joints[index].last_load = joint.last_load;
    }
    joints[index].turn = joint.turn;
    joints[index].travel = joint.travel;
    joints[index].impulse = joint.impulse;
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

fn solve_line() {
    let line = joint_pose.directions.line;
    let velocity = anchor_velocity(end_a) - anchor_velocity(end_b);
    let sideways = length(cross(velocity, line)) * f32(joint.kind == JOINT_DISTANCE);
    let speed = dot(line, velocity) + sideways * min(sideways * joint_pose.time / max(2.0 * joint.travel.measure, 1e-20), 1.0);
    let mobility = dot(line, response(line)[0]);
    let dropped = impulse_of(joint.travel) * joint_pose.softness;
    let solved = solved_alone(joint.travel, mobility, speed, -dropped * mobility, joint_pose.softness, joint_pose.rate);
    joint.travel = solved.freedom;
    give_at_anchors(line * (solved.impulse - dropped), ZERO);
}

fn solve_block() {
    let line = joint_pose.directions.line;
    let axes = joint_pose.directions.turning;
    let along = select(unit_or(select(end_b.arm, end_a.arm, square(end_a.arm) > square(end_b.arm)), IDENTITY[0]), line, slides(joint.kind));
    let rows = mat3x3f(along * f32(!slides(joint.kind)), tangents(along)[0], tangents(along)[1]);
    let levers_a = levers_of(end_a.arm, rows);
    let levers_b = levers_of(end_b.arm, rows);
    let spins_a = end_a.inverse_inertia * levers_a;
    let spins_b = end_b.inverse_inertia * levers_b;
    let masses = end_a.inverse_mass + end_b.inverse_mass + joint.give;
    let mobility = transpose(rows) * symmetric(masses, ZERO) * rows + transpose(levers_a) * spins_a + transpose(levers_b) * spins_b;
    let inverted = inverse_of(eliminated(mobility, 1e-5 * diagonal_of(mobility) + 1e-8 * most3(masses)));
    let closing = shortened(held_part(joint.kind, joint_pose.gap, line) * joint_pose.rate, MAX_JOINT_SPEED);
    let short = (-closing - (anchor_velocity(end_a) - anchor_velocity(end_b))) * rows;
    let coupling = transpose(axes) * (spins_a + spins_b);

    var turning = transpose(axes) * (end_a.inverse_inertia + end_b.inverse_inertia) * axes + IDENTITY * joint.turning_give;
    let least = 1e-6 * diagonal_of(turning) + 1e-8 * most3(diagonal_of(turning));
    turning -= coupling * inverted * transpose(coupling);
    // With the spin that the anchor's rows would add.
    let spin = relative_spin() * axes + coupling * (inverted * short);
    // What it lets go of, and the spin that this adds.
    let held = held_part(joint.kind, joint.impulse, line);
    let dropped = joint_total(joint, joint_pose.directions)[1] * joint_pose.softness;
    let slip_a = end_a.inverse_inertia * (cross(end_a.arm, held) * joint_pose.softness + dropped);
    let slip = -(slip_a + end_b.inverse_inertia * (cross(end_b.arm, held) * joint_pose.softness + dropped)) * axes;
    joint.moment *= 1.0 - joint_pose.softness;
    var moment = ZERO;
    if joint.kind == JOINT_BALL {
        moment = solve_cone(turning, least, spin, slip);
    } else {
        moment = solve_axes(turning, least, spin, slip.z);
    }
    let impulse = rows * (inverted * (short - moment * coupling)) - held * joint_pose.softness;
    joint.impulse = held + impulse;
    give_at_anchors(impulse, axes * moment - dropped);
}

// The change of angular impulse that holds all turning, or all but that about its axis. It is in the axes of turning,
// as are `mobility` and `spin`.
fn solve_axes(mobility: mat3x3f, least: vec3f, spin: vec3f, slip: f32) -> vec3f {
    let rows = eliminated(mobility, least);
    let twist = joint_pose.twist;
    let bent = select(twist.xyz * select(2.0, -2.0, twist.w < 0.0), cross(IDENTITY[2], rotate(twist, IDENTITY[2])), is_hinged(joint.kind));
    let short = (-shortened(bent * joint_pose.rate, MAX_JOINT_SPEED) - spin) * rows.columns;
    var changes = short * rows.masses;
    if is_hinged(joint.kind) {
        let solved = solved_alone(joint.turn, reciprocal(rows.masses.z), -short.z, slip, joint_pose.softness, joint_pose.rate);
        joint.turn = solved.freedom;
        changes.z = solved.impulse;
    }
    let moment = rows.columns * changes;
    joint.moment += vec3f(moment.xy, select(moment.z, 0.0, is_hinged(joint.kind)));
    return moment;
}

// The same for a ball joint's friction, and then its limits of swing and twist.
fn solve_cone(mobility: mat3x3f, least: vec3f, spin: vec3f, slip: vec3f) -> vec3f {
    var change = ZERO;
    if joint.friction > 0.0 {
        let to_axes = transpose(joint_pose.directions.turning) * joint_pose.directions.frame;
        let old = to_axes * joint.moment;
        let give = friction_give(joint.friction, spin + slip);
        let masses = inverse_of(eliminated(mobility + IDENTITY * give, least));
        let friction = shortened(old - masses * (spin + slip + old * give), joint.friction * params.h);
        joint.moment = friction * to_axes;
        change = friction - old;
    }
    let own = select(ZERO, diagonal_of(mobility), diagonal_of(mobility) > least);
    let swing = solved_alone(joint.travel, own.y, (spin + mobility * change).y, 0.0, joint_pose.softness, joint_pose.rate);
    change.y += swing.impulse;
    let twist = solved_alone(joint.turn, own.z, (spin + mobility * change).z, 0.0, joint_pose.softness, joint_pose.rate);
    change.z += twist.impulse;
    joint.travel = swing.freedom;
    joint.turn = twist.freedom;
    return change;
}

// Returns whether it is overloaded. If so, it takes back what it passed on beyond its strength.
fn judge() -> bool {
    let whole = joint_total(joint, joint_pose.directions);
    let overload = overload_of(joint, joint_pose.directions);
    if overload <= 1.0 {
        return false;
    }
    give_at_anchors(whole[0] * (1.0 / overload - 1.0), whole[1] * (1.0 / overload - 1.0));
    joint = broken(joint);
    return true;
}
