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
    /// For an output that is not sRGB: the image that samples are resolved into, and that is then copied to it. SwiftShader,
    /// for one, resolves into an sRGB view of such an output without encoding.
    pub resolved: Option<wgpu::TextureView>,
}

impl Targets {
    pub fn new(gpu: &Gpu, output: &wgpu::Texture) -> Result<Self> {
        let (size, format) = ([output.width(), output.height()], output.format().add_srgb_suffix());
        let resolved = || image(gpu, "resolved", size, format, 1, TextureUsages::COPY_SRC);
        Ok(Self {
            size,
            resolved: (format != output.format()).then(resolved).transpose()?,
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
    let needed = contents.len() as u64;
    check_size(gpu, label, needed, usage)?;
    let descriptor = wgpu::BufferDescriptor { label: Some(label), size: needed, usage, mapped_at_creation: true };
    let buffer = gpu.allocate(label, needed, |device| device.create_buffer(&descriptor))?;
    buffer.get_mapped_range_mut(..).map_err(|error| Error::DeviceLost(error.to_string()))?.copy_from_slice(contents);
    buffer.unmap();
    Ok(buffer)
}

fn largest(gpu: &Gpu, usage: BufferUsages) -> u64 {
    let limits = gpu.device().limits();
    let bindable =
        if usage.contains(BufferUsages::STORAGE) { limits.max_storage_buffer_binding_size } else { u64::MAX };
    limits.max_buffer_size.min(bindable)
}

fn check_size(gpu: &Gpu, label: &'static str, needed: u64, usage: BufferUsages) -> Result<()> {
    let allowed = largest(gpu, usage);
    if needed > allowed { Err(Error::TooLarge { buffer: label, needed, allowed }) } else { Ok(()) }
}

/// How many items to make a storage buffer for, so that a list of `count` can grow for a while.
pub fn room<T>(gpu: &Gpu, count: usize) -> usize {
    (count + count / 4 + 64).min((largest(gpu, BufferUsages::STORAGE) / size_of::<T>() as u64) as usize).max(count)
}

/// A storage buffer that a kernel fills in each frame. `kept` is replaced if it cannot hold `count` items.
pub fn scratch<T>(
    gpu: &Gpu,
    label: &'static str,
    kept: &mut Option<wgpu::Buffer>,
    count: usize,
) -> Result<wgpu::Buffer> {
    let usage = BufferUsages::STORAGE | BufferUsages::VERTEX;
    if let Some(buffer) = kept.as_ref().filter(|buffer| buffer.size() >= (count * size_of::<T>()) as u64) {
        return Ok(buffer.clone());
    }
    let size = (room::<T>(gpu, count) * size_of::<T>()) as u64;
    check_size(gpu, label, size, usage)?;
    Ok(kept.insert(gpu.buffer(label, size, usage)?).clone())
}
