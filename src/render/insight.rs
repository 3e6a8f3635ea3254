//! Ways to show what a simulation is doing.

use glam::DVec3;

use crate::{Body, HazardBand, World};

/// What decides the colour of moving bodies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Coloring {
    /// Each body's own colour, or one from a palette.
    #[default]
    Own,
    /// One colour for each material.
    Material,
    /// From blue at rest to yellow when fast.
    Speed,
    /// Orange when awake, and blue when asleep.
    Sleep,
    /// From blue to yellow, by the sum of the normal forces of its contacts.
    Force,
}

/// Lines to draw over a world.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Overlay {
    /// The normal of each contact that pushes, coloured by its force.
    Contacts,
    /// The cell of the GPU's grid that holds each moving body.
    Cells,
    /// The box around all that each moving body may touch in a step.
    Bounds,
    /// Arrows of wind and current, without gusts and waves, and of a crowd's flow fields.
    Flow,
    /// The scene's sensors: red up to what each hits, and green if it hits nothing.
    Rays,
    /// The predicted flights of some of the moving bodies, up to their first hits on scenery.
    Paths,
    /// Each joint and bond that holds, with its axis and limits.
    Joints,
    /// Each bond or joint that can break, from blue with no load to yellow at its strength.
    Stress,
}

/// A colouring, a set of overlays, and what is cut away.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Insight {
    pub coloring: Coloring,
    /// A bit each.
    overlays: u32,
    /// The y of the only storey to draw.
    pub elevation: Option<f64>,
    /// What colours the terrain that has a hazard map.
    pub band: Option<HazardBand>,
}

impl From<Coloring> for Insight {
    fn from(coloring: Coloring) -> Self {
        Self { coloring, overlays: 0, elevation: None, band: None }
    }
}

impl Insight {
    pub fn shows(self, overlay: Overlay) -> bool {
        self.overlays >> overlay as u32 & 1 != 0
    }

    pub fn with(self, overlay: Overlay, shown: bool) -> Self {
        Self { overlays: self.overlays & !(1 << overlay as u32) | u32::from(shown) << overlay as u32, ..self }
    }
}

/// The geometric means over a world's dynamic bodies, which set the scales of colours and lines.
#[derive(Debug, Clone, Copy)]
pub struct Typical {
    /// In metres: the edge of a cube of its volume.
    pub size: f32,
    /// In kg.
    pub mass: f32,
}

/// The logarithms of some bodies' volumes and masses, summed, and their count.
#[derive(Debug, Clone, Copy, Default)]
pub struct Census(DVec3);

impl Census {
    /// A negative number of copies takes them out.
    pub fn add(&mut self, body: &Body, copies: f64) {
        self.0 += DVec3::new(body.shape.volume().ln().into(), body.kilograms().ln().into(), 1.0) * copies;
    }

    pub fn is_empty(self) -> bool {
        self.0.z == 0.0
    }

    pub fn typical(self) -> Typical {
        let mean = |logarithms: f64| if self.is_empty() { 1.0 } else { (logarithms / self.0.z).exp() as f32 };
        Typical { size: mean(self.0.x).cbrt(), mass: mean(self.0.y) }
    }
}

impl Typical {
    /// The range of forces that colours span, in weights. The shaders take its logarithm.
    pub const TOP_LOAD: f32 = 200.0;
    /// In m/s², whatever the world's gravity, so that a colour keeps its meaning when that changes.
    const GRAVITY: f32 = 9.81;

    /// In m/s: that of a fall of twenty times its size.
    pub fn top_speed(self) -> f32 {
        (40.0 * Self::GRAVITY * self.size).sqrt()
    }

    /// The value of a band that gets the last colour. It follows from the world's sizes, so that nothing need be read back.
    pub fn top_of(self, band: HazardBand, world: &World) -> f32 {
        let [low, high] = world.mapped_terrain().map_or(Default::default(), |(_, field)| field.bounds());
        match band {
            HazardBand::Passes => (world.body_count() as f32 / 4.0).max(4.0),
            HazardBand::Energy => self.weight() * (high.y - low.y).max(20.0 * self.size),
            HazardBand::Height => 20.0 * self.size,
            HazardBand::Deposits => (world.body_count() as f32 / 50.0).max(4.0),
        }
    }

    /// In N.
    pub fn weight(self) -> f32 {
        self.mass * Self::GRAVITY
    }
}
