//! What gravity, forces, drag and the effects of zones do to one body.
//!
//! Every resistance is a rate toward some velocity, so together they make dv/dt = acceleration - drag × v,
//! which is integrated exactly and is stable at any step rate.

mod flow;
mod submerged;
mod water;

use glam::Vec3;
use water::Flood;

use super::motion;
use crate::{
    geometry::{
        collide::{self, Cylinder, Piece, Query},
        math::gain_under_drag,
        tree,
    },
    layout::*,
};

/// dv/dt = acceleration - drag × v, and the like for spin.
#[derive(Default)]
pub struct Pull {
    pub acceleration: Vec3,
    pub drag: f32,
    angular_acceleration: Vec3,
    angular_drag: f32,
    /// It changes with time, so the body may not sleep.
    pub unsteady: bool,
}

/// A body at the start of a step.
struct Subject<'a> {
    body: &'a Body,
    /// With its centre at the origin.
    piece: Piece<'a>,
    velocity: Vec3,
    spin: Vec3,
    geometry: &'a Geometry,
    params: &'a Params,
}

/// The zones with effects that a body's bounds reach, in slot order, each with whether the body is inside it.
/// It is for what has no pairs. `record` gives a zone by its slot.
pub fn zones_around<'a>(
    body: &Body,
    bounds: &Aabb,
    record: impl Fn(u32) -> &'a Body,
    geometry: &Geometry,
    params: &Params,
) -> Vec<(&'a Body, bool)> {
    let mut slots: Vec<_> = tree::search(geometry.tree(params.zone_tree), bounds.low, bounds.high).collect();
    slots.sort_unstable();
    let inside = |zone: &Body| {
        let (a, b) = Piece::both(geometry, body, zone, 0);
        collide::find_gap(&a, &b, Query { limit: 0.0, slop: SLOP * body.inner, seed: 0 }).separation < 0.0
    };
    let felt = slots.into_iter().map(record).filter(|zone| zone.effects() != NONE && zone.mask & body.layers != 0);
    felt.map(|zone| (zone, zone.kind == EVERYWHERE || inside(zone))).collect()
}

impl Pull {
    /// `zones` are those near the body, each with whether it is inside.
    pub fn on<'a>(
        body: &Body,
        motion: &BodyMotion,
        zones: impl Iterator<Item = (&'a Body, bool)> + Clone,
        geometry: &'a Geometry,
        params: &Params,
    ) -> Self {
        Self::with_gravity((body, params.gravity), motion, zones, geometry, params)
    }

    /// As `on`, for a body that falls at its own rate.
    pub fn with_gravity<'a>(
        (body, gravity): (&Body, Vec3),
        motion: &BodyMotion,
        zones: impl Iterator<Item = (&'a Body, bool)> + Clone,
        geometry: &'a Geometry,
        params: &Params,
    ) -> Self {
        let effects = |zone: &Body| geometry.get::<Effects>(params.effects_table + zone.effects() * EFFECTS_ROWS);
        let zones =
            zones.filter(|(zone, _)| zone.effects() != NONE).map(|(zone, inside)| (zone, effects(zone), inside));
        pull((body, gravity), motion, zones, geometry, params)
    }

    /// What it does in one substep.
    pub fn load(&self, params: &Params) -> Load {
        Load {
            kick: self.acceleration * gain_under_drag(self.drag, params.h),
            decay: libm::expf(-self.drag * params.h),
            angular_kick: self.angular_acceleration * gain_under_drag(self.angular_drag, params.h),
            angular_decay: libm::expf(-self.angular_drag * params.h),
            ..Load::default()
        }
    }
}

fn pull<'a>(
    (body, gravity): (&Body, Vec3),
    motion: &BodyMotion,
    zones: impl Iterator<Item = (&'a Body, &'a Effects, bool)> + Clone,
    geometry: &Geometry,
    params: &Params,
) -> Pull {
    let mut pull = Pull {
        acceleration: gravity + body.force / body.mass,
        drag: body.drag,
        angular_drag: body.angular_drag,
        ..Pull::default()
    };
    if body.torque != Vec3::ZERO {
        pull.angular_acceleration = motion::inverse_inertia(body) * body.torque;
    }
    if zones.clone().next().is_none() {
        return pull;
    }
    let (velocity, spin) = (motion::start_velocity(body, motion, params), motion::start_spin(body, motion));
    let subject = Subject { body, piece: Piece::new(geometry, body, 0, Vec3::ZERO), velocity, spin, geometry, params };
    let around = zones.clone().filter(|(.., inside)| *inside);

    pull.drag = around
        .clone()
        .map(|(_, effects, _)| effects.drag)
        .filter(|&drag| drag >= 0.0)
        .reduce(f32::max)
        .unwrap_or(body.drag);
    for (_, effects, _) in around.clone() {
        let toward = (effects.attract_point - body.tile.as_vec3() - body.offset).normalize_or_zero();
        pull.acceleration += effects.acceleration + effects.force / body.mass + toward * effects.attraction;
    }
    for (zone, effects, _) in around.clone().filter(|(_, effects, _)| effects.lift > 0.0) {
        lift(&subject, zone, effects.lift / body.mass, &mut pull);
    }
    // Water acts from just before a body enters it, so it takes every zone that is near.
    let mut flood = Flood::default();
    zones
        .filter(|(_, effects, _)| effects.water_density > 0.0)
        .for_each(|(zone, effects, _)| flood.add(&subject, zone, effects));
    let dry = 1.0 - flood.wet_share(body);
    for (zone, effects, _) in around.filter(|(_, effects, _)| effects.air_density > 0.0) {
        blow(&subject, zone, effects, dry, &mut pull);
    }
    flood.act(&subject, &mut pull);
    pull
}

/// How far ahead a spring's force is taken, in steps. A force that is held over a step's substeps neither
/// gains nor loses energy at the first value returned; the second, from 0 for a soft spring to 1 for a stiff one,
/// is how much of the next step's motion is added, which makes it backward Euler.
fn look_ahead(stiffness: f32, params: &Params) -> (f32, f32) {
    let x = stiffness * params.dt * params.dt;
    (0.5 - 0.5 / params.substeps as f32, x / (1.0 + x))
}

/// `stiffness` is the acceleration per metre of depth.
fn lift(subject: &Subject, zone: &Body, stiffness: f32, pull: &mut Pull) {
    let (dt, rising) = (subject.params.dt, subject.velocity.y);
    let (neutral, implicit) = look_ahead(stiffness, subject.params);
    let gain = gain_under_drag(pull.drag, dt);
    let unaided = rising + (pull.acceleration.y - pull.drag * rising) * gain;
    let depth = zone.half.y - subject.body.relative_to(zone).y - dt * (neutral * rising + implicit * unaided);
    pull.acceleration.y += stiffness * depth.max(0.0) / (1.0 + stiffness * implicit * dt * gain);
}

/// Quadratic drag, as a linear one at the speed that the step will end with.
fn blow(subject: &Subject, zone: &Body, effects: &Effects, dry: f32, pull: &mut Pull) {
    let (body, dt) = (subject.body, subject.params.dt);
    let air = flow::wind_at(subject, zone, effects);
    let relative =
        subject.velocity - air + (pull.acceleration - pull.drag * subject.velocity) * gain_under_drag(pull.drag, dt);
    let per_metre =
        0.5 * effects.air_density * dry * drag_area(&subject.piece, relative.normalize_or(Vec3::Y)) / body.mass;
    let speed = 2.0 * relative.length() / (1.0 + (1.0 + 4.0 * per_metre * relative.length() * dt).sqrt());
    pull.acceleration += air * (per_metre * speed);
    pull.drag += per_metre * speed;
    // Gusts of three deviations that could not give a twentieth of gravity leave a resting body be.
    let gust = 3.0 * effects.turbulence;
    pull.unsteady |= per_metre * gust * (gust + 2.0 * air.length()) > 0.05 * subject.params.gravity.length();
}

/// The drag coefficient times the area that a piece turns to `direction`.
fn drag_area(piece: &Piece, direction: Vec3) -> f32 {
    let disc = std::f32::consts::PI * piece.radius * piece.radius;
    match piece.kind {
        SPHERE => SPHERE_DRAG * disc,
        CAPSULE => CAPSULE_DRAG * (disc + 2.0 * piece.radius * piece.segment().1.cross(direction).length()),
        CYLINDER => {
            let Cylinder { axis, half, radius, .. } = Cylinder::of(piece);
            POLYTOPE_DRAG * std::f32::consts::PI * radius * radius * axis.dot(direction).abs()
                + CAPSULE_DRAG * 4.0 * radius * half * axis.cross(direction).length()
        }
        _ => POLYTOPE_DRAG * piece.areas().map(|(area, _)| area.dot(direction).max(0.0)).sum::<f32>(),
    }
}
