// A pair, with what the narrowphase needs to know of its bodies.

import package::collide::piece::{Piece, part_row, piece_of, piece_seen_from};
import package::core::buffers::{bodies, motions};
import package::core::manifold::moved_by;
import package::core::math::{ZERO, compose, shortened, square};
import package::core::motion::{pair_size, relative_to, rotation_of, rounded_length, slack_in, start_velocity, sweeping_spin, swing_of};

// How far a pair may close in some time.
struct Approach {
    // How far `a` will move against `b` if nothing stops it.
    travel: vec3f,
    swing: f32,
    margin: f32,
}

struct PairContext {
    pair: Pair,
    a: Body,
    b: Body,
    size: f32,
    // In the time that its contact must last: a step, or if it is tracked, a substep.
    own: Approach,
    step: Approach,
    // How far `a` has been turned on. Half way, its points move along the chords of their arcs.
    lead: vec3f,
}

// Within a solve, which is when `pass_index` is not zero, a body is where its motion so far has taken it.
fn body_now(slot: u32) -> Body {
    var body = bodies[slot];
    if has(motions[slot].flags, flag(pass_index > 0u, MOVING)) {
        body.offset += motions[slot].shift;
        body.rotation = compose(rotation_of(motions[slot]), body.rotation);
        // Its input set its velocity when the step began, and does not again.
        body.flags &= ~DRIVEN;
    }
    return body;
}

// With `may_track`, the pair becomes tracked if it needs to be.
fn context_of(pair: Pair, may_track: bool) -> PairContext {
    var context = PairContext(pair, body_now(pair.a), body_now(pair.b), 0.0, Approach(), Approach(), ZERO);
    context.size = pair_size(context.a, context.b);
    context.step = approach_in(context, params.dt);
    context.own = context.step;
    let carried = select(ZERO, sweeping_spin(context.b, motions[pair.b].angular), carries(context));
    var time = select(params.dt, 0.0, has(pair.flags, PAIR_ZONE));
    if has(pair.flags, PAIR_TRACKED) || (may_track && needs_tracking(context)) {
        // It is taken as a body that carries `a` sees it.
        time = params.h;
        context.pair.flags |= PAIR_TRACKED;
        context.own = approach_in(context, time);
        context.own.travel -= cross(carried, relative_to(context.a, context.b)) * time;
    }
    // A thin body that turned any further might pass what it is about to hit.
    context.lead = shortened(sweeping_spin(context.a, motions[pair.a].angular - carried) * (time / 2.0), context.size / context.a.outer);
    // For so small an angle, half of it is as good as its tangent.
    context.a.rotation = compose(normalize(vec4f(context.lead / 2.0, 1.0)), context.a.rotation);
    return context;
}

// Whether `b` is so large that it carries `a` round as it turns.
fn carries(context: PairContext) -> bool {
    return has(context.b.flags, MOVING) && context.b.kind >= BOX && context.b.outer > 2.0 * context.a.outer;
}

fn approach_in(context: PairContext, time: f32) -> Approach {
    let a = motions[context.pair.a];
    let b = motions[context.pair.b];
    let travel = (start_velocity(context.a, a) - start_velocity(context.b, b)) * time;
    let margin = MARGIN * context.size + slack_in(context.a, a, time) + slack_in(context.b, b, time);
    return Approach(travel, swing_of(context.a, a, time) + swing_of(context.b, b, time), margin);
}

// Whether a manifold that is found now would be wrong before the step ends.
fn needs_tracking(context: PairContext) -> bool {
    let a = context.a;
    let b = context.b;
    // An arc of θ about an arm r leaves its tangent by r θ² / 2.
    let arm_b = min(b.outer - b.radius, length(relative_to(b, a)) + a.outer);
    let curve = square(sweeping_spin(a, motions[context.pair.a].angular)) * (a.outer - a.radius)
        + square(sweeping_spin(b, motions[context.pair.b].angular)) * arm_b;
    let turns = curve * params.dt * params.dt / 2.0 > TRACKED_CURVE * context.size;
    let is_flung = carries(context) && square(motions[context.pair.b].angular) * arm_b > TRACKED_PULL;
    // A ball meets a lone plane in the same way wherever it is.
    let is_simple = a.kind == SPHERE && b.kind == PLANE && !has(params.flags, WITH_SEAMS);
    let is_fast = has(context.pair.flags, PAIR_ANCHORED) && !is_simple && length(context.step.travel) > TRACKED_TRAVEL * context.size;
    // An arcade bounce is worked out from the manifold of the step's start.
    return (turns || is_fast || is_flung) && !has(a.flags | b.flags, BOUNCY);
}

// The pieces are placed with `a`'s centre at the start of the step as the origin.
fn piece_a(context: PairContext, time: f32) -> Piece {
    return piece_of(context.a, part_row(context.a, context.pair.flags >> OWN_SHIFT), context.own.travel * time);
}

fn piece_b(context: PairContext) -> Piece {
    return piece_seen_from(context.b, context.pair.part, context.a);
}

// A length of `share` of the pair's size, or more where rounding is coarse.
fn tolerance_of(context: PairContext, share: f32) -> f32 {
    return share * context.size + ROUNDING * (context.a.outer + rounded_length(context.b, length(relative_to(context.b, context.a))));
}

fn closing_of(approach: Approach, normal: vec3f) -> f32 {
    return max(-dot(approach.travel, normal), 0.0);
}

// The widest gap that needs a contact. A body may be deflected into anchored things from any direction.
fn reach_of(context: PairContext, approach: Approach, normal: vec3f) -> f32 {
    let anchored = has(context.pair.flags, PAIR_ANCHORED);
    return approach.margin + select(closing_of(approach, normal), length(approach.travel), anchored);
}

fn close_flag(context: PairContext, axis: Axis) -> u32 {
    return flag(axis.separation < TOUCH * context.size + closing_of(context.step, axis.normal) + context.step.swing, PAIR_CLOSE);
}

// An old contact, with its separations, grip and drift brought up to date by the last step's motion.
fn followed(context: PairContext, old: Manifold) -> Manifold {
    let a = motions[context.pair.a];
    let b = motions[context.pair.b];
    let since = moved_by(old, mat2x3f(a.shift, a.delta_rotation), mat2x3f(b.shift, b.delta_rotation));
    let extent = select(context.a.outer, min(context.a.outer, context.b.outer), has(context.b.flags, DYNAMIC));
    var manifold = old;
    manifold.separations += since.opened;
    manifold.grip -= since.slipped;
    manifold.drift += length(since.shift) + (length(a.delta_rotation) + length(b.delta_rotation)) * extent;
    return manifold;
}
