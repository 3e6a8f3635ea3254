//! The event loop of a page. A frame may have to await the GPU, so events are queued and taken in a task of our own.

use std::{collections::VecDeque, pin::Pin, sync::Arc};

use async_channel::{Receiver, Sender};
use wasm_bindgen::JsCast;
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys},
    window::{Window, WindowId},
};

use super::{app::App, window_error};
use crate::Result;

/// The id of the canvas to draw on. If the page has none, one is added at its end.
const CANVAS: &str = "rockfall";
/// Frames that the GPU may be behind. A canvas, unlike a desktop's window, never makes its program wait.
const FRAMES_AHEAD: usize = 2;

pub struct Display {
    pub window: Arc<Window>,
    pub events: Receiver<WindowEvent>,
    /// Each is ready once its frame has been drawn.
    frames: VecDeque<Pin<Box<dyn Future<Output = ()>>>>,
}

impl Display {
    pub async fn connect() -> Result<Self> {
        let ((window, made), (forward, events)) = (async_channel::bounded(1), async_channel::unbounded());
        EventLoop::new().map_err(window_error)?.spawn_app(Forwarder { window: Some(window), events: forward });
        Ok(Self { window: made.recv().await.map_err(window_error)??, events, frames: VecDeque::new() })
    }

    /// Returns on an error, or when the user ends it.
    pub async fn run(mut self, app: &mut App<'_>) -> Result<()> {
        app.open(self.window.clone())?;
        while !app.is_closed {
            let event = self.events.recv().await.map_err(window_error)?;
            self.deliver(app, event).await?;
        }
        Ok(())
    }

    pub async fn deliver(&mut self, app: &mut App<'_>, event: WindowEvent) -> Result<()> {
        let is_frame = event == WindowEvent::RedrawRequested;
        app.receive(event).await?;
        if is_frame {
            self.frames.push_back(Box::pin(app.playback.gpu.work_done()));
            if self.frames.len() >= FRAMES_AHEAD
                && let Some(oldest) = self.frames.pop_front()
            {
                oldest.await;
            }
        }
        Ok(())
    }
}

struct Forwarder {
    /// Until the window has been made.
    window: Option<Sender<Result<Arc<Window>>>>,
    events: Sender<WindowEvent>,
}

impl ApplicationHandler for Forwarder {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(sender) = self.window.take() {
            let canvas = web_sys::window().and_then(|page| page.document()?.get_element_by_id(CANVAS)?.dyn_into().ok());
            let attributes = Window::default_attributes().with_append(canvas.is_none()).with_canvas(canvas);
            sender.try_send(events.create_window(attributes).map(Arc::new).map_err(window_error)).ok();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if self.events.try_send(event).is_err() {
            events.exit();
        }
    }
}
