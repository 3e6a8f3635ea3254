//! Adding, removing and editing particles.

pub mod families;
pub mod load;
mod reading;
mod stress;
pub mod zones;

use std::sync::Arc;

use families::Families;
pub use reading::{ParticleState, agent_as_body, describe, overlaps};
pub use stress::{ParticleStress, stresses};

use super::context::Context;
use crate::{
    Error, Group, Particles, ParticlesId, Result,
    backend::Engine,
    bake,
    layout::*,
    scene::{ActionKind, mesh::extent, random::Random},
};

impl Families {
    pub fn spawn(&mut self, particles: Particles, context: &mut Context, engine: &mut Engine) -> Result<ParticlesId> {
        particles.validate()?;
        // The family takes its seed from the same stream.
        let arranged = particles.arranged(&mut Random::new(context.settings.seed, context.definitions));
        let count = arranged.as_ref().map_or(particles.count(), |all| all.len() as u64);
        engine.reserve_particles(count)?;
        let centres = arranged.iter().flatten().map(|(centre, ..)| *centre);
        let ((low, high), (least, most)) = (extent(centres.chain(particles.corners())), particles.radii.range());
        let loaded = load::substeps_for_bed((high - low).as_vec3(), count, (least * most).sqrt(), &context.settings);
        let loaded = if particles.collide { loaded } else { 0 };
        let (id, particle_spawn) =
            (ParticlesId(self.numbered), bake::particles::particle_spawn(&particles, context.origin));
        let family = self.add(Arc::new(Particles { arrangement: None, ..particles }), false, context, engine)?;
        context.scale.loaded = context.scale.loaded.max(loaded);
        let Some(arranged) = arranged else {
            return self.spawn_batch(ParticleSpawn { family, ..particle_spawn }, context, engine).map(|()| id);
        };
        self.bear(family, arranged.len() as u64, context);
        let placement = |(serial, (centre, radius, velocity))| Placement {
            family,
            serial,
            ..bake::particles::placement(centre - context.origin, radius, velocity)
        };
        engine.run_command(Command::Placements((0..).zip(arranged).map(placement).collect())).map(|()| id)
    }

    /// Adds a family with no members yet. One that is `open` is kept for more to come.
    pub fn add(
        &mut self,
        particles: Arc<Particles>,
        open: bool,
        context: &mut Context,
        engine: &mut Engine,
    ) -> Result<u32> {
        self.sizes = particles.widen(self.sizes)?;
        let seed = context.next_stream().bits() as u32;
        self.changed = true;
        engine.expect_particles()?;
        Ok(self.found(particles, seed, open))
    }

    /// Adds the family of a crowd's group, and sets its first people's ids aside.
    pub fn add_group(&mut self, group: &Group, context: &mut Context, engine: &mut Engine) -> Result<u32> {
        engine.expect_agents()?;
        let family = self.add(Arc::new(group.particles()), group.flow.is_some(), context, engine)?;
        if let Some(lineage) = self.get_mut(family) {
            lineage.bear(group.count(), &mut context.next_id);
        }
        Ok(family)
    }

    /// Adds particles, for which there is room, to the spawn's family.
    pub fn spawn_batch(
        &mut self,
        particle_spawn: ParticleSpawn,
        context: &mut Context,
        engine: &mut Engine,
    ) -> Result<()> {
        let Some(lineage) = self.get(particle_spawn.family).filter(|_| particle_spawn.count > 0) else {
            return Ok(());
        };
        let particle_spawn = ParticleSpawn { first_serial: lineage.born as u32, seed: lineage.seed, ..particle_spawn };
        self.bear(particle_spawn.family, particle_spawn.count.into(), context);
        engine.run_command(Command::ParticleSpawn(Box::new(particle_spawn)))
    }

    /// Counts new members of a family, and sets the time of their deaths.
    fn bear(&mut self, family: u32, count: u64, context: &mut Context) {
        let Some(lineage) = self.get_mut(family) else { return };
        lineage.bear(count, &mut context.next_id);
        if let Some(lifetime) = lineage.body.lifetime {
            lineage.deaths.push_back((context.steps_after(lifetime), lineage.born));
        }
        self.changed = true;
    }

    pub fn remove(&mut self, id: ParticlesId) -> Result<()> {
        let found = self
            .iter()
            .find(|(_, lineage)| lineage.number == id.0 && !lineage.open && lineage.definition.stretch() == 0.0);
        self.end(found.ok_or(Error::StaleId(id.0))?.0);
        Ok(())
    }

    /// Removes all the members that a family has now.
    fn end(&mut self, family: u32) {
        if let Some(lineage) = self.get_mut(family) {
            lineage.first_alive = lineage.born;
            self.changed = true;
        }
    }

    /// Does an action to the particles of its target's name.
    pub fn act(&mut self, action_kind: &ActionKind, engine: &mut Engine) -> Result<()> {
        let named = self.iter().filter(|(_, lineage)| Some(&*lineage.body.name) == action_kind.target());
        for (slot, family) in named.map(|(index, lineage)| (index, lineage.record())).collect::<Vec<_>>() {
            let edit = Edit { slot, speed: family.mass, radius: family.mass_per_cube, ..Edit::default() };
            match *action_kind {
                ActionKind::Remove(_) => self.end(slot),
                ActionKind::Impulse(_, value) => self.edit(Edit { kind: EDIT_IMPULSE, value, ..edit }, engine)?,
                ActionKind::SetVelocity(_, value) => self.edit(Edit { kind: EDIT_VELOCITY, value, ..edit }, engine)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Sends a blast to each family that it reaches.
    pub fn blast(&self, blast: Edit, engine: &mut Engine) -> Result<()> {
        if blast.kind == crate::layout::EDIT_BLAST && blast.spared == 0 {
            return self.edit(blast, engine);
        }
        let families = self.iter().map(|(slot, lineage)| (slot, lineage.record()));
        families.filter(|(_, family)| blast.reaches(family.layers)).try_for_each(|(slot, family)| {
            self.edit(
                Edit { slot, centre: [family.mass, family.mass_per_cube, family.stretch].into(), ..blast },
                engine,
            )
        })
    }

    /// Sends an edit of one family, or with the slot `NONE`, of all.
    pub fn edit(&self, edit: Edit, engine: &mut Engine) -> Result<()> {
        if self.is_empty() { Ok(()) } else { engine.run_command(Command::ParticleEdit(edit)) }
    }
}
