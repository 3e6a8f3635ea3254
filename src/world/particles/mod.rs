//! Adding, removing and editing particles.

pub mod families;
mod reading;

use std::sync::Arc;

use families::Families;
#[cfg(feature = "cli")]
pub use reading::describe;
pub use reading::{ParticleState, agent_as_body, overlaps};

use super::context::Context;
use crate::{Error, Group, Particles, ParticlesId, Result, backend::Engine, bake, layout::*, scene::Deed};

impl Families {
    pub fn spawn(&mut self, particles: Particles, context: &mut Context, engine: &mut Engine) -> Result<ParticlesId> {
        particles.validate()?;
        engine.reserve_grains(particles.body.copies())?;
        let (id, sowing) = (ParticlesId(self.numbered), bake::grains::sowing(&particles, context.origin));
        let family = self.add(Arc::new(particles), false, context, engine)?;
        self.sow(Sowing { family, ..sowing }, context, engine)?;
        Ok(id)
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
        engine.expect_grains()?;
        Ok(self.found(particles, seed, open))
    }

    /// Adds the family of a crowd's group, and sets its first people's ids aside.
    pub fn add_group(&mut self, group: &Group, context: &mut Context, engine: &mut Engine) -> Result<u32> {
        let family = self.add(Arc::new(group.grains()), group.flow.is_some(), context, engine)?;
        if let Some(lineage) = self.get_mut(family) {
            lineage.bear(group.count(), &mut context.next_id);
        }
        Ok(family)
    }

    /// Adds particles, for which there is room, to the sowing's family.
    pub fn sow(&mut self, sowing: Sowing, context: &mut Context, engine: &mut Engine) -> Result<()> {
        let Some(lineage) = self.get_mut(sowing.family).filter(|_| sowing.count > 0) else {
            return Ok(());
        };
        let sowing = Sowing { first_serial: lineage.born as u32, seed: lineage.seed, ..sowing };
        lineage.bear(sowing.count.into(), &mut context.next_id);
        if let Some(lifetime) = lineage.body.lifetime {
            lineage.deaths.push_back((context.steps_after(lifetime), lineage.born));
        }
        self.changed = true;
        engine.run_errand(Errand::Sowing(Box::new(sowing)))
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

    /// Does a deed to the particles of its target's name.
    pub fn act(&mut self, deed: &Deed, engine: &mut Engine) -> Result<()> {
        let named = self.iter().filter(|(_, lineage)| Some(&*lineage.body.name) == deed.target());
        for (slot, family) in named.map(|(index, lineage)| (index, lineage.record())).collect::<Vec<_>>() {
            let edit = Edit { slot, speed: family.mass, radius: family.mass_per_cube, ..Edit::default() };
            match *deed {
                Deed::Remove(_) => self.end(slot),
                Deed::Impulse(_, value) => self.edit(Edit { kind: EDIT_IMPULSE, value, ..edit }, engine)?,
                Deed::SetVelocity(_, value) => self.edit(Edit { kind: EDIT_VELOCITY, value, ..edit }, engine)?,
                Deed::Teleport(..) | Deed::SetGoal(..) | Deed::Explode { .. } => {}
            }
        }
        Ok(())
    }

    /// Sends an edit of one family, or with the slot `NONE`, of all.
    pub fn edit(&self, edit: Edit, engine: &mut Engine) -> Result<()> {
        if self.is_empty() { Ok(()) } else { engine.run_errand(Errand::GrainEdit(edit)) }
    }
}
