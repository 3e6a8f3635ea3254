//! Reading particles back from a backend that has been waited for.

use glam::{DVec3, Quat, Vec3};
use rayon::prelude::*;

use super::families::Families;
use crate::{
    BodyId, BodyState, Result,
    backend::{Engine, ParticleBuffers},
    dynamics::particle_pair::overlap_and_depth,
    layout::*,
    portable::rotation_about,
};

/// A particle at one instant.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ParticleState {
    /// Which particle. [`World::name`](crate::World::name) takes it; edits are for bodies alone.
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
    /// False while it sleeps.
    pub awake: bool,
}

impl From<ParticleState> for BodyState {
    fn from(ParticleState { id, position, radius, velocity, angular_velocity, mass, awake }: ParticleState) -> Self {
        Self { id, position, rotation: Quat::IDENTITY, velocity, angular_velocity, mass, awake, radius }
    }
}

/// An agent is turned about y to face where it wants to go.
pub fn agent_as_body(particle: ParticleState) -> BodyState {
    let rotation = rotation_about(Vec3::Y, libm::atan2f(particle.angular_velocity.x, particle.angular_velocity.z));
    BodyState { rotation, angular_velocity: Vec3::ZERO, ..particle.into() }
}

/// `None` if it has died. `table` is that of the families.
pub fn describe(
    particle: &Particle,
    tag: &Tag,
    families: &Families,
    table: &[Family],
    origin: DVec3,
) -> Option<ParticleState> {
    let family = table.get(particle.family as usize).filter(|family| family.lives(particle, tag))?;
    let offset = particle.position.wrapping_sub(tag.anchor << 24).as_dvec3() / f64::from(TICKS);
    Some(ParticleState {
        id: families.get(particle.family)?.id(tag.serial),
        position: origin + tag.anchor.as_dvec3() + offset,
        radius: particle.radius,
        velocity: particle.velocity,
        angular_velocity: particle.spin,
        mass: family.mass_of(particle.radius),
        awake: !particle.is_asleep(),
    })
}

impl Families {
    /// Whether any family is of agents, or with `false`, of plain particles.
    pub fn has_any(&self, agents: bool) -> bool {
        self.iter().any(|(_, lineage)| (lineage.definition.stretch() > 0.0) == agents)
    }

    /// Of the agents, or with `false` of the plain particles, in id order.
    pub fn states(&self, agents: bool, all: &ParticleBuffers, origin: DVec3) -> Vec<ParticleState> {
        let table = self.table();
        let state = |(particle, tag): (&Particle, &Tag)| {
            describe(particle, tag, self, &table, origin).filter(|_| table[particle.family as usize].walks() == agents)
        };
        let mut states: Vec<_> = all.old_particles.par_iter().zip(&all.old_tags).filter_map(state).collect();
        states.par_sort_unstable_by_key(|state| state.id);
        states
    }
}

/// How deep each pair of particles that touch overlaps.
pub async fn overlaps(engine: &Engine) -> Result<Vec<f32>> {
    let all = engine.particles(true).await?;
    let depths = all.old_pairs().filter_map(|(index, neighbour)| {
        let (overlap, depth) =
            overlap_and_depth(&all.old_particles[index], &all.old_particles[neighbour.other as usize], neighbour);
        (overlap > 0.0 || depth > 0.0).then_some(overlap.max(0.0))
    });
    Ok(depths.collect())
}
