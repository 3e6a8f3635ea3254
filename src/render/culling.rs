//! Sorts the moving bodies into draws on the GPU: for each pass, those that are in view, by their size there.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::{
    batches::Instance,
    catalog::Catalog,
    meshes::LEVELS,
    pipelines::{Kernel, Pass, Pipelines},
    targets::{scratch, upload},
};
use crate::{Gpu, Result};

/// Draws come in pairs: for the shadow pass, and then for the opaque one. The first pair is of the specks, which are
/// drawn as points. Then each group has a pair for each level of detail.
pub const SPECK_DRAWS: u32 = 2;
pub const DRAWS_PER_GROUP: u32 = 2 * LEVELS.len() as u32;

/// The shaders' `Draw`. It starts with the arguments of an indirect draw, indexed or not.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Draw {
    pub corners: u32,
    pub instances: u32,
    zeros: [u32; 3],
    /// Where its instances are listed.
    first: u32,
    least_pixels: f32,
}

impl Draw {
    /// Of things that are not instanced, whose `corners` a kernel counts.
    pub fn once() -> Self {
        Self { instances: 1, ..Self::default() }
    }
}

/// The draws of one frame.
pub struct Culled {
    pub arguments: wgpu::Buffer,
    draws: Vec<Draw>,
    visible: wgpu::Buffer,
}

impl Culled {
    /// `kept` is the list of instances, which lasts from frame to frame.
    pub fn new(gpu: &Gpu, catalog: &Catalog, kept: &mut Option<wgpu::Buffer>) -> Result<Self> {
        let groups = || catalog.groups.iter().filter(|((.., moves), _)| *moves).map(|(_, group)| group);
        let (mut draws, mut end) = (vec![Draw::default(); catalog.draws as usize], 0);
        let mut add_pair = |at: u32, draw: Draw, room: u32| {
            for place in &mut draws[at as usize..][..2] {
                (*place, end) = (Draw { first: end, ..draw }, end + room);
            }
        };
        add_pair(0, Draw { corners: 1, ..Draw::default() }, groups().map(|group| group.members).sum());
        for group in groups() {
            let levels = &LEVELS[LEVELS.len() - group.meshes.len()..];
            for ((mesh, &(_, least_pixels)), level) in group.meshes.iter().zip(levels).zip(0..) {
                let draw = Draw { corners: mesh.corners(), least_pixels, ..Draw::default() };
                add_pair(group.first_draw + 2 * level, draw, group.members);
            }
        }
        let visible = scratch::<Instance>(gpu, "visible", kept, end as usize + 1)?;
        Ok(Self { arguments: upload_draws(gpu, &draws)?, draws, visible })
    }

    /// `buffers` are the view, the poses, the styles and each slot's style.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipelines: &mut Pipelines,
        [view, poses, styles, slots]: [&wgpu::Buffer; 4],
    ) {
        let buffers = [(0, view), (1, poses), (2, styles), (13, slots), (14, &self.arguments), (15, &self.visible)];
        pipelines.dispatch(encoder, Kernel::CullBodies, &buffers, (slots.size() / 4) as u32);
    }

    /// Makes one of a pair of draws. Its pipeline and mesh must be set.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, pair: u32, kind: Pass, is_indexed: bool) {
        let index = (pair + u32::from(kind != Pass::Shadow)) as usize;
        pass.set_vertex_buffer(
            0,
            self.visible.slice(u64::from(self.draws[index].first) * size_of::<Instance>() as u64..),
        );
        let offset = (index * size_of::<Draw>()) as u64;
        if is_indexed {
            pass.draw_indexed_indirect(&self.arguments, offset)
        } else {
            pass.draw_indirect(&self.arguments, offset)
        }
    }
}

pub fn upload_draws(gpu: &Gpu, draws: &[Draw]) -> Result<wgpu::Buffer> {
    upload(gpu, "draws", draws, BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC)
}
