//! The render pipelines, all from one shader module.

use std::collections::HashMap;

use include_dir::{Dir, include_dir};
use wgpu::{BindingType, BufferBindingType, CompareFunction, Face, PrimitiveTopology, ShaderStages};

use super::{
    batches::Instance,
    geometry::{Vertex, WAVE_CELLS},
    probe,
    targets::{DEPTH_FORMAT, SAMPLES},
    terrain::BLOCK,
};
use crate::layout::RenderPose;

/// They make one module, since a pipeline takes its entry points from several of them.
static SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders/render");

type Buffers = &'static [Option<wgpu::VertexBufferLayout<'static>>];

const MESH: Buffers = &[
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![3 => Uint32, 4 => Uint32],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32],
    }),
];

/// A height field has a first group of its own, since a stage may bind only so many buffers: the view, its own uniform,
/// its lines, its hazard map and its blocks.
pub const TERRAIN_BINDINGS: [u32; 5] = [0, 9, 10, 11, 12];

/// Instances alone.
const BARE: Buffers = MESH.split_at(1).0;
const NO_BUFFERS: Buffers = &[];

/// Particles have a first group of their own too: the view, the probe, their poses, and a pass's list of them.
pub const PARTICLE_BINDINGS: [u32; 4] = [0, 5, 16, 17];

/// The threads of a kernel's workgroup, and the most workgroups. A thread takes more items if there are more.
const THREADS: u32 = 256;
const WORKGROUPS: u32 = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kernel {
    SumLoads,
    CullBodies,
    CullParticles,
    #[cfg(feature = "viewer")]
    FindTouches,
}

/// The passes of a frame, in order. Each binds one group more than the last, which holds what the last one drew.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    Shadow,
    Opaque,
    Translucent,
}

/// A pipeline that makes the corners of a kind of thing, and what colours the pixels between them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Painter {
    Shadow,
    HullShadow,
    BallShadow,
    Ball,
    ParticleShadow,
    Particle,
    /// These four draw a point for each thing that is smaller than a pixel.
    Speck,
    SpeckShadow,
    ParticleSpeck,
    ParticleSpeckShadow,
    Sky,
    Solid,
    Hull,
    TwoSided,
    Sliced,
    SlicedHull,
    Terrain,
    TerrainShadow,
    Ground,
    Wall,
    Water,
    Zone,
    Line,
    Contact,
    Bounds,
    Cell,
}

/// The entry points are `{vertex}_vertex` and `{fragment}_fragment`.
struct Recipe {
    vertex: &'static str,
    fragment: &'static str,
    pass: Pass,
    cull_mode: Option<Face>,
    buffers: Buffers,
}

impl Painter {
    pub fn pass(self) -> Pass {
        self.recipe().pass
    }

    fn recipe(self) -> Recipe {
        use Pass::*;
        let back = Some(Face::Back);
        let (vertex, fragment, pass, cull_mode, buffers) = match self {
            Self::Shadow => ("shadow", "", Shadow, None, MESH),
            Self::HullShadow => ("hull_shadow", "", Shadow, back, BARE),
            Self::BallShadow => ("disc", "disc", Shadow, None, BARE),
            Self::Ball => ("ball", "ball", Opaque, None, BARE),
            Self::ParticleShadow => ("particle_disc", "disc", Shadow, None, NO_BUFFERS),
            Self::Particle => ("particle", "ball", Opaque, None, NO_BUFFERS),
            Self::Speck => ("speck", "speck", Opaque, None, BARE),
            Self::SpeckShadow => ("speck_shadow", "", Shadow, None, BARE),
            Self::ParticleSpeck => ("particle_speck", "speck", Opaque, None, NO_BUFFERS),
            Self::ParticleSpeckShadow => ("particle_speck_shadow", "", Shadow, None, NO_BUFFERS),
            Self::Sky => ("sky", "sky", Opaque, None, NO_BUFFERS),
            Self::Solid => ("solid", "solid", Opaque, back, MESH),
            Self::Hull => ("hull", "solid", Opaque, back, BARE),
            Self::TwoSided => ("solid", "solid", Opaque, None, MESH),
            Self::Sliced => ("solid", "sliced", Opaque, None, MESH),
            Self::SlicedHull => ("hull", "sliced", Opaque, None, BARE),
            Self::Terrain => ("terrain", "terrain", Opaque, None, NO_BUFFERS),
            Self::TerrainShadow => ("terrain_shadow", "terrain_shadow", Shadow, None, NO_BUFFERS),
            Self::Ground => ("ground", "ground", Opaque, back, MESH),
            Self::Wall => ("wall", "wall", Translucent, back, MESH),
            Self::Water => ("water", "water", Translucent, back, MESH),
            Self::Zone => ("zone", "zone", Translucent, None, MESH),
            Self::Line => ("line", "line", Translucent, None, NO_BUFFERS),
            Self::Contact => ("contact", "line", Translucent, None, NO_BUFFERS),
            Self::Bounds => ("bounds", "line", Translucent, None, NO_BUFFERS),
            Self::Cell => ("cell", "line", Translucent, None, NO_BUFFERS),
        };
        Recipe { vertex, fragment, pass, cull_mode, buffers }
    }
}

/// Each is compiled when it is first used.
pub struct Pipelines {
    /// The world, the shadow map, and the depth of what is opaque.
    pub layouts: [wgpu::BindGroupLayout; 3],
    pub terrain_layout: wgpu::BindGroupLayout,
    pub particle_layout: wgpu::BindGroupLayout,
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    format: wgpu::TextureFormat,
    painters: HashMap<Painter, wgpu::RenderPipeline>,
    kernels: HashMap<Kernel, wgpu::ComputePipeline>,
}

fn layouts(device: &wgpu::Device) -> [wgpu::BindGroupLayout; 5] {
    let layout = |label, visibility, types: &[BindingType], bindings: &[u32]| {
        let entry = |(&ty, &binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = types.iter().zip(bindings).map(entry).collect();
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
    };
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let storage = buffer(BufferBindingType::Storage { read_only: true });
    let depth = |multisampled| BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Depth,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled,
    };
    let comparison = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
    let uniform = buffer(BufferBindingType::Uniform);
    let world = [uniform, storage, storage, storage, storage, uniform, storage, storage, storage];
    let in_turn: Vec<_> = (0..world.len() as u32).collect();
    [
        layout("world", ShaderStages::VERTEX_FRAGMENT, &world, &in_turn),
        layout("shadow map", ShaderStages::FRAGMENT, &[depth(false), comparison], &in_turn),
        layout("solid depth", ShaderStages::FRAGMENT, &[depth(true)], &in_turn),
        layout(
            "terrain",
            ShaderStages::VERTEX_FRAGMENT,
            &[uniform, uniform, storage, storage, storage],
            &TERRAIN_BINDINGS,
        ),
        layout("particles", ShaderStages::VERTEX_FRAGMENT, &[uniform, uniform, storage, storage], &PARTICLE_BINDINGS),
    ]
}

/// The WGSL of every pipeline.
pub fn source() -> String {
    let (alive, awake) = (RenderPose::ALIVE, RenderPose::AWAKE);
    let constants = format!(
        "const ALIVE = {alive}u; const AWAKE = {awake}u; const SAMPLES = {SAMPLES}; const WAVE_CELLS = {WAVE_CELLS}.0;
        const TERRAIN_BLOCK = {BLOCK}u; const THREADS = {THREADS}u;"
    );
    constants + &probe::constants() + &SHADERS.files().filter_map(|file| file.contents_utf8()).collect::<String>()
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("render"),
            source: wgpu::ShaderSource::Wgsl(source().into()),
        });
        let (painters, kernels) = Default::default();
        let [layouts @ .., terrain_layout, particle_layout] = layouts(device);
        Self { layouts, terrain_layout, particle_layout, device: device.clone(), module, format, painters, kernels }
    }

    pub fn get(&mut self, painter: Painter) -> &wgpu::RenderPipeline {
        if !self.painters.contains_key(&painter) {
            self.painters.insert(painter, self.make(painter.recipe()));
        }
        &self.painters[&painter]
    }

    /// Each buffer comes after its binding.
    pub fn bind(&self, layout: &wgpu::BindGroupLayout, buffers: &[(u32, &wgpu::Buffer)]) -> wgpu::BindGroup {
        let entries = buffers
            .iter()
            .map(|&(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries.collect::<Vec<_>>(),
        })
    }

    pub fn dispatch(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        kernel: Kernel,
        buffers: &[(u32, &wgpu::Buffer)],
        items: u32,
    ) {
        let name = ["sum_loads", "cull_bodies", "cull_particles", "find_touches"][kernel as usize];
        let pipeline = self
            .kernels
            .entry(kernel)
            .or_insert_with(|| {
                self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some(name),
                    layout: None,
                    module: &self.module,
                    entry_point: Some(name),
                    compilation_options: Default::default(),
                    cache: None,
                })
            })
            .clone();
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(name), timestamp_writes: None });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &self.bind(&pipeline.get_bind_group_layout(0), buffers), &[]);
        pass.dispatch_workgroups(items.div_ceil(THREADS).min(WORKGROUPS), 1, 1);
    }

    fn make(&self, Recipe { vertex: name, fragment, pass, cull_mode, buffers }: Recipe) -> wgpu::RenderPipeline {
        // Lines test depth themselves, so as to show faintly where they are hidden.
        let compare = if fragment == "line" { CompareFunction::Always } else { CompareFunction::GreaterEqual };
        let mut layouts = self.layouts.each_ref().map(Some);
        if name.starts_with("terrain") {
            layouts[0] = Some(&self.terrain_layout);
        } else if name.starts_with("particle") {
            layouts[0] = Some(&self.particle_layout);
        }
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(name),
            bind_group_layouts: &layouts[..=pass as usize],
            immediate_size: 0,
        });
        let topology =
            if name.contains("speck") { PrimitiveTopology::PointList } else { PrimitiveTopology::TriangleList };
        let (shades, soft_edged) = (!fragment.is_empty(), fragment == "ball");
        let (vertex, fragment) = (format!("{name}_vertex"), format!("{fragment}_fragment"));
        let blend = (pass == Pass::Translucent).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        // Where alpha stands for coverage it is not written, or a window would show through at a ball's edge.
        let write_mask = if soft_edged { wgpu::ColorWrites::COLOR } else { wgpu::ColorWrites::ALL };
        let targets = [Some(wgpu::ColorTargetState { format: self.format, blend, write_mask })];
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(name),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(&vertex),
                compilation_options: Default::default(),
                buffers,
            },
            primitive: wgpu::PrimitiveState { cull_mode, topology, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(pass != Pass::Translucent),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: if pass == Pass::Shadow { 1 } else { SAMPLES },
                alpha_to_coverage_enabled: soft_edged,
                ..Default::default()
            },
            fragment: shades.then(|| wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(&fragment),
                compilation_options: Default::default(),
                targets: if pass == Pass::Shadow { &[] } else { &targets },
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
