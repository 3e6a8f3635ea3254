//! Which particles and people are in the zones that count them.

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    BodyId, Event, EventKind, ZoneId,
    layout::*,
    world::{Occupant, bodies::registry::Registry},
};

#[derive(Default, Clone)]
pub struct ZoneMembers {
    /// Whether each particle's entering was reported, so that its leaving is owed.
    pub inside: BTreeMap<(BodyId, ZoneId), bool>,
    /// The name and count of each zone that has any.
    pub counts: BTreeMap<ZoneId, (Arc<str>, u64)>,
    /// How many of those are people.
    pub people: BTreeMap<ZoneId, u64>,
    /// Zones count particles, or have done. It stays on, so that those which were inside are found to have left.
    pub in_use: bool,
}

impl ZoneMembers {
    /// Of the particles in a zone, and of the people.
    pub fn count(&self, zone: ZoneId) -> [u64; 2] {
        let (all, people) =
            (self.counts.get(&zone).map_or(0, |(_, count)| *count), self.people.get(&zone).copied().unwrap_or(0));
        [all.saturating_sub(people), people]
    }

    /// Takes in a round's changes, each with its particle's id and whether that is a person, and returns the events of those that are reported.
    pub fn add_round(&mut self, step: u64, mut changes: Vec<(BodyId, u32, bool)>, registry: &Registry) -> Vec<Event> {
        let mut events = Vec::new();
        changes.sort_unstable();
        for group in changes.chunk_by(|a, b| a.0 == b.0) {
            let (body, slots) = (group[0].0, group.iter().map(|change| change.1).filter(|&slot| slot != NONE));
            let is_person = group[0].2;
            let now: BTreeMap<_, _> = slots.map(|slot| (ZoneId(registry.id(slot)), registry.occupant(slot))).collect();
            let left = |key: &(BodyId, ZoneId), _: &mut bool| !now.contains_key(&key.1);
            for ((_, zone), reported) in self.inside.extract_if((body, ZoneId(0))..=(body, ZoneId(u64::MAX)), left) {
                if let Some(people) =
                    is_person.then(|| self.people.remove(&zone)).flatten().filter(|&people| people > 1)
                {
                    self.people.insert(zone, people - 1);
                }
                if let Some((name, count)) = self.counts.remove(&zone) {
                    events.extend(reported.then(|| EventKind::ZoneExit { zone, name: name.clone(), body }));
                    self.counts.extend((count > 1).then_some((zone, (name, count - 1))));
                }
            }
            for (zone, occupant) in now {
                if let (Occupant::Zone(own), false) = (occupant, self.inside.contains_key(&(body, zone))) {
                    let reports = if is_person { own.report_people } else { own.report_particles };
                    self.inside.insert((body, zone), reports);
                    if is_person {
                        *self.people.entry(zone).or_default() += 1;
                    }
                    self.counts.entry(zone).or_insert_with(|| (own.name.clone(), 0)).1 += 1;
                    events.extend(reports.then(|| EventKind::ZoneEnter { zone, name: own.name.clone(), body }));
                }
            }
        }
        events.into_iter().map(|kind| Event { step, kind }).collect()
    }
}
