//! What holds for a whole world.

use glam::{DVec3, Vec3};

use super::{check::Check, limits};
use crate::Result;

/// The `[world]` table of a scene.
#[derive(Debug, Clone)]
pub struct Settings {
    pub(crate) gravity: Vec3,
    pub(crate) rate: f64,
    pub(crate) seed: u64,
    pub(crate) sleep: bool,
    pub(crate) duration: f64,
    pub(crate) substeps: Option<u32>,
    /// The lowest and highest corner.
    pub(crate) bounds: Option<[DVec3; 2]>,
    pub(crate) shatter_delay: Option<f64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: Vec3::new(0.0, -9.81, 0.0),
            rate: 60.0,
            seed: 1,
            sleep: true,
            duration: 10.0,
            substeps: None,
            bounds: None,
            shatter_delay: None,
        }
    }
}

impl Settings {
    setters! {
        /// In m/s². The default is 9.81 toward -y.
        gravity: impl Into<Vec3> as Vec3,
        /// Steps per second. The default is 60.
        rate: f64,
        /// Decides jitter, random rotations and turbulence. The default is 1.
        seed: u64,
        /// Whether bodies and particles at rest may sleep. The default is true.
        sleep: bool,
        /// The seconds that a run covers unless told otherwise. The default is 10.
        duration: f64,
        /// Solver substeps in a step. By default they follow from the smallest body, the rate, and the load on particles.
        substeps: u32,
        /// Seconds from a hard hit until a body [shatters](crate::Body::shatter), up to an eighth. The default, three steps or a
        /// twentieth of a second, lets the GPU run ahead. With less, steps wait for it while there are such bodies.
        shatter_delay: f64,
    }

    /// Removes, with an event, whatever strays out of the box between these corners. By default nothing is.
    #[must_use]
    pub fn bounds(self, min: impl Into<DVec3>, max: impl Into<DVec3>) -> Self {
        Self { bounds: Some([min.into(), max.into()]), ..self }
    }

    /// The most steps that the GPU may be behind the host. What the host acts on without waiting comes this late.
    pub(crate) fn lag(&self) -> u64 {
        ((self.rate / 8.0).ceil() as u64).clamp(4, 64)
    }

    /// The steps from the one that hits a body hard to the one that its pieces begin in.
    pub(crate) fn shatter_lag(&self) -> u64 {
        self.shatter_delay.map_or(self.step_at(0.05).max(3), |seconds| self.step_at(seconds)).min(self.lag() - 1)
    }

    /// The number of the step that ends nearest to `seconds`.
    pub(crate) fn step_at(&self, seconds: f64) -> u64 {
        (seconds * self.rate).round() as u64
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let check = Check::new("world", "");
        check.vector("gravity", self.gravity, limits::SPEED)?;
        check.within("rate", self.rate, limits::RATE)?;
        check.within("duration", self.duration, limits::TIME)?;
        if let Some([min, max]) = self.bounds {
            check.vector("bounds.min", min, limits::COORDINATE)?;
            check.vector("bounds.max", max, limits::COORDINATE)?;
            check.that(min.cmplt(max).all(), "bounds.max", "must be above `min` on each axis")?;
        }
        check.within("shatter_delay", self.shatter_delay.unwrap_or(0.0), 0.0..=0.125)?;
        check.within("substeps", self.substeps.unwrap_or(1), limits::SUBSTEPS)
    }
}
