//! Particles and emitters.

use glam::DVec3;

use crate::{
    BodyId, BodyState, Emitter, EmitterId, ParticleState, ParticleStress, Particles, ParticlesId, Result, World,
    blocking::block_on,
    layout::Particle,
    world::particles::{self, agent_as_body},
};

impl World {
    /// Adds a set of particles. The backend makes those of a grid itself, so a million take no longer than one.
    pub fn spawn_particles(&mut self, particles: Particles) -> Result<ParticlesId> {
        self.particles.spawn(particles, &mut self.context, &mut self.engine)
    }

    /// Removes what is left of a set of particles. The id is stale once all are gone.
    pub fn remove_particles(&mut self, id: ParticlesId) -> Result<()> {
        self.particles.remove(id)
    }

    /// The state of every particle, in id order.
    pub fn particles(&mut self) -> Result<Vec<ParticleState>> {
        block_on(self.particles_async())
    }

    /// The [twin](crate#in-a-browser) of [`particles`](Self::particles).
    pub async fn particles_async(&mut self) -> Result<Vec<ParticleState>> {
        self.particle_states(false).await
    }

    /// What presses on every particle, in id order.
    pub fn particle_stresses(&mut self) -> Result<Vec<ParticleStress>> {
        block_on(self.particle_stresses_async())
    }

    /// The [twin](crate#in-a-browser) of [`particle_stresses`](Self::particle_stresses).
    pub async fn particle_stresses_async(&mut self) -> Result<Vec<ParticleStress>> {
        self.wait_async().await?;
        let (all, table) = (self.engine.particles(true).await?, self.particles.table());
        let loads = particles::stresses(&all, &table, self.context.scale.substep);
        let stress = |((particle, tag), (contacts, pressure)): ((&Particle, _), _)| {
            let state = particles::describe(particle, tag, &self.particles, &table, self.context.origin)?;
            (!table[particle.family as usize].walks()).then_some(ParticleStress { id: state.id, contacts, pressure })
        };
        let mut stresses: Vec<_> = all.old_particles.iter().zip(&all.old_tags).zip(loads).filter_map(stress).collect();
        stresses.sort_unstable_by_key(|stress| stress.id);
        Ok(stresses)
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

    /// Sets how many things an emitter makes in a second. At zero it waits to be given another rate.
    pub fn set_emitter_rate(&mut self, id: EmitterId, per_second: f64) -> Result<()> {
        self.emitters.set_rate(id, per_second, &self.context)
    }

    /// Aims an emitter: sets the velocity that it gives, in m/s.
    pub fn set_emitter_velocity(&mut self, id: EmitterId, velocity: impl Into<glam::Vec3>) -> Result<()> {
        self.emitters.set_velocity(id, velocity.into())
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
    pub(super) async fn particle_states(&mut self, agents: bool) -> Result<Vec<ParticleState>> {
        if !self.particles.has_any(agents) {
            return Ok(Vec::new());
        }
        self.wait_async().await?;
        let all = self.engine.particles(false).await?;
        let states = || self.particles.states(agents, &all, self.context.origin);
        Ok(self.pool.as_ref().map_or_else(states, |pool| pool.install(states)))
    }

    /// Particles and agents as bodies, in no particular order.
    pub(crate) async fn particles_as_bodies(&mut self) -> Result<impl Iterator<Item = BodyState> + use<>> {
        Ok(self
            .particles_async()
            .await?
            .into_iter()
            .map(BodyState::from)
            .chain(self.particle_states(true).await?.into_iter().map(agent_as_body)))
    }

    /// How many particles and agents have been added, less those that the host knows to be gone.
    #[cfg(any(feature = "cli", feature = "viewer"))]
    pub(crate) fn particles_born(&self) -> u64 {
        self.particles.iter().map(|(_, lineage)| lineage.born - lineage.first_alive).sum()
    }

    pub(crate) fn particle_id(&self, family: u32, serial: u32) -> BodyId {
        self.particles.id_at(self.context.steps, family, serial)
    }
}
