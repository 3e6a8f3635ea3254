//! Rays, casts and overlap tests.

use glam::{DVec3, Quat, Vec3};

use super::{Shape, check::Check, limits};
use crate::{BodyId, Result};

/// A question about what lies in a place or along a line.
///
/// One rule holds for all: a query that starts inside a body hits it at distance 0, with
/// [`inside`](crate::Hit::inside) set and the shortest way out as its normal. Meshes are hollow, zones are never hit, and
/// [`particles`](Self::particles) and [`people`](Self::people) are only if it asks for them.
#[derive(Debug, Clone)]
pub struct Query {
    /// `None` is a point.
    pub(crate) shape: Option<Shape>,
    pub(crate) origin: DVec3,
    pub(crate) rotation: Quat,
    pub(crate) direction: Vec3,
    pub(crate) max_distance: f32,
    pub(crate) mask: u32,
    pub(crate) ignore: Option<BodyId>,
    pub(crate) every: bool,
    pub(crate) particles: bool,
    pub(crate) people: bool,
}

impl Query {
    /// A ray with no end. `direction` may have any length but zero.
    pub fn ray(origin: impl Into<DVec3>, direction: impl Into<Vec3>) -> Self {
        Self {
            shape: None,
            origin: origin.into(),
            rotation: Quat::IDENTITY,
            direction: direction.into(),
            max_distance: f32::INFINITY,
            mask: u32::MAX,
            ignore: None,
            every: false,
            particles: false,
            people: false,
        }
    }

    /// A sphere, capsule or box that is moved along a line until it touches something.
    pub fn cast(shape: Shape, origin: impl Into<DVec3>, direction: impl Into<Vec3>) -> Self {
        Self { shape: Some(shape), ..Self::ray(origin, direction) }
    }

    /// Every body that a sphere, capsule or box at `position` overlaps.
    pub fn overlap(shape: Shape, position: impl Into<DVec3>) -> Self {
        Self::cast(shape, position, Vec3::Y).max_distance(0.0).every(true)
    }

    setters! {
        /// How the shape is turned.
        rotation: Quat,
        /// How far it goes, in metres.
        max_distance: f32,
        /// It hits only bodies on one of these layers, a bit each; all by default.
        mask: u32,
        /// It passes through this body, such as the one that it starts from.
        ignore: BodyId,
        /// Whether it finds every body on its way, and not just the first.
        every: bool,
        /// Whether it hits particles too. [`Scenery`](crate::Scenery) has none.
        particles: bool,
        /// Whether it hits the people of a crowd too. `Scenery` has none of those either.
        people: bool,
    }

    /// In metres, and finite.
    pub(crate) fn reach(&self) -> f32 {
        self.max_distance.min(4.0 * limits::COORDINATE as f32)
    }

    pub(crate) fn unit_direction(&self) -> Option<Vec3> {
        self.direction.as_dvec3().try_normalize().map(|unit| unit.as_vec3())
    }

    pub(crate) fn validate(&self, check: Check) -> Result<()> {
        check.vector("origin", self.origin, limits::COORDINATE)?;
        check.that(self.unit_direction().is_some(), "direction", "must be finite, and not zero")?;
        check.that(self.max_distance >= 0.0, "max_distance", "must be zero or more")?;
        let Some(shape) = &self.shape else { return Ok(()) };
        check.that(shape.is_rounded_box(), "shape", "must be a sphere, a capsule or a box")?;
        check.rotation("rotation", self.rotation)?;
        shape.validate(check)
    }
}
