//! A destruction game with its own window and renderer, and Rockfall as its only physics.
//!
//! W and S walk, A and D turn, Space fires, and R goes back in time. The road is loaded as the hero goes.

mod game;
mod level;
mod renderer;

use std::{collections::HashSet, error::Error, sync::Arc, time::Instant};

use rockfall::{Gpu, wgpu};
use winit::{
    application::ApplicationHandler,
    event::{KeyEvent, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    keyboard::{KeyCode, PhysicalKey},
    window::{Window, WindowId},
};

use self::{
    game::{Game, Input},
    renderer::Renderer,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Running {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    game: Game,
    held: HashSet<KeyCode>,
    input: Input,
    last_frame: Instant,
}

impl Running {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("Demolition"))?);
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let wanted = wgpu::DeviceDescriptor { required_features: renderer::FEATURES, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;
        let size = window.inner_size();
        let config = surface.get_default_config(&adapter, size.width, size.height).ok_or("no way to present")?;
        surface.configure(&device, &config);
        let gpu = Gpu::from_device(&device, &queue)?;
        let game = Game::new(&gpu, Renderer::new(&gpu, config.format))?;
        let (held, input, last_frame) = (HashSet::new(), Input::default(), Instant::now());
        Ok(Self { window, surface, config, gpu, game, held, input, last_frame })
    }

    fn key(&mut self, key: KeyCode, is_down: bool) {
        let is_new = is_down && self.held.insert(key);
        self.held.retain(|&held| is_down || held != key);
        let axis = |more, less| f32::from(self.held.contains(&more)) - f32::from(self.held.contains(&less));
        self.input = Input {
            forward: axis(KeyCode::KeyW, KeyCode::KeyS),
            left: axis(KeyCode::KeyA, KeyCode::KeyD),
            fire: self.input.fire || is_new && key == KeyCode::Space,
            rewind: self.input.rewind || is_new && key == KeyCode::KeyR,
        };
    }

    fn redraw(&mut self) -> Result<()> {
        self.window.request_redraw();
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            self.resize();
            return Ok(());
        };
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64().min(0.1);
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        self.game.frame(self.input, seconds, &mut encoder, &frame.texture)?;
        (self.input.fire, self.input.rewind) = (false, false);
        self.gpu.queue().submit([encoder.finish()]);
        self.gpu.queue().present(frame);
        Ok(())
    }

    fn resize(&mut self) {
        let size = self.window.inner_size();
        (self.config.width, self.config.height) = (size.width.max(1), size.height.max(1));
        self.surface.configure(self.gpu.device(), &self.config);
    }
}

struct App(Option<Result<Running>>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.0.get_or_insert_with(|| Running::new(events)).is_err() {
            events.exit();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(Ok(running)) = &mut self.0 else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(_) => running.resize(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. }, ..
            } => running.key(key, state.is_pressed()),
            WindowEvent::RedrawRequested => {
                if let Err(error) = running.redraw() {
                    self.0 = Some(Err(error));
                    events.exit();
                }
            }
            _ => {}
        }
    }
}

fn main() -> Result<()> {
    let mut app = App(None);
    EventLoop::new()?.run_app(&mut app)?;
    app.0.transpose().map(drop)
}
