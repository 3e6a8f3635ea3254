//! Reports the particles whose zones have changed, of the zones that count them. A particle is in a zone while its centre is;
//! a person is while its axis, from feet to head, is there at the height of the zone's centre or as near as it comes.

use glam::Vec3;
use rayon::prelude::*;

use super::{families, is_within_fence};
use crate::{
    backend::State,
    cpu::MIN_TASK,
    geometry::{math::hash, tree},
    layout::*,
    portable::Rotate,
};

pub fn changes(state: &mut State, params: &Params) -> Vec<RawEvent> {
    let mut memberships = std::mem::take(&mut state.particles.memberships);
    let (all, families) = (&state.particles, families(&state.geometry, params));
    let (bodies, zones) = (&state.bodies, state.geometry.tree(params.zone_tree));
    let zones_of = |particle: &Particle, tag: &Tag| {
        let family = &families[particle.family as usize];
        let own = particle.body(tag, family);
        let (centre, reach) = (own.position(), Vec3::Y * if family.walks() { own.outer } else { 0.0 });
        let (extent, kind) =
            (reach + ROUNDING * centre.abs(), if family.walks() { COUNTS_PEOPLE } else { COUNTS_PARTICLES });
        let counts = is_within_fence(centre, params) && particle.state & ARRIVED == 0;
        tree::search(zones, centre - extent, centre + extent).filter(move |&slot| {
            let (zone, from_zone) = (&bodies[slot as usize], own.relative_to(&bodies[slot as usize]));
            let beyond = (zone.rotation.inverse().rotate(from_zone - from_zone.clamp(-reach, reach))).abs() - zone.half;
            let is_inside = zone.kind == EVERYWHERE || beyond.max(Vec3::ZERO).length() <= zone.radius;
            counts && zone.is(kind) && zone.mask & own.layers != 0 && is_inside
        })
    };
    let membership = |(particle, tag): (&Particle, &Tag)| {
        let zones = zones_of(particle, tag).fold(0_u32, |sum, slot| sum.wrapping_add(hash(slot + 1)));
        ZoneMembership { zones, family: particle.family, serial: tag.serial }
    };
    all.particles.par_iter().zip(&all.tags).with_min_len(MIN_TASK).map(membership).collect_into_vec(&mut memberships);

    let event = |member: &ZoneMembership, b: u32| RawEvent {
        kind: EVENT_PARTICLE_ZONE,
        a: member.serial,
        b,
        part: member.family,
        own: families[member.family as usize].walks().into(),
        ..RawEvent::default()
    };
    let mut events = Vec::new();
    for ((particle, tag), member) in all.particles.iter().zip(&all.tags).zip(&memberships) {
        if member.zones != all.old_memberships.get(tag.was as usize).map_or(0, |old| old.zones) {
            events.extend(zones_of(particle, tag).chain([NONE]).map(|slot| event(member, slot)));
        }
    }
    let has_died = |old: &&ZoneMembership| old.zones != 0 && !families[old.family as usize].holds(old.serial);
    events.extend(all.old_memberships.iter().filter(has_died).map(|old| event(old, NONE)));
    state.particles.memberships = memberships;
    events
}
