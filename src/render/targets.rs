//! The renderer's textures and buffers.

use bytemuck::Pod;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::{Error, Gpu, Result};

/// Samples a pixel. Every adapter can do 4.
pub const SAMPLES: u32 = 4;
/// Texels along a side of the shadow map.
pub const SHADOW_SIZE: u32 = 3072;
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// The multisampled images that a frame is drawn into.
pub struct Targets {
    pub size: [u32; 2],
    pub color: wgpu::TextureView,
    pub depth: wgpu::TextureView,
}

impl Targets {
    pub fn new(gpu: &Gpu, format: TextureFormat, size: [u32; 2]) -> Result<Self> {
        Ok(Self {
            size,
            color: image(gpu, "color", size, format, SAMPLES, TextureUsages::empty())?,
            depth: image(gpu, "depth", size, DEPTH_FORMAT, SAMPLES, TextureUsages::TEXTURE_BINDING)?,
        })
    }
}

/// A texture to draw into, which has `usage` too.
pub fn image(
    gpu: &Gpu,
    label: &'static str,
    [width, height]: [u32; 2],
    format: TextureFormat,
    sample_count: u32,
    usage: TextureUsages,
) -> Result<wgpu::TextureView> {
    let descriptor = wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    };
    let bytes = format.theoretical_memory_footprint(descriptor.size) * u64::from(sample_count);
    let texture = gpu.allocate(label, bytes, |device| device.create_texture(&descriptor))?;
    Ok(texture.create_view(&Default::default()))
}

/// A buffer of `items`, or of one zeroed item if there are none, since a binding cannot be empty.
pub fn upload<T: Pod>(gpu: &Gpu, label: &'static str, items: &[T], usage: BufferUsages) -> Result<wgpu::Buffer> {
    let placeholder = [T::zeroed()];
    let contents: &[u8] = bytemuck::cast_slice(if items.is_empty() { &placeholder } else { items });
    let limits = gpu.device().limits();
    let bindable =
        if usage.contains(BufferUsages::STORAGE) { limits.max_storage_buffer_binding_size } else { u64::MAX };
    let (needed, allowed) = (contents.len() as u64, limits.max_buffer_size.min(bindable));
    if needed > allowed {
        return Err(Error::TooLarge { buffer: label, needed, allowed });
    }
    let descriptor = wgpu::BufferDescriptor { label: Some(label), size: needed, usage, mapped_at_creation: true };
    let buffer = gpu.allocate(label, needed, |device| device.create_buffer(&descriptor))?;
    buffer.get_mapped_range_mut(..).map_err(|error| Error::DeviceLost(error.to_string()))?.copy_from_slice(contents);
    buffer.unmap();
    Ok(buffer)
}
