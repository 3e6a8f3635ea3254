//! A crowd at work: its groups, their arrivals, and the agents as they stand.

mod density;
mod editor;
mod events;
mod rerouting;
mod routes;

use std::collections::{BTreeMap, BTreeSet};

pub use density::{DensityCell, DensityMap};
pub use editor::CrowdEditor;
pub use events::{Crossings, LineFlow};
use glam::{DVec3, Vec3};
pub use rerouting::Rerouting;
pub use routes::{Field, Routes};

use super::{ParticleState, context::Context, particles::families::Families, queries::Asked};
use crate::{
    BodyId, Crowd, Group, Result,
    backend::Engine,
    layout::{AgentEdit, Command},
};

/// A person at one instant.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct AgentState {
    /// Which person. [`World::name`](crate::World::name) takes it, and so do
    /// [`World::set_agent_goal`](crate::World::set_agent_goal) and its like.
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
#[derive(Clone)]
pub struct CrowdState {
    /// Its groups are those that have been added.
    pub definition: Crowd,
    /// For each group, its family and the step count at which it was added.
    pub members: Vec<(u32, u64)>,
    pub arrived: u64,
    pub last_arrival: u64,
    /// One for each line.
    pub crossings: Vec<Crossings>,
    /// Each person and body whose contact has begun and not ended.
    pub touching: BTreeSet<(BodyId, BodyId)>,
    /// The last query batch of rubble and jams, and that of the goals that move.
    pub query_batch: Asked,
    pub target_batch: Asked,
    pub routes: Routes,
    /// For the first groups or all of them, the places at which a source's people appear.
    pub source_sites: Vec<Vec<Vec3>>,
    /// By family and serial: those that the backend has yet to get.
    pub edits: BTreeMap<(u32, u32), AgentEdit>,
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
            crossings: vec![Crossings::default(); crowd.lines.len()],
            touching: BTreeSet::new(),
            target_batch: Asked::default(),
            routes: Routes::default(),
            source_sites: Vec::new(),
            edits: BTreeMap::new(),
        }
    }

    pub fn groups_named<'a>(&'a mut self, name: &'a str) -> impl Iterator<Item = &'a mut Group> {
        self.definition.groups.iter_mut().filter(move |group| *group.name == *name)
    }

    /// Whether a source has yet to stop.
    pub fn expects_more(&self, context: &Context) -> bool {
        self.definition.groups.iter().zip(&self.members).any(|(group, &(_, added))| {
            let goes_on =
                |stop: Option<f64>| stop.is_none_or(|stop| context.steps < added + context.settings.step_at(stop));
            group.flow.is_some_and(|(.., stop)| goes_on(stop))
        })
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

    pub fn queue(&mut self, edit: AgentEdit) {
        self.edits.insert((edit.family, edit.serial), edit);
    }

    pub fn send(&mut self, engine: &mut Engine) -> Result<()> {
        let edits: Vec<_> = std::mem::take(&mut self.edits).into_values().collect();
        if edits.is_empty() { Ok(()) } else { engine.run_command(Command::AgentEdits(edits)) }
    }
}
