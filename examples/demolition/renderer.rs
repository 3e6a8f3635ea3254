//! Draws every model with one indirect draw. No pose ever leaves the GPU.

use rockfall::{
    Gpu, ModelList, Result, World,
    glam::{self, DVec3, Vec3},
    wgpu::{self, BufferUsages, TextureFormat, util::DeviceExt},
};

use super::level::Model;

/// What the device must have.
pub const FEATURES: wgpu::Features = wgpu::Features::INDIRECT_FIRST_INSTANCE;
const MOST_VERTICES: u32 = 1 << 18;
/// A position, a normal and a colour.
const VERTEX_BYTES: u64 = 36;

pub struct Renderer {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    list: ModelList,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    vertex_count: u32,
    depth: Option<wgpu::Texture>,
}

fn buffer(gpu: &Gpu, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
    gpu.device().create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        let source = wgpu::ShaderSource::Wgsl([rockfall::DrawList::WGSL, include_str!("models.wgsl")].concat().into());
        let module = &gpu.device().create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let layout = wgpu::VertexBufferLayout {
            array_stride: VERTEX_BYTES,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3],
        };
        let pipeline = gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[layout.into()],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: TextureFormat::Depth32Float,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let room = vec![0; MOST_VERTICES as usize * VERTEX_BYTES as usize];
        let vertices = buffer(gpu, &room, BufferUsages::VERTEX | BufferUsages::COPY_DST);
        // Flat faces share no vertices, so the indices just count.
        let indices = buffer(gpu, bytemuck::cast_slice(&Vec::from_iter(0..MOST_VERTICES)), BufferUsages::INDEX);
        Self { gpu: gpu.clone(), pipeline, list: ModelList::new(gpu), vertices, indices, vertex_count: 0, depth: None }
    }

    pub fn add(&mut self, model: &Model) -> Result<()> {
        let corners = |&[a, b, c]: &[Vec3; 3]| {
            [a, b, c].map(|corner| [corner.to_array(), (b - a).cross(c - a).normalize().to_array(), model.color])
        };
        let (vertices, first) = (Vec::from_iter(model.triangles.iter().flat_map(corners)), self.vertex_count);
        self.gpu.queue().write_buffer(&self.vertices, u64::from(first) * VERTEX_BYTES, bytemuck::cast_slice(&vertices));
        self.vertex_count += vertices.len() as u32;
        self.list.set_model(model.number, first..self.vertex_count, 0)
    }

    pub fn draw(
        &mut self,
        world: &mut World,
        [eye, focus]: [DVec3; 2],
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
    ) -> Result<()> {
        // Measured from the eye, what is near is precise however long the road.
        self.list.set_origin(eye);
        world.fill_models(&mut self.list, encoder)?;
        let aspect = target.width() as f32 / target.height() as f32;
        let view = glam::camera::rh::proj::directx::perspective(0.8, aspect, 0.1, 200.0)
            * glam::camera::rh::view::look_at_mat4(Vec3::ZERO, (focus - eye).as_vec3(), Vec3::Y);
        let frame = [&view.to_cols_array()[..], &[world.blend(); 4]].concat();
        let frame = buffer(&self.gpu, bytemuck::cast_slice(&frame), BufferUsages::UNIFORM);
        // Filling the list may have replaced its buffers, so they are bound afresh.
        let entries = [(0, &frame), (1, self.list.instances())]
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
        let (device, layout) = (self.gpu.device(), &self.pipeline.get_bind_group_layout(0));
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        self.depth.take_if(|depth| depth.size() != target.size());
        let depth = self.depth.get_or_insert_with(|| texture(&self.gpu, target.size(), TextureFormat::Depth32Float));

        let (sky, store) = (wgpu::Color { r: 0.35, g: 0.5, b: 0.7, a: 1.0 }, wgpu::StoreOp::Store);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(sky), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth.create_view(&Default::default()),
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.multi_draw_indexed_indirect(self.list.arguments(), 0, self.list.draw_count());
        Ok(())
    }
}

/// One to draw into.
pub fn texture(gpu: &Gpu, size: wgpu::Extent3d, format: TextureFormat) -> wgpu::Texture {
    gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    })
}
