//! Reading bodies back from a backend that has been waited for.

use std::borrow::Cow;

use glam::{DVec3, Quat, Vec3};

use super::Bodies;
use crate::{
    BodyId, Result,
    backend::{Engine, Record},
    geometry::collide::{self, Piece, Query},
    layout::*,
    world::context::Context,
};

/// A body at one instant.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct BodyState {
    /// Which body.
    pub id: BodyId,
    /// Its centre of mass.
    pub position: DVec3,
    /// How it is turned.
    pub rotation: Quat,
    /// In m/s.
    pub velocity: Vec3,
    /// In rad/s.
    pub angular_velocity: Vec3,
    /// In kg; zero for a kinematic or fixed body.
    pub mass: f32,
    /// False for a sleeping or fixed body.
    pub awake: bool,
    /// Of a particle, else zero.
    pub(crate) radius: f32,
}

impl BodyState {
    pub(crate) fn new(id: BodyId, origin: DVec3, body: &Body, motion: &BodyMotion) -> Self {
        Self {
            id,
            position: origin + body.tile.as_dvec3() + body.offset.as_dvec3(),
            rotation: body.rotation,
            velocity: motion.linear,
            angular_velocity: motion.angular,
            mass: body.mass,
            awake: body.is(MOVING) && !body.is(ASLEEP),
            radius: 0.0,
        }
    }
}

impl Bodies {
    /// A record for each slot.
    pub async fn read<'a, T: Record>(&self, engine: &'a Engine) -> Result<Cow<'a, [T]>> {
        engine.read(0, self.registry.slot_count()).await
    }

    pub async fn state(&self, slot: u32, engine: &Engine, origin: DVec3) -> Result<BodyState> {
        Ok(BodyState::new(
            self.registry.body_id(slot),
            origin,
            &engine.read(slot, 1).await?[0],
            &engine.read(slot, 1).await?[0],
        ))
    }

    /// Of the dynamic and kinematic bodies, in slot order.
    pub async fn states(&self, engine: &Engine, origin: DVec3) -> Result<Vec<BodyState>> {
        let (bodies, motions) = (self.read::<Body>(engine).await?, self.read::<BodyMotion>(engine).await?);
        let moving = (0..).zip(bodies.iter().zip(&*motions)).filter(|(_, (body, _))| body.is(MOVING));
        Ok(moving
            .map(|(slot, (body, motion))| BodyState::new(self.registry.body_id(slot), origin, body, motion))
            .collect())
    }

    /// Takes the states of bodies and particles back to `blend` of the way through the last step.
    pub async fn interpolate(
        &self,
        states: &mut [BodyState],
        blend: f32,
        engine: &Engine,
        context: &Context,
    ) -> Result<()> {
        let poses = self.read::<RenderPose>(engine).await?;
        for state in states {
            if state.radius > 0.0 {
                state.position -= state.velocity.as_dvec3() * (f64::from(1.0 - blend) / context.settings.rate);
                continue;
            }
            let pose = &poses[self.registry.body(state.id)?.0 as usize];
            state.position += ((pose.previous_position - pose.position) * (1.0 - blend)).as_dvec3();
            #[expect(clippy::disallowed_methods, reason = "it is only drawn")]
            let rotation = pose.previous_rotation.slerp(pose.rotation, blend);
            state.rotation = rotation;
        }
        Ok(())
    }

    /// The dynamic and kinematic bodies whose records pass a test, in slot order.
    pub async fn moving_where(&self, engine: &Engine, passes: impl Fn(&Body) -> bool) -> Result<Vec<BodyId>> {
        let bodies = self.read::<Body>(engine).await?;
        let found = (0..).zip(&*bodies).filter(|(_, body)| body.is(MOVING) && passes(body));
        Ok(found.map(|(slot, _)| self.registry.body_id(slot)).collect())
    }

    /// The moving bodies whose shapes overlap the zone in a slot, in id order.
    pub async fn in_zone(&self, slot: u32, engine: &Engine, geometry: &Geometry) -> Result<Vec<BodyId>> {
        let zone = self.registry.record(slot);
        let overlaps = |body: &Body| {
            let (a, b) = Piece::both(geometry, body, zone, 0);
            collide::find_gap(&a, &b, Query { limit: 0.0, slop: SLOP * body.inner, seed: 0 }).separation < 0.0
        };
        let noticed = |body: &Body| body.kind != MESH && body.layers & zone.mask != 0;
        let mut ids =
            self.moving_where(engine, |body| noticed(body) && (zone.kind == EVERYWHERE || overlaps(body))).await?;
        ids.sort();
        Ok(ids)
    }
}
