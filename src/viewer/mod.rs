//! A window on a running world.

pub(crate) mod app;
mod banner;
#[cfg(target_family = "wasm")]
pub(crate) mod browser;
mod capture;
pub(crate) mod controls;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod gui;
mod hand;
mod headless;
mod input;
mod inspector;
mod key;
mod orbit;
mod panel;
mod past;
mod play;
pub(crate) mod playback;
mod screen;
mod session;
pub(crate) mod source;
mod touch;

use std::path::{Path, PathBuf};

#[cfg(target_family = "wasm")]
use browser::Display;
#[cfg(not(target_family = "wasm"))]
use desktop::Display;
use play::Play;
use session::Game;
use source::{Reader, Source};

use crate::{Backend, Error, Gpu, Result, Scene, World, blocking::block_on};

/// What the crate exports.
pub mod api {
    pub use super::{Viewer, headless::Headless, key::Key, play::Play};
}

/// The keys, as the command line lists them.
#[cfg(feature = "cli")]
pub(crate) fn key_list() -> String {
    let keys = controls::CONTROLS.iter().chain(&controls::FREE_CONTROLS);
    keys.map(|(keys, effect)| format!("  {keys:<14}{effect}")).collect::<Vec<_>>().join("\n")
}

/// Shows a scene in a window, running in real time.
///
/// Dragging orbits, dragging with the right button pans, and the wheel zooms.
/// P pauses, N takes one step, R resets, F frames the scene and Esc closes the window.
/// H hides or shows a panel, which lists the other keys.
///
/// ```no_run
/// use rockfall::{Scene, Viewer};
///
/// Viewer::new(Scene::built_in("quarry")?).run()?;
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Viewer {
    scene: Scene,
    backend: Backend,
    gpu: Option<Gpu>,
    title: String,
    /// The file to watch.
    path: Option<PathBuf>,
}

impl Viewer {
    /// A viewer of `scene`, on [`Backend::Auto`].
    pub fn new(scene: Scene) -> Self {
        Self { scene, backend: Backend::Auto, gpu: None, title: "Rockfall".into(), path: None }
    }

    /// A viewer of a scene file, which starts again whenever the file is saved.
    ///
    /// A mistake in it is an error now. Later it shows in the window, and the old scene goes on.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::new(Scene::load(&path)?).watching(path.as_ref()))
    }

    pub(crate) fn watching(self, path: &Path) -> Self {
        let title = path.file_name().unwrap_or_default().to_string_lossy().into();
        Self { title, path: Some(path.into()), ..self }
    }

    /// Where to simulate. Drawing needs an adapter in any case, but a software one will do.
    #[must_use]
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// The GPU to draw with, in place of the best one. It cannot be one from [`Gpu::from_device`].
    #[must_use]
    pub fn gpu(mut self, gpu: &Gpu) -> Self {
        self.gpu = Some(gpu.clone());
        self
    }

    /// What the window's title starts with.
    #[must_use]
    pub fn title(mut self, title: &str) -> Self {
        self.title = title.into();
        self
    }

    /// Opens the window, and returns when it is closed. A process can do this once, on its main thread.
    pub fn run(self) -> Result<()> {
        block_on(self.run_async())
    }

    /// The [twin](crate#in-a-browser) of [`run`](Self::run). In a browser it draws on the canvas whose id is `rockfall`,
    /// or adds one to the page.
    pub async fn run_async(self) -> Result<()> {
        self.run_with(None, self.reader(), |_| ()).await
    }

    /// As [`run`](Self::run), calling `game` before each step. An error from it closes the window, and is returned.
    ///
    /// The arrows, W, A, S, D, Q, E, Space, Enter and Shift go to the game alone. Other keys and the mouse go to the
    /// viewer as well, unless the game [takes them](crate::Play::take_input). [`Headless`](crate::Headless) plays it with no window.
    ///
    /// ```no_run
    /// use rockfall::{Body, Key, Scene, Shape, Viewer};
    ///
    /// let ball = Body::dynamic(Shape::sphere(0.5)).name("ball").position([0.0, 0.5, 0.0]);
    /// Viewer::new(Scene::new().body(Body::fixed(Shape::plane())).body(ball)).play(|world, play| {
    ///     let id = world.bodies_named("ball").next().expect("the scene has a ball");
    ///     if play.is_fresh() {
    ///         play.look([0.0, 4.0, 12.0], [0.0; 3]);
    ///     }
    ///     if play.pressed(Key::Space) {
    ///         world.set_velocity(id, [2.0, 6.0, 0.0])?;
    ///     }
    ///     let ball = world.state(id)?;
    ///     play.follow(ball.position);
    ///     play.sketch().ray(ball.position, ball.velocity, [1.0, 0.8, 0.0]);
    ///     play.say("Space: kick");
    ///     Ok(())
    /// })?;
    /// # Ok::<(), rockfall::Error>(())
    /// ```
    pub fn play(self, game: impl FnMut(&mut World, &mut Play) -> Result<()>) -> Result<()> {
        block_on(self.play_async(game))
    }

    /// The [twin](crate#in-a-browser) of [`play`](Self::play). In a browser `game` cannot wait for the GPU, so it reads
    /// bodies from the [watch list](World::watch).
    pub async fn play_async(self, mut game: impl FnMut(&mut World, &mut Play) -> Result<()>) -> Result<()> {
        self.run_with(Some(&mut game), self.reader(), |_| ()).await
    }

    fn reader(&self) -> Reader<'_> {
        Box::new(|| {
            self.path.as_ref().map_or_else(|| Ok(self.scene.clone()), Scene::load).map_err(|why| why.to_string())
        })
    }

    /// `read` gives the scene afresh, and `started` sees the world before its first step.
    pub(crate) async fn run_with<'a>(
        &self,
        game: Option<&'a mut Game<'a>>,
        read: Reader<'a>,
        started: impl FnOnce(&World),
    ) -> Result<()> {
        self.scene.validate()?;
        let source = Source::new(self.title.clone(), self.path.as_deref(), read);
        let display = Display::connect().await?;
        let gpu = if let Some(gpu) = &self.gpu { gpu.clone() } else { Gpu::new_async().await? };
        let playback = playback::Playback::new(self.scene.clone(), self.backend, gpu, game)?;
        started(&playback.session.world);
        let mut app = app::App::new(playback, source);
        let ended = display.run(&mut app).await;
        ended.and(app.capture.finish().map(drop))
    }
}

fn window_error(cause: impl std::fmt::Display) -> Error {
    // winit puts its own source file and line before the cause.
    let cause = cause.to_string();
    let plain = cause.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    Error::Window(plain.map_or(&*cause, |(_, plain)| plain).trim_end_matches('.').into())
}
