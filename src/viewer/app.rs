//! The event loop, and the making of a frame.

use std::time::{Duration, Instant};

use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow},
    window::WindowId,
};

use super::{
    banner,
    capture::Capture,
    controls::Command,
    gui::Gui,
    input::Pointer,
    panel::Panel,
    playback::Playback,
    screen::Screen,
    source::{self, Source},
};
use crate::{
    Result,
    render::{Renderer, Staging},
};

/// The wait before trying again when a frame cannot be shown, as while the window is minimised.
const RETRY: Duration = Duration::from_millis(50);

/// What exists only while there is a window.
pub struct Shown {
    pub screen: Screen,
    pub gui: Gui,
    pub renderer: Renderer,
    /// That of the world that the renderer knows.
    generation: u64,
}

pub struct App<'a> {
    pub outcome: Result<()>,
    pub playback: Playback<'a>,
    pub source: Source<'a>,
    pub panel: Panel,
    pub shown: Option<Shown>,
    pub pointer: Pointer,
    /// Why the last load or edit was refused.
    pub complaint: String,
    pub capture: Capture,
    /// What was last saved, until the next key or click.
    pub saved: String,
    last_frame: Instant,
    /// When to try again, if the last frame could not be shown.
    retry: Option<Instant>,
}

impl<'a> App<'a> {
    pub fn new(playback: Playback<'a>, source: Source<'a>) -> Self {
        let (panel, last_frame) = (Panel::new(!playback.is_game()), Instant::now());
        let (shown, pointer, complaint, capture, saved, retry) = Default::default();
        Self { outcome: Ok(()), playback, source, panel, shown, pointer, complaint, capture, saved, last_frame, retry }
    }

    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let gpu = &self.playback.gpu;
        let screen = Screen::open(events, gpu, self.source.title())?;
        let [srgb, plain] = screen.formats();
        let (renderer, gui) = (Renderer::new(gpu, srgb)?, Gui::new(&screen.window, gpu, plain)?);
        self.shown = Some(Shown { screen, renderer, gui, generation: 0 });
        self.obey(events, Command::Frame)
    }

    pub fn request_frame(&self) {
        if let Some(shown) = &self.shown {
            shown.screen.window.request_redraw();
        }
    }

    fn draw(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let Self { shown: Some(shown), playback, panel, source, complaint, capture, saved, .. } = self else {
            return Ok(());
        };
        let Shown { screen, renderer, gui, generation } = shown;
        let image = screen.acquire()?;
        self.retry = image.is_none().then(|| Instant::now() + RETRY);
        let Some(image) = image else { return Ok(()) };
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let steered = playback.steer(elapsed);
        playback.advance(elapsed)?;
        if std::mem::replace(generation, playback.generation) != playback.generation {
            renderer.forget_world();
        }

        playback.inspector.update(&mut playback.session.world, renderer, playback.paused)?;

        let (mut commands, mut edited) = (Vec::new(), Ok(()));
        let layout = gui.lay_out(&screen.window, &playback.gpu.clone(), |context| {
            if let Err(error) = panel.show(context, playback, source, renderer.typical(), &mut commands) {
                edited = Err(error);
            }
            playback.inspector.show(context, &mut playback.session.world);
            let filming = capture.is_filming().then_some("Filming; M ends the movie");
            let notice = filming.or(Some(&**saved).filter(|saved| !saved.is_empty()));
            banner::caption(context, notice.or(playback.hand.caption()).unwrap_or(&playback.session.play.text));
            banner::complaint(context, complaint);
        })?;
        let [srgb, plain] = screen.formats().map(|format| {
            image.texture.create_view(&wgpu::TextureViewDescriptor { format: Some(format), ..Default::default() })
        });
        let (blend, session) = (playback.blend(), &mut playback.session);
        let sketches = &[&session.play.sketch, &playback.hand.sketch, &playback.inspector.sketch];
        // Another scene may have no such storey.
        panel
            .insight
            .elevation
            .take_if(|shown| session.world.storeys().iter().all(|storey| storey.elevation != *shown));
        let staging = Staging { camera: session.camera_at(blend), blend, insight: panel.insight, sketches };
        renderer.draw(&mut session.world, &staging, &srgb)?;
        gui.paint(&playback.gpu, &layout, &plain)?;
        let size = [image.texture.width(), image.texture.height()];
        screen.present(image);
        let captured = capture.attend(&playback.gpu, (&mut session.world, playback.generation), &staging, size);
        if let Ok(Some(path)) = &captured {
            *saved = format!("Saved {}", path.display());
            screen.window.request_redraw();
        }
        screen.set_title(format!("{} | {}", source.title(), playback.status()));
        if !playback.paused || steered || layout.wants_frame || playback.inspector.is_waiting() {
            screen.window.request_redraw();
        }
        self.excuse(edited.and(captured.map(drop)))?;
        commands.into_iter().try_for_each(|command| self.obey(events, command))
    }

    /// Shows an error that leaves the world usable, and passes on any other.
    pub fn excuse(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error) if error.is_bad_input() => {
                self.complaint = error.to_string();
                self.request_frame();
                Ok(())
            }
            other => other,
        }
    }

    /// Starts a scene from its beginning, and returns whether it could. If not, the old one goes on.
    pub fn load(&mut self, picked: Option<&'static str>) -> bool {
        let loaded =
            self.source.read(picked).and_then(|scene| self.playback.load(scene).map_err(|why| why.to_string()));
        self.request_frame();
        // A file with a mistake in it is watched too, so that mending it loads it.
        if loaded.is_ok() || picked.is_none() {
            self.source.picked = picked;
        }
        self.complaint = loaded.err().unwrap_or_default();
        self.complaint.is_empty()
    }

    fn end_on_error(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() && self.outcome.is_ok() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.shown.is_none() {
            let outcome = self.open(events);
            self.end_on_error(events, outcome);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if !events.exiting() {
            let outcome =
                if event == WindowEvent::RedrawRequested { self.draw(events) } else { self.handle(events, event) };
            self.end_on_error(events, outcome);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.source.was_saved() {
            self.load(None);
        }
        let now = Instant::now();
        if self.retry.take_if(|retry| *retry <= now).is_some() {
            self.request_frame();
        }
        let wake = self.retry.or(self.source.is_watching().then_some(now + source::POLL));
        events.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The surface must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shown = None;
    }
}
