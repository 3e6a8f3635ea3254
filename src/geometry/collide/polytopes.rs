//! The gap between any two polytopes, from the separating axes of their faces and of their crossing edges.

use glam::Vec3;

use super::{Gap, Piece, Query, over_face, wide::Best};
use crate::{
    geometry::{lanes::*, math::closest_points},
    layout::*,
};

pub fn two_polytopes(a: &Piece, b: &Piece, query: Query) -> Gap {
    let mut best = widest_face(a, b, -HUGE).expect("a face pushes");
    if best.separation > query.limit {
        return best;
    }
    best = widest_face(b, a, best.separation + query.slop).map_or(best, Gap::reversed);
    if best.separation > query.limit {
        return best;
    }
    in_lanes!(simd => widest_crossing(simd, a, b, best.separation + query.slop)).unwrap_or(best)
}

/// The widest gap over a face of `b`, if one is wider than `to_beat`.
pub fn widest_face(a: &Piece, b: &Piece, to_beat: f32) -> Option<Gap> {
    let (normal, corner) = in_lanes!(simd => find_widest_face(simd, a, b, to_beat))?;
    Some(over_face(a, normal, corner))
}

#[inline(always)]
fn find_widest_face<S: Simd>(simd: S, a: &Piece, b: &Piece, to_beat: f32) -> Option<(Vec3, Vec3)> {
    let (mut best, mut face) = (Best { score: to_beat }, None);
    for first in (0..b.faces().len()).step_by(LANES) {
        let (normals, corners) = (b.normals(simd, first), b.face_corners(simd, first));
        let heights = normals.dot(Vectors::splat(simd, a.position) - corners);
        // The sphere inside `a` bounds the gap, and rules out most faces at once.
        let mut may_win = (heights - a.inner).simd_gt(best.score);
        if b.kind == TRIANGLE {
            // It pushes toward the side that `a` is on.
            let side = if b.map.z_axis.dot(a.position - b.position) >= 0.0 { b.map.z_axis } else { -b.map.z_axis };
            may_win &= normals.dot(Vectors::splat(simd, side)).simd_gt(0.0);
        }
        if may_win.any_true() {
            let gaps = heights - a.moved(-a.position).reaches(simd, -normals);
            if let Some(lane) = best.improve(may_win.select(gaps, Reals::splat(simd, -HUGE))) {
                face = Some((normals.lane(lane), corners.lane(lane)));
            }
        }
    }
    face
}

/// Eight edges of `a`, in place, with the unit normals of their two faces summed.
#[derive(Clone, Copy)]
struct Placed<S: Simd> {
    tail: Vectors<S>,
    along: Vectors<S>,
    outward: Vectors<S>,
    /// `along` and the two normals, as `b`'s stored areas and edges meet them.
    seen: [Vectors<S>; 3],
    may_win: Flags<S>,
}

#[inline(always)]
fn place_edges<S: Simd>(simd: S, a: &Piece, b: &Piece, first: usize, to_beat: f32) -> Option<Placed<S>> {
    let (edges, cofactors) = (a.wide_edges(simd, first), a.cofactors());
    let (tail, along) = (edges.tail.mapped(a.map) + Vectors::splat(simd, a.position), edges.along.mapped(a.map));
    let (left, right) = (edges.left.mapped(cofactors).normalized(), edges.right.mapped(cofactors).normalized());
    // The same bound as for faces, on the gaps along all the normals between `left` and `right`.
    let toward = Vectors::splat(simd, b.position) - tail;
    let across = toward.cross(along);
    let is_between = across.dot(left).simd_ge(0.0) & across.dot(right).simd_le(0.0);
    let distance = (across.dot(across) / along.dot(along)).sqrt();
    let to_centre = is_between.select(distance, toward.dot(left).at_least(toward.dot(right)));
    let is_there = Flags::from_bitmask(simd, (1 << (a.packed_edges().len() - first).min(LANES)) - 1);
    let may_win = is_there & (to_centre - b.inner).simd_gt(to_beat);
    if !may_win.any_true() {
        return None;
    }
    let stored = b.map.transpose();
    let seen = [along.mapped(b.cofactors().transpose()), left.mapped(stored), right.mapped(stored)];
    Some(Placed { tail, along, outward: left + right, seen, may_win })
}

/// The widest gap between two edges that are both outermost along their common normal. Each edge's normals lie on an
/// arc between those of its faces, and the two arcs must cross (Gregorius 2013).
#[inline(always)]
fn widest_crossing<S: Simd>(simd: S, a: &Piece, b: &Piece, to_beat: f32) -> Option<Gap> {
    /// Batches of `a`'s edges that are tried against each batch of `b`'s, once that has been read.
    const GROUP: usize = 4;
    let (mut best, mut crossing, count) = (Best { score: to_beat }, None, a.packed_edges().len());
    for start in (0..count).step_by(GROUP * LANES) {
        let mut group = [None; GROUP];
        for (placed, first) in group.iter_mut().zip((start..count).step_by(LANES)) {
            *placed = place_edges(simd, a, b, first, best.score);
        }
        if group.iter().all(Option::is_none) {
            continue;
        }
        for first in (0..b.packed_edges().len()).step_by(LANES) {
            let theirs = b.wide_edges(simd, first);
            let their_along = theirs.along.mapped(b.map);
            let their_tail = theirs.tail.mapped(b.map) + Vectors::splat(simd, b.position);
            for ours in group.iter().flatten() {
                for lane in set_lanes(ours.may_win) {
                    let [along, left, right] = &ours.seen;
                    let (along, left, right) = (along.spread(lane), left.spread(lane), right.spread(lane));
                    let (into_left, into_right) = (along.dot(theirs.left), -along.dot(theirs.right));
                    let crosses = (theirs.along.dot(left) * theirs.along.dot(right)).simd_le(0.0)
                        & (into_left * into_right).simd_ge(0.0);
                    if !crosses.any_true() {
                        continue;
                    }
                    let (tail, along) = (ours.tail.spread(lane), ours.along.spread(lane));
                    let across = their_along.cross(along);
                    let square = across.dot(across);
                    let is_skew = square.simd_gt(1e-6 * along.dot(along) * their_along.dot(their_along));
                    let scale = 1.0 / square.sqrt();
                    let normals = across * (into_left + into_right).simd_lt(0.0).select(-scale, scale);
                    let counts = crosses & is_skew & normals.dot(ours.outward.spread(lane)).simd_lt(0.0);
                    let gaps = counts.select(normals.dot(tail - their_tail), Reals::splat(simd, -HUGE));
                    if let Some(at) = best.improve(gaps) {
                        let ours = (ours.tail.lane(lane), ours.along.lane(lane));
                        crossing = Some((normals.lane(at), ours, (their_tail.lane(at), their_along.lane(at))));
                    }
                }
            }
        }
    }
    let (normal, (p, d), (q, e)) = crossing?;
    Some(Gap { normal, separation: best.score, point: closest_points(p, d, q, e).1, on_face: false })
}
