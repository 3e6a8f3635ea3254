//! Drawing with no window.

use std::{
    io::{self, BufWriter, IntoInnerError},
    path::Path,
};

use super::{Shot, Staging, renderer::Renderer, targets};
use crate::{Gpu, Result, World, backend::Download, blocking::block_on, scene::check::Check, staged::Staged};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
/// Pixels along a side: what every device can draw and read back.
const LARGEST: f64 = 8192.0;

/// An image of a world, as the viewer would show it.
///
/// ```no_run
/// use rockfall::{Gpu, Picture, Scene, World};
///
/// let gpu = Gpu::new()?;
/// let mut world = World::with_gpu(&Scene::built_in("quarry")?, &gpu)?;
/// Picture::take(&mut world, &gpu, [1280, 720])?.save_png("quarry.png")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Picture {
    size: [u32; 2],
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    /// Draws the world as it stands, `size` pixels wide and high, from a camera that frames it.
    ///
    /// A world on the GPU backend is drawn by its own device, and one on the CPU backend by `gpu`.
    /// [`Shot`] has more choices.
    pub fn take(world: &mut World, gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        block_on(Self::take_async(world, gpu, size))
    }

    /// The [twin](crate#in-a-browser) of [`take`](Self::take).
    pub async fn take_async(world: &mut World, gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        Shot::new(size).take_async(world, gpu).await
    }

    /// Its width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Red, green and blue in sRGB, row by row from the top left.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
    }

    /// Writes a PNG file. If that fails, an earlier file of the name stays as it was.
    pub fn save_png(&self, path: impl AsRef<Path>) -> io::Result<()> {
        self.write_png(Staged::create(path.as_ref())?)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn new(size: [u32; 2], pixels: Vec<[u8; 3]>) -> Self {
        Self { size, pixels }
    }

    pub(crate) fn write_png(&self, file: Staged) -> io::Result<()> {
        self.encode_png(file)?.finish()
    }

    pub(crate) fn encode_png(&self, file: Staged) -> io::Result<Staged> {
        let mut file = BufWriter::new(file);
        let mut encoder = png::Encoder::new(&mut file, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::High);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        file.into_inner().map_err(IntoInnerError::into_error)
    }

    pub(crate) fn check_size(size: [u32; 2]) -> Result<()> {
        size.into_iter().try_for_each(|side| Check::new("picture", "").within("size", side, 1.0..=LARGEST))
    }
}

/// Takes pictures of one world, all of one size.
pub struct Studio {
    gpu: Gpu,
    renderer: Renderer,
    image: wgpu::TextureView,
    size: [u32; 2],
}

impl Studio {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        Picture::check_size(size)?;
        let image = targets::image(gpu, "picture", size, FORMAT, 1, wgpu::TextureUsages::COPY_SRC)?;
        Ok(Self { gpu: gpu.clone(), renderer: Renderer::new(gpu, FORMAT)?, image, size })
    }

    /// As `Renderer::tally`, of the last picture.
    #[cfg(feature = "cli")]
    pub fn tally(&self) -> Result<[u64; 3]> {
        self.renderer.tally()
    }

    /// Makes ready to draw another world.
    #[cfg(feature = "viewer")]
    pub fn forget_world(&mut self) {
        self.renderer.forget_world();
    }

    /// Width over height.
    pub fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }

    pub async fn take(&mut self, world: &mut World, staging: &Staging<'_>) -> Result<Picture> {
        world.wait_async().await?;
        self.renderer.read_overlays(world, staging).await?;
        self.renderer.draw(world, staging, &self.image)?;
        Ok(Picture { size: self.size, pixels: read_back(&self.gpu, self.image.texture()).await? })
    }
}

async fn read_back(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Vec<[u8; 3]>> {
    let pitch = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let (buffer, mut encoder) = (gpu.staging(u64::from(pitch * texture.height()))?, gpu.encoder());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    let download = Download::submit(gpu, encoder, buffer)?;
    download.wait(gpu).await?;
    let bytes = download.bytes(gpu)?;
    let pixels = bytes.chunks(pitch as usize).flat_map(|row| &row.as_chunks().0[..texture.width() as usize]);
    Ok(pixels.map(|&[red, green, blue, _]| [red, green, blue]).collect())
}
