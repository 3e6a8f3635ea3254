//! The gap between two boxes, from their fifteen separating axes.

use glam::Vec3;

use super::{Gap, Piece, Query, over_face};
use crate::{
    geometry::{lanes::*, math::closest_points},
    layout::HUGE,
};

/// Each axis is across two of the boxes' half edges, of which `b`'s are 0 to 2 and `a`'s are 3 to 5. First come the
/// faces of `b`, then those of `a`, then the crossings.
#[rustfmt::skip]
const AXES: [[usize; 2]; 2 * LANES] = [
    [1, 2], [2, 0], [0, 1], [4, 5], [5, 3], [3, 4],
    [3, 0], [3, 1], [3, 2], [4, 0], [4, 1], [4, 2], [5, 0], [5, 1], [5, 2], [5, 2],
];

pub fn two_boxes(a: &Piece, b: &Piece, query: Query) -> Gap {
    in_lanes!(simd => find_gap(simd, a, b, query))
}

/// The separations along the axes from `first` on, and each axis from `b` toward `a`.
#[inline(always)]
fn measure<S: Simd>(simd: S, a: &Piece, b: &Piece, first: usize) -> (Reals<S>, Vectors<S>) {
    let edge = |index: usize| <[f32; 4]>::from(if index < 3 { b.map } else { a.map }.col(index % 3).extend(0.0));
    let one = Vectors::split(into_columns(simd, each_lane!(lane => edge(AXES[first + lane][0])))).0;
    let other = Vectors::split(into_columns(simd, each_lane!(lane => edge(AXES[first + lane][1])))).0;
    let across = one.cross(other);
    let (axes, is_skew) = (across.normalized(), across.dot(across).simd_gt(1e-6 * one.dot(one) * other.dot(other)));
    let (in_a, in_b) = (axes.mapped(a.map.transpose()), axes.mapped(b.map.transpose()));
    let widths = (in_a.x.abs() + in_a.y.abs() + in_a.z.abs()) + (in_b.x.abs() + in_b.y.abs() + in_b.z.abs());
    let between = axes.dot(Vectors::splat(simd, a.position - b.position));
    let separations = is_skew.select(between.abs() - widths, Reals::splat(simd, -HUGE));
    (separations, Vectors::select(between.simd_ge(0.0), axes, -axes))
}

#[inline(always)]
fn find_gap<S: Simd>(simd: S, a: &Piece, b: &Piece, query: Query) -> Gap {
    let widest = |separations: &[f32], lanes: std::ops::Range<usize>| {
        lanes.clone().fold(lanes.start, |best, next| if separations[next] > separations[best] { next } else { best })
    };
    let (separations, axes) = measure(simd, a, b, 0);
    let (of_b, of_a) = (widest(&*separations, 0..3), widest(&*separations, 3..6));
    let face = if separations[of_a] > separations[of_b] + query.slop { of_a } else { of_b };
    if separations[face] <= query.limit {
        let (more_separations, more_axes) = measure(simd, a, b, LANES);
        let all: [f32; 2 * LANES] = bytemuck::cast([*separations, *more_separations]);
        let crossing = widest(&all, 6..15);
        if all[crossing] > separations[face] + query.slop {
            let normal = if crossing < LANES { axes.lane(crossing) } else { more_axes.lane(crossing - LANES) };
            let [of_a, of_b] = AXES[crossing];
            let ((p, d), (q, e)) = (outermost_edge(a, of_a - 3, -normal), outermost_edge(b, of_b, normal));
            return Gap { normal, separation: all[crossing], point: closest_points(p, d, q, e).1, on_face: false };
        }
    }
    let (normal, separation) = (axes.lane(face), separations[face]);
    if face == of_b {
        over_face(a, normal, b.support(normal))
    } else {
        Gap { normal, separation, point: b.support(normal), on_face: false }
    }
}

/// Of the four edges along `axis`, the one farthest along `direction`.
#[inline]
fn outermost_edge(piece: &Piece, axis: usize, direction: Vec3) -> (Vec3, Vec3) {
    let corner = Vec3::select((piece.map.transpose() * direction).cmpge(Vec3::ZERO), Vec3::ONE, Vec3::NEG_ONE);
    let corner = Vec3::select(Vec3::AXES[axis].cmpgt(Vec3::ZERO), Vec3::NEG_ONE, corner);
    (piece.place(corner), 2.0 * (piece.map * Vec3::AXES[axis]))
}
