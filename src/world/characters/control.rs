//! What a game does with a character.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::{Characters, State};
use crate::{
    BodyId, Character, Result,
    geometry::math::free_axes,
    layout::*,
    portable::rotation_between,
    scene::{check::Check, limits},
    world::{bodies::Bodies, context::Context, scenery::solid::centre_of, spawner::Spawner},
};

/// A character at one instant.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct CharacterState {
    /// The capsule's centre.
    pub position: DVec3,
    /// Takes y to the capsule's axis.
    pub rotation: Quat,
    /// How it moved in the last step, in m/s.
    pub velocity: Vec3,
    /// What it stands on; `None` in the air, or sliding down a slope that is too steep.
    pub ground: Option<Ground>,
}

/// What a character stands on.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// Which body.
    pub body: BodyId,
    /// Out of the ground. On the edge of a step it is that of the tread.
    pub normal: Vec3,
    /// Of the ground under it, in m/s.
    pub velocity: Vec3,
}

impl Characters {
    pub fn add(&mut self, character: Character, spawner: &mut Spawner) -> Result<BodyId> {
        character.validate()?;
        spawner.make_room(1)?;
        let Character { step_height, align, mass, grip, acceleration, weighs, locks, .. } = character;
        let free = free_axes(locks);
        let up = (-spawner.context.settings.gravity * free).normalize_or(Vec3::Y);
        let capsule = character.capsule().rotation(rotation_between(Vec3::Y, up));
        let id = spawner.add_all(&[Arc::new(capsule)])?[0];
        let Spawner { bodies, context, .. } = spawner;
        let (slot, drive) = (bodies.registry.body(id)?.0, character.drive * free);
        let state = State {
            step_height,
            max_slope: character.max_slope.to_radians(),
            align,
            mass,
            max_push: character.heaviest_pushed(),
            grip,
            acceleration,
            weighs,
            locks,
            drive,
            carried: Vec3::ZERO,
            velocity: character.velocity.unwrap_or(if align { drive } else { Vec3::ZERO }) * free,
            footing: None,
            lift: 0.0,
            placed: true,
            drift: 0.0,
        };
        self.states.insert(slot, state);
        bodies.queue(Edit { kind: EDIT_INPUT, slot, value: drive, ..Edit::default() }, context);
        self.sight_newborn(slot, bodies, context);
        Ok(id)
    }

    pub fn state(&self, id: BodyId, bodies: &Bodies, context: &Context) -> Result<CharacterState> {
        let slot = character_slot(id, bodies)?;
        let ((body, motion), state) =
            (bodies.kinematics.at(slot, context.steps, &context.settings), &self.states[&slot]);
        let footing = state.footing.filter(|footing| bodies.registry.contains(footing.body));
        Ok(CharacterState {
            position: context.origin + centre_of(&body),
            rotation: body.rotation,
            velocity: motion.linear,
            ground: footing.map(|footing| Ground {
                body: footing.body,
                normal: footing.normal,
                velocity: state.carried,
            }),
        })
    }

    /// Its definition as it now stands, at the origin and at rest.
    pub fn definition(&self, id: BodyId, bodies: &Bodies) -> Result<Character> {
        let (state, body) = (&self.states[&character_slot(id, bodies)?], bodies.registry.body(id)?.1);
        let (&State { step_height, align, mass, grip, acceleration, weighs, locks, drive, .. }, size) =
            (state, body.shape.primitive().map_or(Vec3::ONE, |capsule| capsule.size));
        let (name, color, layers, mask) = (body.name.clone(), body.color, body.layers, body.mask);
        let (radius, height, max_slope) = (size.x / 2.0, size.y, state.max_slope.to_degrees().min(90.0));
        // One that follows from its mass goes on doing so.
        let max_push = Some(state.max_push).filter(|&own| own != Character::default().mass(mass).heaviest_pushed());
        #[rustfmt::skip]
        let character = Character {
            name, radius, height, color, drive, step_height, max_slope, align, mass, max_push, grip, acceleration, weighs, locks,
            layers, mask, position: DVec3::ZERO, velocity: None,
        };
        Ok(character)
    }

    /// Takes over the settings of a valid definition that its capsule does not hold.
    pub fn tune(&mut self, slot: u32, old: &Character, new: &Character) {
        let Some(state) = self.states.get_mut(&slot) else { return };
        let &Character { step_height, align, mass, grip, acceleration, weighs, locks, .. } = new;
        let max_slope = if new.max_slope == old.max_slope { state.max_slope } else { new.max_slope.to_radians() };
        let (max_push, drive, velocity) =
            (new.heaviest_pushed(), new.drive * free_axes(locks), state.velocity * free_axes(locks));
        *state = State {
            step_height,
            max_slope,
            align,
            mass,
            max_push,
            grip,
            acceleration,
            weighs,
            locks,
            drive,
            velocity,
            ..*state
        };
    }

    /// Returns whether it stood on something to jump from.
    pub fn jump(&mut self, id: BodyId, speed: f32, bodies: &Bodies, context: &Context) -> Result<bool> {
        let ground = self.state(id, bodies, context)?.ground;
        Check::new("character", &bodies.registry.body(id)?.1.name).within("speed", speed, 0.0..=limits::SPEED)?;
        let (slot, gravity) = (character_slot(id, bodies)?, context.settings.gravity);
        let (Some(ground), Some(state)) = (ground, self.states.get_mut(&slot)) else { return Ok(false) };
        state.shove(if state.align { ground.normal } else { (-gravity * state.free()).normalize_or_zero() } * speed);
        state.footing = None;
        Ok(true)
    }
}

pub(super) fn character_slot(id: BodyId, bodies: &Bodies) -> Result<u32> {
    let (slot, body) = bodies.registry.body(id)?;
    body.check().that(body.is_character, "id", "must be a character's").map(|()| slot)
}
