//! A copy of all of a backend's state that outlasts a step, kept where the state is.

use std::sync::Arc;

use super::{Engine, ParticleBuffers, State};
use crate::{Result, gpu::Copies, layout::Reply};

pub enum SavedState {
    Cpu(Box<State>),
    Gpu(Arc<Copies>),
}

impl State {
    /// All that outlasts a step, with nothing parked.
    pub fn whole(&self) -> Self {
        let mut whole = Self { geometry: self.geometry.clone(), ..self.lasting() };
        whole.unpark_all();
        whole
    }

    /// It has no geometry.
    fn lasting(&self) -> Self {
        let all = &self.particles;
        let particles = ParticleBuffers {
            old_particles: all.old_particles.clone(),
            old_tags: all.old_tags.clone(),
            old_neighbours: all.old_neighbours.clone(),
            old_body_contacts: all.old_body_contacts.clone(),
            old_memberships: all.old_memberships.clone(),
            old_agents: all.old_agents.clone(),
            has_agents: all.has_agents,
            ..ParticleBuffers::default()
        };
        Self {
            bodies: self.bodies.clone(),
            motions: self.motions.clone(),
            poses: self.poses.clone(),
            joints: self.joints.clone(),
            old_pairs: self.old_pairs.clone(),
            old_offsets: self.old_offsets.clone(),
            old_manifolds: self.old_manifolds.clone(),
            segments: self.segments.clone(),
            live: self.live.clone(),
            parking: self.parking.clone(),
            hazards: self.hazards.clone(),
            particles,
            ..Self::default()
        }
    }
}

/// Neither of these waits, and each puts a `Reply::Mark` among the replies.
impl Engine {
    pub fn checkpoint(&mut self) -> Result<SavedState> {
        match self {
            Self::Cpu(state, replies) => {
                replies.push(Reply::Mark);
                Ok(SavedState::Cpu(Box::new(state.lasting())))
            }
            Self::Gpu(simulation) => simulation.checkpoint().map(SavedState::Gpu),
        }
    }

    /// `saved` is of this backend. The geometry and the user's force must be set again.
    pub fn rewind(&mut self, saved: &SavedState) -> Result<()> {
        match (self, saved) {
            (Self::Cpu(state, replies), SavedState::Cpu(saved)) => {
                **state = saved.lasting();
                replies.push(Reply::Mark);
                Ok(())
            }
            (Self::Gpu(simulation), SavedState::Gpu(copies)) => simulation.rewind(copies),
            _ => unreachable!("a world never changes its backend"),
        }
    }
}
