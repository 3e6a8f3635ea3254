//! One step of one character: it turns, is carried and pushed, and then moves by itself.

use std::{collections::BTreeMap, f32::consts::PI};

use glam::{DVec3, Mat3, Quat, Vec3};

use super::{
    Characters, State,
    footing::Legs,
    forces::Forces,
    loose, skate,
    surroundings::Surroundings,
    sweep::{CharacterSweep, clip},
    walk,
};
use crate::{
    Scenery,
    geometry::collide::Piece,
    layout::*,
    portable::{Rotate, Unit, rotation_about},
    world::scenery::solid::Solid,
};

/// In rad/s.
const TURN_RATE: f32 = 4.0 * PI;
/// Seconds over which a skater's turns are spread, so that the facets of a ramp do not shake it.
const SMOOTHING: f32 = 0.07;

/// The world as the characters find it, one after another.
pub struct Stage<'a> {
    pub scenery: Scenery<'a>,
    /// As they were before the step.
    pub characters: &'a Characters,
    pub params: Params,
    /// By slot, of the jointed bodies in sight: the mass that moves with each.
    masses: BTreeMap<u32, f32>,
    /// By slot, of those that have moved.
    pub moves: BTreeMap<u32, Move>,
    /// The longest of them, in metres.
    longest: f32,
}

/// Places are from the world's origin.
pub struct Move {
    pub from: DVec3,
    pub to: DVec3,
    pub rotation: Quat,
}

impl<'a> Stage<'a> {
    pub fn new(scenery: Scenery<'a>, characters: &'a Characters, masses: BTreeMap<u32, f32>, params: Params) -> Self {
        Self { scenery, characters, params, masses, moves: BTreeMap::new(), longest: 0.0 }
    }

    /// A dynamic body's mass, with all that joints and bonds would move with it.
    pub fn whole_mass(&self, solid: &Solid) -> f32 {
        self.masses.get(&solid.slot).copied().unwrap_or(solid.body.mass)
    }

    pub fn geometry(&self) -> &'a Geometry {
        self.scenery.geometry
    }

    pub fn dt(&self) -> f64 {
        self.scenery.context.settings.rate.recip()
    }

    /// Characters stop each other, and do not push: each moves only as its ground does, to where it will end the step.
    fn passive(&self, solid: Solid) -> Solid {
        let Some(other) = self.characters.states.get(&solid.slot) else { return solid };
        let mut solid = Solid { velocity: other.carried, spin: Vec3::ZERO, ..solid };
        if let Some(step) = self.moves.get(&solid.slot) {
            (solid.centre, solid.body.rotation) = (step.to - other.carried.as_dvec3() * self.dt(), step.rotation);
        }
        solid
    }

    pub fn solid(&self, slot: u32) -> Solid {
        self.passive(self.scenery.solid(slot))
    }

    pub fn solids(&self, centre: DVec3, half: Vec3) -> impl Iterator<Item = Solid> {
        self.scenery.solids(centre, half + self.longest, self.dt()).map(|solid| self.passive(solid))
    }

    pub fn take_step(&mut self, slot: u32, state: &mut State) {
        let (own, drive) = (self.scenery.solid(slot), state.drive);
        state.drive = drive.clamp_length_max(own.body.max_speed);
        let step = self.step(own, state);
        state.drive = drive;
        self.longest = self.longest.max(step.to.distance(own.centre) as f32);
        self.moves.insert(slot, step);
    }

    fn step(&self, own: Solid, state: &mut State) -> Move {
        let (forces, dt) = (Forces::on(&own.body, state, self), self.dt());
        let pace = if state.align { Vec3::ZERO } else { state.drive.reject_from_normalized(forces.up) };
        let travel = (pace + state.carried) * forces.dt + forces.act_on(state.velocity).1;
        let blockers = loose::blockers(self, &own, state, travel, forces.up);
        let spare = travel.length().min(own.body.radius) * (1.0 + 2.0 * forces.up.abs()) + 0.1 * own.body.radius;
        let spare = spare + (own.body.rotation.rotate(Vec3::Y)).abs() * state.step_height.min(own.body.outer);
        let sweep_at = |at, seconds| CharacterSweep {
            around: Surroundings::new(self, own, blockers.clone(), seconds, spare),
            at,
            capsule: Piece::new(self.geometry(), &own.body, 0, Vec3::ZERO),
            free: state.free(),
        };
        let (mut at_start, mut sweep) = (sweep_at(own.centre, 0.0), sweep_at(own.centre, dt));
        if std::mem::take(&mut state.placed) {
            sweep.at = settle(&mut at_start, state, forces.up);
        }
        let from = sweep.at;

        let ground = state.footing.and_then(|footing| sweep.around.solid(footing.body));
        let heel_up = state.footing.map_or(forces.up, |footing| footing.normal);
        if let Some(ground) = ground {
            state.carried = ground.ground_velocity(sweep.heel(heel_up), heel_up, dt) * state.free();
        }
        let launched = state.align && state.velocity.dot(heel_up) > skate::take_off_speed(own.body.radius);
        state.footing = state.footing.filter(|_| ground.is_some() && !launched);
        let walls = sweep.ride(state.carried * forces.dt, self.geometry(), dt);
        let unturned = (sweep.at, sweep.capsule);
        let mut rotation = self.turn(&mut sweep, &own, state, &forces);
        if !sweep.separate() && rotation != own.body.rotation {
            // It has no room to turn.
            ((sweep.at, sweep.capsule), rotation) = (unturned, own.body.rotation);
            sweep.separate();
        }
        match &mut state.footing {
            Some(footing) => footing.point += (state.carried * forces.dt).as_dvec3(),
            None => state.carried = clip(state.carried, &walls) * libm::expf(-forces.drag * forces.dt),
        }

        let stood_on = state.footing.map(|footing| footing.body);
        if state.align {
            skate::skate(&mut sweep, state, &forces)
        } else {
            walk::walk(&mut sweep, state, &forces)
        }
        if let Some(footing) = state.footing.filter(|footing| Some(footing.body) != stood_on) {
            let ground = sweep.around.solid(footing.body);
            let carried = ground
                .map_or(Vec3::ZERO, |ground| ground.ground_velocity(sweep.heel(footing.normal), footing.normal, dt));
            if state.align {
                state.shove((state.carried - carried).reject_from_normalized(footing.normal));
            }
            state.carried = carried * state.free();
        }
        let farthest = DVec3::splat(FARTHEST_TILE.into());
        Move { from, to: sweep.at.clamp(-farthest, farthest), rotation }
    }

    /// Turns the capsule toward its up, or a skater toward its ground, and returns the new rotation.
    fn turn(&self, sweep: &mut CharacterSweep, own: &Solid, state: &State, forces: &Forces) -> Quat {
        let (rotation, reach) = (own.body.rotation, own.body.half.y);
        let axis = rotation.rotate(Vec3::Y);
        let (goal, seconds) = match state.footing {
            _ if !state.align => (forces.up, 0.0),
            Some(footing) => (footing.normal, SMOOTHING),
            None => skate::landing(self, own, state, forces).unwrap_or((forces.up, 2.0)),
        };
        let (sine, cosine) = (axis.cross(goal).length(), axis.dot(goal));
        if goal == Vec3::ZERO || sine < 1e-5 && cosine > 0.0 {
            return rotation;
        }
        // It aims to be there in half the time that it has. No end swings a radius, so its core crosses no wall.
        let angle = libm::atan2f(sine, cosine) * (2.0 * forces.dt / seconds.max(2.0 * forces.dt));
        let angle = angle.min(TURN_RATE * forces.dt).min(0.45 * own.body.radius / reach);
        let any = (Vec3::ONE - state.free()).reject_from_normalized(axis).normalize_or(axis.any_orthonormal_vector());
        let about = if sine < 1e-5 { any } else { axis.cross(goal) / sine };
        let rotation = (rotation_about(about, angle) * rotation).unit();
        let before = sweep.capsule.map.y_axis;
        sweep.capsule.map = Mat3::from_quat(rotation) * Mat3::from_diagonal(own.body.half);
        if state.footing.is_some() {
            // About its heel.
            sweep.at += ((sweep.capsule.map.y_axis - before) * state.free() * cosine.signum()).as_dvec3();
        }
        rotation
    }
}

/// Takes a character that has just been placed out of what it is inside, and onto ground that is close below.
fn settle(sweep: &mut CharacterSweep, state: &mut State, up: Vec3) -> DVec3 {
    let (start, radius) = (sweep.at, sweep.capsule.radius);
    if !sweep.separate() {
        // The shortest way out of each tile of a floor may lead into the next.
        let (stuck, height) = (sweep.at, 2.0 * sweep.capsule.reach(up));
        let is_clear = |rung: u8| {
            sweep.at = start + (up * height * f32::from(rung) / 32.0).as_dvec3();
            sweep.deepest().is_none()
        };
        if !(1..=48).any(is_clear) {
            sweep.at = stuck;
        }
    }
    let clear = sweep.at;
    if state.velocity.dot(up) <= 0.0 {
        state.footing = sweep.descend(&Legs::new(state, up, Vec3::ZERO), radius / 3.0, 0.0);
    }
    if state.footing.is_some() { sweep.at } else { clear }
}
