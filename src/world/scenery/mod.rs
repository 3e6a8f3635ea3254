//! Queries against fixed and kinematic bodies, which the host answers by itself.

pub mod solid;

use std::fmt;

use glam::{DVec3, Vec3};
use solid::Solid;

use super::{Hit, Hits, bodies::Bodies, context::Context, queries};
use crate::{
    BodyId, Query, Result,
    geometry::{
        collide::{self, Piece},
        probes, tree,
    },
    layout::*,
};

/// A world's fixed and kinematic bodies as they stand now. Its queries never wait for the GPU, and it can be shared
/// between threads.
#[derive(Clone, Copy)]
pub struct Scenery<'a> {
    pub(super) context: &'a Context,
    pub(super) bodies: &'a Bodies,
    pub(super) geometry: &'a Geometry,
}

impl fmt::Debug for Scenery<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Scenery").field("steps", &self.context.steps).finish_non_exhaustive()
    }
}

/// Where a moving piece runs into a body.
pub(super) struct PairContext {
    pub slot: u32,
    /// Of the motion, before it.
    pub share: f32,
    /// From the world's origin.
    pub point: DVec3,
    pub normal: Vec3,
}

impl<'a> Scenery<'a> {
    /// The nearest hit.
    pub fn first(&self, query: &Query) -> Result<Option<Hit>> {
        let probe = Probe { mode: PROBE_FIRST, ..queries::probe(query, &self.bodies.registry, self.context.origin)? };
        let (registry, found) = (&self.bodies.registry, self.search(&probe));
        Ok(found.first().and_then(|raw| {
            Some(Hit::new((registry.body_id(raw.slot), registry.definition(raw.slot)?), raw, query.origin))
        }))
    }

    /// A hit for every body on the query's way, nearest first.
    pub fn all(&self, query: &Query) -> Result<Vec<Hit>> {
        let probe = Probe { mode: PROBE_EVERY, ..queries::probe(query, &self.bodies.registry, self.context.origin)? };
        let raw: Vec<(BodyId, _)> =
            self.search(&probe).into_iter().map(|raw| (self.bodies.registry.body_id(raw.slot), raw)).collect();
        Ok(Hits::new(&raw, &[(query.origin, true)], |_, raw| self.bodies.registry.definition(raw.slot)).of(0).to_vec())
    }

    fn fixed_tree(self) -> &'a [Node] {
        self.geometry.tree(self.context.sections.fixed_tree)
    }

    /// Nearest first.
    fn search(&self, probe: &Probe) -> Vec<RawHit> {
        let trees = [self.fixed_tree(), self.bodies.kinematics.tree()];
        let mut hits = probes::search(self.geometry, probe, trees, |slot| self.body(slot));
        hits.sort_by(RawHit::order);
        hits
    }

    /// The bodies that may come within ±`half` of a point in the next `seconds`. It is from the world's origin.
    pub(super) fn solids(self, centre: DVec3, half: Vec3, seconds: f64) -> impl Iterator<Item = Solid> + use<'a> {
        let kinematics = &self.bodies.kinematics;
        let centre = centre.as_vec3();
        let half = half + ROUNDING * centre.abs();
        let wide = half + kinematics.fastest() * seconds as f32;
        let fixed = tree::sorted_search(self.fixed_tree(), centre - half, centre + half).into_iter();
        fixed.chain(tree::search(kinematics.tree(), centre - wide, centre + wide)).map(move |slot| self.solid(slot))
    }

    /// What a piece of the body `own` first runs into, if it makes a `motion` from a place. It sets off `delay`
    /// seconds from now and takes `seconds`, while kinematic bodies go on as they are going.
    pub(super) fn first_in_path(
        self,
        own: &Solid,
        piece: &Piece,
        from: DVec3,
        motion: Vec3,
        [delay, seconds]: [f64; 2],
    ) -> Option<PairContext> {
        let extent = Vec3::from(Vec3::AXES.map(|axis| piece.reach(axis).max(piece.reach(-axis))));
        let others = self.solids(from + (motion / 2.0).as_dvec3(), extent + motion.abs() / 2.0, delay + seconds);
        let others = others.filter(|other| other.slot != own.slot && self.may_meet(own, other));
        let meetings = others.map(|other| other.after(delay)).flat_map(|other| {
            let relative = motion - other.carries(from, seconds);
            let (direction, length) = (relative.normalize_or_zero(), relative.length());
            other.pieces(self.geometry, from, extent + relative.abs()).filter_map(move |part| {
                let touch = collide::cast(piece, &part, direction, length, 0.1 * SLOP * piece.radius.max(piece.inner))?;
                let (share, normal) = (touch.distance.max(0.0) / length, touch.normal);
                let point = from + (touch.point + (motion - relative) * share).as_dvec3();
                (direction.dot(normal) < 0.0 && other.body.bears(normal, -touch.distance / own.body.inner))
                    .then_some(PairContext { slot: other.slot, share, point, normal })
            })
        });
        meetings.min_by(|a, b| a.share.total_cmp(&b.share))
    }

    /// Whether their layers let two bodies collide, and they do not ignore each other.
    pub(super) fn may_meet(self, a: &Solid, b: &Solid) -> bool {
        a.body.may_collide(&b.body) && !self.bodies.ignored.contains(&[a.slot, b.slot])
    }

    /// The fixed or kinematic body in a slot.
    pub(super) fn solid(self, slot: u32) -> Solid {
        let moving = self.bodies.kinematics.solid(slot, &self.context.settings);
        moving.unwrap_or_else(|| Solid::still(slot, self.bodies.registry.record(slot)))
    }

    /// A slot's record and velocity.
    fn body(&self, slot: u32) -> (&'a Body, Vec3) {
        let moving = self.bodies.kinematics.get(slot).map(|(body, motion)| (body, motion.linear));
        moving.unwrap_or_else(|| (self.bodies.registry.record(slot), Vec3::ZERO))
    }
}
