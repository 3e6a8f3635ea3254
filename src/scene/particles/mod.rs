//! The definition of a set of particles.

mod pour;

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::{Body, Grid, Material, Radii, Shape, limits, mesh::extent, random::Random};
use crate::{
    Error, Result,
    portable::{Rotate, Unit},
};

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
    /// `None` if they lie on the body's grid.
    pub(crate) arrangement: Option<Arrangement>,
}

/// Where particles lie that the host places, about the body's position and rotation.
#[derive(Debug, Clone)]
pub enum Arrangement {
    List(Arc<[ListedParticle]>),
    Fill(Shape),
}

/// One particle of a [list](Particles::list). A position converts to one.
#[derive(Debug, Clone, Copy)]
pub struct ListedParticle {
    pub(crate) position: DVec3,
    pub(crate) radius: Option<f32>,
    pub(crate) velocity: Vec3,
}

impl<P: Into<DVec3>> From<P> for ListedParticle {
    fn from(position: P) -> Self {
        Self::new(position)
    }
}

impl ListedParticle {
    /// At rest, with its centre here.
    pub fn new(position: impl Into<DVec3>) -> Self {
        Self { position: position.into(), radius: None, velocity: Vec3::ZERO }
    }

    setters! {
        /// In metres. Either all of a list have one, or none.
        radius: f32,
        /// In m/s, on top of that of the whole set.
        velocity: impl Into<Vec3> as Vec3,
    }

    pub(crate) fn validate(&self, check: super::Check) -> Result<()> {
        check.vector("position", self.position, limits::COORDINATE)?;
        check.vector("velocity", self.velocity, limits::SPEED)?;
        self.radius.map_or(Ok(()), |radius| check.within("radius", radius, limits::PARTICLE_RADIUS))
    }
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
    /// One particle, until it is given a [`grid`](Self::grid), a [`list`](Self::list), a shape to [`fill`](Self::fill) or an
    /// [`Emitter`](crate::Emitter).
    pub fn new(radii: impl Into<Radii>) -> Self {
        let radii = radii.into();
        let body = Body { is_particle: true, ..Body::dynamic(Shape::sphere(radii.range().1)) };
        Self { body, radii, collide: true, arrangement: None }
    }

    /// Places them one by one, from the set's position and turned by its rotation. If the list has radii, they replace the set's.
    #[must_use]
    pub fn list<P: Into<ListedParticle>>(mut self, list: impl IntoIterator<Item = P>) -> Self {
        let list: Arc<[ListedParticle]> = list.into_iter().map(Into::into).collect();
        let radii = || list.iter().filter_map(|listed| listed.radius);
        if let Some((least, most)) = radii().reduce(f32::min).zip(radii().reduce(f32::max)) {
            (self.radii, self.body.shape) = (Radii::uniform(least, most), Shape::sphere(most));
        }
        Self { arrangement: Some(Arrangement::List(list)), ..self }
    }

    /// Pours them into a convex shape until it is full, along the shape's own -y. They start as a random packing.
    /// The set's position and rotation place the shape, which is no wall itself.
    #[must_use]
    pub fn fill(self, shape: Shape) -> Self {
        Self { arrangement: Some(Arrangement::Fill(shape)), ..self }
    }

    as_for_a_body!(name: &str, material: Material, position: impl Into<DVec3>, color: [f32; 3], grid: Grid);
    as_for_a_body!(velocity: impl Into<Vec3>, velocity_jitter: f32, mass: f32, drag: f32, lifetime: f64);
    as_for_a_body!(layers: u32, mask: u32, rotation: Quat);

    setters! {
        /// False gives sparks, which meet bodies and zones but pass through all other particles.
        collide: bool,
    }

    /// For the particles of a group of agents, half the distance between the centres of their caps; else zero.
    pub(crate) fn stretch(&self) -> f32 {
        self.body.shape.primitive().map_or(0.0, |primitive| primitive.scale_and_stretch().1)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let check = self.body.check();
        self.radii.validate(check)?;
        match &self.arrangement {
            Some(Arrangement::List(list)) => {
                list.iter().try_for_each(|listed| listed.validate(check))?;
                let is_uniform = list.iter().all(|listed| listed.radius.is_some() == list[0].radius.is_some());
                check.that(is_uniform, "radius", "must be given for all of a list, or for none")?;
            }
            Some(Arrangement::Fill(shape)) => pour::validate(shape, &self.radii, check)?,
            None => {}
        }
        if self.arrangement.is_some() {
            let problem = "cannot stand beside a list or a `fill`";
            check.that(self.body.copies() == 1 && self.body.grid.jitter == 0.0, "grid", problem)?;
            check.that(self.body.rotation.is_some(), "rotation", "of a list or a `fill` cannot be random")?;
        }
        if self.count() > limits::PARTICLES {
            return Err(Error::too_many_particles(self.count(), limits::PARTICLES));
        }
        self.body.validate()?;
        self.widen(Sizes::default()).map(drop)
    }

    /// How many there are; of those that fill a shape, about how many.
    pub(crate) fn count(&self) -> u64 {
        match &self.arrangement {
            Some(Arrangement::List(list)) => list.len() as u64,
            Some(Arrangement::Fill(shape)) => pour::estimate(shape, &self.radii),
            None => self.body.copies(),
        }
    }

    /// Two corners of a box about where they start.
    pub(crate) fn corners(&self) -> [DVec3; 2] {
        let turn = self.body.rotation.unwrap_or_default().unit().as_dquat();
        let corners = match &self.arrangement {
            Some(Arrangement::List(list)) if !list.is_empty() => {
                extent(list.iter().map(|own| turn * own.position)).into()
            }
            Some(Arrangement::Fill(shape)) => [turn * shape.centre(); 2],
            _ => [DVec3::ZERO, self.body.grid.span()],
        };
        corners.map(|corner| self.body.position + corner)
    }

    /// Each one's centre in the world, its radius and its velocity, unless they lie on a grid.
    pub(crate) fn arranged(&self, random: &mut Random) -> Option<Vec<(DVec3, f32, Vec3)>> {
        let list = match self.arrangement.as_ref()? {
            Arrangement::List(list) => list.clone(),
            Arrangement::Fill(shape) => pour::pour(shape, &self.radii, random).into(),
        };
        let (body, turn) = (&self.body, self.body.rotation.unwrap_or_default().unit());
        let placed = |listed: &ListedParticle| {
            let radius = listed.radius.unwrap_or_else(|| self.radii.draw(random));
            let velocity = body.velocity + turn.rotate(listed.velocity) + random.in_cube() * body.velocity_jitter;
            (body.position + turn.as_dquat().normalize() * listed.position, radius, velocity)
        };
        Some(list.iter().map(placed).collect())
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
