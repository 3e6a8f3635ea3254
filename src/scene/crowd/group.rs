//! The definition of a group of agents.

use std::sync::Arc;

use glam::DVec2;

use super::Area;
use crate::{
    Body, Emitter, Material, Particles, Radii, Result, Shape,
    layout::STEP_HEIGHT,
    scene::{check::Check, limits},
};

/// Seconds. At the highest rate, its steps still fit in 31 bits.
const MOST_DELAY: f64 = 2e4;

/// A `[[crowd.group]]` of a scene: people who share a name and their goals.
#[derive(Debug, Clone)]
pub struct Group {
    pub(crate) name: Arc<str>,
    pub(crate) start: Start,
    pub(crate) goals: Vec<Arc<str>>,
    pub(crate) speed: f32,
    pub(crate) speed_sd: f32,
    pub(crate) radius: f32,
    pub(crate) height: f32,
    pub(crate) mass: f32,
    pub(crate) color: [f32; 3],
    pub(crate) layers: u32,
    pub(crate) mask: u32,
    /// People a second, and the seconds at which they start and stop coming.
    pub(crate) flow: Option<(f64, f64, Option<f64>)>,
    pub(crate) storey: Option<Arc<str>>,
    /// The least and most seconds.
    pub(crate) delay: (f64, f64),
}

#[derive(Debug, Clone)]
pub(crate) enum Start {
    Within(Area, u32),
    At(Arc<[DVec2]>),
}

impl Group {
    fn new(start: Start) -> Self {
        let (name, goals, color) = (Arc::default(), Vec::new(), [0.25, 0.5, 0.8]);
        Self {
            name,
            start,
            goals,
            speed: 1.34,
            speed_sd: 0.26,
            radius: 0.18,
            height: 1.7,
            mass: 80.0,
            color,
            layers: 1,
            mask: u32::MAX,
            flow: None,
            storey: None,
            delay: (0.0, 0.0),
        }
    }

    /// `count` people, spread over the part of an area from which their goal can be reached.
    pub fn within(area: Area, count: u32) -> Self {
        Self::new(Start::Within(area, count))
    }

    /// One person at each point of the plan.
    pub fn at<P: Into<DVec2>>(positions: impl IntoIterator<Item = P>) -> Self {
        Self::new(Start::At(positions.into_iter().map(Into::into).collect()))
    }

    /// Adds a goal by its name. Of several, each person heads for the quickest.
    #[must_use]
    pub fn goal(mut self, name: &str) -> Self {
        self.goals.push(name.into());
        self
    }

    /// Makes its area a source, from which more people come between two times, in seconds after it is added.
    #[must_use]
    pub fn source(self, per_second: f64, start: f64, stop: Option<f64>) -> Self {
        Self { flow: Some((per_second, start, stop)), ..self }
    }

    /// Has each person stand for a time before setting out, drawn evenly between these seconds.
    #[must_use]
    pub fn delay(self, least: f64, most: f64) -> Self {
        Self { delay: (least, most), ..self }
    }

    setters! {
        /// The name of the storey that they start on. The default is `ground`.
        storey: &str as Arc<str>,
        /// The name in outputs and for actions.
        name: &str,
        /// The mean of their free speeds, in m/s. The default is 1.34.
        speed: f32,
        /// The deviation of their free speeds, which are cut at three deviations. The default is 0.26.
        speed_sd: f32,
        /// In metres. The default is 0.18.
        radius: f32,
        /// In metres. The default is 1.7.
        height: f32,
        /// In kg. The default is 80.
        mass: f32,
        /// As [`Body::color`].
        color: [f32; 3],
        /// As [`Body::layers`].
        layers: u32,
        /// As [`Body::mask`].
        mask: u32,
    }

    pub(crate) fn check(&self) -> Check<'_> {
        Check::new("group", &self.name)
    }

    pub(crate) fn count(&self) -> u64 {
        match &self.start {
            Start::Within(_, count) => (*count).into(),
            Start::At(positions) => positions.len() as u64,
        }
    }

    /// As particles that no particle meets.
    pub(crate) fn particles(&self) -> Particles {
        let body =
            Body::dynamic(Shape::capsule(self.radius, self.height)).name(&self.name).mass(self.mass).color(self.color);
        let body = body.material(Material::default().friction(0.0)).layers(self.layers).mask(self.mask);
        Particles {
            body: Body { is_particle: true, ..body },
            radii: Radii::from(self.radius),
            collide: false,
            arrangement: None,
        }
    }

    /// An emitter with its source's timing.
    pub(crate) fn schedule(&self) -> Option<Emitter> {
        self.flow.map(|(per_second, start, stop)| Emitter {
            per_second,
            start,
            stop,
            ..Emitter::particles(self.particles())
        })
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let check = self.check();
        check.within("speed", self.speed, 0.0..=10.0)?;
        check.within("speed_sd", self.speed_sd, 0.0..=10.0)?;
        check.within("radius", self.radius, 0.05..=0.35)?;
        check.within("height", self.height, f64::from(2.0 * self.radius + STEP_HEIGHT) + 0.05..=2.5)?;
        check.within("mass", self.mass, 1.0..=1e4)?;
        self.color.iter().try_for_each(|&channel| check.within("color", channel, 0.0..=1.0))?;
        check.within("count", self.count() as f64, 0.0..=limits::PARTICLES as f64)?;
        if let Start::At(positions) = &self.start {
            check.that(self.flow.is_none(), "per_second", "needs an `area` for people to come from")?;
            positions.iter().try_for_each(|at| check.vector("positions", at.extend(0.0), limits::COORDINATE))?;
        }
        check.within("delay", self.delay.0, 0.0..=MOST_DELAY)?;
        check.within("delay", self.delay.1, self.delay.0..=MOST_DELAY)?;
        let (per_second, start, stop) = self.flow.unwrap_or_default();
        check.within("per_second", per_second, 0.0..=1e6)?;
        check.within("start", start, limits::TIME)?;
        check.within("stop", stop.unwrap_or(start), start..=*limits::TIME.end())
    }
}
