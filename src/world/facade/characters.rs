//! Adding and controlling characters.

use glam::Vec3;

use crate::{Body, BodyId, Character, CharacterHit, CharacterState, Result, Scenery, World, world::spawner::Spawner};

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

    /// What a character has ended its last step against, the ground included. It never waits, so a dynamic body is taken to be
    /// where it was going about an eighth of a second ago.
    pub fn character_hits(&mut self, id: BodyId) -> Result<Vec<CharacterHit>> {
        self.scenery()?;
        self.characters
            .hits(id, Scenery { context: &self.context, bodies: &self.bodies, geometry: &self.baker.geometry })
    }

    /// Changes any of a character's settings but its name, position and velocity. Its feet stay where they are, so a lower
    /// `height` crouches. Returns false, and changes nothing, if there is no room for it to grow.
    ///
    /// ```
    /// use rockfall::{Backend, Body, Character, Scene, Shape, World};
    ///
    /// let mut world = World::new(&Scene::new().body(Body::fixed(Shape::plane())), Backend::Cpu)?;
    /// let hero = world.add_character(Character::default().position([0.0, 0.9, 0.0]))?;
    /// assert!(world.tune_character(hero, |hero| hero.height(1.0))?);
    /// assert!((world.character(hero)?.position.y - 0.5).abs() < 0.01);
    /// # Ok::<(), rockfall::Error>(())
    /// ```
    pub fn tune_character(&mut self, id: BodyId, change: impl FnOnce(Character) -> Character) -> Result<bool> {
        let old = self.characters.definition(id, &self.bodies)?;
        let new = change(old.clone());
        new.validate()?;
        let (slot, body) = self.bodies.registry.body(id)?;
        let Body { shape, color, layers, mask, .. } = new.capsule();
        let capsule = Body { shape, color, layers, mask, ..Body::clone(body) };
        if (old.radius, old.height, old.color, old.layers, old.mask) != (new.radius, new.height, color, layers, mask) {
            self.scenery()?;
            let scenery = Scenery { context: &self.context, bodies: &self.bodies, geometry: &self.baker.geometry };
            if !self.characters.has_room(slot, [new.radius, new.height], scenery) {
                return Ok(false);
            }
            self.put_definition(slot, capsule, Vec3::Y * (new.height - old.height) / 2.0)?;
        }
        self.characters.tune(slot, &old, &new);
        Ok(true)
    }

    /// Makes a character leave the ground at `speed` m/s: against gravity, or for a skater along the ground's normal.
    /// Returns false, and does nothing, if it stands on nothing.
    pub fn jump(&mut self, id: BodyId, speed: f32) -> Result<bool> {
        self.characters.jump(id, speed, &self.bodies, &self.context)
    }
}
