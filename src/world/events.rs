//! Events: put in order, given ids, and merged over the triangles of a mesh.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, VecDeque},
    sync::Arc,
};

use glam::{DVec3, Vec3};

use super::{Hit, bodies::registry::Registry, joints::joint_table::JointTable, particles::zones::ZoneMembers};
use crate::{BodyId, EventFilter, JointId, Result, ZoneId, layout::*};

/// Something that happened.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The first step count at which it had happened.
    pub step: u64,
    /// What it was.
    pub kind: EventKind,
}

/// What happened. Every enter has its exit, and every begin its end, by the step after either party is removed.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// A body's shape came to overlap a zone, or started inside it; or a particle or person did, if the zone reports those.
    #[non_exhaustive]
    ZoneEnter {
        /// The zone.
        zone: ZoneId,
        /// The zone's name.
        name: Arc<str>,
        /// The body.
        body: BodyId,
    },
    /// A body left a zone.
    #[non_exhaustive]
    ZoneExit {
        /// The zone.
        zone: ZoneId,
        /// The zone's name.
        name: Arc<str>,
        /// The body.
        body: BodyId,
    },
    /// Two bodies came to touch; or a person and a body did, if the filter asks for [those](crate::EventFilter::people).
    #[non_exhaustive]
    ContactBegin {
        /// A dynamic body; of two, the smaller.
        body: BodyId,
        /// What it touches.
        other: BodyId,
        /// Where, on the surface of `other`.
        point: DVec3,
        /// From `other` toward `body`.
        normal: Vec3,
        /// Along the normal over the whole step, in N·s.
        impulse: f32,
    },
    /// Two bodies parted. Falling asleep ends nothing.
    #[non_exhaustive]
    ContactEnd {
        /// As in the begin event.
        body: BodyId,
        /// As in the begin event.
        other: BodyId,
    },
    /// Two bodies struck each other, whether or not they were touching before. Resting and rolling give none.
    #[non_exhaustive]
    Impact {
        /// A dynamic body; of two, the smaller.
        body: BodyId,
        /// What it struck, or was struck by.
        other: BodyId,
        /// Where, on the surface of `other`.
        point: DVec3,
        /// From `other` toward `body`.
        normal: Vec3,
        /// Along the normal over the whole step, in N·s.
        impulse: f32,
        /// How fast the surfaces were closing, in m/s.
        speed: f32,
    },
    /// A joint or a bond broke.
    #[non_exhaustive]
    JointBreak {
        /// The joint.
        joint: JointId,
        /// The joint's name, or that of the body that was cut.
        name: Arc<str>,
        /// Its first body.
        body: BodyId,
        /// Its second, unless that was the world.
        other: Option<BodyId>,
        /// Where it held.
        point: DVec3,
        /// The force on it as it broke, in N. In a blow that may be far more than it could bear.
        force: f32,
    },
    /// A body has been removed, and loose pieces have taken its place.
    #[non_exhaustive]
    Shatter {
        /// The body, whose id is now stale.
        body: BodyId,
        /// In the order of its [`piece_shapes`](crate::Body::piece_shapes).
        pieces: Vec<BodyId>,
    },
    /// An agent reached a goal, and left the world unless people [stay](crate::Goal::stay) there.
    #[non_exhaustive]
    Arrive {
        /// The agent.
        agent: BodyId,
        /// The goal's name.
        goal: Arc<str>,
    },
    /// An agent's centre crossed a [`FlowLine`](crate::FlowLine).
    #[non_exhaustive]
    Cross {
        /// The agent.
        agent: BodyId,
        /// The line's name.
        line: Arc<str>,
        /// Whether it went from left to right.
        forward: bool,
    },
    /// What a sensor saw, when [`World::sense`](crate::World::sense) asked it.
    #[non_exhaustive]
    Ray {
        /// The sensor's name.
        name: Arc<str>,
        /// The nearest hit, if any.
        hit: Option<Hit>,
    },
    /// What a gauge read, when [`World::sense`](crate::World::sense) asked it: the means since it last did.
    #[non_exhaustive]
    Gauge {
        /// The gauge's name.
        name: Arc<str>,
        /// As in a [`GaugeReading`](crate::GaugeReading).
        force: DVec3,
        /// As in a [`GaugeReading`](crate::GaugeReading).
        torque: DVec3,
    },
    /// How many particles or people a zone that counts them held, when [`World::sense`](crate::World::sense) asked it.
    #[non_exhaustive]
    ZoneCount {
        /// The zone.
        zone: ZoneId,
        /// The zone's name.
        name: Arc<str>,
        /// Those whose centres were inside.
        particles: u64,
        /// The people who were, if it counts those.
        people: u64,
    },
    /// A body had left the world's [`bounds`](crate::Settings::bounds), and has been removed.
    #[non_exhaustive]
    OutOfBounds {
        /// The body, whose id is now stale.
        body: BodyId,
    },
    /// A body's motion had grown past what the backend's numbers can hold, as when a vast force acts on a tiny mass.
    /// It was stopped where it stood, and has now been removed. No filter leaves this event out.
    #[non_exhaustive]
    NonFinite {
        /// The body, whose id is now stale.
        body: BodyId,
    },
}

#[derive(Clone)]
pub struct EventLog {
    pub filter: EventFilter,
    /// The filter has changed since the last step, which may end events that are open.
    pub refiltered: bool,
    pub unread: Vec<Event>,
    /// The host's own events, until the backend's events of all earlier steps are in.
    pub deferred: VecDeque<Event>,
    pub inside: BTreeSet<(ZoneId, BodyId)>,
    /// How many parts of each pair touch: more than one for a mesh.
    pub touching: HashMap<(BodyId, BodyId), u32>,
    /// The step and the speed of each pair's impact, if that may not be over.
    pub blows: BTreeMap<(BodyId, BodyId), (u64, f32)>,
    pub members: ZoneMembers,
}

impl EventLog {
    pub fn new(filter: EventFilter) -> Self {
        let (unread, deferred, inside, touching, blows, members) = Default::default();
        Self { filter, refiltered: false, unread, deferred, inside, touching, blows, members }
    }

    pub fn listen(&mut self, filter: EventFilter) -> Result<()> {
        filter.validate()?;
        self.refiltered |= self.filter.is_some();
        self.filter = filter;
        Ok(())
    }

    pub fn inside(&self, zone: ZoneId) -> impl Iterator<Item = BodyId> {
        self.inside.range((zone, BodyId(0))..=(zone, BodyId(u64::MAX))).map(|&(_, body)| body)
    }

    /// Adds the event of a body that the host has removed. No filter leaves out one that was not finite.
    pub fn add_loss(&mut self, event: Event) {
        match event.kind {
            EventKind::NonFinite { .. } if self.filter.is_some() => self.deferred.push_back(event),
            EventKind::NonFinite { .. } => self.unread.push(event),
            _ => self.deferred.extend(self.filter.losses.then_some(event)),
        }
    }

    /// Zones are tested where a step starts, and contacts act during it, so `step` stamps those and the next these.
    pub fn add_step(
        &mut self,
        step: u64,
        round: u32,
        mut raw: Vec<RawEvent>,
        (registry, joint_table): (&Registry, &JointTable),
        origin: DVec3,
    ) {
        let due = self.deferred.partition_point(|event| event.step <= step);
        self.unread.extend(self.deferred.drain(..due));
        self.blows.retain(|_, &mut (struck, _)| struck.saturating_add(1) >= step);
        let start = step + u64::from(round > 0);
        raw.sort_by_key(|event| (event.kind >= EVENT_BEGIN, event.a, event.b, event.kind, event.part, event.own));
        for group in raw.chunk_by(|x, y| (x.a, x.b, x.kind) == (y.a, y.b, y.kind) && x.kind != EVENT_BREAK) {
            let RawEvent { a, b, kind, .. } = group[0];
            let (body, other, parts) = (BodyId(registry.id(a)), BodyId(registry.id(b)), group.len() as u32);
            let (zone, name) = (ZoneId(other.0), || registry.occupant(b).name().clone());
            let blow = || {
                let hardest =
                    group.iter().fold(&group[0], |best, next| if next.impulse > best.impulse { next } else { best });
                (origin + hardest.point.as_dvec3(), hardest.normal, group.iter().map(|event| event.impulse).sum())
            };
            let (step, kind) = match kind {
                EVENT_UNWATCHED_BREAK => continue,
                EVENT_IMPACT => {
                    let ((point, normal, impulse), speed) =
                        (blow(), group.iter().map(|event| event.speed).fold(0.0, f32::max));
                    // A blow on many points may take a second step to stop them all.
                    if self.blows.get(&(body, other)).is_some_and(|&(_, earlier)| earlier > 2.0 * speed) {
                        continue;
                    }
                    self.blows.insert((body, other), (step, speed));
                    (step + 1, EventKind::Impact { body, other, point, normal, impulse, speed })
                }
                EVENT_ENTER => {
                    self.inside.insert((zone, body));
                    (start, EventKind::ZoneEnter { zone, name: name(), body })
                }
                EVENT_EXIT => {
                    self.inside.remove(&(zone, body));
                    (start, EventKind::ZoneExit { zone, name: name(), body })
                }
                EVENT_BREAK => {
                    let joint_info = &joint_table.all[(group[0].part & JOINT_INDEX) as usize];
                    let is_first = a == joint_info.slots[usize::from(joint_info.reversed)];
                    let (body, other) = if is_first { (body, other) } else { (other, body) };
                    (
                        step + 1,
                        EventKind::JointBreak {
                            joint: joint_info.id,
                            name: joint_info.name.clone(),
                            body,
                            other: (a != b).then_some(other),
                            point: origin + group[0].point.as_dvec3(),
                            force: group[0].impulse,
                        },
                    )
                }
                EVENT_BEGIN => {
                    let touching = self.touching.entry((body, other)).or_default();
                    *touching += parts;
                    if *touching > parts {
                        continue;
                    }
                    let (point, normal, impulse) = blow();
                    (step + 1, EventKind::ContactBegin { body, other, point, normal, impulse })
                }
                _ => {
                    let left = self.touching.remove(&(body, other)).unwrap_or(0).saturating_sub(parts);
                    if left > 0 {
                        self.touching.insert((body, other), left);
                        continue;
                    }
                    (step + 1, EventKind::ContactEnd { body, other })
                }
            };
            self.unread.push(Event { step, kind });
        }
    }
}
