//! The buffers of particles, in host memory.

use crate::layout::*;

/// The buffers of particles. Between steps, the old ones hold them.
#[derive(Clone, Default)]
pub struct ParticleBuffers {
    pub particles: Vec<Particle>,
    pub old_particles: Vec<Particle>,
    pub tags: Vec<Tag>,
    pub old_tags: Vec<Tag>,
    pub neighbours: Vec<Neighbour>,
    pub old_neighbours: Vec<Neighbour>,
    pub body_contacts: Vec<BodyContact>,
    pub old_body_contacts: Vec<BodyContact>,
    /// Empty unless zones count particles. Those that are new have no old one.
    pub memberships: Vec<ZoneMembership>,
    pub old_memberships: Vec<ZoneMembership>,
    /// Whether there is a crowd. With none, the next two are empty; and particles that are new may have no old one.
    pub has_agents: bool,
    pub agents: Vec<Agent>,
    pub old_agents: Vec<Agent>,
    pub external_forces: Vec<ExternalForce>,
    /// For each slot, how many particles share its body's mass.
    pub shares: Vec<u32>,
    /// This step passes over them. They stay in the old buffers, and the others are empty.
    pub rest: bool,
}

impl ParticleBuffers {
    /// Of particles between steps.
    pub fn of(packed: &Packed, old_body_contacts: Vec<BodyContact>) -> Self {
        let (old_particles, old_tags, old_neighbours) = packed.unpack();
        Self { old_particles, old_tags, old_neighbours, old_body_contacts, ..Self::default() }
    }

    pub fn end_step(&mut self) {
        if !std::mem::take(&mut self.rest) {
            std::mem::swap(&mut self.particles, &mut self.old_particles);
            std::mem::swap(&mut self.tags, &mut self.old_tags);
            std::mem::swap(&mut self.neighbours, &mut self.old_neighbours);
            std::mem::swap(&mut self.body_contacts, &mut self.old_body_contacts);
            std::mem::swap(&mut self.memberships, &mut self.old_memberships);
            std::mem::swap(&mut self.agents, &mut self.old_agents);
        }
        self.particles.clear();
        self.tags.clear();
        self.neighbours.clear();
        self.body_contacts.clear();
        self.memberships.clear();
        self.agents.clear();
    }

    /// Each pair between steps: its owner's index, and its entry in the owner's list.
    pub fn old_pairs(&self) -> impl Iterator<Item = (usize, &Neighbour)> {
        let owned =
            |(index, tag): (usize, &Tag)| std::iter::repeat(index).zip(&self.old_neighbours[tag.neighbour_range()]);
        self.old_tags.iter().enumerate().flat_map(owned)
    }

    /// How many are each, between steps.
    pub fn crowded_and_asleep(&self) -> [usize; 2] {
        let count = |is: fn(&Particle) -> bool| self.old_particles.iter().filter(|particle| is(particle)).count();
        [count(|particle| particle.state >> CROWD_SHIFT != 0), count(Particle::is_asleep)]
    }

    pub fn bytes(&self) -> usize {
        let twins =
            size_of_val(&*self.old_particles) + size_of_val(&*self.old_tags) + size_of_val(&*self.old_memberships);
        2 * (twins
            + size_of_val(&*self.old_agents)
            + size_of_val(&*self.old_neighbours)
            + size_of_val(&*self.old_body_contacts))
            + size_of_val(&*self.external_forces)
    }
}

/// A copy of the particles between steps, which may still be on its way.
#[cfg(any(feature = "cli", feature = "viewer"))]
pub enum FetchedParticles {
    Host(Box<ParticleBuffers>),
    /// Lists arrive in the order that they were asked for, which is this one.
    Device(Fetched<PackedPair>, Fetched<BodyContact>, Fetched<glam::UVec4>, Fetched<PackedParticle>),
}

#[cfg(any(feature = "cli", feature = "viewer"))]
impl FetchedParticles {
    pub fn has_arrived(&self) -> bool {
        match self {
            Self::Host(_) => true,
            Self::Device(.., last) => last.has_arrived(),
        }
    }

    pub fn buffers(&self) -> std::borrow::Cow<'_, ParticleBuffers> {
        match self {
            Self::Host(buffers) => std::borrow::Cow::Borrowed(buffers),
            Self::Device(pairs, body_contacts, tags, particles) => {
                let packed = Packed {
                    particles: particles.records().collect(),
                    tags: tags.records().collect(),
                    pairs: pairs.records().collect(),
                };
                std::borrow::Cow::Owned(ParticleBuffers::of(&packed, body_contacts.records().collect()))
            }
        }
    }
}
