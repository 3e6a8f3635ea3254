//! What lies against a character's capsule, as far as the host knows.

use glam::{DVec3, Vec3};

use super::{
    Characters,
    control::character_slot,
    sweep::{SKIN, gap},
};
use crate::{
    BodyId, Result, Scenery,
    geometry::collide::{Gap, Piece},
    layout::*,
    portable::Rotate,
    world::scenery::solid::Solid,
};

/// Something that a character has walked, fallen or jumped against.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct CharacterHit {
    /// Which body.
    pub body: BodyId,
    /// On its surface.
    pub point: DVec3,
    /// Out of it, toward the character.
    pub normal: Vec3,
}

impl Characters {
    /// The bodies within `reach` of a capsule, each with a gap to it. Dynamic ones are where they were last seen to be going.
    fn near(&self, own: &Solid, reach: f32, scenery: Scenery) -> Vec<(Solid, Gap)> {
        let (capsule, context) = (Piece::new(scenery.geometry, &own.body, 0, Vec3::ZERO), scenery.context);
        let half = capsule.map.y_axis.abs() + capsule.radius + reach.max(0.0);
        let seen = self.sightings.views.get(&own.slot).into_iter().flat_map(|view| {
            let present = view.bodies.iter().filter(|(id, _)| scenery.bodies.registry.contains(*id));
            present.map(|(_, solid)| solid.after((context.steps - view.step) as f64 / context.settings.rate))
        });
        let others = scenery
            .solids(own.centre, half, 0.0)
            .chain(seen)
            .filter(|other| other.slot != own.slot && scenery.may_meet(own, other));
        let gaps = others.flat_map(|other| {
            other
                .pieces(scenery.geometry, own.centre, half)
                .map(move |piece| (other, gap(&capsule, &piece, reach.max(0.0))))
        });
        gaps.filter(|(other, gap)| {
            gap.separation < reach && other.body.bears(gap.normal, -gap.separation / capsule.radius)
        })
        .collect()
    }

    /// One for each face that it lies against.
    pub fn hits(&self, id: BodyId, scenery: Scenery) -> Result<Vec<CharacterHit>> {
        let (own, mut hits) = (scenery.solid(character_slot(id, scenery.bodies)?), Vec::<CharacterHit>::new());
        let mut near = self.near(&own, 3.0 * SKIN * own.body.radius, scenery);
        near.sort_by(|(_, a), (_, b)| a.separation.total_cmp(&b.separation));
        for (other, Gap { normal, point, .. }) in near {
            let body = scenery.bodies.registry.body_id(other.slot);
            if !hits.iter().any(|hit| hit.body == body && hit.normal.dot(normal) > ALIKE) {
                hits.push(CharacterHit { body, point: scenery.context.origin + own.centre + point.as_dvec3(), normal });
            }
        }
        Ok(hits)
    }

    /// Whether a capsule of another size, on the same feet, would be clear of all that it could not push aside.
    pub fn has_room(&self, slot: u32, [radius, height]: [f32; 2], scenery: Scenery) -> bool {
        let own = scenery.solid(slot);
        let rise = own.body.rotation.rotate(Vec3::Y) * (height / 2.0 - own.body.outer);
        let body = Body { radius, half: Vec3::Y * (height / 2.0 - radius), ..own.body };
        let blocks =
            |(other, _): &(Solid, Gap)| !other.body.is(DYNAMIC) || other.body.mass > self.states[&slot].max_push;
        let grown = Solid { body, centre: own.centre + rise.as_dvec3(), ..own };
        radius <= own.body.radius && height <= 2.0 * own.body.outer
            || !self.near(&grown, -SKIN * radius, scenery).iter().any(blocks)
    }
}
