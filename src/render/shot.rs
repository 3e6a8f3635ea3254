//! What goes into a picture.

use glam::DVec3;

use super::{Camera, Coloring, Framing, Insight, Overlay, Picture, Sketch, Staging, picture::Studio};
use crate::{Gpu, HazardBand, Result, World, blocking::block_on};

/// How to take a [`Picture`]: its size, where from, and with what lines.
///
/// ```no_run
/// use rockfall::{Gpu, Scene, Shot, Sketch, World};
///
/// let gpu = Gpu::new()?;
/// let mut world = World::with_gpu(&Scene::built_in("pyramid")?, &gpu)?;
/// let mut sketch = Sketch::new();
/// sketch.ray([0.0, 20.0, 0.0], [0.0, -5.0, 0.0], [1.0, 0.0, 0.0]);
/// let picture = Shot::new([640, 360]).look([30.0, 15.0, 30.0], [0.0, 5.0, 0.0]).sketch(sketch).take(&mut world, &gpu)?;
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Shot {
    size: [u32; 2],
    /// The eye and the target.
    look: Option<[DVec3; 2]>,
    sketch: Sketch,
    insight: Insight,
    storey: Option<String>,
}

impl Shot {
    /// `size` pixels wide and high, from a camera that frames the world.
    pub fn new(size: [u32; 2]) -> Self {
        Self { size, look: None, sketch: Sketch::new(), insight: Insight::default(), storey: None }
    }

    /// Puts the camera at `eye`, upright and facing `target`.
    #[must_use]
    pub fn look(mut self, eye: impl Into<DVec3>, target: impl Into<DVec3>) -> Self {
        self.look = Some([eye.into(), target.into()]);
        self
    }

    /// Draws these lines over the world.
    #[must_use]
    pub fn sketch(mut self, sketch: Sketch) -> Self {
        self.sketch = sketch;
        self
    }

    /// Chooses what decides the colour of moving bodies.
    #[must_use]
    pub fn coloring(mut self, coloring: Coloring) -> Self {
        self.insight.coloring = coloring;
        self
    }

    /// Colours the terrain by a band of the world's [hazard map](World::map_hazards), if it has one.
    #[must_use]
    pub fn band(mut self, band: HazardBand) -> Self {
        self.insight.band = Some(band);
        self
    }

    /// Adds an overlay.
    #[must_use]
    pub fn overlay(mut self, overlay: Overlay) -> Self {
        self.insight = self.insight.with(overlay, true);
        self
    }

    /// Draws only the crowd's storey of this name, with its walls cut low.
    #[must_use]
    pub fn storey(self, name: &str) -> Self {
        Self { storey: Some(name.into()), ..self }
    }

    /// Draws the world as it stands.
    ///
    /// A world on the GPU backend is drawn by its own device, and one on the CPU backend by `gpu`.
    pub fn take(&self, world: &mut World, gpu: &Gpu) -> Result<Picture> {
        block_on(self.take_async(world, gpu))
    }

    /// The [twin](crate#in-a-browser) of [`take`](Self::take).
    pub async fn take_async(&self, world: &mut World, gpu: &Gpu) -> Result<Picture> {
        let mut studio = Studio::new(world.gpu().unwrap_or(gpu), self.size)?;
        let camera = match self.look {
            Some([eye, target]) => Camera::looking(eye, target, world.origin())?,
            None => Framing::of(world).await?.camera(studio.aspect()),
        };
        let mut insight = self.insight;
        insight.elevation = self.storey.as_ref().map(|name| world.elevation_of(name)).transpose()?;
        studio.take(world, &Staging { sketches: &[&self.sketch], insight, ..Staging::new(camera) }).await
    }
}
