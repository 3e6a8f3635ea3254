//! The definition of a set of particles.

use glam::{DVec3, Vec3};

use super::{Body, Grid, Material, Radii, Shape, limits};
use crate::{Error, Result};

/// A `[[particles]]` table of a scene: spheres that spin but have no orientation, and cost far less than bodies.
///
/// ```
/// use rockfall::{Grid, Particles, Radii};
///
/// let gravel = Particles::new(Radii::uniform(0.02, 0.05)).grid(Grid::new([100, 20, 100], [0.11; 3]));
/// ```
#[derive(Debug, Clone)]
pub struct Particles {
    /// Its shape is the largest of the spheres.
    pub(crate) body: Body,
    pub(crate) radii: Radii,
    pub(crate) collide: bool,
}

/// Declares builder methods that pass their value on to the body.
macro_rules! as_for_a_body {
    ($($name:ident: $type:ty),*) => {$(
        #[doc = concat!("As [`Body::", stringify!($name), "`].")]
        #[must_use]
        pub fn $name(self, $name: $type) -> Self {
            Self { body: self.body.$name($name), ..self }
        }
    )*};
}

impl Particles {
    /// One particle, until it is given a [`grid`](Self::grid) or an [`Emitter`](crate::Emitter).
    pub fn new(radii: impl Into<Radii>) -> Self {
        let radii = radii.into();
        Self { body: Body { is_particle: true, ..Body::dynamic(Shape::sphere(radii.range().1)) }, radii, collide: true }
    }

    as_for_a_body!(name: &str, material: Material, position: impl Into<DVec3>, color: [f32; 3], grid: Grid);
    as_for_a_body!(velocity: impl Into<Vec3>, velocity_jitter: f32, mass: f32, drag: f32, lifetime: f64);
    as_for_a_body!(layers: u32, mask: u32);

    setters! {
        /// False gives sparks, which meet bodies and zones but pass through all other particles.
        collide: bool,
    }

    /// For the particles of a group of agents, half the distance between the centres of their caps; else zero.
    pub(crate) fn stretch(&self) -> f32 {
        self.body.shape.primitive().map_or(0.0, |primitive| primitive.scale_and_stretch().1)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.radii.validate(self.body.check())?;
        if self.body.copies() > limits::PARTICLES {
            return Err(Error::too_many_particles(self.body.copies(), limits::PARTICLES));
        }
        self.body.validate()?;
        self.widen(Sizes::default()).map(drop)
    }

    /// The sizes of the colliding particles in a world, once these join them.
    pub(crate) fn widen(&self, Sizes(so_far): Sizes) -> Result<Sizes> {
        let (low, high) = self.radii.range();
        let (low, high) = so_far.map_or((low, high), |(least, most)| (least.min(low), most.max(high)));
        if !self.collide {
            return Ok(Sizes(so_far));
        }
        let check = self.body.check();
        let problem = format!(
            "makes colliding particles range from {low} to {high} m, and the most is {0} to 1; make the large ones bodies",
            limits::RADIUS_RATIO
        );
        check.that(high <= 1.0001 * limits::RADIUS_RATIO * low, "radius", &problem).map(|()| Sizes(Some((low, high))))
    }
}

/// The least and greatest radius of the particles that collide, if there are any.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sizes(pub Option<(f32, f32)>);
