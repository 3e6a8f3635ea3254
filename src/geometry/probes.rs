//! Ray casts, shape casts and overlap tests against trees of bodies.

use glam::{Mat3, Vec3, Vec3Swizzles};

use super::{
    collide::{self, Piece},
    terrain::Heights,
};
use crate::layout::*;

/// What a probe hits among the slots in some trees. `body_at` gives a slot's record and velocity.
pub fn search<'a>(
    geometry: &Geometry,
    probe: &Probe,
    trees: impl IntoIterator<Item = &'a [Node]>,
    body_at: impl Fn(u32) -> (&'a Body, Vec3),
) -> Vec<RawHit> {
    let shape = probe.body();
    let piece = Piece::new(geometry, &shape, 0, Vec3::ZERO);
    let (mut hits, mut reach) = (Vec::<RawHit>::new(), probe.reach);
    for nodes in trees {
        let mut bodies = Walk::new(nodes, &piece, Mat3::IDENTITY, shape.position(), probe.direction);
        while let Some(slot) = bodies.next_within(reach) {
            let (body, velocity) = body_at(slot);
            if slot == probe.ignore || body.layers & probe.mask == 0 {
                continue;
            }
            let (position, rotation, tree) = (body.relative_to(&shape), body.rotation, geometry.parts(body));
            let mut parts = Walk::new(tree, &piece, Mat3::from_quat(rotation).transpose(), -position, probe.direction);
            let mut ground = Heights::of(geometry, body).map(|heights| parts.over(heights));
            let mut whole = (tree.is_empty() && ground.is_none()).then_some(0);
            while let Some(part) = whole.take().or_else(|| parts.next_within(reach)).or_else(|| ground.as_mut()?(reach))
            {
                let other = Piece::seen_from(geometry, body, part, &shape);
                let (apart, outer) =
                    if other.is_ground { (other.position, SOLID_DEPTH) } else { (position, body.outer) };
                let tolerance = ROUNDING * (apart.length() + shape.outer + outer);
                if let Some(touch) = collide::cast(&piece, &other, probe.direction, probe.reach, tolerance) {
                    let collide::Touch { distance, normal, point } = touch;
                    let part = geometry.part_number(body, part);
                    hits.push(RawHit { point, distance, normal, probe: 0, position, slot, rotation, velocity, part });
                    if probe.mode == PROBE_FIRST {
                        hits.sort_by(RawHit::order);
                        hits.truncate(1);
                        reach = hits[0].distance.max(0.0);
                    }
                }
            }
        }
    }
    hits
}

/// Goes through the items of a tree whose boxes a moving box meets.
struct Walk<'a> {
    nodes: &'a [Node],
    origin: Vec3,
    /// Metres of the path per metre along each axis.
    slowness: Vec3,
    half: Vec3,
}

impl<'a> Walk<'a> {
    /// `to_tree` turns world axes into the tree's.
    fn new(nodes: &'a [Node], piece: &Piece, to_tree: Mat3, origin: Vec3, direction: Vec3) -> Self {
        let direction = to_tree * direction;
        let slowness = Vec3::select(direction.abs().cmplt(Vec3::splat(1e-12)), Vec3::splat(1e-12), direction).recip();
        Self { nodes, origin: to_tree * origin, slowness, half: (to_tree * piece.map).abs() * Vec3::ONE + piece.radius }
    }

    /// How far a box is widened for the path of the moving one's centre.
    fn pad(&self, low: Vec3, high: Vec3) -> Vec3 {
        self.half + 4.0 * ROUNDING * (self.origin.abs() + low.abs().max(high.abs())).max_element()
    }

    /// Where the path enters a box, and where it leaves.
    fn stretch_in(&self, low: Vec3, high: Vec3) -> (f32, f32) {
        let pad = self.pad(low, high);
        let (a, b) = ((low - pad - self.origin) * self.slowness, (high + pad - self.origin) * self.slowness);
        (a.min(b).max_element().max(0.0), a.max(b).min_element())
    }

    fn meets(&self, &Node { low, high, .. }: &Node, reach: f32) -> bool {
        let (enters, leaves) = self.stretch_in(low, high);
        high.x >= HUGE || enters <= leaves.min(reach)
    }

    /// Gives the next triangle within a reach. It takes the path in legs of about a quad, so one may come more than once.
    fn over<'h>(&self, heights: Heights<'h>) -> impl FnMut(f32) -> Option<u32> + use<'h> {
        let (Terrain { low, high, spacing, .. }, origin, slowness) = (*heights.terrain, self.origin, self.slowness);
        let ((enters, leaves), pad) = (self.stretch_in(low, high), self.pad(low, high));
        let length = (spacing.max(2.0 * pad.xz()) * slowness.xz().abs()).min_element();
        let (mut legs, mut triangles) = (0.0, heights.search(Vec3::MAX, Vec3::MIN));
        move |reach| loop {
            if let Some(part) = triangles.next() {
                return Some(part);
            }
            let (start, last) = (enters + legs * length, leaves.min(reach));
            if start > last || legs > heights.terrain.count.element_sum() as f32 {
                return None;
            }
            let [a, b] = [start, last.min(start + length)].map(|flown| origin + flown / slowness);
            (legs, triangles) = (legs + 1.0, heights.search(a.min(b) - pad, a.max(b) + pad));
        }
    }

    fn next_within(&mut self, reach: f32) -> Option<u32> {
        loop {
            let node = self.nodes.first()?;
            let meets = self.meets(node, reach);
            self.nodes = &self.nodes[if meets { 1 } else { node.span as usize }..];
            if meets && node.item != NONE {
                return Some(node.item);
            }
        }
    }
}
