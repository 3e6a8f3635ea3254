//! Reading particles back from a backend that has been waited for.

use std::borrow::Cow;

use glam::{DVec3, Quat, Vec3};
use rayon::prelude::*;

use super::families::Families;
use crate::{BodyId, BodyState, Result, backend::Engine, layout::*};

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
}

impl From<ParticleState> for BodyState {
    fn from(ParticleState { id, position, radius, velocity, angular_velocity, mass }: ParticleState) -> Self {
        Self { id, position, rotation: Quat::IDENTITY, velocity, angular_velocity, mass, awake: true, radius }
    }
}

/// An agent is turned about y to face where it wants to go.
pub fn agent_as_body(grain: ParticleState) -> BodyState {
    let rotation = Quat::from_rotation_y(grain.angular_velocity.x.atan2(grain.angular_velocity.z));
    BodyState { rotation, angular_velocity: Vec3::ZERO, ..grain.into() }
}

/// `None` if it has died. `table` is that of the families.
pub fn describe(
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

type Records<'a> = (Cow<'a, [Grain]>, Cow<'a, [Tag]>);

fn records(engine: &Engine) -> Result<Records<'_>> {
    let count = engine.counts().grains as u32;
    Ok((engine.read(0, count)?, engine.read(0, count)?))
}

impl Families {
    /// Whether any family is of agents, or with `false`, of plain particles.
    pub fn has_any(&self, agents: bool) -> bool {
        self.iter().any(|(_, lineage)| (lineage.definition.stretch() > 0.0) == agents)
    }

    /// Of the agents, or with `false` of the plain particles, in id order.
    pub fn states(&self, agents: bool, engine: &Engine, origin: DVec3) -> Result<Vec<ParticleState>> {
        let ((grains, tags), table) = (records(engine)?, self.table());
        let state = |(grain, tag): (&Grain, &Tag)| {
            describe(grain, tag, self, &table, origin).filter(|_| table[grain.family as usize].walks() == agents)
        };
        let mut states: Vec<_> = grains.par_iter().zip(&*tags).filter_map(state).collect();
        states.par_sort_unstable_by_key(|state| state.id);
        Ok(states)
    }
}

/// How deep each pair of particles that touch overlaps.
pub fn overlaps(engine: &Engine) -> Result<Vec<f32>> {
    let (grains, tags) = records(engine)?;
    let links = engine.read::<Link>(0, engine.counts().links as u32)?;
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
