//! One body stepped on the host, touching nothing.

use glam::Vec3;

use super::{Projectile, Waypoint};
use crate::{
    Result, World, bake,
    dynamics::{
        forces::{Pull, zones_around},
        integrate, motion,
    },
    geometry::collide::Piece,
    layout::*,
    scene::{Motion, random::Random},
    world::{
        scale::Scale,
        scenery::solid::{Solid, centre_of},
    },
};

/// How a flight starts.
#[derive(Clone, Copy)]
pub struct Takeoff {
    pub body: Body,
    pub mover: Mover,
    /// `NONE` for a body that is only planned.
    slot: u32,
    substeps: u32,
}

impl World {
    pub(super) fn takeoff(&mut self, projectile: Projectile) -> Result<Takeoff> {
        let needs_dynamic = |body: &crate::Body| {
            body.check().that(body.motion == Motion::Dynamic, "prediction", "needs a dynamic body")
        };
        let (slot, (body, mover)) = match projectile {
            Projectile::Live(id) => {
                let (slot, definition) = self.registry.body(id)?;
                needs_dynamic(definition)?;
                self.wait()?;
                (slot, (self.engine.read::<Body>(slot, 1)?[0], self.engine.read::<Mover>(slot, 1)?[0]))
            }
            Projectile::Planned(body) => {
                body.validate()?;
                needs_dynamic(body)?;
                let is_certain = body.rotation.is_some() && body.velocity_jitter == 0.0 && body.grid.jitter == 0.0;
                body.check().that(
                    is_certain && body.copies() == 1,
                    "prediction",
                    "needs one body, with nothing random",
                )?;
                let birth = bake::body::births(body, bake::body::Spread::of(body), self.origin, Random::new(0, 0))
                    .next()
                    .unwrap_or_default();
                self.engine.release_geometry();
                let records = birth.records(&self.baker.template(body));
                self.send_geometry()?;
                (NONE, records)
            }
        };
        // Adding a small body may give the world more substeps.
        let mut alone = Scale::default();
        alone.add(&body, 1);
        let substeps = self.substeps().max(alone.pace(Default::default(), &self.settings).substeps);
        Ok(Takeoff { body, mover, slot, substeps })
    }
}

pub struct Flyer<'a> {
    world: &'a World,
    body: Body,
    mover: Mover,
    params: Params,
    slot: u32,
    steps: u32,
}

impl<'a> Flyer<'a> {
    /// The world's geometry must be up to date.
    pub fn new(world: &'a World, &Takeoff { body, mover, slot, substeps }: &Takeoff) -> Self {
        let h = (1.0 / world.settings.rate / f64::from(substeps)) as f32;
        let params = Params { substeps, h, flags: 0, ..world.step_params() };
        Self { world, body, mover, params, slot, steps: 0 }
    }

    pub fn waypoint(&self) -> Waypoint {
        Waypoint {
            time: f64::from(self.steps) / self.world.settings.rate,
            position: self.world.origin + centre_of(&self.body),
            velocity: self.mover.linear,
        }
    }

    pub fn solid(&self) -> Solid {
        Solid::still(self.slot, &self.body)
    }

    pub fn piece(&self) -> Piece<'a> {
        Piece::new(&self.world.baker.geometry, &self.body, 0, Vec3::ZERO)
    }

    pub fn step(&mut self) {
        let (body, mover, params) = (&self.body, &self.mover, &self.params);
        let (geometry, registry) = (&*self.world.baker.geometry, &self.world.registry);
        let zones = match params.zone_tree {
            NONE => Vec::new(),
            _ => zones_around(
                body,
                &motion::swept_bounds(body, mover, geometry, params),
                |slot| registry.record(slot),
                geometry,
                params,
            ),
        };
        let load = Pull::on(body, mover, zones.into_iter(), geometry, params).load(params);
        integrate::step_free(&mut self.body, &mut self.mover, &load, params);
        (self.steps, self.params.step) = (self.steps + 1, self.params.step.wrapping_add(1));
    }
}
