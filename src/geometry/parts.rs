//! Finds the pieces of a mesh, a compound or a height field that lie near something.

use glam::{Mat3, Vec3};

use super::{aabbs::turned_box, terrain::Heights, tree};
use crate::layout::*;

#[inline]
pub fn has_parts(body: &Body) -> bool {
    body.kind == MESH || body.kind == HEIGHTFIELD || body.is(COMPOUND)
}

/// The triangles or parts that may reach into a box, which is from the body's centre and in world axes.
///
/// What has its `centre` inside a height field meets only the triangle above that, or the others would hold it under.
#[inline]
pub fn near<'a>(
    geometry: &'a Geometry,
    body: &Body,
    [low, high]: [Vec3; 2],
    centre: Option<Vec3>,
) -> impl Iterator<Item = u32> + use<'a> {
    let heights = Heights::of(geometry, body);
    let burying = heights.zip(centre).and_then(|(heights, centre)| heights.burying(centre));
    let triangles = heights.filter(|_| burying.is_none()).into_iter().flat_map(move |own| own.search(low, high));
    let (own_low, own_high) = turned_box(Mat3::from_quat(body.rotation).transpose(), low, high);
    tree::search(geometry.parts(body), own_low, own_high).chain(burying).chain(triangles)
}
