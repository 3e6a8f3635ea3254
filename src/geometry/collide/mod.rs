//! Geometry between two convex pieces: the direction that parts them, and where they touch.

mod boxes;
mod cast;
mod clip;
mod curved;
mod cylinder;
mod piece;
mod polytopes;
mod round;
#[cfg(test)]
mod tests;
mod triangle;
mod wide;

pub use cast::{Touch, cast, under_foot};
pub use clip::{Patch, clip};
pub use cylinder::Cylinder;
use glam::Vec3;
pub use piece::{Facet, Piece};

use crate::layout::*;

/// A plane that parts two pieces, or along which they overlap least.
#[derive(Debug, Clone, Copy)]
pub struct Gap {
    /// From `b` toward `a`.
    pub normal: Vec3,
    /// Exact along the normal, and so never more than the true distance.
    pub separation: f32,
    /// Where on `b` they are nearest.
    pub point: Vec3,
    /// Whether the normal is that of a face of `b`.
    pub on_face: bool,
}

impl Gap {
    /// With `a` and `b` exchanged.
    fn reversed(self) -> Self {
        let Self { normal, separation, point, .. } = self;
        Self { normal: -normal, separation, point: point + normal * separation, on_face: false }
    }
}

/// What a search for a gap needs beside the pieces.
#[derive(Clone, Copy)]
pub struct Query {
    /// Any gap wider than this will do.
    pub limit: f32,
    /// An axis must be this much better to be chosen over a face of `b`.
    pub slop: f32,
    /// Picks a direction for pieces whose centres coincide.
    pub seed: u32,
}

pub fn find_gap(a: &Piece, b: &Piece, query: Query) -> Gap {
    match (a.is_round(), b.is_round()) {
        _ if b.kind == PLANE => over_face(a, b.map.y_axis, b.position),
        _ if b.buries(a.position) => over_face(a, b.top_normal(), b.position),
        _ if a.kind == CYLINDER || b.kind == CYLINDER => curved::with_cylinder(a, b, query),
        (true, true) => round::two_round(a, b, query.seed),
        (true, false) => round::round_and_polytope(a, b, query),
        (false, true) => round::round_and_polytope(b, a, query).reversed(),
        _ if a.kind == BOX && b.kind == BOX => boxes::two_boxes(a, b, query),
        _ if a.kind == HULL && b.kind == TRIANGLE && !a.is_ground => triangle::hull_and_triangle(a, b, query),
        _ => polytopes::two_polytopes(a, b, query),
    }
}

/// The gap between `a` and the plane through `corner`.
#[inline]
pub fn over_face(a: &Piece, normal: Vec3, corner: Vec3) -> Gap {
    let lowest = a.support(-normal);
    let height = normal.dot(lowest - corner);
    Gap { normal, separation: height - a.radius, point: lowest - normal * height, on_face: true }
}

/// The separation of two pieces along a given direction from `b` toward `a`.
pub fn separation_along(a: &Piece, b: &Piece, normal: Vec3) -> f32 {
    -a.reach(-normal) - b.reach(normal)
}

/// Moves `a` along `travel` up to the gap's plane, again and again, until they touch or the path is clear
/// (conservative advancement). Returns the last gap and the share of `travel` at which it holds, or `None` for a miss.
#[inline]
pub fn sweep(a: &Piece, b: &Piece, first: Gap, travel: Vec3, query: Query) -> Option<(Gap, f32)> {
    let (mut gap, mut time) = (first, 0.0);
    for _ in 0..SWEEP_STEPS {
        let closing = -travel.dot(gap.normal);
        // A plane that is only just out of reach would stop a body that speeds up, though nothing is there.
        let is_clear = closing * (1.0 + SWEEP_SPARE - time) <= gap.separation + query.slop;
        if gap.separation <= query.slop || is_clear || time == 1.0 {
            break;
        }
        time = (time + (gap.separation - query.slop / 2.0) / closing).min(1.0);
        gap = find_gap(&a.moved(travel * time), b, query);
        if travel.dot(gap.normal) >= 0.0 && gap.separation > query.slop {
            return None;
        }
    }
    Some((gap, time))
}

/// The rounding error to allow in lengths between `a`, at the origin, and `b`.
#[inline]
pub fn rounding(a: &Body, b: &Body) -> f32 {
    ROUNDING * (a.outer + if b.kind == PLANE || b.kind == HEIGHTFIELD { b.width } else { b.relative_to(a).length() })
}
