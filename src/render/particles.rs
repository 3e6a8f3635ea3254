//! Particles. A kernel lists those that each pass can see, as balls or, if they are too small for that, as points.

use wgpu::BufferUsages;

use super::{
    culling::{Draw, upload_draws},
    pipelines::{Kernel, PARTICLE_BINDINGS, Painter, Pass, Pipelines},
    targets::{scratch, upload},
};
use crate::{Gpu, Result, World, layout::ParticlePose, world::viewing::ParticleList};

pub struct ParticleDraw {
    poses: wgpu::Buffer,
    /// Its second word is the number of particles, which only the GPU may know.
    count: wgpu::Buffer,
    /// For each pass, the indices of its balls from the front, and of its points from the back.
    lists: [wgpu::Buffer; 2],
    /// Of balls and of points, in the shadow pass and then in the opaque one.
    pub arguments: wgpu::Buffer,
    groups: Vec<wgpu::BindGroup>,
}

impl ParticleDraw {
    /// `None` for a world with no particles. `kept` are the lists, which last from frame to frame.
    pub fn new(gpu: &Gpu, world: &mut World, kept: &mut [Option<wgpu::Buffer>; 2]) -> Result<Option<Self>> {
        let [poses, count] = match world.particle_list()? {
            None => return Ok(None),
            Some(ParticleList::Device(buffers)) => buffers,
            Some(ParticleList::Host(poses)) => [
                upload(gpu, "particles", &poses, BufferUsages::STORAGE)?,
                upload(gpu, "particle count", &[0, poses.len() as u32], BufferUsages::STORAGE)?,
            ],
        };
        let room = poses.size() as usize / size_of::<ParticlePose>();
        let [shadow, opaque] = kept.each_mut().map(|kept| scratch::<u32>(gpu, "visible particles", kept, room));
        let arguments = upload_draws(gpu, &[Draw::once(); 4])?;
        Ok(Some(Self { poses, count, lists: [shadow?, opaque?], arguments, groups: Vec::new() }))
    }

    pub fn cull(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        pipelines: &mut Pipelines,
        [view, probe]: [&wgpu::Buffer; 2],
    ) {
        let Self { poses, count, lists: [shadow, opaque], arguments, .. } = &*self;
        let buffers = [(0, view), (5, probe), (14, arguments), (16, poses), (18, count), (19, shadow), (20, opaque)];
        pipelines.dispatch(
            encoder,
            Kernel::CullParticles,
            &buffers,
            (poses.size() as usize / size_of::<ParticlePose>()) as u32,
        );
        let group = |list| {
            let buffers: Vec<_> = PARTICLE_BINDINGS.into_iter().zip([view, probe, poses, list]).collect();
            pipelines.bind(&pipelines.particle_layout, &buffers)
        };
        self.groups = vec![group(shadow), group(opaque)];
    }

    /// It leaves its own first group bound.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipelines: &mut Pipelines, kind: Pass) {
        let (index, painters) = match kind {
            Pass::Shadow => (0, [Painter::ParticleShadow, Painter::ParticleSpeckShadow]),
            _ => (1, [Painter::Particle, Painter::ParticleSpeck]),
        };
        pass.set_bind_group(0, &self.groups[index], &[]);
        for (painter, draw) in painters.into_iter().zip(2 * index..) {
            pass.set_pipeline(pipelines.get(painter));
            pass.draw_indirect(&self.arguments, (draw * size_of::<Draw>()) as u64);
        }
    }
}
