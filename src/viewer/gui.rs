//! Joins egui to the window and the device.

use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use winit::{event::WindowEvent, window::Window};

use crate::{Gpu, Result};

pub struct Gui {
    input: egui_winit::State,
    renderer: Renderer,
    /// Those that the last layout was the last to use.
    spent_textures: Vec<egui::TextureId>,
}

/// A laid-out frame.
pub struct Layout {
    shapes: Vec<egui::ClippedPrimitive>,
    pixels_per_point: f32,
    /// Whether it is in the middle of an animation.
    pub wants_frame: bool,
}

impl Gui {
    /// `format` had best not be sRGB, since egui blends in gamma space.
    pub fn new(window: &Window, gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(|style| {
            style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(190);
            style.visuals.window_shadow = egui::Shadow::NONE;
        });
        let (scale, largest) = (window.scale_factor() as f32, gpu.device().limits().max_texture_dimension_2d as usize);
        Ok(Self {
            input: egui_winit::State::new(context, egui::ViewportId::ROOT, window, Some(scale), None, Some(largest)),
            renderer: gpu.catching(|| Renderer::new(gpu.device(), format, RendererOptions::default()))?,
            spent_textures: Vec::new(),
        })
    }

    fn context(&self) -> &egui::Context {
        self.input.egui_ctx()
    }

    /// Returns whether the event is the panel's, and so not the world's.
    pub fn offer(&mut self, window: &Window, event: &WindowEvent) -> bool {
        self.input.on_window_event(window, event).consumed
    }

    /// Whether a panel lies at a pixel. A finger does not hover before it lands, so `offer` cannot tell for one.
    pub fn covers(&self, pixel: glam::Vec2) -> bool {
        let point = pixel / self.context().pixels_per_point();
        self.context()
            .layer_id_at(egui::pos2(point.x, point.y))
            .is_some_and(|layer| layer.order != egui::Order::Background)
    }

    pub fn lay_out(&mut self, window: &Window, gpu: &Gpu, mut content: impl FnMut(&egui::Context)) -> Result<Layout> {
        let input = self.input.take_egui_input(window);
        let mut output = self.context().run_ui(input, |ui| content(ui.ctx()));
        self.input.handle_platform_output(window, output.platform_output);
        let spent = std::mem::replace(&mut self.spent_textures, output.textures_delta.free.drain().collect());
        spent.iter().for_each(|id| self.renderer.free_texture(id));
        for (id, changes) in output.textures_delta.set.drain() {
            for change in &changes {
                gpu.catching(|| self.renderer.update_texture(gpu.device(), gpu.queue(), id, change))?;
            }
        }
        Ok(Layout {
            shapes: self.context().tessellate(output.shapes, output.pixels_per_point),
            pixels_per_point: output.pixels_per_point,
            wants_frame: output.viewport_output.values().any(|viewport| viewport.repaint_delay.is_zero()),
        })
    }

    /// Draws over what `image` holds.
    pub fn paint(&mut self, gpu: &Gpu, layout: &Layout, image: &wgpu::TextureView) -> Result<()> {
        let size_in_pixels = [image.texture().width(), image.texture().height()];
        let screen = ScreenDescriptor { size_in_pixels, pixels_per_point: layout.pixels_per_point };
        let mut encoder = gpu.device().create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("panel") });
        let uploads = gpu.catching(|| {
            self.renderer.update_buffers(gpu.device(), gpu.queue(), &mut encoder, &layout.shapes, &screen)
        })?;
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("panel"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: image,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        self.renderer.render(&mut pass.forget_lifetime(), &layout.shapes, &screen);
        gpu.queue().submit(uploads.into_iter().chain([encoder.finish()]));
        gpu.health()
    }
}
