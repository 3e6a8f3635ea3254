//! Reading from either backend. Unless a method says otherwise, the backend must have been waited for.

use std::{borrow::Cow, sync::Arc};

use super::{Engine, ParticleBuffers, State};
use crate::{Result, layout::*};

/// How long the last step's lists were.
pub struct Counts {
    pub pairs: usize,
    pub contacts: usize,
    /// The contacts that were not solved, because their bodies sleep.
    pub dormant: usize,
    pub particles: usize,
    pub neighbours: usize,
    pub body_contacts: usize,
}

/// What the last step cost.
pub struct Usage {
    pub dispatches: u32,
    /// The size of the backend's buffers.
    pub bytes: u64,
    /// Particles that were too crowded to collide.
    pub crowded: usize,
    /// Particles that are asleep.
    pub sleepers: usize,
}

/// A record of which both backends keep a list between steps.
pub trait Record: bytemuck::Pod + Default + Send + Sync {
    /// The name of the GPU's buffer.
    const BUFFER: &str;
    fn list(state: &State) -> &[Self];
}

macro_rules! records {
    ($($type:ty: $list:ident,)*) => {$(
        impl Record for $type {
            const BUFFER: &str = stringify!($list);
            fn list(state: &State) -> &[Self] {
                &state.$list
            }
        }
    )*};
}
records! {
    Body: bodies,
    BodyMotion: motions,
    RenderPose: poses,
    Joint: joints,
}

impl Record for HazardCell {
    const BUFFER: &str = "hazard_cells";
    fn list(state: &State) -> &[Self] {
        &state.hazards.cells
    }
}

impl Engine {
    /// Part of a list.
    pub async fn read<T: Record>(&self, first: u32, count: u32) -> Result<Cow<'_, [T]>> {
        Ok(match self {
            Self::Cpu(state, _) => Cow::Borrowed(&T::list(state)[first as usize..][..count as usize]),
            Self::Gpu(simulation) => Cow::Owned(simulation.read(T::BUFFER, first, count).await?),
        })
    }

    /// The particles, in the old buffers. Their pairs and body contacts may be left out unless they are asked for.
    pub async fn particles(&self, with_contacts: bool) -> Result<Cow<'_, ParticleBuffers>> {
        Ok(match self {
            Self::Cpu(state, _) => Cow::Borrowed(&state.particles),
            Self::Gpu(simulation) => Cow::Owned(simulation.read_old_particles(with_contacts).await?),
        })
    }

    /// As `particles`, and does not wait.
    #[cfg(any(feature = "cli", feature = "viewer"))]
    pub fn fetch_particles(&mut self, with_contacts: bool) -> super::FetchedParticles {
        match self {
            Self::Cpu(state, _) => {
                let all = &state.particles;
                let mut copy = ParticleBuffers::default();
                (copy.old_particles, copy.old_tags) = (all.old_particles.clone(), all.old_tags.clone());
                if with_contacts {
                    copy.old_neighbours.clone_from(&all.old_neighbours);
                    copy.old_body_contacts.clone_from(&all.old_body_contacts);
                } else {
                    copy.old_tags.iter_mut().for_each(|tag| (tag.neighbours, tag.neighbour_count) = (0, 0));
                }
                super::FetchedParticles::Host(Box::new(copy))
            }
            Self::Gpu(simulation) => simulation.fetch_particles(with_contacts),
        }
    }

    /// Asks for a copy of a list's first `count` records, and does not wait.
    #[cfg(feature = "cli")]
    pub fn fetch<T: Record>(&mut self, count: u32) -> Fetched<T> {
        match self {
            Self::Cpu(state, _) => Fetched::copy_of(T::list(state)),
            Self::Gpu(simulation) => simulation.fetch(T::BUFFER, count, |_| u32::MAX),
        }
    }

    /// All that the next step starts from.
    pub async fn state(&self, params: &Params, geometry: &Arc<Geometry>) -> Result<State> {
        match self {
            Self::Cpu(state, _) => Ok(state.whole()),
            Self::Gpu(simulation) => {
                let mut state = State::default();
                simulation.download(&mut state, None, params, geometry).await?;
                Ok(state)
            }
        }
    }

    pub fn counts(&self) -> Counts {
        match self {
            Self::Cpu(state, _) => {
                let [parked_pairs, parked_contacts] = state.parking.store.lengths();
                Counts {
                    pairs: state.old_pairs.len() + parked_pairs,
                    contacts: state.old_manifolds.len() + parked_contacts,
                    dormant: state.segments[DORMANT as usize].len() + parked_contacts,
                    particles: state.particles.old_particles.len(),
                    neighbours: state.particles.old_neighbours.len(),
                    body_contacts: state.particles.old_body_contacts.len(),
                }
            }
            Self::Gpu(gpu) => Counts {
                pairs: gpu.recent.pairs as usize,
                contacts: gpu.recent.segments.iter().sum::<u32>() as usize,
                dormant: gpu.recent.segments[DORMANT as usize] as usize,
                particles: gpu.recent_particles as usize,
                neighbours: gpu.recent.neighbours as usize,
                body_contacts: gpu.recent.body_contacts as usize,
            },
        }
    }

    /// What the GPU's solver touched of its bodies in the last step.
    #[cfg(feature = "cli")]
    pub async fn locality(&self) -> Result<Option<crate::gpu::locality::Locality>> {
        if let Self::Gpu(simulation) = self { simulation.locality().await.map(Some) } else { Ok(None) }
    }

    pub fn usage(&self) -> Usage {
        match self {
            Self::Cpu(state, _) => {
                let [crowded, sleepers] = state.particles.crowded_and_asleep();
                Usage { dispatches: 0, bytes: state.bytes(), crowded, sleepers }
            }
            Self::Gpu(gpu) => {
                let (crowded, sleepers) = (gpu.recent.crowded as usize, gpu.recent.sleepers as usize);
                Usage { dispatches: gpu.dispatches, bytes: gpu.bytes(), crowded, sleepers }
            }
        }
    }

    /// The contacts of the last step.
    pub async fn contacts(&self) -> Result<Vec<Manifold>> {
        match self {
            Self::Cpu(state, _) => {
                Ok(state.old_manifolds.iter().chain(state.parking.store.contacts()).copied().collect())
            }
            Self::Gpu(simulation) => {
                simulation.read_manifolds("old_manifolds", simulation.recent.segments.iter().sum()).await
            }
        }
    }

    /// The GPU's buffer of poses. This needs no waiting.
    pub fn pose_buffer(&self) -> Option<&wgpu::Buffer> {
        match self {
            Self::Cpu(..) => None,
            Self::Gpu(simulation) => Some(simulation.pose_buffer()),
        }
    }
}
