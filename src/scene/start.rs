//! Where one of many copies of a body starts.

use glam::{DVec3, Quat, Vec3};

use super::{Body, check::Check, limits};
use crate::Result;

/// A copy's place and motion, for [`World::spawn_at`](crate::World::spawn_at).
#[derive(Debug, Clone, Copy)]
pub struct Start {
    pub(crate) position: DVec3,
    pub(crate) rotation: Option<Quat>,
    pub(crate) velocity: Vec3,
    pub(crate) angular_velocity: Vec3,
}

impl Start {
    /// With the origin of its shape here, in place of the body's own position.
    pub fn new(position: impl Into<DVec3>) -> Self {
        Self { position: position.into(), rotation: None, velocity: Vec3::ZERO, angular_velocity: Vec3::ZERO }
    }

    setters! {
        /// In place of the body's own.
        rotation: Quat,
        /// Added to the body's own, in m/s.
        velocity: Vec3,
        /// Added to the body's own, in rad/s.
        angular_velocity: Vec3,
    }

    pub(crate) fn validate(&self, check: Check) -> Result<()> {
        check.vector("position", self.position, limits::COORDINATE)?;
        check.rotation("rotation", self.rotation.unwrap_or_default())?;
        check.vector("velocity", self.velocity, limits::SPEED)?;
        check.vector("angular_velocity", self.angular_velocity, limits::SPEED)
    }

    /// A definition of this one copy.
    pub(crate) fn of(&self, body: &Body) -> Body {
        Body {
            position: self.position,
            rotation: self.rotation.or(body.rotation),
            velocity: body.velocity + self.velocity,
            angular_velocity: body.angular_velocity + self.angular_velocity,
            ..body.clone()
        }
    }
}
