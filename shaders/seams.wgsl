// Removes the false contacts that edges make where anchored shapes meet. `src/cpu/seams.rs` gives the reasoning.

import package::collide::piece::{
    Piece, facet_toward, is_round, lies_under, moved, over_face, separation_along, support,
};
import package::core::buffers::bodies;
import package::core::context::{close_flag, context_of, piece_a, piece_b, tolerance_of};
import package::core::math::ZERO;

@group(0) @binding(4) var<storage, read> offsets: array<u32>;
@group(0) @binding(5) var<storage, read_write> pairs: array<Pair>;
@group(0) @binding(6) var<storage, read_write> axes: array<Axis>;
// Each pair's verdict. Contacts are judged by each other, so none is changed until all are judged.
@group(0) @binding(7) var<storage, read_write> scratch: array<Verdict>;

struct Verdict {
    normal: vec3f,
    // KEEP, DROP, or the flag that goes with the new normal.
    kind: u32,
}

const KEEP = 0u;
const DROP = 1u;

fn is_anchored_contact(index: u32) -> bool {
    return (pairs[index].flags & (PAIR_ANCHORED | PAIR_CONTACT | PAIR_IDLE)) == (PAIR_ANCHORED | PAIR_CONTACT) && pairs[index].part < JOINT_PART;
}

// Faces come before edges, then the nearer: so two contacts never hide each other. Any comes before NONE.
fn outranks(first: u32, second: u32) -> bool {
    if second == NONE {
        return true;
    }
    let faces = has(pairs[first].flags, PAIR_FACING);
    if faces != has(pairs[second].flags, PAIR_FACING) {
        return faces;
    }
    let lead = axes[second].separation - axes[first].separation;
    return lead > 0.0 || (lead == 0.0 && first < second);
}

fn judge_seams(index: u32) {
    scratch[index] = judge(index);
}

fn judge(index: u32) -> Verdict {
    let pair = pairs[index];
    if !is_anchored_contact(index) || has(pair.flags, PAIR_REUSED) || bodies[pair.b].kind == PLANE {
        return Verdict();
    }
    let axis = axes[index];
    let context = context_of(pair, false);
    let a = piece_a(context, 0.0);
    let b = piece_b(context);
    let tolerance = tolerance_of(context, SEAM);
    let facing = has(pair.flags, PAIR_FACING);
    var hider = NONE;
    var ground = NONE;
    for (var other = offsets[pair.a]; other < offsets[pair.a + 1u]; other++) {
        let plane = axes[other];
        let other_faces = has(pairs[other].flags, PAIR_FACING);
        let likeness = dot(plane.normal, axis.normal);
        let keeps = select(likeness > SAME && !other_faces, likeness > ALIKE, facing);
        // Within a solve, only the tracked pairs are up to date.
        let is_sibling = !has(pairs[other].flags ^ pair.flags, ~((1u << OWN_SHIFT) - 1u) | flag(pass_index > 0u, PAIR_TRACKED));
        if keeps || !is_sibling || !is_anchored_contact(other) || !outranks(other, index) {
            continue;
        }
        if outranks(other, hider) && separation_along(a, b, plane.normal) >= plane.separation - tolerance {
            hider = other;
        }
        if outranks(other, ground) && other_faces && has(pairs[other].flags, PAIR_CLOSE) {
            ground = other;
        }
    }
    if hider != NONE {
        return level_face(a, b, axes[hider].normal, context.own.travel, tolerance);
    }
    if ground == NONE || facing || !has(pair.flags, PAIR_CLOSE) || is_round(b) {
        return Verdict();
    }
    return ramp_face(moved(a, context.own.travel * axis.time), b, axis.normal, axes[ground], tolerance);
}

// A hidden piece still bears its share if it has a face level with the plane and under the body.
fn level_face(a: Piece, b: Piece, up: vec3f, travel: vec3f, tolerance: f32) -> Verdict {
    if is_round(b) || a.kind == SPHERE {
        return Verdict(ZERO, DROP);
    }
    let facet = facet_toward(b, up);
    let under = lies_under(b, facet, a, tolerance) || lies_under(b, facet, moved(a, travel), tolerance);
    return Verdict(facet.normal, select(DROP, PAIR_FACE_ONLY, dot(facet.normal, up) > SAME && under));
}

// At the foot of a ramp, its edge and its slope are met at the same instant. The slope is the true contact.
fn ramp_face(a: Piece, b: Piece, normal: vec3f, ground: Axis, tolerance: f32) -> Verdict {
    let facet = facet_toward(b, ground.normal);
    let gentler = dot(facet.normal, ground.normal) > dot(normal, ground.normal) + 0.01;
    let clear = over_face(a, facet.normal, facet.corner).separation >= min(ground.separation, 0.0) - tolerance;
    return Verdict(facet.normal, flag(gentler && clear, PAIR_WHOLE_PLANE));
}

fn mend_seams(index: u32) {
    let verdict = scratch[index];
    if verdict.kind == DROP && has(pairs[index].flags, PAIR_TRACKED) {
        pairs[index].flags = (pairs[index].flags & ~PAIR_FACING) | PAIR_IDLE;
    } else if verdict.kind == DROP {
        pairs[index].flags &= ~(PAIR_CONTACT | PAIR_CLOSE | PAIR_FACING);
    } else if verdict.kind != KEEP {
        let context = context_of(pairs[index], false);
        let time = axes[index].time;
        let gap = over_face(piece_a(context, time), verdict.normal, support(piece_b(context), verdict.normal));
        let axis = Axis(gap.normal, gap.separation - time * dot(context.own.travel, gap.normal), gap.point, time);
        pairs[index].flags = (context.pair.flags & ~PAIR_CLOSE) | verdict.kind | close_flag(context, axis);
        axes[index] = axis;
    }
}
