//! What a game does with a character.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::State;
use crate::{
    BodyId, Character, Result, World,
    geometry::math::free_axes,
    layout::*,
    scene::{check::Check, limits},
    world::scenery::solid::centre_of,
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

impl World {
    /// Adds a character. Its id serves as a body's: for [`set_drive`](Self::set_drive), impulses, teleports,
    /// queries, homing and removal.
    pub fn add_character(&mut self, character: Character) -> Result<BodyId> {
        character.validate()?;
        self.make_room(1)?;
        let Character { step_height, align, mass, grip, acceleration, locks, .. } = character;
        let free = free_axes(locks);
        let up = (-self.settings.gravity * free).normalize_or(Vec3::Y);
        let capsule = character.capsule().rotation(Quat::from_rotation_arc(Vec3::Y, up));
        let id = self.add_all(&[Arc::new(capsule)])?[0];
        let (slot, drive) = (self.registry.body(id)?.0, character.drive * free);
        let state = State {
            step_height,
            max_slope: character.max_slope.to_radians(),
            align,
            mass,
            max_push: character.heaviest_pushed(),
            grip,
            acceleration,
            locks,
            drive,
            carried: Vec3::ZERO,
            velocity: character.velocity.unwrap_or(if align { drive } else { Vec3::ZERO }) * free,
            footing: None,
            lift: 0.0,
            placed: true,
            drift: 0.0,
        };
        self.characters.states.insert(slot, state);
        self.queue(Edit { kind: EDIT_INPUT, slot, value: drive, ..Edit::default() });
        self.sight_newborn(slot);
        Ok(id)
    }

    fn character_slot(&self, id: BodyId) -> Result<u32> {
        let (slot, body) = self.registry.body(id)?;
        body.check().that(body.is_character, "id", "must be a character's").map(|()| slot)
    }

    /// Where a character is, and what it stands on. It never waits for the GPU.
    pub fn character(&self, id: BodyId) -> Result<CharacterState> {
        let slot = self.character_slot(id)?;
        let ((body, mover), state) =
            (self.kinematics.at(slot, self.steps, &self.settings), &self.characters.states[&slot]);
        let footing = state.footing.filter(|footing| self.contains(footing.body));
        Ok(CharacterState {
            position: self.origin + centre_of(&body),
            rotation: body.rotation,
            velocity: mover.linear,
            ground: footing.map(|footing| Ground {
                body: footing.body,
                normal: footing.normal,
                velocity: state.carried,
            }),
        })
    }

    /// Makes a character leave the ground at `speed` m/s: against gravity, or for a skater along the ground's normal.
    /// Returns false, and does nothing, if it stands on nothing.
    pub fn jump(&mut self, id: BodyId, speed: f32) -> Result<bool> {
        let ground = self.character(id)?.ground;
        Check::new("character", self.name(id)?).within("speed", speed, 0.0..=limits::SPEED)?;
        let (slot, gravity) = (self.character_slot(id)?, self.settings.gravity);
        let (Some(ground), Some(state)) = (ground, self.characters.states.get_mut(&slot)) else { return Ok(false) };
        state.shove(if state.align { ground.normal } else { (-gravity * state.free()).normalize_or_zero() } * speed);
        state.footing = None;
        Ok(true)
    }
}
