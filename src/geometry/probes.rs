//! Ray casts, shape casts and overlap tests against trees of bodies.

use glam::{Mat3, Vec3};

use super::collide::{self, Piece};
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
            let tolerance = ROUNDING * (position.length() + shape.outer + body.outer);
            let mut parts = Walk::new(tree, &piece, Mat3::from_quat(rotation).transpose(), -position, probe.direction);
            let mut next = if tree.is_empty() { Some(0) } else { parts.next_within(reach) };
            while let Some(part) = next {
                let other = Piece::new(geometry, body, part, position);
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
                next = parts.next_within(reach);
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

    fn meets(&self, Node { low, high, .. }: &Node, reach: f32) -> bool {
        let pad = self.half + 4.0 * ROUNDING * (self.origin.abs() + low.abs().max(high.abs())).max_element();
        let (a, b) = ((low - pad - self.origin) * self.slowness, (high + pad - self.origin) * self.slowness);
        high.x >= HUGE || a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(reach)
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
