//! The gap between a cylinder and any other piece. Each pair of features that may be nearest offers a normal, and the
//! one along which the pieces are farthest apart wins.

use glam::Vec3;

use super::{
    Cylinder, Gap, Piece, Query,
    cylinder::Tangency,
    over_face,
    polytopes::{bound_across, widest_face},
    separation_along,
};
use crate::layout::*;

pub fn with_cylinder(a: &Piece, b: &Piece, query: Query) -> Gap {
    let none = Gap { normal: Vec3::Y, separation: -HUGE, point: Vec3::ZERO, on_face: false };
    let favour = CURVED_SLOP * query.slop;
    let mut best = widest_flat(a, b, -HUGE).unwrap_or(none);
    best = widest_flat(b, a, best.separation + favour).map_or(best, Gap::reversed);
    if best.separation > query.limit {
        return best;
    }
    if b.kind == CYLINDER {
        widest_curve(a, b, best.separation, favour).unwrap_or(best)
    } else {
        widest_curve(b, a, best.separation, favour).map_or(best, Gap::reversed)
    }
}

/// The widest gap over a face or cap of `b`, if one is wider than `to_beat`.
fn widest_flat(a: &Piece, b: &Piece, to_beat: f32) -> Option<Gap> {
    if b.kind != CYLINDER {
        return if b.is_round() { None } else { widest_face(a, b, to_beat) };
    }
    let [top, bottom] = [b.map.y_axis, -b.map.y_axis].map(|arm| over_face(a, arm.normalize(), b.position + arm));
    Some(if top.separation >= bottom.separation { top } else { bottom }).filter(|gap| gap.separation > to_beat)
}

/// The widest gap at the side or a rim of the cylinder `b`, if one is wider than `flat` by `favour`.
fn widest_curve(a: &Piece, b: &Piece, flat: f32, favour: f32) -> Option<Gap> {
    let (cylinder, mut best, mut to_beat) = (Cylinder::of(b), None, flat + favour);
    let mut consider = |(normal, point): Tangency| {
        let separation = separation_along(a, b, normal);
        if separation > to_beat {
            (best, to_beat) = (Some(Gap { normal, separation, point, on_face: false }), separation + favour);
        }
    };
    let (start, along) = a.segment();
    let mut nearest_of = |points: &mut dyn Iterator<Item = Vec3>| {
        let nearer = |best: Gap, next: Gap| if next.separation < best.separation { next } else { best };
        points.map(|point| cylinder.gap_to(point)).reduce(nearer).inspect(|gap| consider((gap.normal, gap.point)));
    };
    match a.kind {
        SPHERE | CAPSULE => {
            nearest_of(&mut [start, start + along].into_iter());
            if along != Vec3::ZERO {
                cylinder.facing_line((start, along)).into_iter().for_each(consider);
            }
        }
        CYLINDER => {
            let other = Cylinder::of(a);
            cylinder.facing_line((start, along)).into_iter().for_each(&mut consider);
            let (normal, point) = other.facing_line(b.segment())[1];
            consider((-normal, point + normal * separation_along(b, a, normal)));
            rims(&cylinder, &other, 2.0 * flat.abs()).for_each(consider);
        }
        _ => {
            nearest_of(&mut a.corners().iter().map(|corner| a.place(corner.at)));
            for edge in a.edges().iter().filter(|edge| bound_across(a, edge, b) > flat) {
                let is_outermost = |(normal, _): &Tangency| {
                    normal.dot(a.map * edge.into_left) >= 0.0 && normal.dot(a.map * edge.into_right) >= 0.0
                };
                let facing = cylinder.facing_line((a.place(edge.tail), a.map * edge.along));
                facing.into_iter().filter(is_outermost).for_each(&mut consider);
            }
        }
    }
    best
}

/// Where the rims of two cylinders face each other, if they may be within `reach`. Two rims can cross twice.
fn rims(ours: &Cylinder, theirs: &Cylinder, reach: f32) -> impl Iterator<Item = Tangency> {
    (0..8).filter_map(move |bits: u32| {
        let sign = |bit: u32| if bits & bit == 0 { 1.0 } else { -1.0 };
        let (cap, other_cap) = (ours.cap(ours.axis * sign(4)), theirs.cap(theirs.axis * sign(2)));
        let start = theirs.axis.cross(theirs.radial(cap - other_cap)) * sign(1);
        let is_near = cap.distance(other_cap) < ours.radius + theirs.radius + reach;
        is_near.then(|| ours.facing_rim(cap, theirs, other_cap, start))
    })
}
