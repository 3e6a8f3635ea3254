//! The faces that ready-made pieces share, and those that a piece shares with what it lies on.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{Face, as_hull, nearby::Nearby, patch::Patch};
use crate::{
    geometry::collide::{Facet, Piece},
    layout::{CAP_CORNERS, PLANE},
    scene::{Shape, hull::Hull, mesh::extent},
};

/// Faces touch across a gap or overlap of up to this share of the smaller piece's radius.
const GAP: f64 = 0.03;
/// The cosine of the 3° within which faces count as opposed.
const OPPOSED: f32 = 0.9986;

/// The faces shared by hulls in one frame, sorted by `(a, b)`. Shapes other than hulls and boxes touch nothing.
pub fn touching(pieces: &[Shape]) -> Vec<Face> {
    let hulls: Vec<_> = pieces.iter().map(as_hull).collect();
    let bounds = |hull: &Hull| extent(hull.corners.iter().map(|corner| hull.centre + corner.as_dvec3()));
    let nearby = Nearby::new((0..).zip(&hulls).filter_map(|(index, hull)| Some((index, bounds(hull.as_ref()?)))));
    let faces_of = |a: u32| {
        let Some(hull) = &hulls[a as usize] else { return Vec::new() };
        let (reach, mut faces) = (GAP * f64::from(hull.radius()), Vec::new());
        nearby.search(bounds(hull), reach, |b| {
            if let Some(other) = hulls[b as usize].as_ref().filter(|_| b > a) {
                faces.extend(shared(hull, other).face([a, b], [hull, other], hull.centre));
            }
            reach
        });
        faces.sort_by_key(|face| face.b);
        faces
    };
    (0..hulls.len() as u32).into_par_iter().flat_map_iter(faces_of).collect()
}

/// Measured from the centre of `a`. Rounding in a file splits flat faces, so every opposed pair adds to one patch.
fn shared(a: &Hull, b: &Hull) -> Patch {
    let gap = GAP * f64::from(a.radius().min(b.radius()));
    let on_a = |index: u32| a.corners[index as usize].as_dvec3();
    let on_b = |index: u32| b.corners[index as usize].as_dvec3() + (b.centre - a.centre);
    let mut patch = Patch::default();
    for face in &a.faces {
        for other in b.faces.iter().filter(|other| other.normal.dot(face.normal) < -OPPOSED) {
            let (normal, offset) = a.plane(face);
            for &[from, to] in &other.sides[1..] {
                let mut polygon = [other.sides[0][0], from, to].map(on_b).to_vec();
                clip(&mut polygon, |point| normal.dot(point) - offset - gap);
                clip(&mut polygon, |point| offset - normal.dot(point) - gap);
                for [tail, head] in face.sides.iter().map(|side| side.map(on_a)) {
                    clip(&mut polygon, |point| (head - tail).cross(normal).dot(point - tail));
                }
                // The bond lies in the middle of the gap.
                polygon.iter_mut().for_each(|point| *point -= normal * (normal.dot(*point) - offset) / 2.0);
                polygon.windows(2).skip(1).for_each(|side| patch.add([polygon[0], side[0], side[1]], normal));
            }
        }
    }
    patch
}

/// Where a hull lies on the faces of other pieces, which are placed in its axes from its centre. The normal is out of the hull.
pub fn resting_on<'a>(shape: &Shape, others: impl Iterator<Item = Piece<'a>>) -> Option<Face> {
    let (hull, mut patch) = (as_hull(shape)?, Patch::default());
    let gap = GAP * f64::from(hull.radius());
    let corner = |index: u32| hull.corners[index as usize].as_dvec3();
    for other in others.filter(|other| !other.is_round()) {
        for face in &hull.faces {
            let plane = Facet { normal: other.map.y_axis, corner: other.position, sides: &[] };
            let facet = if other.kind == PLANE { plane } else { other.facet_toward(-face.normal) };
            if facet.normal.dot(face.normal) > -OPPOSED || !other.may_be_flat(facet.normal) {
                continue;
            }
            let (normal, base) = (facet.normal.as_dvec3(), facet.corner.as_dvec3());
            let rim = other
                .cylinder()
                .into_iter()
                .flat_map(|own| (0..CAP_CORNERS).map(move |index| own.cap_chord(&facet, index)));
            let sides: Vec<_> =
                other.sides(&facet).chain(rim).map(|(tail, along)| [tail, along].map(Vec3::as_dvec3)).collect();
            let middle = sides.iter().map(|[tail, _]| tail).sum::<DVec3>() / sides.len().max(1) as f64;
            for &[from, to] in &face.sides[1..] {
                let mut polygon = [face.sides[0][0], from, to].map(corner).to_vec();
                clip(&mut polygon, |point| normal.dot(point - base) - gap);
                clip(&mut polygon, |point| -normal.dot(point - base) - gap);
                for &[tail, along] in &sides {
                    let outward = along.cross(normal) * along.cross(normal).dot(tail - middle).signum();
                    clip(&mut polygon, |point| outward.dot(point - tail));
                }
                polygon.windows(2).skip(1).for_each(|side| patch.add([polygon[0], side[0], side[1]], -normal));
            }
        }
    }
    patch.face([0, 0], [&hull, &hull], DVec3::ZERO).filter(|face| face.normal.is_finite())
}

/// Keeps the part of a convex polygon whose `height` is not above zero (Sutherland and Hodgman 1974).
fn clip(polygon: &mut Vec<DVec3>, height: impl Fn(DVec3) -> f64) {
    if polygon.iter().all(|&point| height(point) <= 0.0) {
        return;
    }
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (start, end) = (height(from), height(to));
        if start <= 0.0 {
            kept.push(from);
        }
        if (start <= 0.0) != (end <= 0.0) {
            kept.push(from.lerp(to, start / (start - end)));
        }
    }
    *polygon = kept;
}
