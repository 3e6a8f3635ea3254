// A pair, with what the narrowphase needs to know of its bodies.

import package::collide::piece::{Piece, part_row, piece_of};
import package::core::buffers::{bodies, motions};
import package::core::math::tangents;
import package::core::motion::{pair_size, relative_to, slack_of, swing_of, travel_of};

struct PairContext {
    pair: Pair,
    a: Body,
    b: Body,
    size: f32,
    // How far `a` will move against `b` in this step if nothing stops it.
    travel: vec3f,
    swing: f32,
    margin: f32,
}

fn context_of(pair: Pair) -> PairContext {
    let a = bodies[pair.a];
    let b = bodies[pair.b];
    let motion_a = motions[pair.a];
    let motion_b = motions[pair.b];
    let size = pair_size(a, b);
    let travel = travel_of(a, motion_a) - travel_of(b, motion_b);
    let swing = swing_of(a, motion_a) + swing_of(b, motion_b);
    return PairContext(pair, a, b, size, travel, swing, MARGIN * size + slack_of(a, motion_a) + slack_of(b, motion_b));
}

// The pieces are placed with `a`'s centre at the start of the step as the origin.
fn piece_a(context: PairContext, time: f32) -> Piece {
    return piece_of(context.a, part_row(context.a, context.pair.flags >> OWN_SHIFT), context.travel * time);
}

fn piece_b(context: PairContext) -> Piece {
    return piece_of(context.b, context.pair.part, relative_to(context.b, context.a));
}

// A length of `share` of the pair's size, or more where rounding is coarse.
fn tolerance_of(context: PairContext, share: f32) -> f32 {
    let apart = select(length(relative_to(context.b, context.a)), 0.0, context.b.kind == PLANE);
    return share * context.size + ROUNDING * (context.a.outer + apart);
}

fn closing_of(context: PairContext, normal: vec3f) -> f32 {
    return max(-dot(context.travel, normal), 0.0);
}

// The widest gap that needs a contact. A body may be deflected into anchored things from any direction.
fn reach_of(context: PairContext, normal: vec3f) -> f32 {
    let anchored = has(context.pair.flags, PAIR_ANCHORED);
    return context.margin + select(closing_of(context, normal), length(context.travel), anchored);
}

fn close_flag(context: PairContext, axis: Axis) -> u32 {
    return flag(axis.separation < TOUCH * context.size + closing_of(context, axis.normal) + context.swing, PAIR_CLOSE);
}

// An old contact, with its separations, grip and drift brought up to date by the last step's motion.
fn followed(context: PairContext, old: Manifold) -> Manifold {
    let a = motions[context.pair.a];
    let b = motions[context.pair.b];
    let shift = a.shift + cross(a.delta_rotation, old.anchor_a) - b.shift - cross(b.delta_rotation, old.anchor_b);
    let tilt = (a.delta_rotation - b.delta_rotation) * tangents(old.normal);
    let extent = select(context.a.outer, min(context.a.outer, context.b.outer), has(context.b.flags, DYNAMIC));
    var manifold = old;
    manifold.separations += dot(old.normal, shift) - old.u * tilt.y + old.v * tilt.x;
    manifold.grip -= vec3f(shift * tangents(old.normal), dot(old.normal, a.delta_rotation - b.delta_rotation));
    manifold.drift += length(shift) + (length(a.delta_rotation) + length(b.delta_rotation)) * extent;
    return manifold;
}
