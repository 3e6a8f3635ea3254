//! Fills the buffers that a renderer draws instances from.

use wgpu::BufferUsages as Usage;

use super::{Simulation, batch::Batch, kernel::Kernel};
use crate::{Result, layout::*};

/// Bytes: a `RenderPose`, then half extents and a slot.
const BODY_INSTANCE: u64 = 80;

impl Simulation {
    /// Lists the bodies on `layers`, or with `None` the particles. `instances` is replaced if it is too small.
    pub fn list_instances(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
        (layers, vertices): (Option<u32>, u32),
        [instances, arguments]: [&mut wgpu::Buffer; 2],
    ) -> Result<()> {
        if self.embedded {
            self.record(encoder, None)?
        } else {
            self.submit()?
        }
        let (size, kernels) = match layers {
            Some(_) => (u64::from(self.slots) * BODY_INSTANCE, [Kernel::ClearInstances, Kernel::ListInstances]),
            None => (
                u64::from(self.capacities.particles) * size_of::<ParticlePose>() as u64,
                [Kernel::CountPoses, Kernel::PoseParticles],
            ),
        };
        if instances.size() < size {
            let larger = self.gpu.buffer("instances", size, instances.usage())?;
            encoder.copy_buffer_to_buffer(instances, 0, &larger, 0, instances.size());
            *instances = larger;
        }
        self.buffers.lend(&[("instances", instances), ("arguments", arguments)], &kernels);
        (self.capacities.items, self.capacities.first) = (vertices, layers.unwrap_or(0));
        // However many lists a frame fills, they hold up no step.
        let batch = &mut Batch::of_caller(encoder, &Default::default());
        self.record_pass(batch, params, |recorder| recorder.run(&kernels)).map(drop)
    }
}

/// Empty buffers for instances and for the arguments of an indirect draw.
pub fn empty_list(device: &wgpu::Device) -> [wgpu::Buffer; 2] {
    [("instances", BODY_INSTANCE, Usage::VERTEX), ("arguments", 20, Usage::INDIRECT)].map(|(label, size, usage)| {
        let usage = usage | Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST;
        device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
    })
}
