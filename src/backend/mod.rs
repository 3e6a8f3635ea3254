//! The one interface to the CPU and GPU backends, and the state that both of them hold.

mod checking;
mod checkpoint;
mod engine;
mod particles;
mod reading;
mod reserve;
mod state;
#[cfg(feature = "render")]
pub mod viewing;

pub use checkpoint::SavedState;
pub use engine::Engine;
#[cfg(any(feature = "cli", feature = "viewer"))]
pub use particles::FetchedParticles;
pub use particles::ParticleBuffers;
pub use reading::{Counts, Record, Usage};
pub use state::{HazardBuffers, State};

#[cfg(feature = "render")]
pub use crate::gpu::Download;
pub use crate::gpu::{Audited, Listing, Models, empty_list};
