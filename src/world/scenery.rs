//! Queries against fixed and kinematic bodies, which the host answers by itself.

pub mod solid;

use glam::{DVec3, Vec3};
use solid::Solid;

use super::{Hit, Hits, World, queries};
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
#[derive(Debug, Clone, Copy)]
pub struct Scenery<'a>(pub(super) &'a World);

pub(super) struct Meeting {
    pub slot: u32,
    /// Of the motion, before it.
    pub share: f32,
    /// From the world's origin.
    pub point: DVec3,
    pub normal: Vec3,
}

impl World {
    /// The fixed and kinematic bodies, characters included, for queries that are answered at once.
    pub fn scenery(&mut self) -> Result<Scenery<'_>> {
        self.send_geometry()?;
        self.kinematics.refresh(self.steps, &self.settings, &self.baker.geometry);
        Ok(Scenery(self))
    }
}

impl<'a> Scenery<'a> {
    /// The nearest hit.
    pub fn first(&self, query: &Query) -> Result<Option<Hit>> {
        let probe = Probe { mode: PROBE_FIRST, ..queries::probe(query, &self.0.registry, self.0.origin)? };
        Ok(self.search(&probe).first().map(|raw| Hit::new(self.0.id_at(raw.slot), raw, query.origin)))
    }

    /// A hit for every body on the query's way, nearest first.
    pub fn all(&self, query: &Query) -> Result<Vec<Hit>> {
        let probe = Probe { mode: PROBE_EVERY, ..queries::probe(query, &self.0.registry, self.0.origin)? };
        let raw: Vec<(BodyId, _)> = self.search(&probe).into_iter().map(|raw| (self.0.id_at(raw.slot), raw)).collect();
        Ok(Hits::new(&raw, &[query.origin]).of(0).to_vec())
    }

    /// In order.
    fn search(&self, probe: &Probe) -> Vec<RawHit> {
        let World { baker, params, kinematics, .. } = self.0;
        let trees = [baker.geometry.tree(params.fixed_tree), kinematics.tree()];
        let mut hits = probes::search(&baker.geometry, probe, trees, |slot| self.body(slot));
        hits.sort_by(RawHit::order);
        hits
    }

    /// The bodies that may come within ±`half` of a point in the next `seconds`. It is from the world's origin.
    pub(super) fn solids(self, centre: DVec3, half: Vec3, seconds: f64) -> impl Iterator<Item = Solid> + use<'a> {
        let World { baker, params, kinematics, .. } = self.0;
        let centre = centre.as_vec3();
        let half = half + ROUNDING * centre.abs();
        let wide = half + kinematics.fastest() * seconds as f32;
        let fixed = tree::search(baker.geometry.tree(params.fixed_tree), centre - half, centre + half);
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
    ) -> Option<Meeting> {
        let extent = Vec3::from(Vec3::AXES.map(|axis| piece.reach(axis).max(piece.reach(-axis))));
        let others = self.solids(from + (motion / 2.0).as_dvec3(), extent + motion.abs() / 2.0, delay + seconds);
        let others = others.filter(|other| other.slot != own.slot && solid::collide(&other.body, &own.body));
        let meetings = others.map(|other| other.after(delay)).flat_map(|other| {
            let relative = motion - other.carries(from, seconds);
            let (direction, length) = (relative.normalize_or_zero(), relative.length());
            other.pieces(&self.0.baker.geometry, from, extent + relative.abs()).filter_map(move |part| {
                let touch = collide::cast(piece, &part, direction, length, 0.1 * SLOP * piece.radius.max(piece.inner))?;
                let (share, normal) = (touch.distance.max(0.0) / length, touch.normal);
                let point = from + (touch.point + (motion - relative) * share).as_dvec3();
                (direction.dot(normal) < 0.0).then_some(Meeting { slot: other.slot, share, point, normal })
            })
        });
        meetings.min_by(|a, b| a.share.total_cmp(&b.share))
    }

    /// The fixed or kinematic body in a slot.
    pub(super) fn solid(self, slot: u32) -> Solid {
        let moving = self.0.kinematics.solid(slot, &self.0.settings);
        moving.unwrap_or_else(|| Solid::still(slot, self.0.registry.record(slot)))
    }

    /// A slot's record and velocity.
    fn body(&self, slot: u32) -> (&'a Body, Vec3) {
        let moving = self.0.kinematics.get(slot).map(|(body, mover)| (body, mover.linear));
        moving.unwrap_or_else(|| (self.0.registry.record(slot), Vec3::ZERO))
    }
}
