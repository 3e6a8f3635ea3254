//! The kernel of a force that the user has written. It is a module of its own, so that none of its names meets one of ours.

use std::sync::Arc;

use wgpu::BufferUsages as Usage;

use super::{Gpu, Simulation};
use crate::{Force, Result, blocking::CAN_BLOCK};

#[derive(Clone)]
pub struct OwnForce {
    source: Arc<str>,
    pipeline: wgpu::ComputePipeline,
    /// Each value has a buffer of its own, since a step that is done again needs the one that it had.
    uniforms: wgpu::Buffer,
}

impl Simulation {
    /// For the steps from now on.
    pub fn set_force(&mut self, force: Option<&Force>) -> Result<()> {
        self.force = force.map(|force| self.compile_force(force)).transpose()?;
        Ok(())
    }

    fn compile_force(&self, force: &Force) -> Result<OwnForce> {
        let pipeline = match self.force.as_ref().filter(|old| old.source == force.source) {
            Some(old) => old.pipeline.clone(),
            None => self.gpu.compile("the user's force", &force.source)?,
        };
        let uniforms = self.gpu.buffer("uniforms", force.uniforms.len() as u64, Usage::STORAGE | Usage::COPY_DST)?;
        self.gpu.queue().write_buffer(&uniforms, 0, &force.uniforms);
        Ok(OwnForce { source: force.source.clone(), pipeline, uniforms })
    }
}

impl OwnForce {
    pub fn dispatch(&self, gpu: &Gpu, pass: &mut wgpu::ComputePass, items: &wgpu::Buffer, workgroups: u32) {
        let entry =
            |binding, buffer| wgpu::BindGroupEntry { binding, resource: wgpu::Buffer::as_entire_binding(buffer) };
        let group = gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("the user's force"),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[entry(0, items), entry(1, &self.uniforms)],
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(workgroups, 1, 1);
    }
}

impl Gpu {
    /// A mistake that only the driver finds leaves the device in order. A browser's answer cannot be waited for,
    /// so there it fails the device.
    fn compile(&self, label: &str, source: &str) -> Result<wgpu::ComputePipeline> {
        let (device, label) = (self.device(), Some(label));
        let kinds = [wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::Validation].into_iter().filter(|_| CAN_BLOCK);
        let scopes: Vec<_> = kinds.map(|kind| device.push_error_scope(kind)).collect();
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: Some("rockfall_main"),
            compilation_options: Default::default(),
            cache: None,
        });
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors
            .first()
            .map_or(Ok(pipeline), |error| Err(crate::Error::Shader { line: None, problem: error.to_string() }))
    }
}
