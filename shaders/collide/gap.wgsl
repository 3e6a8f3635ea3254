// The gap between any two pieces, now and along a path.

import package::collide::boxes::two_boxes;
import package::collide::curved::with_cylinder;
import package::collide::piece::{Gap, Piece, buries, is_cylinder, is_round, moved, over_face, top_normal};
import package::collide::polytopes::two_polytopes;
import package::collide::round::{round_and_polytope, two_round};

// What a search for a gap needs beside the pieces.
struct Query {
    // Any gap wider than this will do.
    limit: f32,
    // An axis must be this much better to be chosen over a face of b.
    slop: f32,
    // Picks a direction for pieces whose centres coincide.
    seed: u32,
}

struct Sweep {
    first: Gap,
    // The last gap, or for a miss the first, and the share of the path at which it holds.
    gap: Gap,
    time: f32,
    missed: bool,
}

// The same gap with a and b exchanged.
fn reversed(gap: Gap) -> Gap {
    return Gap(-gap.normal, gap.separation, gap.point + gap.normal * gap.separation, false);
}

fn find_gap(a: Piece, b: Piece, query: Query) -> Gap {
    let is_buried = buries(b, a.position);
    if b.kind == PLANE || is_buried {
        return over_face(a, select(b.map[1], top_normal(b), is_buried), b.position);
    }
    if is_cylinder(a) || is_cylinder(b) {
        return with_cylinder(a, b, query);
    }
    if is_round(a) && is_round(b) {
        return two_round(a, b, query.seed);
    }
    // A particle is round, so its kernels are spared the rest.
    @if(FOR_PARTICLES) return round_and_polytope(a, b, query);
    @if(!FOR_PARTICLES) return gap_with_polytope(a, b, query);
}

// At least one of them is a polytope.
fn gap_with_polytope(a: Piece, b: Piece, query: Query) -> Gap {
    if is_round(a) || is_round(b) {
        // One call serves both orders, since each call is compiled as a copy.
        var rounded = a;
        var polytope = b;
        if is_round(b) {
            rounded = b;
            polytope = a;
        }
        let gap = round_and_polytope(rounded, polytope, query);
        if is_round(b) {
            return reversed(gap);
        }
        return gap;
    }
    if !HAS_HULLS || (a.kind == BOX && b.kind == BOX) {
        return two_boxes(a, b, query);
    }
    return two_polytopes(a, b, query);
}

// Moves a along `travel` up to the gap's plane, again and again, until they touch or the path is clear
// (conservative advancement).
fn sweep(a: Piece, b: Piece, travel: vec3f, query: Query) -> Sweep {
    var found = Sweep();
    for (var i = 0u;; i++) {
        found.gap = find_gap(moved(a, travel * found.time), b, query);
        if i == 0u {
            found.first = found.gap;
        }
        let closing = -dot(travel, found.gap.normal);
        let apart = found.gap.separation > query.slop;
        if found.missed {
            break;
        }
        if i > 0u && apart && closing <= 0.0 {
            // Finding the first gap again spares the registers that would hold it.
            found.missed = true;
            found.time = 0.0;
            continue;
        }
        // A plane that is only just out of reach would stop a body that speeds up, though nothing is there.
        let is_clear = closing * (1.0 + SWEEP_SPARE - found.time) <= found.gap.separation + query.slop;
        if i == SWEEP_STEPS || !apart || is_clear || found.time == 1.0 {
            break;
        }
        found.time = min(found.time + (found.gap.separation - query.slop / 2.0) / closing, 1.0);
    }
    return found;
}
