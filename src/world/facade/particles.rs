//! Particles and emitters.

use glam::DVec3;

use crate::{
    BodyId, BodyState, Emitter, EmitterId, ParticleState, Particles, ParticlesId, Result, World,
    world::particles::agent_as_body,
};

impl World {
    /// Adds a set of particles. The backend makes them itself, so this takes no longer for a million than for one.
    pub fn spawn_particles(&mut self, particles: Particles) -> Result<ParticlesId> {
        self.particles.spawn(particles, &mut self.context, &mut self.engine)
    }

    /// Removes what is left of a set of particles. The id is stale once all are gone.
    pub fn remove_particles(&mut self, id: ParticlesId) -> Result<()> {
        self.particles.remove(id)
    }

    /// The state of every particle, in id order.
    pub fn particles(&mut self) -> Result<Vec<ParticleState>> {
        self.particle_states(false)
    }

    /// Adds an emitter. It goes by itself once it has stopped for good.
    pub fn add_emitter(&mut self, emitter: Emitter) -> Result<EmitterId> {
        emitter.validate()?;
        self.bodies.check_targets(&emitter.body().guidance, emitter.body().check(), &[&*emitter.body().name].into())?;
        self.emitters.add(emitter, &mut self.particles, &mut self.context, &mut self.engine)
    }

    /// Moves an emitter's centre.
    pub fn move_emitter(&mut self, id: EmitterId, position: impl Into<DVec3>) -> Result<()> {
        self.emitters.set_position(id, position.into())
    }

    /// Removes an emitter. What it has emitted lives on.
    pub fn remove_emitter(&mut self, id: EmitterId) -> Result<()> {
        self.emitters.remove(id, &mut self.particles)
    }

    /// The emitters of this name, oldest first.
    pub fn emitters_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = EmitterId> + 'a {
        self.emitters.named(name)
    }

    /// Of the agents, or else of the particles.
    pub(super) fn particle_states(&mut self, agents: bool) -> Result<Vec<ParticleState>> {
        if !self.particles.has_any(agents) {
            return Ok(Vec::new());
        }
        self.wait()?;
        self.particles.states(agents, &self.engine, self.context.origin)
    }

    /// Particles and agents as bodies, in no particular order.
    pub(crate) fn particles_as_bodies(&mut self) -> Result<impl Iterator<Item = BodyState> + use<>> {
        Ok(self
            .particles()?
            .into_iter()
            .map(BodyState::from)
            .chain(self.particle_states(true)?.into_iter().map(agent_as_body)))
    }

    /// How many particles and agents have been added, less those that the host knows to be gone.
    #[cfg(feature = "cli")]
    pub(crate) fn particles_born(&self) -> u64 {
        self.particles.iter().map(|(_, lineage)| lineage.born - lineage.first_alive).sum()
    }

    pub(crate) fn particle_id(&self, family: u32, serial: u32) -> BodyId {
        self.particles.get(family).map_or(BodyId(u64::MAX), |lineage| lineage.id(serial))
    }
}
