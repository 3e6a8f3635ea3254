//! Axis-aligned bounding boxes (AABBs) of bodies.

use glam::{Mat3, Vec3};

use super::{collide::Piece, tree::Leaf};
use crate::layout::*;

/// The lowest and highest corner of the box around a body, from the world's origin.
pub fn at_rest(body: &Body, geometry: &Geometry) -> (Vec3, Vec3) {
    let (low, high) = match (body.kind, geometry.parts(body)) {
        (PLANE | EVERYWHERE, _) => return (Vec3::splat(-HUGE), Vec3::splat(HUGE)),
        (_, [root, ..]) => turned_box(Mat3::from_quat(body.rotation), root.low, root.high),
        (HEIGHTFIELD, _) => (geometry.get::<Terrain>(body.row).low, geometry.get::<Terrain>(body.row).high),
        (HULL | CYLINDER, _) => Piece::new(geometry, body, 0, Vec3::ZERO).bounds(),
        _ => turned_box(Mat3::from_quat(body.rotation), -body.half, body.half),
    };
    let position = body.position();
    let pad = body.radius + ROUNDING * (position.abs() + body.outer);
    (position + low - pad, position + high + pad)
}

/// The box around a turned box.
#[inline]
pub fn turned_box(axes: Mat3, low: Vec3, high: Vec3) -> (Vec3, Vec3) {
    let (centre, half) = (axes * (low + high) / 2.0, axes.abs() * (high - low) / 2.0);
    (centre - half, centre + half)
}

/// A tree's leaf for a body where it now stands.
pub fn leaf(item: u32, body: &Body, geometry: &Geometry) -> Leaf {
    let (low, high) = at_rest(body, geometry);
    Leaf { low, high, item }
}
