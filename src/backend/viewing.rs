//! The lists that the renderer draws from, wherever the backend keeps them.

use super::{Engine, ParticleBuffers};
use crate::{Result, layout::*};

/// A list, wherever the backend keeps it.
pub enum List<'a, T> {
    Host(&'a [T]),
    Device(&'a wgpu::Buffer),
}

pub struct ContactList<'a> {
    pub contacts: List<'a, Manifold>,
    pub count: u32,
    /// This many contacts lie together, with their first 16 bytes side by side, then their second, and so on.
    pub block: u32,
}

#[cfg(feature = "viewer")]
pub enum LatestContacts<'a> {
    Host(Box<dyn Iterator<Item = &'a Manifold> + 'a>),
    /// They lie as in a `ContactList`. Their count is a word of another buffer, at an offset.
    Device {
        contacts: &'a wgpu::Buffer,
        block: u32,
        count: (&'a wgpu::Buffer, u64),
    },
}

pub enum ParticleList {
    Host(Vec<ParticlePose>),
    /// The poses, and the arguments of an indirect draw, whose second word is their count.
    Device([wgpu::Buffer; 2]),
}

impl Engine {
    /// The pose of each particle.
    pub fn particle_list(&mut self, params: Params, families: &[Family]) -> Result<ParticleList> {
        match self {
            Self::Cpu(state, _) => {
                let ParticleBuffers { old_particles, old_tags, .. } = &state.particles;
                let pose = |(particle, tag): (&Particle, _)| {
                    Some(ParticlePose::of(particle, tag, families.get(particle.family as usize)?))
                };
                Ok(ParticleList::Host(old_particles.iter().zip(old_tags).filter_map(pose).collect()))
            }
            Self::Gpu(simulation) => simulation.pose_particles(params).map(ParticleList::Device),
        }
    }

    /// The contacts of the last step, which must have been waited for.
    pub fn contact_list(&mut self) -> ContactList<'_> {
        match self {
            Self::Cpu(state, _) => {
                state.unpark_all();
                ContactList {
                    contacts: List::Host(&state.old_manifolds),
                    count: state.old_manifolds.len() as u32,
                    block: 1,
                }
            }
            Self::Gpu(simulation) => {
                let (buffer, count, block) = simulation.contact_buffer();
                ContactList { contacts: List::Device(buffer), count, block }
            }
        }
    }

    #[cfg(feature = "viewer")]
    pub fn latest_contacts(&self) -> LatestContacts<'_> {
        match self {
            Self::Cpu(state, _) => {
                LatestContacts::Host(Box::new(state.old_manifolds.iter().chain(state.parking.store.contacts())))
            }
            Self::Gpu(simulation) => {
                let (contacts, _, block) = simulation.contact_buffer();
                LatestContacts::Device { contacts, block, count: simulation.contact_count() }
            }
        }
    }

    /// The cells of the hazard map, which there must be.
    pub fn hazard_list(&self) -> List<'_, HazardCell> {
        match self {
            Self::Cpu(state, _) => List::Host(&state.hazards.cells),
            Self::Gpu(simulation) => List::Device(simulation.hazard_buffer()),
        }
    }

    /// Each slot's AABB in the last step.
    pub fn aabb_list(&self) -> List<'_, Aabb> {
        match self {
            Self::Cpu(state, _) => List::Host(&state.aabbs),
            Self::Gpu(simulation) => List::Device(simulation.aabb_buffer()),
        }
    }
}
