//! Reads a world's buffers back from the GPU.

use std::sync::Arc;

use bytemuck::Pod;
use glam::UVec4;

use super::{
    Simulation,
    link::{MANIFOLD_BLOCK, MANIFOLD_ROWS},
};
use crate::{Result, backend::State, layout::*};

impl Simulation {
    pub fn read<T: Pod>(&self, name: &str, first: u32, count: u32) -> Result<Vec<T>> {
        self.buffers.read(name, first, count)
    }

    /// As `read`, without waiting: `count` records, or with `None`, one for each particle.
    #[cfg(feature = "cli")]
    pub fn fetch<T: Pod + Default>(&mut self, name: &'static str, count: Option<u32>) -> Fetched<T> {
        let fetched = Fetched::default();
        let (record_bytes, delivery) = (size_of::<T>(), fetched.delivery.clone());
        self.jobs
            .push_back(super::Job { work: super::Work::Fetch { name, record_bytes, count, delivery }, readback: None });
        fetched
    }

    pub fn read_manifolds(&self, name: &str, count: u32) -> Result<Vec<Manifold>> {
        let rows: Vec<UVec4> =
            self.read(name, 0, count.next_multiple_of(MANIFOLD_BLOCK as u32) * MANIFOLD_ROWS as u32)?;
        let manifold = |index: usize| {
            let first = index / MANIFOLD_BLOCK * MANIFOLD_BLOCK * MANIFOLD_ROWS + index % MANIFOLD_BLOCK;
            bytemuck::cast::<[UVec4; MANIFOLD_ROWS], _>(std::array::from_fn(|row| rows[first + row * MANIFOLD_BLOCK]))
        };
        Ok((0..count as usize).map(manifold).collect())
    }

    /// Brings `state` up to date with what `stage` wrote; with `None`, with all that a step starts from.
    pub fn download(
        &self,
        state: &mut State,
        stage: Option<Stage>,
        params: &Params,
        geometry: &Arc<Geometry>,
    ) -> Result<()> {
        let (plan, slots) = (self.read::<Plan>("plan", 0, 1)?[0], params.slots);
        let manifolds = plan.segments[DORMANT as usize].y;
        match stage {
            None => {
                *state = State { geometry: geometry.clone(), ..State::default() };
                state.old_pairs = self.read("old_pairs", 0, plan.old_pairs)?;
                state.old_offsets = self.read("old_offsets", 0, slots + 1)?;
                let all = &mut state.particles;
                (all.old_particles, all.old_tags) =
                    (self.read("old_particles", 0, plan.old_particles)?, self.read("old_tags", 0, plan.old_particles)?);
                (all.old_neighbours, all.old_body_contacts) = (
                    self.read("old_neighbours", 0, self.recent.neighbours)?,
                    self.read("old_body_contacts", 0, plan.old_body_contacts)?,
                );
                // Slots that are new in this step have no old offsets.
                state.old_offsets.iter_mut().fold(0, |last, offset| {
                    *offset = last.max(*offset);
                    *offset
                });
                state.old_manifolds = self.read_manifolds("old_manifolds", self.recent.segments.iter().sum())?;
            }
            Some(Stage::Aabbs) => state.aabbs = self.read("aabbs", 0, slots)?,
            Some(Stage::Broadphase) => state.offsets = self.read("offsets", 0, slots + 1)?,
            Some(Stage::Narrowphase | Stage::Seams) => state.axes = self.read("axes", 0, plan.pairs)?,
            Some(Stage::Forces) => state.loads = self.read("loads", 0, slots)?,
            Some(Stage::Colours) => state.segments = plan.segments.map(|range| range.x as usize..range.y as usize),
            Some(Stage::Manifolds) => state.manifolds = self.read_manifolds("manifolds", manifolds)?,
            Some(Stage::Solve) => {
                (state.pairs, state.axes) = (self.read("pairs", 0, plan.pairs)?, self.read("axes", 0, plan.pairs)?);
                state.manifolds = self.read_manifolds("manifolds", manifolds)?;
                state.particles.neighbours = self.read("neighbours", 0, state.particles.neighbours.len() as u32)?;
                state.particles.body_contacts = self.read("body_contacts", 0, plan.body_contacts)?;
            }
            Some(Stage::Events) => {
                state.events = self.read("events", 0, self.read::<Counters>("counters", 0, 1)?[0].events)?
            }
            Some(Stage::ParticleNeighbours) => {
                state.particles.neighbours =
                    self.read("neighbours", 0, self.read::<Counters>("counters", 0, 1)?[0].neighbours)?
            }
            Some(Stage::ParticleBodyContacts) => {
                state.particles.body_contacts = self.read("body_contacts", 0, plan.body_contacts)?;
                state.particles.shares = self
                    .read::<ImpulseSum>("impulse_sums", 0, slots)?
                    .iter()
                    .map(|impulse_sum| impulse_sum.shares)
                    .collect();
            }
            Some(Stage::ParticleExternalForces) if params.zone_tree != NONE => {
                state.particles.external_forces = self.read("external_forces", 0, plan.particles)?
            }
            Some(
                Stage::ParticleExternalForces | Stage::ParticleSort | Stage::ParticleSteer | Stage::ParticleScatter,
            ) => {}
            Some(Stage::Steer | Stage::Wake | Stage::Rebound | Stage::Advance) => {}
        }
        if matches!(
            stage,
            Some(
                Stage::ParticleSort
                    | Stage::ParticleNeighbours
                    | Stage::ParticleSteer
                    | Stage::ParticleBodyContacts
                    | Stage::Solve
                    | Stage::ParticleScatter
            )
        ) {
            (state.particles.particles, state.particles.tags) =
                (self.read("particles", 0, plan.particles)?, self.read("tags", 0, plan.particles)?);
        }
        if matches!(stage, None | Some(Stage::Steer | Stage::Solve | Stage::Rebound | Stage::Advance)) {
            state.bodies = self.read("bodies", 0, slots)?;
            state.motions = self.read("motions", 0, slots)?;
            state.poses = self.read("poses", 0, slots)?;
            state.joints = self.read("joints", 0, params.joints)?;
        } else {
            state.marks = self.read("marks", 0, slots)?;
            state.pairs = self.read("pairs", 0, plan.pairs)?;
        }
        Ok(())
    }
}
