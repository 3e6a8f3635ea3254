//! A crowd at work: its groups, their arrivals, and the agents as they stand.

mod editor;
mod routes;

pub use editor::CrowdEditor;
use glam::{DVec3, Vec3};
pub use routes::{Routes, TrafficTask};

use super::{Event, EventKind, ParticleState, particles::families::Families, queries::Asked};
use crate::{BodyId, Crowd, Group, layout::RawEvent};

/// A person at one instant.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct AgentState {
    /// Which person. [`World::name`](crate::World::name) takes it; edits are for bodies alone.
    pub id: BodyId,
    /// The capsule's centre.
    pub position: DVec3,
    /// In m/s.
    pub velocity: Vec3,
    /// How fast it walks with nobody in its way, in m/s.
    pub free_speed: f32,
}

impl AgentState {
    pub(super) fn new(particle: ParticleState) -> Self {
        Self {
            id: particle.id,
            position: particle.position,
            velocity: particle.velocity,
            free_speed: particle.angular_velocity.y,
        }
    }
}

/// How far a crowd has got.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Evacuation {
    /// People who have been added.
    pub people: u64,
    /// Those of them who have reached a goal.
    pub arrived: u64,
    /// Seconds at which the last of those did, or zero.
    pub last_arrival: f64,
}

/// What a world keeps of its crowd. The agents themselves are particles.
pub struct CrowdState {
    /// Its groups are those that have been added.
    pub definition: Crowd,
    /// For each group, its family and the step count at which it was added.
    pub members: Vec<(u32, u64)>,
    pub arrived: u64,
    pub last_arrival: u64,
    /// The last query batch of rubble and jams.
    pub query_batch: Asked,
    /// `None` only until they are first found.
    pub routes: Option<Routes>,
}

impl CrowdState {
    /// `families` are those of its groups.
    pub fn new(crowd: &Crowd, families: &[u32]) -> Self {
        let members = families.iter().map(|&family| (family, 0)).collect();
        Self {
            definition: crowd.clone(),
            members,
            arrived: 0,
            last_arrival: 0,
            query_batch: Asked::default(),
            routes: None,
        }
    }

    pub fn groups_named<'a>(&'a mut self, name: &'a str) -> impl Iterator<Item = &'a mut Group> {
        self.definition.groups.iter_mut().filter(move |group| *group.name == *name)
    }

    /// How many people have been added.
    fn people(&self, families: &Families) -> u64 {
        self.members.iter().filter_map(|&(family, _)| families.get(family)).map(|lineage| lineage.born).sum()
    }

    pub fn evacuation(&self, families: &Families, rate: f64) -> Evacuation {
        Evacuation {
            people: self.people(families),
            arrived: self.arrived,
            last_arrival: self.last_arrival as f64 / rate,
        }
    }

    /// Counts the arrivals that a step reported, and gives their events in a repeatable order.
    pub fn arrive(&mut self, step: u64, mut raw: Vec<RawEvent>, families: &Families) -> impl Iterator<Item = Event> {
        if !raw.is_empty() {
            (self.arrived, self.last_arrival) = (self.arrived + raw.len() as u64, step);
        }
        raw.sort_by_key(|event| (event.b, event.a));
        raw.into_iter().filter_map(move |raw| {
            let (agent, goal) = (families.get(raw.b)?.id(raw.a), self.definition.goals[raw.part as usize].0.clone());
            Some(Event { step, kind: EventKind::Arrive { agent, goal } })
        })
    }
}
