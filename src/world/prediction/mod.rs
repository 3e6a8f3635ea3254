//! Where a body will fly, and how to throw it at a point.

pub mod aim;
pub mod flyer;

pub mod api {
    pub use super::{
        Flight, Impact, Projectile, Waypoint,
        aim::{Aim, Launch},
    };
}

use flyer::{Flyer, Takeoff};
use glam::{DVec3, Vec3};

use crate::{Body, BodyId, Scenery};

/// The most steps in one flight.
pub const MOST_STEPS: f64 = 1e6;

/// What a prediction is about. A `&Body` and a `BodyId` each convert to one.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Projectile<'a> {
    /// A body as it would be if it were spawned now. It must have no grid, jitter or random rotation.
    Planned(&'a Body),
    /// A dynamic body of the world. Reading it waits for the GPU.
    Live(BodyId),
}

impl<'a> From<&'a Body> for Projectile<'a> {
    fn from(body: &'a Body) -> Self {
        Self::Planned(body)
    }
}

impl From<BodyId> for Projectile<'_> {
    fn from(id: BodyId) -> Self {
        Self::Live(id)
    }
}

/// A body's future.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Flight {
    /// Now, after each step, and last at the hit or at the end of the time that was asked for.
    pub path: Vec<Waypoint>,
    /// The first fixed or kinematic body that it runs into.
    pub hit: Option<Impact>,
}

/// An instant of a [`Flight`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// Seconds from now.
    pub time: f64,
    /// Of the centre of mass.
    pub position: DVec3,
    /// In m/s.
    pub velocity: Vec3,
}

/// Where a [`Flight`] ends.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// Seconds from now.
    pub time: f64,
    /// What it hits.
    pub body: BodyId,
    /// On that body's surface.
    pub point: DVec3,
    /// Out of that body.
    pub normal: Vec3,
}

impl Waypoint {
    fn toward(self, next: Self, share: f64) -> Self {
        Self {
            time: self.time + (next.time - self.time) * share,
            position: self.position.lerp(next.position, share),
            velocity: self.velocity.lerp(next.velocity, share as f32),
        }
    }
}

/// Flies a body for up to `seconds`, or until it hits the scenery.
pub fn predict(scenery: Scenery, start: &Takeoff, seconds: f64) -> Flight {
    let (context, mut flyer) = (scenery.context, Flyer::new(scenery, start));
    let mut path = vec![flyer.waypoint()];
    while let Some(&last) = path.last().filter(|last| last.time < seconds - 1e-9) {
        let (own, piece) = (flyer.solid(), flyer.piece());
        flyer.step();
        let next = flyer.waypoint();
        let next =
            if next.time > seconds { last.toward(next, (seconds - last.time) * context.settings.rate) } else { next };
        let motion = (next.position - last.position).as_vec3();
        if let Some(hit) = scenery.first_in_path(&own, &piece, own.centre, motion, [last.time, next.time - last.time]) {
            let end = last.toward(next, hit.share.into());
            path.push(end);
            let (body, point) = (scenery.bodies.registry.body_id(hit.slot), context.origin + hit.point);
            return Flight { path, hit: Some(Impact { time: end.time, body, point, normal: hit.normal }) };
        }
        path.push(next);
    }
    Flight { path, hit: None }
}
