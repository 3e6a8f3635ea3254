//! The buffers that overlays are drawn from.

use super::{Simulation, empty_list, link::MANIFOLD_BLOCK};
use crate::{Result, layout::Params};

impl Simulation {
    /// The last step's contacts, how many there are, and how many share a block. It must have been waited for.
    pub fn contact_buffer(&self) -> (&wgpu::Buffer, u32, u32) {
        (self.buffers.get("old_manifolds"), self.recent.segments.iter().sum(), MANIFOLD_BLOCK as u32)
    }

    /// The buffer and offset of the word that says where those contacts end.
    #[cfg(feature = "viewer")]
    pub fn contact_count(&self) -> (&wgpu::Buffer, u64) {
        use crate::layout::{DORMANT, Plan};
        (self.buffers.get("plan"), std::mem::offset_of!(Plan, segments) as u64 + 16 * u64::from(DORMANT) + 4)
    }

    /// Submits the filling of a `ParticlePose` for each particle, and of a draw's arguments, which hold their count.
    pub fn pose_particles(&mut self, params: Params) -> Result<[wgpu::Buffer; 2]> {
        self.submit()?;
        let (mut list, mut encoder) =
            (self.particle_list.take().unwrap_or_else(|| empty_list(self.gpu.device())), self.gpu.encoder());
        self.list_instances(&mut encoder, &params, super::Listing::Particles(4), list.each_mut())?;
        self.gpu.queue().submit([encoder.finish()]);
        Ok(self.particle_list.insert(list).clone())
    }

    pub fn hazard_buffer(&self) -> &wgpu::Buffer {
        self.buffers.get("hazard_cells")
    }

    pub fn aabb_buffer(&self) -> &wgpu::Buffer {
        self.buffers.get("aabbs")
    }
}
