//! Playing a game by script.

use std::fmt;

use super::{
    Play,
    key::{Key, Keys},
    session::Session,
};
use crate::{
    Backend, Gpu, Picture, Result, Scene, Sketch, World,
    blocking::block_on,
    render::{Framing, Staging, Studio},
};

/// Plays the callback of a [`Viewer`](crate::Viewer) with scripted keys and no window.
/// On [`Backend::Cpu`] it needs no adapter either.
///
/// ```
/// use rockfall::{Backend, Body, Headless, Key, Play, Scene, Shape, World};
///
/// let scene = Scene::new().body(Body::fixed(Shape::plane()));
/// let mut game = |world: &mut World, play: &mut Play| {
///     if play.pressed(Key::Space) {
///         world.spawn(Body::dynamic(Shape::sphere(0.5)).position([0.0, 3.0, 0.0]))?;
///     }
///     play.say(format!("{} balls", world.body_count()));
///     Ok(())
/// };
///
/// let mut headless = Headless::new(&scene, Backend::Cpu)?;
/// headless.play(30, &[Key::Space], &mut game)?;
/// assert_eq!(headless.text(), "1 balls");
/// # Ok::<(), rockfall::Error>(())
/// ```
pub struct Headless {
    scene: Scene,
    session: Session,
}

impl Headless {
    /// Builds a scene on a backend.
    pub fn new(scene: &Scene, backend: Backend) -> Result<Self> {
        Ok(Self { scene: scene.clone(), session: Session::new(World::new(scene, backend)?) })
    }

    /// Takes `steps` steps with just `keys` down, calling `game` before each.
    ///
    /// A key counts as pressed in the first of them, unless the last call held it too.
    pub fn play(
        &mut self,
        steps: u64,
        keys: &[Key],
        mut game: impl FnMut(&mut World, &mut Play) -> Result<()>,
    ) -> Result<()> {
        self.session.play.keyboard.hold(keys.iter().fold(Keys::default(), |held, &key| held.with(key, true)));
        (0..steps).try_for_each(|_| {
            self.session.call(&mut game)?;
            self.session.world.step()
        })
    }

    /// Moves the pointer to a place, as [`Play::pointer`] gives it, and turns the wheel by some notches.
    pub fn point(&mut self, place: impl Into<glam::Vec2>, notches: f32) {
        let (mouse, place) = (&mut self.session.play.mouse, place.into() * glam::Vec2::new(1.0, -1.0));
        mouse.motion += place - std::mem::replace(&mut mouse.place, place);
        mouse.notches += notches;
    }

    /// Builds the scene again, as the viewer's R key does.
    pub fn reset(&mut self) -> Result<()> {
        let world = match self.session.world.gpu() {
            Some(gpu) => World::with_gpu(&self.scene, gpu)?,
            None => World::new(&self.scene, Backend::Cpu)?,
        };
        self.session.replace_world(world);
        Ok(())
    }

    /// The world being played.
    pub fn world(&mut self) -> &mut World {
        &mut self.session.world
    }

    /// What the game said in its last call.
    pub fn text(&self) -> &str {
        &self.session.play.text
    }

    /// What the game drew in its last call.
    pub fn sketch(&self) -> &Sketch {
        &self.session.play.sketch
    }

    /// Draws the world and the sketch as [`Picture::take`] does, but from the game's camera if it has placed one.
    pub fn picture(&mut self, gpu: &Gpu, size: [u32; 2]) -> Result<Picture> {
        let Session { world, play, camera, aimed, .. } = &mut self.session;
        let mut studio = Studio::new(world.gpu().unwrap_or(gpu), size)?;
        let camera = if *aimed { *camera } else { block_on(Framing::of(world))?.camera(studio.aspect()) };
        block_on(studio.take(world, &Staging { sketches: &[&play.sketch], ..Staging::new(camera) }))
    }
}

impl fmt::Debug for Headless {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Headless").field("world", &self.session.world).finish_non_exhaustive()
    }
}
