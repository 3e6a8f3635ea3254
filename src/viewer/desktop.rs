//! The event loop of a desktop, whose thread may block.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::{Window, WindowId},
};

use super::{app::App, source, window_error};
use crate::{Result, blocking::block_on};

/// The wait before trying again when a frame cannot be shown, as while the window is minimised.
const RETRY: Duration = Duration::from_millis(50);

pub struct Display(EventLoop<()>);

impl Display {
    pub async fn connect() -> Result<Self> {
        EventLoop::new().map(Self).map_err(window_error)
    }

    /// Opens a window, and returns when it is closed.
    pub async fn run(self, app: &mut App<'_>) -> Result<()> {
        let mut handler = Handler { app, outcome: Ok(()), retry: None };
        let ended = self.0.run_app(&mut handler);
        handler.outcome.and(ended.map_err(window_error))
    }
}

struct Handler<'a, 'game> {
    app: &'a mut App<'game>,
    outcome: Result<()>,
    /// When to try again, if the last frame could not be shown.
    retry: Option<Instant>,
}

impl Handler<'_, '_> {
    fn end_if_done(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() || self.app.is_closed {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for Handler<'_, '_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.app.shown.is_none() {
            let attributes = Window::default_attributes().with_title(self.app.source.title());
            let window = events.create_window(attributes.with_inner_size(LogicalSize::new(1280, 720)));
            let outcome = window.map_err(window_error).and_then(|window| self.app.open(Arc::new(window)));
            self.end_if_done(events, outcome);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if !events.exiting() {
            let outcome = block_on(self.app.receive(event));
            self.end_if_done(events, outcome);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.app.source.was_saved() {
            self.app.load(None);
        }
        let now = Instant::now();
        self.retry = self.app.is_hidden.then(|| self.retry.unwrap_or(now + RETRY));
        if self.retry.take_if(|retry| *retry <= now).is_some() {
            self.app.request_frame();
        }
        let wake = self.retry.or(self.app.source.is_watching().then_some(now + source::POLL));
        events.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The surface must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.app.shown = None;
    }
}
