//! Particles, which are drawn as one strip of four corners each.

use wgpu::BufferUsages;

use super::{
    pipelines::{Painter, Pipelines},
    targets::upload,
};
use crate::{Gpu, Result, World, world::viewing::ParticleList};

pub struct ParticleDraw {
    poses: wgpu::Buffer,
    /// The arguments of the draw call, since only the GPU knows how many particles it has.
    call: wgpu::Buffer,
}

impl ParticleDraw {
    /// `None` for a world with no particles.
    pub fn new(gpu: &Gpu, world: &mut World) -> Result<Option<Self>> {
        Ok(match world.particle_list()? {
            None => None,
            Some(ParticleList::Device([poses, call])) => Some(Self { poses, call }),
            Some(ParticleList::Host(poses)) => Some(Self {
                call: upload(gpu, "particle call", &[4, poses.len() as u32, 0, 0], BufferUsages::INDIRECT)?,
                poses: upload(gpu, "particles", &poses, BufferUsages::VERTEX)?,
            }),
        })
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipelines: &mut Pipelines, painter: Painter) {
        pass.set_pipeline(pipelines.get(painter));
        pass.set_vertex_buffer(0, self.poses.slice(..));
        pass.draw_indirect(&self.call, 0);
    }
}
