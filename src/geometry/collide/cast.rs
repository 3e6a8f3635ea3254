//! Where a piece at the origin, moved along a line, first touches another.

use glam::Vec3;

use super::{Cylinder, Facet, Piece, Query, find_gap};
use crate::layout::*;

#[derive(Debug, Clone, Copy)]
pub struct Touch {
    /// Minus the depth, if they overlap at the start.
    pub distance: f32,
    /// From `b` toward `a`.
    pub normal: Vec3,
    /// On `b`.
    pub point: Vec3,
}

/// Lengths within `tolerance` count as zero. What touches at the start is hit only by going further in.
pub fn cast(a: &Piece, b: &Piece, direction: Vec3, reach: f32, tolerance: f32) -> Option<Touch> {
    let is_ray = a.kind == SPHERE && a.radius == 0.0;
    let touch = match b.kind {
        _ if b.buries(Vec3::Y * tolerance) => advance(a, b, direction, reach, 0.0),
        TRIANGLE if is_ray => ray_and_triangle(b, direction, tolerance),
        BOX | HULL if is_ray => ray_and_faces(b.facets(), direction, tolerance),
        _ => advance(a, b, direction, reach, tolerance),
    };
    touch.filter(|touch| touch.distance <= reach)
}

/// Where a ray straight down from the origin meets a plane, a cylinder or a polytope from outside.
pub fn under_foot(b: &Piece, tolerance: f32) -> Option<Touch> {
    let touch = match b.kind {
        PLANE => {
            let (normal, distance) = (b.map.y_axis, -b.map.y_axis.dot(b.position) / b.map.y_axis.y.max(1e-9));
            (normal.y > 1e-3).then_some(Touch { distance, normal, point: Vec3::NEG_Y * distance })
        }
        TRIANGLE => ray_and_triangle(b, Vec3::NEG_Y, tolerance),
        CYLINDER => ray_and_faces(Cylinder::of(b).facets_on(Vec3::ZERO, Vec3::NEG_Y), Vec3::NEG_Y, tolerance),
        _ => level_top(b).or_else(|| ray_and_faces(b.facets(), Vec3::NEG_Y, tolerance)),
    };
    touch.filter(|touch| touch.distance > 0.0)
}

/// A short cut for the commonest floor: an upright box whose top is right under the origin.
#[inline]
fn level_top(b: &Piece) -> Option<Touch> {
    let is_over = |axis: Vec3| axis.y == 0.0 && axis.dot(b.position).abs() < axis.length_squared();
    let distance = -b.position.y - b.map.y_axis.y.abs();
    let is_hit = b.kind == BOX && is_over(b.map.x_axis) && is_over(b.map.z_axis) && distance > 0.0;
    is_hit.then_some(Touch { distance, normal: Vec3::Y, point: Vec3::NEG_Y * distance })
}

fn ray_and_triangle(b: &Piece, direction: Vec3, tolerance: f32) -> Option<Touch> {
    let facet = b.facet_toward(-direction);
    let (height, descent) = (-facet.normal.dot(facet.corner), -facet.normal.dot(direction));
    if height < -tolerance || descent < 1e-9 {
        return None;
    }
    let distance = height.max(0.0) / descent;
    let point = direction * distance;
    let within = |(tail, along): (Vec3, Vec3)| facet.normal.cross(along).normalize().dot(point - tail) >= -tolerance;
    b.sides(&facet).all(within).then_some(Touch { distance, normal: facet.normal, point })
}

/// The ray is inside from the last face that it enters to the first that it leaves.
fn ray_and_faces<'a>(facets: impl IntoIterator<Item = Facet<'a>>, direction: Vec3, tolerance: f32) -> Option<Touch> {
    let (mut enters, mut leaves, mut entry, mut nearest) = (-HUGE, HUGE, (Vec3::Y, -HUGE), (Vec3::Y, -HUGE));
    for facet in facets {
        let (height, descent) = (-facet.normal.dot(facet.corner), -facet.normal.dot(direction));
        if height > nearest.1 {
            nearest = (facet.normal, height);
        }
        if descent <= 1e-9 {
            leaves = leaves.min((height - tolerance) / descent.min(-1e-9));
        } else if height / descent > enters {
            (enters, entry) = (height / descent, (facet.normal, height));
        }
    }
    if nearest.1 < -tolerance {
        return Some(Touch { distance: nearest.1, normal: nearest.0, point: -nearest.0 * nearest.1 });
    }
    let distance = enters.max(0.0);
    (entry.1 >= -tolerance && distance <= leaves).then_some(Touch {
        distance,
        normal: entry.0,
        point: direction * distance,
    })
}

/// Moves up to the plane that parts them, again and again: Newton's method on a convex distance.
fn advance(a: &Piece, b: &Piece, direction: Vec3, reach: f32, tolerance: f32) -> Option<Touch> {
    let mut distance = 0.0;
    for step in 0..CAST_STEPS {
        let gap = find_gap(a, &b.moved(-direction * distance), Query { limit: HUGE, slop: tolerance, seed: 0 });
        let (normal, point) = (gap.normal, gap.point + direction * distance);
        if step == 0 && gap.separation < -tolerance {
            return Some(Touch { distance: gap.separation, normal, point });
        }
        let closing = -direction.dot(normal);
        if closing <= 1e-6 || reach == 0.0 {
            return None;
        }
        if gap.separation <= tolerance + ROUNDING * distance {
            return Some(Touch { distance: (distance + gap.separation / closing.max(0.1)).max(0.0), normal, point });
        }
        distance += gap.separation / closing;
        if distance > reach {
            return None;
        }
    }
    None
}
