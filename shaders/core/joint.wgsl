// What both of the joints' solvers share: where a joint acts, what it measures and what it bears.
//
// `gap` goes from b's anchor to a's, and `axes_a` and `axes_b` are the joint's on each.

import package::core::freedom::{impulse_of, let_go, with_angle, with_length};
import package::core::math::{
    IDENTITY, UP, ZERO, angle_of, axes_of, compose, reciprocal, rotate, square, symmetric, tangents, undone, unit_or,
};

// The directions of a joint, in world axes.
struct Directions {
    // The joint's axes on b.
    frame: mat3x3f,
    // The one that it travels along. A broken bond presses along it.
    line: vec3f,
    // The axes that it turns about. z is that of `turn`, and a ball joint's y is that of its swing.
    turning: mat3x3f,
}

// Its anchor on one body runs along a rail on the other.
fn slides(kind: u32) -> bool {
    return kind == JOINT_SLIDER || kind == JOINT_WHEEL;
}

// It turns about its axis and no other.
fn is_hinged(kind: u32) -> bool {
    return kind == JOINT_HINGE || kind == JOINT_WHEEL;
}

// From each centre to where it acts. On a rail, that is where the other body's anchor has got to.
fn joint_arms(own: Joint, anchors: mat2x3f, gap: vec3f) -> mat2x3f {
    let moved = select(ZERO, gap, slides(own.kind));
    let on_a = has(own.flags, JOINT_RAIL_A);
    return mat2x3f(anchors[0] - select(ZERO, moved, on_a), anchors[1] + select(moved, ZERO, on_a));
}

fn directions_of(own: Joint, axes_a: vec4f, axes_b: vec4f, gap: vec3f) -> Directions {
    let frame = axes_of(axes_b);
    let line = select(rotate(select(axes_b, axes_a, has(own.flags, JOINT_RAIL_A)), own.rail), unit_or(gap, UP), own.kind == JOINT_DISTANCE);
    if own.kind != JOINT_BALL {
        return Directions(frame, line, frame);
    }
    // It twists about the line half way between its two axes, and swings about their normal.
    let axis = rotate(axes_a, IDENTITY[2]);
    let twist = unit_or(axis + frame[2], frame[2]);
    let normal = cross(twist, axis - frame[2]);
    let swing = select(tangents(twist)[0], unit_or(normal, UP), square(normal) > 1e-8);
    return Directions(frame, line, mat3x3f(cross(swing, twist), swing, twist));
}

// Twice the angle of a vector from x.
fn doubled_angle(v: vec2f) -> f32 {
    let unit = select(vec2f(1.0, 0.0), v * inverseSqrt(max(dot(v, v), 1e-30)), dot(v, v) > 1e-30);
    return 2.0 * angle_of(unit.x, unit.y);
}

// With its freedoms measured. `has_moved` says that a substep has passed since they last were.
fn measured(own: Joint, axes_a: vec4f, axes_b: vec4f, travel: f32, has_moved: bool) -> Joint {
    var after = own;
    let turn = compose(undone(axes_b), axes_a);
    if is_hinged(own.kind) || own.kind == JOINT_BALL {
        after.turn = with_angle(own.turn, doubled_angle(turn.wz), has_moved);
    }
    if own.kind == JOINT_BALL {
        after.travel = with_length(own.travel, doubled_angle(vec2f(length(turn.zw), length(turn.xy))), has_moved);
    } else if slides(own.kind) || own.kind == JOINT_DISTANCE || (own.kind == JOINT_BOND && has(own.flags, JOINT_BROKEN)) {
        after.travel = with_length(own.travel, travel, has_moved);
    }
    return after;
}

// The part of a vector that the rows at a joint's anchor hold.
fn held_part(kind: u32, vector: vec3f, line: vec3f) -> vec3f {
    return vector - line * select(0.0, dot(line, vector), slides(kind));
}

// The impulse at the anchors, and the angular impulse beside it.
fn joint_total(own: Joint, directions: Directions) -> mat2x3f {
    let moment = directions.frame * own.moment + directions.turning[2] * impulse_of(own.turn);
    if own.kind == JOINT_BALL {
        return mat2x3f(own.impulse, moment + directions.turning[1] * impulse_of(own.travel));
    }
    return mat2x3f(held_part(own.kind, own.impulse, directions.line) + directions.line * impulse_of(own.travel), moment);
}

// The sizes of those two, if their parts are at right angles.
fn joint_load(own: Joint) -> vec2f {
    let travel = select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), own.kind == JOINT_BALL) * impulse_of(own.travel);
    return sqrt(vec2f(square(own.impulse), square(own.moment) + impulse_of(own.turn) * impulse_of(own.turn)) + travel * travel);
}

// A ball joint's friction, as a damper that gives all of it at this relative spin: the inverse of its strength.
fn friction_give(friction: f32, spin: vec3f) -> f32 {
    return length(spin) / max(friction * params.h, 1e-20);
}

// Its load over its strength.
fn overload_of(own: Joint, directions: Directions) -> f32 {
    let whole = joint_total(own, directions);
    let strengths = max(vec2f(own.max_force, own.max_torque) * params.h, vec2f(1e-20));
    if own.kind != JOINT_BOND {
        return max(length(whole[0]) / strengths.x, length(whole[1]) / strengths.y);
    }
    let force = whole[0] * directions.frame;
    let torque = own.moment / own.bond_radius;
    let shear = length(force.xy) + 2.0 * abs(torque.z) - BOND_FRICTION * max(force.z, 0.0);
    return max(4.0 * length(torque.xy) - force.z, shear) / strengths.x;
}

fn broken(own: Joint) -> Joint {
    var after = own;
    after.flags |= JOINT_BROKEN;
    after.last_load = joint_load(own).x;
    after.impulse = ZERO;
    after.moment = ZERO;
    after.turn = let_go(own.turn);
    after.travel = let_go(own.travel);
    return after;
}

// The moment about the centre of a unit impulse along each column.
fn levers_of(arm: vec3f, rows: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(arm, rows[0]), cross(arm, rows[1]), cross(arm, rows[2]));
}

// A symmetric matrix, inverted one row after another. A row that locks or earlier rows leave no motion is skipped.
struct Rows {
    columns: mat3x3f,
    masses: vec3f,
}

// Rows whose pivots have been raised to a least value, and what that adds to the matrix's diagonal.
struct SoftRows {
    rows: Rows,
    give: vec3f,
}

// A pivot's mass, and what is added to raise it to `spring`.
// If both are below the rounding error, and `spring` is not zero, it is raised to WEAK_GIVE times the error.
fn raised(pivot: f32, rounding: f32, spring: f32) -> vec2f {
    let least = select(spring, WEAK_GIVE * rounding, spring > 0.0 && max(pivot, spring) <= rounding);
    // Far below zero, it is all rounding, and says nothing of what holds the row.
    let counts = max(pivot, least) > rounding && pivot > -rounding;
    return vec2f(select(0.0, reciprocal(max(pivot, least)), counts), max(least - max(pivot, 0.0), 0.0));
}

// A pivot that is not above its floor is taken for rounding.
fn softened(m: mat3x3f, floors: vec3f, least: f32) -> SoftRows {
    // Each pivot is a quadratic form, in which the errors of its column count only to second order.
    let first = raised(m[0].x, floors.x, least);
    let y = vec3f(-m[0].y * first.x, 1.0, 0.0);
    let second = raised(dot(y, m * y) + y.x * y.x * first.y, floors.y, least);
    let z = vec3f(-m[0].z * first.x, 0.0, 1.0) - y * ((m * y).z * second.x);
    let third = raised(dot(z, m * z) + z.x * z.x * first.y + z.y * z.y * second.y, floors.z, least);
    return SoftRows(Rows(mat3x3f(IDENTITY[0], y, z), vec3f(first.x, second.x, third.x)), vec3f(first.y, second.y, third.y));
}

fn eliminated(m: mat3x3f, floors: vec3f) -> Rows {
    return softened(m, floors, 0.0).rows;
}

fn inverse_of(rows: Rows) -> mat3x3f {
    return rows.columns * symmetric(rows.masses, ZERO) * transpose(rows.columns);
}
