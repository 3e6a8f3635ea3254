//! One body stepped on the host, touching nothing.

use glam::Vec3;

use super::Waypoint;
use crate::{
    Result, Scenery,
    bake::{self, Baker},
    dynamics::{
        forces::{Pull, zones_around},
        integrate, motion,
    },
    geometry::collide::Piece,
    layout::*,
    scene::{Motion, random::Random},
    world::{
        context::Context,
        scale::Scale,
        scenery::solid::{Solid, centre_of},
    },
};

/// How a flight starts.
#[derive(Clone, Copy)]
pub struct Takeoff {
    pub body: Body,
    pub motion: BodyMotion,
    /// `NONE` for a body that is only planned.
    slot: u32,
    pub params: Params,
}

impl Takeoff {
    /// `params` and `substeps` are those of the world's next step.
    pub fn new(
        slot: u32,
        (body, motion): (Body, BodyMotion),
        params: Params,
        substeps: u32,
        context: &Context,
    ) -> Self {
        // Adding a small body may give the world more substeps.
        let alone = Scale { least_inner: body.inner, ..Scale::default() };
        let substeps = substeps.max(alone.pace(Default::default(), false, &context.settings).substeps);
        let h = (1.0 / context.settings.rate / f64::from(substeps)) as f32;
        Self { body, motion, slot, params: Params { substeps, h, flags: 0, ..params } }
    }
}

pub fn check_dynamic(body: &crate::Body) -> Result<()> {
    body.check().that(body.motion == Motion::Dynamic, "prediction", "needs a dynamic body")
}

/// Checks that it is known how a body would start if it were spawned.
pub fn check_planned(body: &crate::Body) -> Result<()> {
    body.validate()?;
    check_dynamic(body)?;
    let is_certain = body.rotation.is_some() && body.velocity_jitter == 0.0 && body.grid.jitter == 0.0;
    body.check().that(is_certain && body.copies() == 1, "prediction", "needs one body, with nothing random")
}

/// The records that such a body would start with.
pub fn planned_records(body: &crate::Body, context: &Context, baker: &mut Baker) -> (Body, BodyMotion) {
    let mut spawns = bake::body::spawns(body, bake::body::Spread::of(body), context.origin, Random::new(0, 0));
    spawns.next().unwrap_or_default().records(&baker.template(body))
}

pub struct Flyer<'a> {
    scenery: Scenery<'a>,
    body: Body,
    motion: BodyMotion,
    params: Params,
    slot: u32,
    steps: u32,
}

impl<'a> Flyer<'a> {
    pub fn new(scenery: Scenery<'a>, &Takeoff { body, motion, slot, params }: &Takeoff) -> Self {
        Self { scenery, body, motion, params, slot, steps: 0 }
    }

    pub fn waypoint(&self) -> Waypoint {
        Waypoint {
            time: f64::from(self.steps) / self.scenery.context.settings.rate,
            position: self.scenery.context.origin + centre_of(&self.body),
            velocity: self.motion.linear,
        }
    }

    pub fn solid(&self) -> Solid {
        Solid::still(self.slot, &self.body)
    }

    pub fn piece(&self) -> Piece<'a> {
        Piece::new(self.scenery.geometry, &self.body, 0, Vec3::ZERO)
    }

    pub fn step(&mut self) {
        let (body, motion, params) = (&self.body, &self.motion, &self.params);
        let (geometry, registry) = (self.scenery.geometry, &self.scenery.bodies.registry);
        let zones = match params.zone_tree {
            NONE => Vec::new(),
            _ => zones_around(
                body,
                &motion::swept_bounds(body, motion, geometry, params),
                |slot| registry.record(slot),
                geometry,
                params,
            ),
        };
        let load = Pull::on(body, motion, zones.into_iter(), geometry, params).load(params);
        integrate::step_free(&mut self.body, &mut self.motion, &load, params);
        (self.steps, self.params.step) = (self.steps + 1, self.params.step.wrapping_add(1));
    }
}
