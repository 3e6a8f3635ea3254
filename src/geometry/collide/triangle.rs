//! The gap between a hull and a triangle. It tries the axes of `polytopes`, in the hull's own frame, where only the triangle
//! need be moved.

use glam::Vec3;

use super::{Gap, Piece, Query, over_face, wide::Best};
use crate::{
    geometry::{lanes::*, math::closest_points},
    layout::*,
};

pub fn hull_and_triangle(a: &Piece, b: &Piece, query: Query) -> Gap {
    let side = if b.map.z_axis.dot(a.position - b.position) >= 0.0 { b.map.z_axis } else { -b.map.z_axis };
    let face = over_face(a, side, b.position);
    if face.separation > query.limit {
        return face;
    }
    let (u, v, up, point) = (b.map.x_axis, b.map.y_axis, b.map.z_axis, face.point - b.position);
    let is_inside = u.cross(point).dot(up).min((v - u).cross(point - u).dot(up)).min(point.cross(v).dot(up)) >= 0.0;
    // The face then gives the true distance, which no other axis can pass.
    if is_inside && face.separation > -query.slop {
        return face;
    }
    let to_hull = a.map.transpose();
    let first = to_hull * (b.position - a.position);
    let (corners, up) = ([first, first + to_hull * u, first + to_hull * v], to_hull * up);
    let found = in_lanes!(simd => {
        let widest = widest_face(simd, a, corners, face.separation + query.slop);
        let separation = widest.map_or(face.separation, |gap| gap.separation);
        if separation > query.limit { widest } else { widest_crossing(simd, a, (corners, up), separation + query.slop).or(widest) }
    });
    found.map_or(face, |gap| Gap { normal: a.map * gap.normal, point: a.place(gap.point), ..gap })
}

#[inline(always)]
fn widest_face<S: Simd>(simd: S, a: &Piece, [p, q, r]: [Vec3; 3], to_beat: f32) -> Option<Gap> {
    let (mut best, mut normal) = (Best { score: to_beat }, None);
    for first in (0..a.faces().len()).step_by(LANES) {
        let (areas, corners) = (a.stored_areas(simd, first), a.stored_face_corners(simd, first));
        let least = areas.dot(Vectors::splat(simd, p)).at_most(areas.dot(Vectors::splat(simd, q)));
        let least = least.at_most(areas.dot(Vectors::splat(simd, r)));
        if let Some(lane) = best.improve((least - areas.dot(corners)) / areas.length()) {
            normal = Some(areas.lane(lane));
        }
    }
    let normal = -normal?.normalize();
    let farther = |one: Vec3, other: Vec3| if other.dot(normal) > one.dot(normal) { other } else { one };
    Some(Gap { normal, separation: best.score, point: farther(farther(p, q), r), on_face: false })
}

/// The corners run anticlockwise about `up`.
#[inline(always)]
fn widest_crossing<S: Simd>(simd: S, a: &Piece, ([p, q, r], up): ([Vec3; 3], Vec3), to_beat: f32) -> Option<Gap> {
    let (mut best, mut crossing) = (Best { score: to_beat }, None);
    let sides = [(p, q - p), (q, r - q), (r, p - r)];
    for first in (0..a.packed_edges().len()).step_by(LANES) {
        let edges = a.wide_edges(simd, first);
        for (tail, along) in sides {
            let side = Vectors::splat(simd, along);
            let (left, right) = (side.dot(edges.left), side.dot(edges.right));
            // Where those differ in sign, this is the one normal of the hull's edge that is at right angles to the side.
            let outward = edges.left * right.abs() + edges.right * left.abs();
            let faces_side = outward.dot(Vectors::splat(simd, along.cross(up))).simd_le(0.0);
            let across = edges.along.cross(side);
            let square = across.dot(across);
            let is_skew = square.simd_gt(edges.along.dot(edges.along) * (1e-6 * along.length_squared()));
            let scale = 1.0 / square.sqrt();
            let normals = across * across.dot(outward).simd_gt(0.0).select(-scale, scale);
            let gaps = normals.dot(edges.tail - Vectors::splat(simd, tail));
            let counts = (left * right).simd_le(0.0) & faces_side & is_skew;
            if let Some(lane) = best.improve(counts.select(gaps, Reals::splat(simd, -HUGE))) {
                crossing = Some((normals.lane(lane), edges.tail.lane(lane), edges.along.lane(lane), tail, along));
            }
        }
    }
    let (normal, p, d, q, e) = crossing?;
    Some(Gap { normal, separation: best.score, point: closest_points(p, d, q, e).1, on_face: false })
}
