// What a joint's impulses come to in world axes. `frame` is its axes on `b`, and `gap` goes from b's anchor to a's.

import package::core::math::{UP, unit_or};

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
