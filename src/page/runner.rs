//! The page's one task: it passes the canvas's events to the viewer, and carries out the script's requests.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use async_channel::Receiver;
use futures_lite::FutureExt;
use web_time::Instant;
use winit::event::WindowEvent;

use super::{
    messages::{Listener, Message},
    starter,
};
use crate::{
    Backend, Error, Gpu, Result, Scene, SceneFile, report,
    scene::resizing::Count,
    viewer::{app::App, browser::Display, controls::Command, playback::Playback, source::Source},
};

/// The most things in a scene. A module has 4 GB of memory, and framing or saving a scene reads all of them into it.
const MOST: u64 = 4_000_000;
/// In CSS pixels: on a narrower page the panel starts hidden.
const ROOM_FOR_PANEL: f64 = 1200.0;

pub enum Request {
    Load(Load),
    File(String, Arc<[u8]>),
    Starter(String),
    Command(Command),
    Report { seconds: f64, adapter: String, system: String },
    Check,
    Event(WindowEvent),
}

pub struct Load {
    pub text: String,
    pub count: Option<u64>,
    pub until: Option<u64>,
    /// Whether the camera is placed afresh.
    pub reframe: bool,
}

struct Runner<'a> {
    app: App<'static>,
    display: Display,
    listener: &'a Listener,
    /// The time that it took to open the device.
    opening: Duration,
    files: BTreeMap<String, Arc<[u8]>>,
    /// That of the scene that is running.
    count: u64,
    /// Until a scene's first frame: its count as it is written, and its warnings.
    starting: Option<(u64, Vec<String>)>,
    status: String,
}

pub async fn run(requests: Receiver<Request>, listener: &Listener) -> Result<()> {
    let start = Instant::now();
    let (gpu, opening) = (Gpu::new_async().await?, start.elapsed());
    let source = Source::new("Rockfall".into(), None, Box::new(|| Ok(Scene::new())));
    let mut app = App::new(Playback::new(Scene::new(), Backend::Gpu, gpu, None)?, source);
    let page_width = web_sys::window().and_then(|window| window.inner_width().ok()?.as_f64());
    (app.panel.picks_scenes, app.panel.shown) = (false, page_width.is_some_and(|width| width >= ROOM_FOR_PANEL));
    let (display, (files, count, starting, status)) = (Display::connect().await?, Default::default());
    let mut runner = Runner { app, display, listener, opening, files, count, starting, status };
    loop {
        let event = async { runner.display.events.recv().await.map(Request::Event) };
        let Ok(request) = requests.recv().or(event).await else { return Ok(()) };
        let outcome = runner.carry_out(request).await;
        runner.app.playback.gpu.health()?;
        outcome.or_else(|error| runner.give_up_scene(error))?;
    }
}

impl Runner<'_> {
    async fn carry_out(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Load(load) => self.load(load).await?,
            Request::File(name, bytes) => drop(self.files.insert(name, bytes)),
            Request::Starter(name) => match starter::around(&name, |text| self.read(text)) {
                Ok(text) => self.listener.tell(Message::Scene { text: &text }),
                Err(error) => self.listener.tell(Message::Mistake { text: &error.to_string(), line: None }),
            },
            Request::Command(command) => self.app.obey(command).await?,
            Request::Report { seconds, adapter, system } => {
                let note = |text: String| self.listener.progress(&text);
                let mut findings = report::take(&self.app.playback.gpu, self.opening, seconds, &note).await;
                (findings.adapter.adapter, findings.system) = (adapter, system);
                self.listener.tell(Message::Report { text: &findings.markdown() });
            }
            Request::Check => {}
            Request::Event(event) => self.deliver(event).await?,
        }
        Ok(())
    }

    fn read(&self, text: &str) -> Result<Scene> {
        let with_file = |file: SceneFile, (name, bytes): (&String, &Arc<[u8]>)| file.file(name, bytes.clone());
        self.files.iter().fold(SceneFile::from_text(text).among_built_ins(), with_file).read()
    }

    async fn load(&mut self, load: Load) -> Result<()> {
        let (written, scene) = match self.resolve(&load) {
            Ok(Some(both)) => both,
            Ok(None) => return Ok(()),
            Err(error) => return self.blame_scene(&error, None),
        };
        let (count, warnings) = (scene.count().total(), scene.warnings());
        if let Err(error) = self.app.playback.load(scene) {
            return self.blame_scene(&error, Some(count));
        }
        (self.count, self.starting) = (count, Some((written, warnings)));
        (self.app.playback.until, self.app.playback.paused) = (load.until, false);
        self.app.reframe |= load.reframe;
        (self.app.complaint, self.app.saved) = Default::default();
        let progress =
            |done, all| self.listener.tell(Message::Progress { text: "compiling kernels", parts: Some([done, all]) });
        let world = &self.app.playback.session.world;
        world.engine.compile(&world.step_params(), progress).await?;
        self.listener.progress("drawing the first frame");
        if self.app.shown.is_none() {
            self.app.open(self.display.window.clone())?;
        }
        self.app.request_frame();
        Ok(())
    }

    /// The scene's count as it is written, and the scene at the count that is asked for; `None` if that is refused.
    fn resolve(&self, load: &Load) -> Result<Option<(u64, Scene)>> {
        let (written, gpu) = (self.read(&load.text)?, &self.app.playback.gpu);
        let (bodies, particles) = (gpu.most_bodies(), gpu.most_particles());
        let fits = |count: Count| count.bodies <= bodies && count.particles <= particles && count.total() <= MOST;
        let resize = |wanted: u64| written.largest(|count| count.total() <= wanted);
        let scene = load.count.map_or_else(|| Ok(written.clone()), resize)?;
        if fits(scene.count()) {
            return Ok(Some((written.count().total(), scene)));
        }
        let fit = Some(written.largest(fits)?.count()).filter(|&count| fits(count)).map(Count::total);
        let text = format!(
            "{} things are too many: this GPU's largest buffer holds {bodies} bodies in a pile or {particles} particles, \
             and a page holds {MOST} in all",
            scene.count().total()
        );
        self.listener.tell(Message::Refused { text: &text, fit });
        Ok(None)
    }

    /// Tells of an error that a scene of this count is the cause of, and passes on any other.
    fn blame_scene(&self, error: &Error, count: Option<u64>) -> Result<()> {
        let text = error.to_string();
        if error.is_lack_of_room() {
            let fit = count.map(|count| match *error {
                Error::TooManyParticles { fit, .. } => fit,
                // A list that has outgrown its buffer may not have ended growing.
                Error::TooLarge { needed, allowed, .. } => (0.8 * count as f64 * allowed as f64 / needed as f64) as u64,
                _ => count / 2,
            });
            self.listener.tell(Message::Refused { text: &text, fit });
        } else if error.is_bad_input() {
            self.listener.tell(Message::Mistake { text: &text, line: SceneFile::line_of(error) });
        } else {
            return Err(error.clone());
        }
        Ok(())
    }

    /// A running scene that has outgrown the device, for one, cannot go on. The page can.
    fn give_up_scene(&mut self, error: Error) -> Result<()> {
        self.blame_scene(&error, Some(self.count))?;
        (self.starting, self.app.playback.paused) = (None, true);
        self.app.request_frame();
        self.app.playback.load(Scene::new())
    }

    async fn deliver(&mut self, event: WindowEvent) -> Result<()> {
        let is_frame = event == WindowEvent::RedrawRequested;
        self.display.deliver(&mut self.app, event).await?;
        if !is_frame || self.app.is_hidden {
            return Ok(());
        }
        if let Some((own, warnings)) = self.starting.take() {
            self.app.playback.gpu.wait_for(None).await?;
            self.listener.tell(Message::Running { count: self.count, own, most: MOST, warnings: &warnings });
        }
        let status = self.app.playback.status();
        if status != self.status {
            self.listener.tell(Message::Status { text: &status, paused: self.app.playback.paused });
            self.status = status;
        }
        Ok(())
    }
}
