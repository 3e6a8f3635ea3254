//! The making of a frame. `desktop` and `browser` give it a window and its events.

use std::sync::Arc;

use web_time::Instant;
use winit::{event::WindowEvent, window::Window};

use super::{
    banner, capture::Capture, controls::Command, gui::Gui, input::Pointer, panel::Panel, playback::Playback,
    screen::Screen, source::Source,
};
use crate::{
    Result,
    render::{Renderer, Staging},
};

/// What exists only while there is a window.
pub struct Shown {
    pub screen: Screen,
    pub gui: Gui,
    pub renderer: Renderer,
    /// That of the world that the renderer knows.
    generation: u64,
}

pub struct App<'a> {
    /// The user has asked to end.
    pub is_closed: bool,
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
    /// Asks the next frame to frame the scene, when the window's size is known.
    pub reframe: bool,
    /// Whether the last frame could not be shown. The world stands still until one can.
    pub is_hidden: bool,
    last_frame: Instant,
}

impl<'a> App<'a> {
    pub fn new(playback: Playback<'a>, source: Source<'a>) -> Self {
        let (panel, reframe, last_frame) = (Panel::new(playback.is_game()), true, Instant::now());
        let (is_closed, shown, pointer, complaint, capture, saved, is_hidden) = Default::default();
        Self {
            is_closed,
            playback,
            source,
            panel,
            shown,
            pointer,
            complaint,
            capture,
            saved,
            reframe,
            is_hidden,
            last_frame,
        }
    }

    pub fn open(&mut self, window: Arc<Window>) -> Result<()> {
        let gpu = &self.playback.gpu;
        let screen = Screen::new(window, gpu)?;
        let [srgb, plain] = screen.formats();
        let (renderer, gui) = (Renderer::new(gpu, srgb)?, Gui::new(&screen.window, gpu, plain)?);
        screen.window.request_redraw();
        self.shown = Some(Shown { screen, renderer, gui, generation: 0 });
        Ok(())
    }

    pub async fn receive(&mut self, event: WindowEvent) -> Result<()> {
        if event == WindowEvent::RedrawRequested { self.draw().await } else { self.handle(event).await }
    }

    pub fn request_frame(&self) {
        if let Some(shown) = &self.shown {
            shown.screen.window.request_redraw();
        }
    }

    async fn draw(&mut self) -> Result<()> {
        if !self.shown.as_ref().is_some_and(|shown| shown.screen.has_area()) {
            self.is_hidden = true;
            return Ok(());
        }
        if std::mem::take(&mut self.reframe) {
            self.frame_scene().await?;
        }
        let Self { shown: Some(shown), playback, panel, source, complaint, capture, saved, is_hidden, .. } = self
        else {
            return Ok(());
        };
        let Shown { screen, renderer, gui, generation } = shown;
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let steered = playback.steer(elapsed);
        if !*is_hidden {
            playback.advance(elapsed).await?;
        }
        if std::mem::replace(generation, playback.generation) != playback.generation {
            renderer.forget_world();
        }

        // An answer changes the size of the inspector, which takes one more frame to be laid out.
        let was_waiting = playback.inspector.is_waiting();
        playback.inspector.update(&mut playback.session.world, renderer, playback.paused).await?;
        panel.figures.count_awake(playback).await?;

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
        let (blend, session) = (playback.blend(), &mut playback.session);
        let sketches = &[&session.play.sketch, &playback.hand.sketch, &playback.inspector.sketch];
        // Another scene may have no such storey.
        panel
            .insight
            .elevation
            .take_if(|shown| session.world.storeys().iter().all(|storey| storey.elevation != *shown));
        let staging = Staging { camera: session.camera_at(blend), blend, insight: panel.insight, sketches };
        renderer.read_overlays(&mut session.world, &staging).await?;

        // Nothing may be awaited from here until the image has been presented.
        let image = screen.acquire()?;
        *is_hidden = image.is_none();
        let Some(image) = image else { return self.obey_all(edited, commands).await };
        let [own, plain] = [None, Some(screen.formats()[1])]
            .map(|format| image.texture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() }));
        renderer.draw(&mut session.world, &staging, &own)?;
        gui.paint(&playback.gpu, &layout, &plain)?;
        let size = [image.texture.width(), image.texture.height()];
        screen.present(image);

        let captured = capture.attend(&playback.gpu, (&mut session.world, playback.generation), &staging, size).await;
        if let Ok(Some(path)) = &captured {
            *saved = format!("Saved {}", path.display());
            screen.window.request_redraw();
        }
        screen.set_title(format!("{} | {}", source.title(), playback.status()));
        if !playback.paused || steered || layout.wants_frame || was_waiting || playback.inspector.is_waiting() {
            screen.window.request_redraw();
        }
        self.obey_all(edited.and(captured.map(drop)), commands).await
    }

    /// Takes what came of the panel's edits, and what it has asked for.
    async fn obey_all(&mut self, edited: Result<()>, commands: Vec<Command>) -> Result<()> {
        self.excuse(edited)?;
        for command in commands {
            self.obey(command).await?;
        }
        Ok(())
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
}
