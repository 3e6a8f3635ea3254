//! Swept characters. Each is a kinematic capsule, whose velocity the host sets before every step.

mod assemblies;
mod control;
pub mod footing;
mod forces;
mod loose;
pub mod sightings;
mod skate;
mod step;
mod surroundings;
mod sweep;
mod touching;
mod walk;

pub mod api {
    pub use super::control::{CharacterState, Ground};
    pub use super::touching::CharacterHit;
}

use std::collections::BTreeMap;

use footing::Footing;
use glam::Vec3;
use sightings::Sightings;
use step::{Move, Stage};

use super::{
    Scenery,
    bodies::{Bodies, registry::Registry},
    context::Context,
    joints::joint_table::JointTable,
    scenery::solid::centre_of,
};
use crate::{
    bake::{self, Baker},
    dynamics::edits::{blast_on, shortest_turn},
    geometry::math::free_axes,
    layout::*,
};

/// Metres that the backend's pose may have drifted from the host's before it is set afresh.
const MOST_DRIFT: f32 = 1e-4;

#[derive(Clone, Default)]
pub struct Characters {
    /// By slot.
    pub states: BTreeMap<u32, State>,
    pub sightings: Sightings,
    /// As of the last `refresh_weights`.
    pub weights: Vec<Weight>,
}

/// All that a character has beside its capsule's records.
#[derive(Debug, Clone, Copy)]
pub struct State {
    /// These nine are as in its definition, but `max_slope` is in radians.
    pub step_height: f32,
    pub max_slope: f32,
    pub align: bool,
    pub mass: f32,
    pub max_push: f32,
    pub grip: f32,
    pub acceleration: f32,
    pub weighs: bool,
    pub locks: u32,
    pub drive: Vec3,
    /// The velocity of what it stands on, or last stood on.
    pub carried: Vec3,
    /// What falls, jumps and impulse sums add to that. A walker's drive comes on top; a skater's has gone into it.
    pub velocity: Vec3,
    pub footing: Option<Footing>,
    /// The speed away from the ground that a skater has given up to follow it over a crest.
    pub lift: f32,
    /// It has been added or teleported since the last step.
    pub placed: bool,
    /// A bound on the rounding between the backend's pose and the host's, in metres.
    pub drift: f32,
}

impl State {
    fn free(&self) -> Vec3 {
        free_axes(self.locks)
    }

    fn shove(&mut self, change: Vec3) {
        self.velocity = (self.velocity + change * self.free()).clamp_length_max(crate::scene::limits::TOP_SPEED);
    }
}

impl Characters {
    /// Offers a user's `EDIT_` of this kind, and returns whether the slot is a character's, which has taken it.
    pub fn take_edit(&mut self, slot: u32, kind: u32, value: Vec3) -> bool {
        let Some(state) = self.states.get_mut(&slot) else { return false };
        match kind {
            EDIT_DRIVE | EDIT_RELEASE_DRIVE => state.drive = value * state.free(),
            EDIT_IMPULSE | EDIT_IMPULSE_AT => {
                state.shove((value / state.mass).clamp(-Vec3::splat(1e9), Vec3::splat(1e9)))
            }
            EDIT_VELOCITY => {
                state.velocity = value * state.free();
                if state.footing.is_none() {
                    state.carried = Vec3::ZERO;
                }
            }
            _ => {}
        }
        true
    }

    #[cfg(feature = "viewer")]
    pub fn drive(&self, slot: u32) -> Option<Vec3> {
        self.states.get(&slot).map(|state| state.drive)
    }

    /// Told of any slot that is teleported, turned or removed.
    pub fn displaced(&mut self, edit: &Edit) {
        if edit.kind == EDIT_REMOVE {
            self.states.remove(&edit.slot);
        } else if let Some(state) = self.states.get_mut(&edit.slot) {
            // One that is only turned stays on its feet.
            (state.footing, state.placed) = (state.footing.filter(|_| edit.kind == EDIT_ROTATION), true);
        } else {
            self.sightings.forget(edit.slot);
        }
    }

    /// Works out each character's move in the coming step, and queues it. The scenery must be up to date.
    pub fn step(
        &mut self,
        params: Params,
        bodies: &mut Bodies,
        joints: &JointTable,
        context: &Context,
        baker: &mut Baker,
    ) {
        // News of a break comes as late as that of bodies.
        let known = context.steps.saturating_sub(context.settings.lag() + 1);
        let enough = self.states.values().map(|state| state.max_push).fold(0.0, f32::max);
        let seen = self.sightings.views.values().flat_map(|view| &view.bodies).map(|(_, solid)| solid.slot);
        let masses = assemblies::Assemblies { joints, registry: &bodies.registry, known, enough }.masses(seen);
        // All are moved before any edit is queued, which would leave the scenery stale.
        let mut states = self.states.clone();
        let mut stage = Stage::new(Scenery { context, bodies, geometry: &baker.geometry }, self, masses, params);
        states.iter_mut().for_each(|(&slot, state)| stage.take_step(slot, state));
        for (slot, step) in stage.moves {
            states.entry(slot).and_modify(|state| send_move(slot, state, &step, bodies, context, baker));
        }
        self.states = states;
    }

    /// Shoves those that a blast reaches.
    pub fn blast(&mut self, blast: &Edit, bodies: &Bodies, context: &Context, geometry: &Geometry) {
        for (&slot, state) in &mut self.states {
            let body = Body { mass: state.mass, ..bodies.kinematics.at(slot, context.steps, &context.settings).0 };
            let away = (centre_of(&body) - (blast.tile.as_dvec3() + blast.value.as_dvec3())).as_vec3();
            if away.length() < blast.radius && blast.reaches(body.layers) {
                let speed = if blast.kind == EDIT_BLAST {
                    blast.speed
                } else {
                    blast_on(blast, &body, geometry).speed.clamp(-1e9, 1e9)
                };
                state.shove(away.normalize_or(Vec3::Y) * speed * (1.0 - away.length() / blast.radius));
            }
        }
    }

    /// Sums the weights on each dynamic body, and returns whether they have changed.
    pub fn refresh_weights(&mut self, registry: &Registry) -> bool {
        let weight = |state: &State| {
            let footing = state.footing.filter(|_| state.weighs)?;
            let (slot, _) = registry.body(footing.body).ok().filter(|(_, body)| body.kilograms() > 0.0)?;
            Some(Weight { slot, mass: state.mass, point: footing.point.as_vec3(), ..Weight::default() })
        };
        let mut weights: Vec<_> = self.states.values().filter_map(weight).collect();
        weights.sort_by_key(|weight| weight.slot);
        weights.dedup_by(|next, sum| {
            if next.slot == sum.slot {
                sum.mass += next.mass;
                sum.point = sum.point.lerp(next.point, next.mass / sum.mass);
            }
            next.slot == sum.slot
        });
        std::mem::replace(&mut self.weights, weights) != self.weights
    }
}

/// Queues the edits that make a capsule take its move in the coming step.
fn send_move(slot: u32, state: &mut State, step: &Move, bodies: &mut Bodies, context: &Context, baker: &mut Baker) {
    let (body, motion) = bodies.kinematics.at(slot, context.steps, &context.settings);
    let (rate, edit) = (context.settings.rate, Edit { slot, ..Edit::default() });
    let velocity = ((step.to - step.from) * rate).as_vec3();
    let turn = step.rotation * body.rotation.inverse();
    let spin = if step.rotation == body.rotation { Vec3::ZERO } else { shortest_turn(turn) * rate as f32 };
    if velocity != Vec3::ZERO || spin != Vec3::ZERO {
        state.drift += ROUNDING * (0.25 + (velocity.length() + spin.length() * body.outer) / rate as f32);
    }

    // What a speed cap would cut from a climb or a ride is made up by starting further on.
    let allowed = velocity.clamp_length_max(body.max_speed);
    if state.drift > MOST_DRIFT || step.from != centre_of(&body) || allowed != velocity {
        let (tile, value) = bake::split(step.to - allowed.as_dvec3() / rate);
        bodies.displace(Edit { kind: EDIT_POSITION, tile, value, ..edit }, context, baker);
        bodies.displace(Edit { kind: EDIT_ROTATION, rotation: body.rotation, ..edit }, context, baker);
        state.drift = 0.0;
    }
    let changes = [
        (EDIT_VELOCITY, allowed, motion.linear),
        (EDIT_ANGULAR_VELOCITY, spin, motion.angular),
        (EDIT_INPUT, state.drive, body.drive),
    ];
    for (kind, value, _) in changes.into_iter().filter(|(_, new, old)| new != old) {
        bodies.queue(Edit { kind, value, ..edit }, context);
    }
}
