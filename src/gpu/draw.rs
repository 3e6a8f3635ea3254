//! Fills the buffers that a renderer draws instances from.

use wgpu::BufferUsages as Usage;

use super::{Simulation, batch::Batch, kernel::Kernel};
use crate::{Result, layout::*};

/// Bytes: a `RenderPose`, then half extents and a slot.
const BODY_INSTANCE: u64 = 80;

/// What a list is of. The last number of each of the first three is a model's count of vertices.
pub enum Listing<'a> {
    /// On these layers.
    Bodies(u32, u32),
    Particles(u32),
    People(u32),
    Models(&'a mut Models),
}

/// The models of a list, which its arguments have a draw for each of.
#[derive(Debug)]
pub struct Models {
    /// By number, as in an indirect draw, with no instances.
    pub draws: Vec<[u32; 5]>,
    /// Those that the arguments have yet to get.
    pub changed: Option<std::ops::Range<usize>>,
    pub starts: wgpu::Buffer,
}

impl Simulation {
    /// `instances` and `arguments` are replaced if they are too small.
    pub fn list_instances(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
        listing: Listing,
        [instances, arguments]: [&mut wgpu::Buffer; 2],
    ) -> Result<()> {
        use Kernel::*;
        if self.embedded {
            self.record(encoder, None)?
        } else {
            self.submit()?
        }
        let bodies = u64::from(self.slots) * BODY_INSTANCE;
        let particles = |bytes: usize| u64::from(self.capacities.particles) * bytes as u64;
        let (size, kernels, items, first): (_, &[_], _, _) = match listing {
            Listing::Bodies(layers, vertices) => (bodies, &[ClearInstances, ListInstances], vertices, layers),
            Listing::Particles(vertices) => {
                (particles(size_of::<ParticlePose>()), &[CountPoses, PoseParticles], vertices, 0)
            }
            Listing::People(vertices) => {
                (particles(size_of::<PersonPose>()), &[ClearInstances, PosePeople], vertices, 0)
            }
            Listing::Models(models) => {
                self.send_models(encoder, models, arguments)?;
                let has_first = self.gpu.device().features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE);
                (
                    bodies,
                    &[ClearModels, CountModels, PlaceModels, ListModels],
                    models.draws.len() as u32,
                    has_first.into(),
                )
            }
        };
        self.grow_list(encoder, instances, size)?;
        self.buffers.lend(&[("instances", instances), ("arguments", arguments)], kernels);
        (self.capacities.items, self.capacities.first) = (items, first);
        // However many lists a frame fills, they hold up no step.
        let batch = &mut Batch::of_caller(encoder, &Default::default());
        self.record_pass(batch, params, |recorder| recorder.run(kernels)).map(drop)
    }

    fn send_models(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        models: &mut Models,
        arguments: &mut wgpu::Buffer,
    ) -> Result<()> {
        let room = models.draws.len().next_power_of_two() as u64;
        self.grow_list(encoder, arguments, 20 * room)?;
        self.grow_list(encoder, &mut models.starts, 4 * room)?;
        if let Some(changed) = models.changed.clone() {
            let staged = self.buffers.staged(bytemuck::cast_slice(&models.draws[changed.clone()]))?;
            encoder.copy_buffer_to_buffer(&staged, 0, arguments, 20 * changed.start as u64, staged.size());
            models.changed = None;
        }
        self.buffers.lend(&[("model_starts", &models.starts)], &[]);
        Ok(())
    }

    fn grow_list(&self, encoder: &mut wgpu::CommandEncoder, list: &mut wgpu::Buffer, size: u64) -> Result<()> {
        if list.size() < size {
            let larger = self.gpu.buffer("instances", size, list.usage())?;
            encoder.copy_buffer_to_buffer(list, 0, &larger, 0, list.size());
            *list = larger;
        }
        Ok(())
    }
}

/// Empty buffers for instances and for the arguments of an indirect draw.
pub fn empty_list(device: &wgpu::Device) -> [wgpu::Buffer; 2] {
    [("instances", BODY_INSTANCE, Usage::VERTEX), ("arguments", 20, Usage::INDIRECT)].map(|(label, size, usage)| {
        let usage = usage | Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST;
        device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
    })
}
