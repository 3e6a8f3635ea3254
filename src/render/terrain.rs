//! Height fields, as square blocks of one mesh. A block joins fewer of the heights the farther it is from the eye.

use std::{collections::HashMap, sync::Arc};

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec4, Vec2, Vec3};
use wgpu::BufferUsages;

use super::{
    insight::Typical,
    palette::{Palette, linear},
    pipelines::{Painter, Pipelines, TERRAIN_BINDINGS},
    targets::upload,
};
use crate::{Gpu, HazardBand, Heightfield, Result, World, bake::terrain, world::viewing::List};

/// Quads along a side of a block. A ring of quads around those hangs down, and hides the cracks between unlike blocks.
pub const BLOCK: u32 = 32;
/// A block is split in four if the eye is within this many of its widths.
const NEAR: f32 = 2.5;

/// The shaders' `Terrain`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Uniform {
    corner: Vec3,
    band: u32,
    color: Vec3,
    top: f32,
    spacing: Vec2,
    count: UVec2,
    pitch: u32,
    bottom: f32,
    pad: Vec2,
}

/// What carries over from frame to frame.
#[derive(Default)]
pub struct Terrains {
    /// By slot: a version of its height field, and a buffer of that one's lines.
    uploaded: HashMap<u32, (Heightfield, wgpu::Buffer)>,
    indices: Option<wgpu::Buffer>,
}

/// One height field in one frame.
pub struct TerrainDraw {
    group: wgpu::BindGroup,
    indices: wgpu::Buffer,
    blocks: u32,
}

impl Terrains {
    /// `view` is the frame's uniform, and `eye` is from the world's origin.
    pub fn prepare(
        &mut self,
        (gpu, pipelines): (&Gpu, &Pipelines),
        world: &World,
        (view, eye): (&wgpu::Buffer, Vec3),
        (band, typical): (Option<HazardBand>, Typical),
    ) -> Result<Vec<TerrainDraw>> {
        let (mut earlier, mut draws) = (std::mem::take(&mut self.uploaded), Vec::new());
        for (slot, body, centre) in world.terrains() {
            let Some(field) = body.shape.terrain() else { continue };
            let lines = lines(gpu, field, earlier.remove(&slot))?;
            let mapped = band.zip(world.hazard_list().filter(|(mapped, _)| *mapped == slot));
            let cells = match &mapped {
                Some((_, (_, List::Device(buffer)))) => (*buffer).clone(),
                Some((_, (_, List::Host(cells)))) => upload(gpu, "hazards", cells, BufferUsages::STORAGE)?,
                None => upload::<UVec4>(gpu, "hazards", &[], BufferUsages::STORAGE)?,
            };
            let (bounds, mut blocks) = (field.bounds(), Vec::new());
            let stride = (field.count.max_element() - 1).div_ceil(BLOCK).next_power_of_two();
            add_blocks(field, (eye - centre, bounds), UVec2::ZERO, stride, &mut blocks);
            let uniform = Uniform {
                corner: centre + field.point(UVec2::ZERO, 0.0),
                band: mapped.as_ref().map_or(u32::MAX, |(band, _)| *band as u32),
                color: linear(Palette::default().body(body)),
                top: mapped.map_or(1.0, |(band, _)| typical.top_of(band, world)),
                spacing: field.spacing.as_vec2(),
                count: field.count,
                pitch: terrain::header(field).pitch,
                bottom: bounds[0].y,
                pad: Vec2::ZERO,
            };
            let uniform = upload(gpu, "terrain", &[uniform], BufferUsages::UNIFORM)?;
            let buffers = [view, &uniform, &lines, &cells, &upload(gpu, "blocks", &blocks, BufferUsages::STORAGE)?];
            let entry = |(buffer, binding): (&wgpu::Buffer, u32)| (binding, buffer.clone());
            let buffers: Vec<_> = buffers.into_iter().zip(TERRAIN_BINDINGS).map(entry).collect();
            let entries = buffers
                .iter()
                .map(|(binding, own)| wgpu::BindGroupEntry { binding: *binding, resource: own.as_entire_binding() });
            let group = gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("terrain"),
                layout: &pipelines.terrain_layout,
                entries: &entries.collect::<Vec<_>>(),
            });
            let indices =
                self.indices.take().map_or_else(|| upload(gpu, "indices", &indices(), BufferUsages::INDEX), Ok)?;
            draws.push(TerrainDraw {
                group,
                indices: self.indices.insert(indices).clone(),
                blocks: blocks.len() as u32,
            });
            self.uploaded.insert(slot, (field.clone(), lines));
        }
        Ok(draws)
    }
}

impl TerrainDraw {
    /// It leaves its own bind group in the first place.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipelines: &mut Pipelines, painter: Painter) {
        pass.set_pipeline(pipelines.get(painter));
        pass.set_bind_group(0, &self.group, &[]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..(self.indices.size() / 4) as u32, 0, 0..self.blocks);
    }
}

/// Sends only what has changed since an earlier version of the same height field.
fn lines(gpu: &Gpu, field: &Heightfield, earlier: Option<(Heightfield, wgpu::Buffer)>) -> Result<wgpu::Buffer> {
    let Some((earlier, buffer)) = earlier.filter(|(earlier, _)| Arc::ptr_eq(&earlier.lineage, &field.lineage)) else {
        let rows: Vec<_> = (0..field.count.y).flat_map(|z| terrain::line(field, z)).collect();
        return upload(gpu, "heights", &rows, BufferUsages::STORAGE | BufferUsages::COPY_DST);
    };
    for z in terrain::changed_lines(field, &earlier.lines) {
        let rows = terrain::line(field, z);
        gpu.queue().write_buffer(&buffer, u64::from(z) * size_of_val(&*rows) as u64, bytemuck::cast_slice(&rows));
    }
    Ok(buffer)
}

/// Each block is its first sample, and the samples from one of its corners to the next. `eye` is from the field's centre.
fn add_blocks(
    field: &Heightfield,
    (eye, bounds): (Vec3, [Vec3; 2]),
    first: UVec2,
    stride: u32,
    blocks: &mut Vec<UVec4>,
) {
    if first.cmpge(field.count - 1).any() {
        return;
    }
    let last = (first + BLOCK * stride).min(field.count - 1);
    let width = field.spacing.max_element() as f32 * (BLOCK * stride) as f32;
    // The ground is taken to lie within half a width of its height in the middle.
    let [low, high] = field.height(((first + last) / 2).into()).map_or([bounds[0].y, bounds[1].y], |height| {
        [(height - width / 2.0).max(bounds[0].y), (height + width / 2.0).min(bounds[1].y)]
    });
    let nearest = eye.max(field.point(first, low)).min(field.point(last, high));
    if stride == 1 || nearest.distance(eye) > NEAR * width {
        return blocks.push(first.extend(stride).extend(0));
    }
    for quarter in [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE] {
        add_blocks(field, (eye, bounds), first + quarter * (BLOCK * stride / 2), stride / 2, blocks);
    }
}

/// Of a block with its ring. Each quad is split as the height field's own are.
fn indices() -> Vec<u32> {
    let side = BLOCK + 3;
    let corners = (0..side - 1).flat_map(|z| (0..side - 1).map(move |x| x + z * side));
    corners.flat_map(|corner| [0, side, 1, side + 1, 1, side].map(|step| corner + step)).collect()
}
