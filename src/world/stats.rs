//! Figures that sum up a whole world.

use super::{BodyState, particles};
use crate::{Result, backend::Engine, layout::Manifold};

/// Counts from the last step.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Stats {
    /// Dynamic and kinematic bodies, characters, particles and agents.
    pub bodies: usize,
    /// Those of them that are not asleep.
    pub awake: usize,
    /// Those of them that are particles.
    pub particles: usize,
    /// Those of them that are people of the crowd.
    pub agents: usize,
    /// Particles that were impossibly crowded, and so were spread out in place of colliding.
    pub crowded: usize,
    /// Pairs whose bounds overlap.
    pub pairs: usize,
    /// Contacts of up to four points, those of sleeping bodies included.
    pub contacts: usize,
    /// Compute dispatches; zero on the CPU.
    pub dispatches: u32,
    /// The size of the backend's buffers.
    pub bytes: u64,
}

/// How deep bodies and particles overlap, in metres, over the contacts that pushed or overlapped in the last step.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Overlap {
    /// The 99th percentile.
    pub p99: f32,
    /// The deepest.
    pub largest: f32,
}

impl Overlap {
    /// The backend must have been waited for.
    pub(super) async fn read(engine: &Engine) -> Result<Self> {
        let depth = |contact: &Manifold| {
            let depth = -contact.separations.min_element();
            (depth > 0.0 || contact.total_impulse > 0.0).then_some(depth.max(0.0))
        };
        let mut depths: Vec<_> = engine.contacts().await?.iter().filter_map(depth).collect();
        depths.extend(particles::overlaps(engine).await?);
        depths.sort_unstable_by(f32::total_cmp);
        let at = |index: usize| depths.get(index).copied().unwrap_or(0.0);
        Ok(Self { p99: at(depths.len() * 99 / 100), largest: at(depths.len().saturating_sub(1)) })
    }
}

/// FNV-1a, which unlike the standard library's hasher is the same in every release.
pub fn state_hash(states: &[BodyState]) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut add =
        |bytes: &[u8]| bytes.iter().for_each(|&byte| hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    for state in states {
        add(&state.id.0.to_le_bytes());
        // Adding zero turns -0 into 0. Machines differ in which of the two is the maximum of both.
        add(bytemuck::bytes_of(&(state.position + 0.0)));
        add(bytemuck::bytes_of(&(glam::Vec4::from(state.rotation) + 0.0)));
        add(bytemuck::bytes_of(&[state.velocity + 0.0, state.angular_velocity + 0.0]));
    }
    hash
}
