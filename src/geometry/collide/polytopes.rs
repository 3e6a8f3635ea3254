//! The gap between any two polytopes, from the separating axes of their faces and of their crossing edges.

use glam::Vec3;

use super::{Gap, Piece, Query, over_face, piece::Edge};
use crate::{geometry::math::closest_points, layout::HUGE};

pub fn two_polytopes(a: &Piece, b: &Piece, query: Query) -> Gap {
    let mut best = widest_face(a, b, -HUGE).expect("a face pushes");
    if best.separation > query.limit {
        return best;
    }
    best = widest_face(b, a, best.separation + query.slop).map_or(best, Gap::reversed);
    if best.separation > query.limit {
        return best;
    }
    widest_crossing(a, b, best.separation + query.slop).unwrap_or(best)
}

/// The widest gap over a face of `b`, if one is wider than `to_beat`.
pub fn widest_face(a: &Piece, b: &Piece, mut to_beat: f32) -> Option<Gap> {
    let mut best = None;
    for facet in b.facets().filter(|facet| b.may_push(facet, a.position)) {
        // The sphere inside `a` bounds the gap, and rules out most faces at once.
        if facet.normal.dot(a.position - facet.corner) - a.inner > to_beat {
            let gap = over_face(a, facet.normal, facet.corner);
            if gap.separation > to_beat {
                (to_beat, best) = (gap.separation, Some(gap));
            }
        }
    }
    best
}

/// The outward normals of the faces to the left and right of an edge.
#[inline]
fn face_normals(along: Vec3, [into_left, into_right]: [Vec3; 2]) -> (Vec3, Vec3) {
    (along.cross(into_left).normalize(), into_right.cross(along).normalize())
}

/// The same bound as for faces, on the gaps to `b` along all the normals of an edge of `a`.
#[inline]
pub fn bound_across(a: &Piece, edge: &Edge, b: &Piece) -> f32 {
    // A triangle's map is skewed, so the ways into its faces are not at right angles to the edge.
    let toward = (b.position - a.place(edge.tail)).reject_from(a.map * edge.along);
    let inward = a.inward(edge);
    let (left, right) = face_normals(a.map * edge.along, inward);
    let between_faces = inward.iter().all(|&inward| toward.dot(inward) <= 0.0);
    let to_centre = if between_faces { toward.length() } else { toward.dot(left).max(toward.dot(right)) };
    to_centre - b.inner
}

/// The widest gap between two edges that are both outermost along their common normal.
fn widest_crossing(a: &Piece, b: &Piece, mut to_beat: f32) -> Option<Gap> {
    let mut best = None;
    for edge in a.edges() {
        if bound_across(a, &edge, b) <= to_beat {
            continue;
        }
        let (tail, along) = (a.place(edge.tail), a.map * edge.along);
        let (left, right) = face_normals(along, a.inward(&edge));
        let stored = |direction: Vec3| b.map.transpose() * direction;
        let (stored_left, stored_right) = (stored(left), stored(right));
        for other in b.edges().filter(|other| other.along.dot(stored_left) * other.along.dot(stored_right) <= 0.0) {
            let Some(normal) = b.normal_across(&other, along) else { continue };
            let separation = normal.dot(tail - b.place(other.tail));
            if separation > to_beat && normal.dot(left + right) < 0.0 {
                let point = closest_points(tail, along, b.place(other.tail), b.map * other.along).1;
                (to_beat, best) = (separation, Some(Gap { normal, separation, point, on_face: false }));
            }
        }
    }
    best
}
