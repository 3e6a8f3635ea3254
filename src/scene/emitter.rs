//! The definition of an emitter.

use std::sync::Arc;

use glam::Vec3;

use super::{Body, Motion, Particles, check::Check, limits};
use crate::Result;

/// An `[[emitter]]` of a scene. It takes its name and position from what it emits.
///
/// ```
/// use rockfall::{Emitter, Particles};
///
/// let spark = Particles::new(0.01).name("spark").collide(false).velocity_jitter(5.0).lifetime(2.0);
/// let fountain = Emitter::particles(spark.position([0.0, 1.0, 0.0])).per_second(5000.0);
/// ```
#[derive(Debug, Clone)]
pub struct Emitter {
    pub(crate) emits: Emitted,
    pub(crate) size: Vec3,
    pub(crate) per_second: f64,
    pub(crate) start: f64,
    pub(crate) stop: Option<f64>,
    pub(crate) burst: u32,
    pub(crate) burst_period: Option<f64>,
}

#[derive(Debug, Clone)]
pub(crate) enum Emitted {
    Bodies(Arc<Body>),
    Particles(Arc<Particles>),
}

impl Emitter {
    fn new(emits: Emitted) -> Self {
        Self { emits, size: Vec3::ZERO, per_second: 0.0, start: 0.0, stop: None, burst: 0, burst_period: None }
    }

    /// Emits copies of a particle.
    pub fn particles(particle: Particles) -> Self {
        Self::new(Emitted::Particles(Arc::new(particle)))
    }

    /// Emits copies of a dynamic or kinematic body.
    pub fn bodies(body: Body) -> Self {
        Self::new(Emitted::Bodies(Arc::new(body)))
    }

    setters! {
        /// The edges of the box, about its position, that it emits from. By default it is a point.
        size: impl Into<Vec3> as Vec3,
        /// How many it emits steadily.
        per_second: f64,
        /// Seconds after it is added at which it starts.
        start: f64,
        /// Seconds after it is added at which it stops. By default it never does.
        stop: f64,
        /// How many it emits at once when it starts.
        burst: u32,
        /// Seconds from each burst to the next. By default there is only one.
        burst_period: f64,
    }

    pub(crate) fn body(&self) -> &Body {
        match &self.emits {
            Emitted::Bodies(body) => body,
            Emitted::Particles(particles) => &particles.body,
        }
    }

    /// In how many of its first `steps` it emits.
    pub(crate) fn running(&self, steps: u64, rate: f64) -> f64 {
        let [start, stop] = [self.start, self.stop.unwrap_or(f64::INFINITY)].map(|time| (time * rate).round());
        ((steps as f64).min(stop) - start).max(0.0)
    }

    /// How many it has emitted once it has run for `steps`, if it emits `per_second` and has had this `lead`.
    pub(crate) fn total(&self, steps: u64, rate: f64, [per_second, lead]: [f64; 2]) -> u64 {
        let running = self.running(steps, rate);
        if running <= 0.0 {
            return 0;
        }
        let bursts = self.burst_period.map_or(1.0, |period| ((running - 0.5) / (period * rate)).floor() + 1.0);
        (running * per_second / rate + lead + 1e-6) as u64 + bursts as u64 * u64::from(self.burst)
    }

    pub(crate) fn is_spent(&self, steps: u64, rate: f64, per_second: f64) -> bool {
        let once = (per_second == 0.0 && self.burst_period.is_none()).then_some(self.start + 1.0 / rate);
        self.stop.into_iter().chain(once).any(|end| steps as f64 >= (end * rate).round())
    }

    pub(crate) fn validate(&self) -> Result<()> {
        match &self.emits {
            Emitted::Bodies(body) => body.validate()?,
            Emitted::Particles(particles) => {
                particles.validate()?;
                let check = Check::new("emitter", &particles.body.name);
                check.that(particles.arrangement.is_none(), "fill", "or a list has no place in an emitter")?
            }
        }
        let check = Check::new("emitter", &self.body().name);
        check.that(self.body().release.is_none(), "release", "has no place in an emitter")?;
        check.that(self.body().copies() == 1, "grid", "has no place in an emitter; give it a `size`")?;
        check.that(self.body().motion != Motion::Fixed, "shape", "must be of a dynamic or kinematic body")?;
        check.that(self.body().pieces.is_none(), "fracture", "has no place in an emitter")?;
        check.that(self.body().keyframes.is_none(), "keyframes", "have no place in an emitter")?;
        self.size.to_array().into_iter().try_for_each(|edge| check.within("size", edge, 0.0..=*limits::SIZE.end()))?;
        check.within("per_second", self.per_second, limits::EMISSION)?;
        check.that(
            self.per_second > 0.0 || self.burst > 0,
            "per_second",
            "or `burst` must be above zero, or nothing is emitted",
        )?;
        check.within("start", self.start, limits::TIME)?;
        check.within("stop", self.stop.unwrap_or(self.start), self.start..=*limits::TIME.end())?;
        check.within("burst", self.burst, 0.0..=limits::BODIES as f64)?;
        check.within("burst_period", self.burst_period.unwrap_or(1.0), 1e-3..=*limits::TIME.end())
    }
}
