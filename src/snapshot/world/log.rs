//! Saved events: those that have not been taken, and those whose ends are owed.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use super::saved;
use crate::{
    BodyId, Event, EventFilter, ZoneId,
    backend::State,
    layout::*,
    world::{
        bodies::registry::Registry,
        events::EventLog,
        particles::{families::Families, zones::ZoneMembers},
    },
};

saved! {
    Log as LogForm {
        unread: Vec<Event>,
        deferred: VecDeque<Event>,
        inside: BTreeSet<(ZoneId, BodyId)>,
        touching: BTreeMap<(BodyId, BodyId), u32>,
        #[serde(default)]
        blows: BTreeMap<(BodyId, BodyId), (u64, f32)>,
        #[serde(default)]
        members: Option<ZoneMembers>,
    }
}

impl Log {
    pub fn new(
        EventLog { unread, deferred, inside, touching, blows, members, filter: _, refiltered: _ }: &EventLog,
    ) -> Self {
        let touching = touching.iter().map(|(&pair, &parts)| (pair, parts)).collect();
        Self {
            unread: unread.clone(),
            deferred: deferred.clone(),
            inside: inside.clone(),
            touching,
            blows: blows.clone(),
            members: members.in_use.then(|| members.clone()),
        }
    }

    pub fn restore(self, filter: EventFilter, refiltered: bool) -> EventLog {
        let Self { unread, deferred, inside, touching, blows, members } = self;
        // No body has this many parts in touch, and a count must not overflow.
        let touching = touching.into_iter().map(|(pair, parts)| (pair, parts.min(1 << 27))).collect();
        EventLog { filter, refiltered, unread, deferred, inside, touching, blows, members: members.unwrap_or_default() }
    }
}

/// Has the backend report afresh the zones of each particle that the log has in any.
pub fn recall_members(members: &ZoneMembers, families: &Families, state: &mut State) {
    let all = &mut state.particles;
    let membership = |(particle, tag): (&Particle, &Tag)| {
        let id = families.id_at(u64::MAX, particle.family, tag.serial);
        let is_inside = members.inside.range((id, ZoneId(0))..=(id, ZoneId(u64::MAX))).next().is_some();
        ZoneMembership { zones: is_inside.into(), family: particle.family, serial: tag.serial }
    };
    if members.in_use {
        all.old_memberships = all.old_particles.iter().zip(&all.old_tags).map(membership).collect();
    }
}

/// Readies a state that has no memory of contacts. Sleepers wake, to find theirs again.
///
/// Each open event gets a pair, so that it is not begun twice and gets its end. Where the bodies touch in parts, that
/// pair matches none of them: it ends as they begin, which the log takes for one touch that goes on.
pub fn start_cold(log: &mut EventLog, registry: &Registry, state: &mut State) {
    for body in state.bodies.iter_mut().filter(|body| body.is(DYNAMIC)) {
        (body.flags, body.still_time) = (body.flags & !ASLEEP, 0.0);
    }
    state.poses =
        state.bodies.iter().zip(&state.motions).map(|(body, motion)| RenderPose::placed(body, motion)).collect();

    let slots: HashMap<_, _> = (0..registry.slot_count()).map(|slot| (registry.id(slot), slot)).collect();
    log.touching.values_mut().for_each(|parts| *parts = 1);
    let inside = log.inside.iter().map(|(zone, body)| (body.0, zone.0, PAIR_ZONE | PAIR_INSIDE));
    let open = inside.chain(log.touching.keys().map(|(body, other)| (body.0, other.0, 0)));
    let pair = |(a, b, flags): (u64, u64, u32)| {
        let flags = flags | PAIR_OPEN | OVERFLOW_COLOUR;
        Some(Pair { a: *slots.get(&a)?, b: *slots.get(&b)?, part: 0, flags, previous: NONE, manifold: NONE })
    };
    state.old_pairs = open.filter_map(pair).collect();
    state.old_pairs.sort_by_key(Pair::key);
}
