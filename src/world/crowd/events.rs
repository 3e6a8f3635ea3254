//! Turns what the backend reports of people into counts and events.

use std::collections::BTreeSet;

use glam::DVec3;

use super::CrowdState;
use crate::{
    Event, EventKind,
    layout::{EVENT_ARRIVE, EVENT_TOUCH, RawEvent},
    world::{bodies::registry::Registry, events::EventLog, particles::families::Families},
};

/// The people who have crossed a [`FlowLine`](crate::FlowLine).
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct LineFlow {
    /// Crossings from left to right.
    pub forward: u64,
    /// Crossings from right to left.
    pub backward: u64,
    /// Seconds at the first crossing, or zero.
    pub first: f64,
    /// Seconds at the last, or zero.
    pub last: f64,
}

impl LineFlow {
    /// People a second, forward less backward, from the first crossing to the last. `None` until they differ in time.
    pub fn per_second(&self) -> Option<f64> {
        let (net, all) = (self.forward as f64 - self.backward as f64, (self.forward + self.backward) as f64);
        // n crossings span n - 1 gaps.
        (self.last > self.first).then(|| net * (1.0 - 1.0 / all) / (self.last - self.first))
    }
}

/// As a `LineFlow`, with step counts for times.
#[derive(Clone, Copy, Default)]
pub struct Crossings {
    pub forward: u64,
    pub backward: u64,
    pub first: u64,
    pub last: u64,
}

impl Crossings {
    pub fn flow(self, rate: f64) -> LineFlow {
        let Self { forward, backward, first, last } = self;
        LineFlow { forward, backward, first: first as f64 / rate, last: last as f64 / rate }
    }
}

impl CrowdState {
    /// Counts what one round reported, and logs its events in a repeatable order.
    pub fn add_round(
        &mut self,
        step: u64,
        mut raw: Vec<RawEvent>,
        (families, registry): (&Families, &Registry),
        origin: DVec3,
        log: &mut EventLog,
    ) {
        raw.sort_by_key(|event| (event.kind == EVENT_ARRIVE, event.b, event.a, event.kind, event.part, event.own));
        let touches: Vec<_> = raw.extract_if(.., |event| event.kind == EVENT_TOUCH).collect();
        let (mut touching, mut kinds) = (BTreeSet::new(), Vec::new());
        for parts in touches.chunk_by(|x, y| (x.b, x.a, x.part) == (y.b, y.a, y.part)) {
            let (body, other) = (families.id_at(step - 1, parts[0].b, parts[0].a), registry.body_id(parts[0].part));
            let impulse: f32 = parts.iter().map(|part| part.impulse).sum();
            if self.touching.remove(&(body, other)) {
                touching.insert((body, other));
            } else if impulse > 0.0 && impulse >= log.filter.min_impulse {
                let hardest =
                    parts.iter().fold(&parts[0], |best, next| if next.impulse > best.impulse { next } else { best });
                let (point, normal) = (origin + hardest.point.as_dvec3(), hardest.normal);
                kinds.push(EventKind::ContactBegin { body, other, point, normal, impulse });
                touching.insert((body, other));
            }
        }
        let ended = std::mem::replace(&mut self.touching, touching);
        kinds.extend(ended.into_iter().map(|(body, other)| EventKind::ContactEnd { body, other }));

        for RawEvent { kind, a, b, part, own, .. } in raw {
            let agent = families.id_at(step - 1, b, a);
            let kind = if kind == EVENT_ARRIVE {
                (self.arrived, self.last_arrival) = (self.arrived + u64::from(own == 0), step);
                EventKind::Arrive { agent, goal: self.definition.goals[part as usize].name.clone() }
            } else {
                let (crossings, forward) = (&mut self.crossings[part as usize], own != 0);
                *if forward { &mut crossings.forward } else { &mut crossings.backward } += 1;
                (crossings.first, crossings.last) = (if crossings.first == 0 { step } else { crossings.first }, step);
                EventKind::Cross { agent, line: self.definition.lines[part as usize].name.clone(), forward }
            };
            kinds.extend(log.filter.arrivals.then_some(kind));
        }
        log.unread.extend(kinds.into_iter().map(|kind| Event { step, kind }));
    }
}
