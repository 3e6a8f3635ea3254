// What both of the joints' solvers share. `frame` is a joint's axes on `b`, and `gap` goes from b's anchor to a's.

import package::core::math::{IDENTITY, PI, UP, ZERO, angle_of, reciprocal, symmetric, unit_or};

// The direction along which a distance joint, or a broken bond, acts.
fn joint_line(own: Joint, frame: mat3x3f, gap: vec3f) -> vec3f {
    return select(frame[2], unit_or(gap, UP), own.kind == JOINT_DISTANCE);
}

// The impulse at the anchors, and the angular impulse beside it.
fn joint_total(own: Joint, frame: mat3x3f, gap: vec3f) -> mat2x3f {
    if own.kind == JOINT_HINGE {
        return mat2x3f(own.impulse, frame * (own.moment + vec3f(0.0, 0.0, own.motor_impulse + own.limit_impulse)));
    }
    return mat2x3f(own.impulse + joint_line(own, frame, gap) * own.limit_impulse, frame * own.moment);
}

// The sizes of those two.
fn joint_load(own: Joint) -> vec2f {
    let whole = joint_total(own, IDENTITY, UP);
    return vec2f(length(whole[0]), length(whole[1]));
}

// Within half a turn of the middle of its limits. `twist` is a's axes in b's.
fn hinge_angle(own: Joint, twist: vec4f) -> f32 {
    let middle = (own.low + own.high) / 2.0;
    let half_turn = twist.zw * inverseSqrt(max(dot(twist.zw, twist.zw), 1e-30));
    let turns = (2.0 * angle_of(half_turn.y, half_turn.x) - middle) / (2.0 * PI);
    return middle + 2.0 * PI * (turns - floor(turns + 0.5));
}

// Its load over its strength.
fn overload_of(own: Joint, frame: mat3x3f, gap: vec3f) -> f32 {
    let whole = joint_total(own, frame, gap);
    let strengths = max(vec2f(own.max_force, own.max_torque) * params.h, vec2f(1e-20));
    if own.kind != JOINT_BOND {
        return max(length(whole[0]) / strengths.x, length(whole[1]) / strengths.y);
    }
    let force = whole[0] * frame;
    let torque = own.moment / own.bond_radius;
    let shear = length(force.xy) + 2.0 * abs(torque.z) - BOND_FRICTION * max(force.z, 0.0);
    return max(4.0 * length(torque.xy) - force.z, shear) / strengths.x;
}

fn broken(own: Joint) -> Joint {
    var after = own;
    after.flags |= JOINT_BROKEN;
    after.impulse = ZERO;
    after.moment = ZERO;
    after.motor_impulse = 0.0;
    after.limit_impulse = 0.0;
    return after;
}

// The least speed away from a limit with `room` left: it may be reached in a substep, and once it is passed, `rate`
// times the excess brings it back.
fn least_speed(room: f32, rate: f32) -> f32 {
    return select(min(-room * rate, MAX_JOINT_SPEED), -room / params.h, room > 0.0);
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

// A pivot's mass, and what is added to it.
fn raised(pivot: f32, rounding: f32, least: f32) -> vec2f {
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
