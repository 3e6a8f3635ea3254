//! The window and its surface.

use std::sync::Arc;

use wgpu::CurrentSurfaceTexture;
use winit::window::Window;

use super::window_error;
use crate::{Error, Gpu, Result};

pub struct Screen {
    pub window: Arc<Window>,
    gpu: Gpu,
    /// `None` after it is lost.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    configured: bool,
    title: String,
}

impl Drop for Screen {
    /// A failed device cannot give back the image that it acquired, and wgpu then panics on dropping the surface.
    fn drop(&mut self) {
        if self.gpu.health().is_err() {
            std::mem::forget(self.surface.take());
        }
    }
}

impl Screen {
    pub fn new(window: Arc<Window>, gpu: &Gpu) -> Result<Self> {
        let surface = gpu.source()?.0.create_surface(window.clone()).map_err(window_error)?;
        let unfit = || Error::Window(format!("{} cannot draw to this display", gpu.name()));
        let mut config = surface.get_default_config(gpu.source()?.1, 1, 1).ok_or_else(unfit)?;
        let formats = surface.get_capabilities(gpu.source()?.1).formats;
        if cfg!(target_family = "wasm") {
            // A canvas has no sRGB format, so the renderer copies each frame into it.
            config.usage |= wgpu::TextureUsages::COPY_DST;
        } else {
            config.format = formats.into_iter().find(wgpu::TextureFormat::is_srgb).ok_or_else(unfit)?;
            let downlevel = gpu.source()?.1.get_downlevel_capabilities().flags;
            if downlevel.contains(wgpu::DownlevelFlags::SURFACE_VIEW_FORMATS) {
                config.view_formats.push(config.format.remove_srgb_suffix());
            }
        }
        config.present_mode = wgpu::PresentMode::AutoVsync;
        Ok(Self { window, gpu: gpu.clone(), surface: Some(surface), config, configured: false, title: String::new() })
    }

    /// The sRGB form of the images' format, and the form without sRGB if they have that or can be viewed so.
    pub fn formats(&self) -> [wgpu::TextureFormat; 2] {
        [self.config.format.add_srgb_suffix(), self.config.view_formats.first().copied().unwrap_or(self.config.format)]
    }

    /// False while it is minimised, and until a page has laid its canvas out.
    pub fn has_area(&self) -> bool {
        let size = self.window.inner_size();
        size.width > 0 && size.height > 0
    }

    /// Width over height.
    pub fn aspect(&self) -> f32 {
        let size = self.window.inner_size();
        size.width.max(1) as f32 / size.height.max(1) as f32
    }

    /// The image to draw into, or `None` if this frame cannot be shown and a later one may be.
    pub fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let (size, largest) = (self.window.inner_size(), self.gpu.device().limits().max_texture_dimension_2d);
        let size = (size.width.min(largest), size.height.min(largest));
        if !self.has_area() {
            return Ok(None);
        }
        let surface = match &mut self.surface {
            Some(surface) => surface,
            lost => lost.insert(self.gpu.source()?.0.create_surface(self.window.clone()).map_err(window_error)?),
        };
        if !self.configured || size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            surface.configure(self.gpu.device(), &self.config);
        }
        let current = self.gpu.catching(|| surface.get_current_texture())?;
        self.configured = matches!(
            current,
            CurrentSurfaceTexture::Success(_) | CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded
        );
        match current {
            CurrentSurfaceTexture::Success(image) | CurrentSurfaceTexture::Suboptimal(image) => Ok(Some(image)),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded | CurrentSurfaceTexture::Outdated => {
                Ok(None)
            }
            CurrentSurfaceTexture::Lost => {
                self.surface = None;
                Ok(None)
            }
            CurrentSurfaceTexture::Validation => Err(Error::Gpu("the window's surface was refused".into())),
        }
    }

    pub fn set_title(&mut self, title: String) {
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }

    pub fn present(&self, image: wgpu::SurfaceTexture) {
        self.window.pre_present_notify();
        self.gpu.queue().present(image);
    }
}
