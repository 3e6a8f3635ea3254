//! What a caller's own renderer draws from.

pub mod api {
    pub use super::{DrawList, ModelList};
}

use std::ops::Range;

use glam::DVec3;

use crate::{
    Gpu, Result,
    backend::{self, Engine, Listing, Models},
    layout::Params,
    scene::{check::Check, limits},
};

/// Instances for one indirect draw, which a world fills on the GPU with no readback.
///
/// [`instances`](Self::instances) can be bound as a vertex buffer or as storage. Positions are of centres of mass,
/// from [`World::origin`](crate::World::origin) or the list's [own](Self::set_origin); blend from the previous pose to the current one by [`World::blend`](crate::World::blend). The order of the
/// instances may change from frame to frame. A body's instance is 80 bytes, a particle's 32, and a person's 64:
///
/// ```wgsl
#[doc = include_str!("../../shaders/instances.wgsl")]
/// ```
#[derive(Debug)]
pub struct DrawList {
    kind: Kind,
    vertices: u32,
    pub(super) origin: Option<DVec3>,
    instances: wgpu::Buffer,
    arguments: wgpu::Buffer,
}

#[derive(Debug, Clone, Copy)]
enum Kind {
    /// On these layers.
    Bodies(u32),
    Particles,
    People,
}

impl DrawList {
    /// The structs above, to put before a shader's own source.
    pub const WGSL: &str = include_str!("../../shaders/instances.wgsl");

    fn new(gpu: &Gpu, kind: Kind, vertices: u32) -> Self {
        let [instances, arguments] = backend::empty_list(gpu.device());
        Self { kind, vertices, origin: None, instances, arguments }
    }

    /// The dynamic, kinematic and fixed bodies on any of `layers`, a bit each, for a model of this many vertices or
    /// indices. For more than a few models, use a [`ModelList`].
    pub fn bodies(gpu: &Gpu, layers: u32, vertices: u32) -> Self {
        Self::new(gpu, Kind::Bodies(layers), vertices)
    }

    /// All particles and agents, for a model of this many vertices or indices.
    pub fn particles(gpu: &Gpu, vertices: u32) -> Self {
        Self::new(gpu, Kind::Particles, vertices)
    }

    /// The crowd's people, each with an id and a group to animate by, for a model of this many vertices or indices.
    pub fn people(gpu: &Gpu, vertices: u32) -> Self {
        Self::new(gpu, Kind::People, vertices)
    }

    /// Measures positions from another point from now on, such as the camera, near which they are then precise.
    pub fn set_origin(&mut self, origin: impl Into<DVec3>) {
        self.origin = Some(origin.into());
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
        let listing = match self.kind {
            Kind::Bodies(layers) => Listing::Bodies(layers, self.vertices),
            Kind::Particles => Listing::Particles(self.vertices),
            Kind::People => Listing::People(self.vertices),
        };
        engine.list_instances(encoder, params, listing, [&mut self.instances, &mut self.arguments])
    }
}

/// All bodies, grouped by their [`model`](crate::Body::model) numbers, with an indexed draw for each number. Filling it costs
/// the same however many models there are. Its instances are a [`DrawList`]'s, and filling it may replace any of its buffers.
///
/// On a device with `INDIRECT_FIRST_INSTANCE`, one `multi_draw_indexed_indirect` draws it all. On any other each draw starts
/// at instance 0, and a shader adds its model's entry of [`starts`](Self::starts).
#[derive(Debug)]
pub struct ModelList {
    models: Models,
    pub(super) origin: Option<DVec3>,
    instances: wgpu::Buffer,
    arguments: wgpu::Buffer,
}

impl ModelList {
    /// With no models yet.
    pub fn new(gpu: &Gpu) -> Self {
        let ([instances, arguments], [starts, _]) =
            (backend::empty_list(gpu.device()), backend::empty_list(gpu.device()));
        Self { models: Models { draws: Vec::new(), changed: None, starts }, origin: None, instances, arguments }
    }

    /// Says where a model lies in your index and vertex buffers. A body whose number has no model is not drawn.
    pub fn set_model(&mut self, number: u32, indices: Range<u32>, base_vertex: i32) -> Result<()> {
        Check::new("model", "").within("number", number, 0.0..=f64::from(limits::MODELS - 1))?;
        let (Models { draws, changed, .. }, index) = (&mut self.models, number as usize);
        draws.resize(draws.len().max(index + 1), [0; 5]);
        draws[index] = [indices.len() as u32, 0, indices.start, base_vertex.cast_unsigned(), 0];
        *changed = Some(changed.take().map_or(index..index + 1, |old| old.start.min(index)..old.end.max(index + 1)));
        Ok(())
    }

    /// As [`DrawList::set_origin`].
    pub fn set_origin(&mut self, origin: impl Into<DVec3>) {
        self.origin = Some(origin.into());
    }

    /// How many draws there are: one more than the highest model number.
    pub fn draw_count(&self) -> u32 {
        self.models.draws.len() as u32
    }

    /// Those of one model lie together.
    pub fn instances(&self) -> &wgpu::Buffer {
        &self.instances
    }

    /// For `draw_indexed_indirect`, at 20 bytes times a model's number.
    pub fn arguments(&self) -> &wgpu::Buffer {
        &self.arguments
    }

    /// A `u32` for each model: the index of its first instance.
    pub fn starts(&self) -> &wgpu::Buffer {
        &self.models.starts
    }

    pub(super) fn fill(
        &mut self,
        engine: &mut Engine,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
    ) -> Result<()> {
        engine.list_instances(
            encoder,
            params,
            Listing::Models(&mut self.models),
            [&mut self.instances, &mut self.arguments],
        )
    }
}
