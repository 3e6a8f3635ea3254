//! Gaps of spheres and capsules, whose cores are segments.

use glam::Vec3;

use super::{Gap, Piece, Query, over_face, separation_along};
use crate::{
    geometry::math::{closest_points, hash},
    layout::*,
};

pub fn two_round(a: &Piece, b: &Piece, seed: u32) -> Gap {
    let ((p, d), (q, e)) = (a.segment(), b.segment());
    let (on_a, on_b) = closest_points(p, d, q, e);
    let distance = on_a.distance(on_b);
    let normal = if distance > 1e-4 * a.radius { (on_a - on_b) / distance } else { any_across(d, e, seed) };
    Gap { normal, separation: distance - a.radius - b.radius, point: on_b + normal * b.radius, on_face: false }
}

/// A direction at right angles to two segments that meet, taken from `seed` where they leave a choice.
fn any_across(d: Vec3, e: Vec3, seed: u32) -> Vec3 {
    let bits = hash(seed);
    let random = Vec3::new((bits & 1023) as f32, (bits >> 10 & 1023) as f32, (bits >> 20 & 1023) as f32) - 511.5;
    let (longer, across) = (if d.length_squared() > e.length_squared() { d } else { e }, d.cross(e));
    if across.length_squared() > 1e-6 * d.length_squared() * e.length_squared() {
        across.normalize()
    } else {
        longer.cross(random).try_normalize().unwrap_or(random.normalize())
    }
}

pub fn round_and_polytope(a: &Piece, b: &Piece, query: Query) -> Gap {
    let faces = b.facets().filter(|facet| b.may_push(facet, a.position));
    let wider = |best: Gap, next: Gap| if next.separation > best.separation { next } else { best };
    let mut best = faces.map(|facet| over_face(a, facet.normal, facet.corner)).reduce(wider).expect("a face pushes");
    if best.separation > query.limit {
        return best;
    }
    let face_separation = best.separation + CURVED_SLOP * query.slop;
    let mut consider = |normal: Vec3, separation: f32, point: Vec3| {
        if separation > face_separation.max(best.separation) {
            best = Gap { normal, separation, point, on_face: false };
        }
    };
    let (p, d) = a.segment();
    let (mut nearest, mut least, mut along) = ((p, p), HUGE, Vec3::X);
    for edge in b.edges() {
        let (on_a, on_b) = closest_points(p, d, b.place(edge.tail), b.map * edge.along);
        if on_a.distance_squared(on_b) < least {
            (nearest, least, along) = ((on_a, on_b), on_a.distance_squared(on_b), b.map * edge.along);
        }
        // Only a core that passes through the polytope needs these.
        if face_separation < -a.radius + query.slop
            && let Some(normal) = b.normal_across(&edge, d)
        {
            consider(normal, normal.dot(p - on_b) - a.radius, on_b);
        }
    }
    if least.sqrt() > 1e-4 * a.radius {
        // Rounding tilts the normal along its edge, and a long edge makes much of that.
        let (between, tilt) = (nearest.0 - nearest.1, (nearest.0 - nearest.1).project_onto(along));
        let is_rounding = tilt.length() < (2.0 * ROUNDING * along.length()).min(0.1 * between.length());
        let normal = if is_rounding { between - tilt } else { between }.normalize();
        consider(normal, separation_along(a, b, normal), nearest.1);
    }
    best
}
