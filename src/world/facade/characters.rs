//! Adding and controlling characters.

use crate::{BodyId, Character, CharacterState, Result, World, world::spawner::Spawner};

impl World {
    /// Adds a character. Its id serves as a body's: for [`set_drive`](Self::set_drive), impulses, teleports,
    /// queries, homing and removal.
    pub fn add_character(&mut self, character: Character) -> Result<BodyId> {
        let Self { characters, context, engine, baker, bodies, joints, timeline, .. } = self;
        characters.add(character, &mut Spawner { context, engine, baker, bodies, joints, timeline })
    }

    /// Where a character is, and what it stands on. It never waits for the GPU.
    pub fn character(&self, id: BodyId) -> Result<CharacterState> {
        self.characters.state(id, &self.bodies, &self.context)
    }

    /// Makes a character leave the ground at `speed` m/s: against gravity, or for a skater along the ground's normal.
    /// Returns false, and does nothing, if it stands on nothing.
    pub fn jump(&mut self, id: BodyId, speed: f32) -> Result<bool> {
        self.characters.jump(id, speed, &self.bodies, &self.context)
    }
}
