//! Adding, removing and reading particles.

use std::{borrow::Cow, sync::Arc};

use glam::{DVec3, Quat, Vec3};
use rayon::prelude::*;

use super::{BodyState, World, families::Families};
use crate::{
    BodyId, Error, Particles, ParticlesId, Result,
    bake::{self, Section},
    layout::*,
    scene::{Deed, random::Random},
};

/// A particle at one instant.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ParticleState {
    /// Which particle. [`World::name`] takes it; edits are for bodies alone.
    pub id: BodyId,
    /// Its centre.
    pub position: DVec3,
    /// In metres.
    pub radius: f32,
    /// In m/s.
    pub velocity: Vec3,
    /// In rad/s.
    pub angular_velocity: Vec3,
    /// In kg.
    pub mass: f32,
}

impl From<ParticleState> for BodyState {
    fn from(ParticleState { id, position, radius, velocity, angular_velocity, mass }: ParticleState) -> Self {
        Self { id, position, rotation: Quat::IDENTITY, velocity, angular_velocity, mass, awake: true, radius }
    }
}

/// An agent is turned about y to face where it wants to go.
pub(super) fn agent_as_body(grain: ParticleState) -> BodyState {
    let rotation = Quat::from_rotation_y(grain.angular_velocity.x.atan2(grain.angular_velocity.z));
    BodyState { rotation, angular_velocity: Vec3::ZERO, ..grain.into() }
}

/// `None` if it has died. `table` is that of the families.
pub(super) fn describe(
    grain: &Grain,
    tag: &Tag,
    families: &Families,
    table: &[Family],
    origin: DVec3,
) -> Option<ParticleState> {
    let family = table.get(grain.family as usize).filter(|family| family.lives(grain, tag))?;
    let offset = grain.position.wrapping_sub(tag.anchor << 24).as_dvec3() / f64::from(TICKS);
    Some(ParticleState {
        id: families.get(grain.family)?.id(tag.serial),
        position: origin + tag.anchor.as_dvec3() + offset,
        radius: grain.radius,
        velocity: grain.velocity,
        angular_velocity: grain.spin,
        mass: family.mass_of(grain.radius),
    })
}

type Sown<'a> = (Cow<'a, [Grain]>, Cow<'a, [Tag]>);

impl World {
    /// Adds a set of particles. The backend makes them itself, so this takes no longer for a million than for one.
    pub fn spawn_particles(&mut self, particles: Particles) -> Result<ParticlesId> {
        particles.validate()?;
        self.engine.reserve_grains(particles.body.copies())?;
        let (id, sowing) =
            (ParticlesId(self.registry.families.numbered), bake::grains::sowing(&particles, self.origin));
        let family = self.found_family(Arc::new(particles), false)?;
        self.sow(Sowing { family, ..sowing })?;
        Ok(id)
    }

    /// Removes what is left of a set of particles. The id is stale once all are gone.
    pub fn remove_particles(&mut self, id: ParticlesId) -> Result<()> {
        let found = self
            .registry
            .families
            .iter()
            .find(|(_, lineage)| lineage.number == id.0 && !lineage.open && lineage.definition.stretch() == 0.0);
        self.end_family(found.ok_or(Error::StaleId(id.0))?.0);
        Ok(())
    }

    fn end_family(&mut self, family: u32) {
        if let Some(lineage) = self.registry.families.get_mut(family) {
            lineage.first_alive = lineage.born;
            self.baker.invalidate(Section::Families);
        }
    }

    pub(super) fn found_family(&mut self, particles: Arc<Particles>, open: bool) -> Result<u32> {
        self.registry.families.sizes = particles.widen(self.registry.families.sizes)?;
        let seed = Random::new(self.settings.seed, self.definitions).bits() as u32;
        self.definitions += 1;
        // The substeps may change, and with them how far a homing body turns in each round.
        self.registry.revision += 1;
        self.baker.invalidate(Section::Families);
        self.engine.expect_grains()?;
        Ok(self.registry.families.found(particles, seed, open))
    }

    /// Adds grains, for which there is room, to the sowing's family.
    pub(super) fn sow(&mut self, sowing: Sowing) -> Result<()> {
        let registry = &mut self.registry;
        let Some(lineage) = registry.families.get_mut(sowing.family).filter(|_| sowing.count > 0) else {
            return Ok(());
        };
        let sowing = Sowing { first_serial: lineage.born as u32, seed: lineage.seed, ..sowing };
        lineage.bear(sowing.count.into(), &mut registry.next_id);
        if let Some(lifetime) = lineage.body.lifetime {
            lineage.deaths.push_back((self.steps + self.settings.step_at(lifetime), lineage.born));
        }
        self.baker.invalidate(Section::Families);
        self.engine.run_errand(Errand::Sowing(Box::new(sowing)))
    }

    /// Does a deed to the particles of its target's name.
    pub(super) fn act_on_particles(&mut self, deed: &Deed) -> Result<()> {
        let named = self.registry.families.iter().filter(|(_, lineage)| Some(&*lineage.body.name) == deed.target());
        for (slot, family) in named.map(|(index, lineage)| (index, lineage.record())).collect::<Vec<_>>() {
            let edit = Edit { slot, speed: family.mass, radius: family.mass_per_cube, ..Edit::default() };
            match *deed {
                Deed::Remove(_) => self.end_family(slot),
                Deed::Impulse(_, value) => self.edit_grains(Edit { kind: EDIT_IMPULSE, value, ..edit })?,
                Deed::SetVelocity(_, value) => self.edit_grains(Edit { kind: EDIT_VELOCITY, value, ..edit })?,
                Deed::Teleport(..) | Deed::SetGoal(..) | Deed::Explode { .. } => {}
            }
        }
        Ok(())
    }

    pub(super) fn edit_grains(&mut self, edit: Edit) -> Result<()> {
        if self.registry.families.is_empty() { Ok(()) } else { self.engine.run_errand(Errand::GrainEdit(edit)) }
    }

    /// Particles and agents as bodies, in no particular order.
    pub(crate) fn grains_as_bodies(&mut self) -> Result<impl Iterator<Item = BodyState> + use<>> {
        Ok(self
            .particles()?
            .into_iter()
            .map(BodyState::from)
            .chain(self.grain_states(true)?.into_iter().map(agent_as_body)))
    }

    /// How many particles and agents have been added, less those that the host knows to be gone.
    #[cfg(feature = "cli")]
    pub(crate) fn grains_born(&self) -> u64 {
        self.registry.families.iter().map(|(_, lineage)| lineage.born - lineage.first_alive).sum()
    }

    pub(crate) fn particle_id(&self, family: u32, serial: u32) -> BodyId {
        self.registry.families.get(family).map_or(BodyId(u64::MAX), |lineage| lineage.id(serial))
    }

    /// The backend must have been waited for.
    pub(super) fn grains(&self) -> Result<Sown<'_>> {
        let count = self.engine.counts().grains as u32;
        Ok((self.engine.read(0, count)?, self.engine.read(0, count)?))
    }

    /// The state of every particle, in id order.
    pub fn particles(&mut self) -> Result<Vec<ParticleState>> {
        self.grain_states(false)
    }

    /// Of the agents, or else of the particles.
    pub(super) fn grain_states(&mut self, agents: bool) -> Result<Vec<ParticleState>> {
        if self.registry.families.iter().all(|(_, lineage)| (lineage.definition.stretch() > 0.0) != agents) {
            return Ok(Vec::new());
        }
        self.wait()?;
        let ((grains, tags), table) = (self.grains()?, self.registry.families.table());
        let (families, origin) = (&self.registry.families, self.origin);
        let state = |(grain, tag): (&Grain, &Tag)| {
            describe(grain, tag, families, &table, origin).filter(|_| table[grain.family as usize].walks() == agents)
        };
        let mut states: Vec<_> = grains.par_iter().zip(&*tags).filter_map(state).collect();
        states.par_sort_unstable_by_key(|state| state.id);
        Ok(states)
    }

    /// How deep each pair of particles that touch overlaps.
    pub(super) fn grain_overlaps(&self) -> Result<Vec<f32>> {
        let (grains, tags) = self.grains()?;
        let links = self.engine.read::<Link>(0, self.engine.counts().links as u32)?;
        let depths = grains.iter().zip(&*tags).enumerate().flat_map(|(index, (grain, tag))| {
            let later = links[tag.link_range()].iter().filter(move |link| link.other as usize > index);
            later.filter_map(|link| {
                let other = &grains[link.other as usize];
                let depth = grain.radius + other.radius - grain.counted(grain.relative_to(other)).length();
                (depth > 0.0 || link.memory[0] != 0).then_some(depth.max(0.0))
            })
        });
        Ok(depths.collect())
    }
}
