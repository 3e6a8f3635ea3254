//! The gap between two boxes, from their fifteen separating axes.

use glam::{Mat3, Vec3};

use super::{Gap, Piece, Query, over_face};
use crate::{geometry::math::closest_points, layout::HUGE};

pub fn two_boxes(a: &Piece, b: &Piece, query: Query) -> Gap {
    let (between, from_a, from_b) = (a.position - b.position, a.map.transpose(), b.map.transpose());
    let measure = |axis: Vec3| {
        let widths = (from_a * axis).abs().element_sum() + (from_b * axis).abs().element_sum();
        (axis.dot(between).abs() - widths, if axis.dot(between) >= 0.0 { axis } else { -axis })
    };
    let units = |map: Mat3| [map.x_axis, map.y_axis, map.z_axis].map(Vec3::normalize);
    let (axes_a, axes_b) = (units(a.map), units(b.map));
    let widest = |axes: [Vec3; 3]| {
        axes.map(measure).into_iter().fold((-HUGE, Vec3::Y), |best, next| if next.0 > best.0 { next } else { best })
    };

    let (_, normal) = widest(axes_b);
    let mut best = over_face(a, normal, b.support(normal));
    let (separation, normal) = widest(axes_a);
    if separation > best.separation + query.slop {
        best = Gap { normal, separation, point: b.support(normal), on_face: false };
    }
    if best.separation > query.limit {
        return best;
    }

    let mut crossing = None;
    let mut to_beat = best.separation + query.slop;
    for (i, along_a) in axes_a.into_iter().enumerate() {
        for (j, along_b) in axes_b.into_iter().enumerate() {
            let across = along_a.cross(along_b);
            if across.length_squared() > 1e-6 {
                let (separation, normal) = measure(across.normalize());
                if separation > to_beat {
                    (to_beat, crossing) = (separation, Some((normal, i, j)));
                }
            }
        }
    }
    let Some((normal, i, j)) = crossing else { return best };
    let ((p, d), (q, e)) = (outermost_edge(a, i, -normal), outermost_edge(b, j, normal));
    Gap { normal, separation: to_beat, point: closest_points(p, d, q, e).1, on_face: false }
}

/// Of the four edges along `axis`, the one farthest along `direction`.
fn outermost_edge(piece: &Piece, axis: usize, direction: Vec3) -> (Vec3, Vec3) {
    let mut corner = Vec3::select((piece.map.transpose() * direction).cmpge(Vec3::ZERO), Vec3::ONE, Vec3::NEG_ONE);
    corner[axis] = -1.0;
    (piece.place(corner), 2.0 * piece.map.col(axis))
}
