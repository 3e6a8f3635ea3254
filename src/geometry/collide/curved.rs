//! The gap between a cylinder and any other piece. Each pair of features that may be nearest offers a normal, and the
//! one along which the pieces are farthest apart wins.

use glam::Vec3;

use super::{
    Cylinder, Gap, Piece, Query, cylinder::Tangency, over_face, piece::Edge, polytopes::widest_face, separation_along,
};
use crate::{geometry::math::closest_points, layout::*};

pub fn with_cylinder(a: &Piece, b: &Piece, query: Query) -> Gap {
    let none = Gap { normal: Vec3::Y, separation: -HUGE, point: Vec3::ZERO, on_face: false };
    let favour = CURVED_SLOP * query.slop;
    let mut best = widest_flat(a, b, -HUGE).unwrap_or(none);
    best = widest_flat(b, a, best.separation + favour).map_or(best, Gap::reversed);
    if best.separation > query.limit {
        return best;
    }
    if b.kind == CYLINDER {
        return widest_curve(a, b, best, favour);
    }
    let gap = widest_curve(b, a, best.reversed(), favour).reversed();
    Gap { on_face: best.on_face && gap.separation == best.separation, ..gap }
}

/// The widest gap over a face or cap of `b`, if one is wider than `to_beat`.
fn widest_flat(a: &Piece, b: &Piece, to_beat: f32) -> Option<Gap> {
    if b.kind != CYLINDER {
        return if b.is_round() { None } else { widest_face(a, b, to_beat) };
    }
    Some(over_cap(a, &Cylinder::of(b))).filter(|gap| gap.separation > to_beat)
}

/// The wider gap over a cap of `b`.
fn over_cap(a: &Piece, b: &Cylinder) -> Gap {
    let [top, bottom] = [b.axis, -b.axis].map(|normal| over_face(a, normal, b.cap(normal)));
    let gap = if top.separation >= bottom.separation { top } else { bottom };
    let (cap, (start, along)) = (b.cap(gap.normal), a.segment());
    if gap.point.distance(cap) <= b.radius {
        return gap;
    }
    // What lies level is as low far beyond the rim as it is over the cap.
    let to_axis = closest_points(start, along, cap, Vec3::ZERO).0 - cap;
    Gap { point: cap + to_axis.reject_from_normalized(b.axis).clamp_length_max(b.radius), ..gap }
}

/// The widest gap at the side or a rim of the cylinder `b`, unless `flat` is within `favour` of it.
fn widest_curve(a: &Piece, b: &Piece, flat: Gap, favour: f32) -> Gap {
    let wider = |best: Gap, (normal, point): Tangency| {
        let separation = separation_along(a, b, normal);
        if separation > best.separation + favour { Gap { normal, separation, point, on_face: false } } else { best }
    };
    let (cylinder, (start, along)) = (Cylinder::of(b), a.segment());
    let at_nearest = |points: &mut dyn Iterator<Item = Vec3>| {
        let nearer = |best: Gap, next: Gap| if next.separation < best.separation { next } else { best };
        points
            .map(|point| cylinder.gap_to(point))
            .reduce(nearer)
            .map_or(flat, |gap| wider(flat, (gap.normal, gap.point)))
    };
    match a.kind {
        SPHERE | CAPSULE => {
            let best = at_nearest(&mut [start, start + along].into_iter());
            if along == Vec3::ZERO { best } else { cylinder.facing_line((start, along)).into_iter().fold(best, wider) }
        }
        CYLINDER => {
            let other = Cylinder::of(a);
            let best = cylinder.facing_line((start, along)).into_iter().fold(flat, wider);
            let (normal, point) = other.facing_line(b.segment())[1];
            let best = wider(best, (-normal, point + normal * separation_along(b, a, normal)));
            rims(&cylinder, &other, 2.0 * best.separation.abs()).fold(best, wider)
        }
        _ => {
            let best = at_nearest(&mut a.corners().iter().map(|corner| a.place(corner.at)));
            a.edges().filter(|edge| bound_across(a, edge, b) > flat.separation).fold(best, |best, edge| {
                let is_outermost = |(normal, _): &Tangency| a.inward(&edge).iter().all(|&way| normal.dot(way) >= 0.0);
                let facing = cylinder.facing_line((a.place(edge.tail), a.map * edge.along));
                facing.into_iter().filter(is_outermost).fold(best, wider)
            })
        }
    }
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

/// A bound on the gaps to `b` along all the normals of an edge of `a`, from the sphere inside `b`.
fn bound_across(a: &Piece, edge: &Edge, b: &Piece) -> f32 {
    // A triangle's map is skewed, so the ways into its faces are not at right angles to the edge.
    let (along, inward @ [into_left, into_right]) = (a.map * edge.along, a.inward(edge));
    let toward = (b.position - a.place(edge.tail)).reject_from(along);
    let (left, right) = (along.cross(into_left).normalize(), into_right.cross(along).normalize());
    let between_faces = inward.iter().all(|&inward| toward.dot(inward) <= 0.0);
    let to_centre = if between_faces { toward.length() } else { toward.dot(left).max(toward.dot(right)) };
    to_centre - b.inner
}
