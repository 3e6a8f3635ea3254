//! The definition of an explosion.

use glam::DVec3;

use super::{check::Check, limits};
use crate::Result;

/// What [`World::blast`](crate::World::blast) sets off. It pushes dynamic bodies, particles and characters away from its
/// position, fully there and falling linearly to nothing at its radius. A negative one pulls.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Blast {
    pub(crate) position: DVec3,
    pub(crate) radius: f32,
    /// In m/s, or if it is `by_area`, in N·s/m².
    pub(crate) strength: f32,
    pub(crate) by_area: bool,
    pub(crate) mask: u32,
}

impl Blast {
    /// It changes the velocity of everything alike, by up to `speed` m/s.
    pub fn by_speed(position: impl Into<DVec3>, radius: f32, speed: f32) -> Self {
        Self { position: position.into(), radius, strength: speed, by_area: false, mask: u32::MAX }
    }

    /// It gives up to `impulse` N·s for each square metre that faces it, so that a plank flies and a boulder hardly stirs.
    pub fn by_area(position: impl Into<DVec3>, radius: f32, impulse: f32) -> Self {
        Self { by_area: true, ..Self::by_speed(position, radius, impulse) }
    }

    setters! {
        /// The layers that it acts on, a bit each; all by default.
        mask: u32,
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let check = Check::new("action", "");
        check.vector("position", self.position, limits::COORDINATE)?;
        check.within("radius", self.radius, limits::SIZE)?;
        let (key, most) = if self.by_area { ("impulse", limits::FORCE) } else { ("speed", limits::SPEED) };
        check.within(key, self.strength, -most..=most)
    }
}
