//! What gravity and zones do to a character.

use std::f32::consts::PI;

use glam::Vec3;

use super::{State, step::Stage};
use crate::{
    dynamics::{
        forces::{Pull, zones_around},
        motion,
    },
    layout::*,
};

/// kg/m³. Zones act on a slimmer capsule of this density, so that a character floats and blows as a person does.
const DENSITY: f32 = 900.0;

/// Of one step.
pub struct Forces {
    /// Against the gravity that its locks leave; zero if there is none.
    pub up: Vec3,
    pub acceleration: Vec3,
    pub drag: f32,
    pub max_speed: f32,
    pub dt: f32,
    substeps: u32,
    load: Load,
}

impl Forces {
    pub fn on(own: &Body, state: &State, stage: &Stage) -> Self {
        let (registry, params, free) = (&stage.scenery.bodies.registry, &stage.params, state.free());
        let volume = |radius: f32| PI * radius * radius * (2.0 * own.outer - 2.0 / 3.0 * radius);
        let slimmer = |radius: f32, _| (radius * (state.mass / DENSITY / volume(radius)).sqrt()).min(own.radius);
        let radius = (0..3).fold(own.radius, slimmer);
        let slim = Body {
            flags: DYNAMIC | LOCKS & !7 | state.locks,
            radius,
            half: Vec3::Y * (own.outer - radius),
            inner: radius,
            volume: volume(radius),
            mass: state.mass,
            ..*own
        };
        let pace = if state.align { Vec3::ZERO } else { state.drive.reject_from_normalized(params.up) };
        let motion = BodyMotion { linear: state.carried + state.velocity + pace, ..BodyMotion::default() };
        let reach = motion::swept_bounds(own, &motion, stage.geometry(), params);
        let zones = zones_around(own, &reach, |slot| registry.record(slot), stage.geometry(), params);
        let pull = Pull::on(&slim, &motion, zones.into_iter(), stage.geometry(), params);
        let load = pull.load(params);
        Self {
            up: (-params.gravity * free).normalize_or_zero(),
            acceleration: pull.acceleration * free,
            drag: pull.drag,
            max_speed: own.max_speed,
            dt: params.dt,
            substeps: params.substeps,
            load: Load { kick: load.kick * free, ..load },
        }
    }

    /// The velocity after the step and the way gone, by the same substeps as a body's.
    pub fn act_on(&self, velocity: Vec3) -> (Vec3, Vec3) {
        (0..self.substeps).fold((velocity, Vec3::ZERO), |(velocity, shift), _| {
            let velocity = (velocity * self.load.decay + self.load.kick).clamp_length_max(self.max_speed);
            (velocity, shift + velocity * (self.dt / self.substeps as f32))
        })
    }
}
