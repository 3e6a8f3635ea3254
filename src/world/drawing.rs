//! What a caller's own renderer draws from.

pub mod api {
    pub use super::DrawList;
}

use crate::{
    Gpu, Result,
    backend::{self, Engine},
    layout::Params,
};

/// Instances for one indirect draw, which a world fills on the GPU with no readback.
///
/// [`instances`](Self::instances) can be bound as a vertex buffer or as storage. Positions are of centres of mass,
/// from [`World::origin`](crate::World::origin); blend from the previous pose to the current one by [`World::blend`](crate::World::blend). The order of the
/// instances may change from frame to frame. A body's instance is 80 bytes, and a particle's 32:
///
/// ```wgsl
#[doc = include_str!("../../shaders/instances.wgsl")]
/// ```
#[derive(Debug)]
pub struct DrawList {
    /// `None` for particles.
    layers: Option<u32>,
    vertices: u32,
    instances: wgpu::Buffer,
    arguments: wgpu::Buffer,
}

impl DrawList {
    /// The two structs above, to put before a shader's own source.
    pub const WGSL: &str = include_str!("../../shaders/instances.wgsl");

    fn new(gpu: &Gpu, layers: Option<u32>, vertices: u32) -> Self {
        let [instances, arguments] = backend::empty_list(gpu.device());
        Self { layers, vertices, instances, arguments }
    }

    /// The dynamic, kinematic and fixed bodies on any of `layers`, a bit each, for a model of this many vertices or
    /// indices. Give each model a layer of its own.
    pub fn bodies(gpu: &Gpu, layers: u32, vertices: u32) -> Self {
        Self::new(gpu, Some(layers), vertices)
    }

    /// All particles and agents, for a model of this many vertices or indices.
    pub fn particles(gpu: &Gpu, vertices: u32) -> Self {
        Self::new(gpu, None, vertices)
    }

    /// Filling the list replaces this buffer when the world has outgrown it.
    pub fn instances(&self) -> &wgpu::Buffer {
        &self.instances
    }

    /// For `draw_indirect` and for `draw_indexed_indirect`, at offset 0.
    pub fn arguments(&self) -> &wgpu::Buffer {
        &self.arguments
    }

    pub(super) fn fill(
        &mut self,
        engine: &mut Engine,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
    ) -> Result<()> {
        engine.list_instances(encoder, params, (self.layers, self.vertices), [&mut self.instances, &mut self.arguments])
    }
}
