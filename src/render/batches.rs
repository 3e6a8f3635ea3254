//! Draws a world's occupants, with one instanced call for each mesh.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::{
    catalog::Catalog,
    culling::Culled,
    meshes::Look,
    pipelines::{Painter, Pipelines},
    targets::upload,
};
use crate::{Gpu, Result};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Instance {
    slot: u32,
    style: u32,
}

/// Statics and zones are listed on the host, group by group. They keep their order, so that faces which lie in one plane,
/// and what is translucent, do not flicker.
pub fn list_scenery(gpu: &Gpu, catalog: &Catalog) -> Result<wgpu::Buffer> {
    let members = catalog.groups.values().flat_map(|group| &group.scenery);
    let instances: Vec<_> = members.map(|(&slot, &style)| Instance { slot, style }).collect();
    upload(gpu, "scenery", &instances, BufferUsages::VERTEX)
}

pub struct Batches<'a> {
    pub catalog: &'a Catalog,
    pub scenery: &'a wgpu::Buffer,
    pub culled: &'a Culled,
}

impl Batches<'_> {
    pub fn draw(&self, pass: &mut wgpu::RenderPass, look: Look, pipelines: &mut Pipelines, painter: Painter) {
        let mut listed = 0;
        for (&(own, _, moves), group) in &self.catalog.groups {
            let instances = listed..listed + group.scenery.len() as u32;
            listed = instances.end;
            if own != look {
                continue;
            }
            pass.set_pipeline(pipelines.get(painter));
            if moves {
                for (mesh, level) in group.meshes.iter().zip(0..) {
                    let is_indexed = mesh.bind(pass);
                    self.culled.draw(pass, group.first_draw + 2 * level, painter.pass(), is_indexed);
                }
                continue;
            }
            // The more there are, the smaller each is likely to be on the screen.
            let level = usize::from(group.members >= 200) + usize::from(group.members >= 20_000);
            let mesh = &group.meshes[level.min(group.meshes.len() - 1)];
            pass.set_vertex_buffer(0, self.scenery.slice(..));
            if mesh.bind(pass) {
                pass.draw_indexed(0..mesh.corners(), 0, instances)
            } else {
                pass.draw(0..mesh.corners(), instances)
            }
        }
    }

    pub fn draw_specks(&self, pass: &mut wgpu::RenderPass, pipelines: &mut Pipelines, painter: Painter) {
        if self.catalog.groups.keys().any(|(.., moves)| *moves) {
            pass.set_pipeline(pipelines.get(painter));
            self.culled.draw(pass, 0, painter.pass(), false);
        }
    }
}
