//! Reads a world's buffers back from the GPU.

use std::sync::Arc;

use bytemuck::Pod;
use glam::UVec4;

use super::{
    Simulation,
    link::{MANIFOLD_BLOCK, MANIFOLD_ROWS},
};
use crate::{
    Result,
    backend::{ParticleBuffers, State},
    layout::*,
};

impl Simulation {
    pub async fn read<T: Pod>(&self, name: &str, first: u32, count: u32) -> Result<Vec<T>> {
        self.buffers.read(name, first, count).await
    }

    /// As `read`, without waiting: the records that are `in_use` by then, and `count` at most.
    #[cfg(any(feature = "cli", feature = "viewer"))]
    pub fn fetch<T: Pod + Default>(&mut self, name: &'static str, count: u32, in_use: fn(&Plan) -> u32) -> Fetched<T> {
        let fetched = Fetched::default();
        let (record_bytes, delivery) = (size_of::<T>(), fetched.delivery.clone());
        let work = super::Work::Fetch { name, record_bytes, count, in_use, delivery };
        self.jobs.push_back(super::Job { work, readback: None });
        fetched
    }

    #[cfg(any(feature = "cli", feature = "viewer"))]
    pub fn fetch_particles(&mut self, with_contacts: bool) -> crate::backend::FetchedParticles {
        let (pairs, body_contacts) = match with_contacts {
            true => (
                self.fetch("old_neighbours", u32::MAX, |plan| plan.old_neighbours),
                self.fetch("old_body_contacts", u32::MAX, |plan| plan.old_body_contacts),
            ),
            false => Default::default(),
        };
        let tags = self.fetch("old_tags", u32::MAX, |plan| Packed::tag_rows(plan.old_particles));
        let particles = self.fetch("old_particles", u32::MAX, |plan| plan.old_particles);
        crate::backend::FetchedParticles::Device(pairs, body_contacts, tags, particles)
    }

    /// From the buffers whose names have this prefix.
    async fn read_packed(&self, prefix: &str, particles: u32, pairs: u32) -> Result<Packed> {
        Ok(Packed {
            particles: self.read(&format!("{prefix}particles"), 0, particles).await?,
            tags: self.read(&format!("{prefix}tags"), 0, Packed::tag_rows(particles)).await?,
            pairs: self.read(&format!("{prefix}neighbours"), 0, pairs).await?,
        })
    }

    pub async fn read_old_particles(&self, with_contacts: bool) -> Result<ParticleBuffers> {
        let Counters { neighbours, body_contacts, .. } = if with_contacts { self.recent } else { Counters::default() };
        let packed = self.read_packed("old_", self.recent_particles, neighbours).await?;
        Ok(ParticleBuffers::of(&packed, self.read("old_body_contacts", 0, body_contacts).await?))
    }

    /// This step's particles, as `stage` has left them.
    async fn read_particles(&self, all: &mut ParticleBuffers, stage: Stage, plan: &Plan) -> Result<()> {
        let pairs = self.read::<Counters>("counters", 0, 1).await?[0].neighbours;
        (all.particles, all.tags, all.neighbours) = self.read_packed("", plan.particles, pairs).await?.unpack();
        let work = self.read::<ParticleWork>("work", 0, plan.particles.div_ceil(PARTICLE_BLOCK)).await?;
        for (index, tag) in all.tags.iter_mut().enumerate() {
            work[index / PARTICLE_BLOCK as usize].add_to(index % PARTICLE_BLOCK as usize, tag);
            if stage < Stage::ParticleBodyContacts {
                tag.body_contacts = NONE;
            }
        }
        all.rest = plan.resting != 0;
        all.body_contacts = self.read("body_contacts", 0, plan.body_contacts).await?;
        Ok(())
    }

    pub async fn read_manifolds(&self, name: &str, count: u32) -> Result<Vec<Manifold>> {
        let rows: Vec<UVec4> =
            self.read(name, 0, count.next_multiple_of(MANIFOLD_BLOCK as u32) * MANIFOLD_ROWS as u32).await?;
        let manifold = |index: usize| {
            let first = index / MANIFOLD_BLOCK * MANIFOLD_BLOCK * MANIFOLD_ROWS + index % MANIFOLD_BLOCK;
            bytemuck::cast::<[UVec4; MANIFOLD_ROWS], _>(std::array::from_fn(|row| rows[first + row * MANIFOLD_BLOCK]))
        };
        Ok((0..count as usize).map(manifold).collect())
    }

    /// Brings `state` up to date with what `stage` wrote; with `None`, with all that a step starts from.
    pub async fn download(
        &self,
        state: &mut State,
        stage: Option<Stage>,
        params: &Params,
        geometry: &Arc<Geometry>,
    ) -> Result<()> {
        let (plan, slots) = (self.read::<Plan>("plan", 0, 1).await?[0], params.slots);
        let manifolds = plan.segments[DORMANT as usize].y;
        match stage {
            None => {
                *state = State { geometry: geometry.clone(), ..State::default() };
                state.old_pairs = self.read("old_pairs", 0, plan.old_pairs).await?;
                state.old_offsets = self.read("old_offsets", 0, slots + 1).await?;
                state.particles = self.read_old_particles(true).await?;
                state.particles.has_agents = self.capacities.agents != 0;
                state.particles.old_agents =
                    self.read("old_agents", 0, self.capacities.agents * self.recent_particles).await?;
                if plan.old_members > 0 {
                    state.particles.old_memberships = self.read("old_memberships", 0, plan.old_members).await?;
                }
                // Slots that are new in this step have no old offsets.
                state.old_offsets.iter_mut().fold(0, |last, offset| {
                    *offset = last.max(*offset);
                    *offset
                });
                state.old_manifolds = self.read_manifolds("old_manifolds", self.recent.segments.iter().sum()).await?;
            }
            Some(Stage::Aabbs) => state.aabbs = self.read("aabbs", 0, slots).await?,
            Some(Stage::Broadphase) => state.offsets = self.read("offsets", 0, slots + 1).await?,
            Some(Stage::Narrowphase | Stage::Seams) => state.axes = self.read("axes", 0, plan.pairs).await?,
            Some(Stage::Forces) => state.loads = self.read("loads", 0, slots).await?,
            Some(Stage::Colours) => state.segments = plan.segments.map(|range| range.x as usize..range.y as usize),
            Some(Stage::Manifolds) => state.manifolds = self.read_manifolds("manifolds", manifolds).await?,
            Some(Stage::Solve) => {
                if params.has(WITH_BODIES) {
                    state.axes = self.read("axes", 0, plan.pairs).await?;
                    state.pairs = self.read("pairs", 0, plan.pairs).await?;
                    state.manifolds = self.read_manifolds("manifolds", manifolds).await?;
                }
                let sums = self.read::<GaugeSum>("gauge_sums", 0, 2 * params.gauged).await?;
                state.gauge_sums = sums.iter().map(GaugeSum::vectors).collect();
            }
            Some(Stage::Events) => {
                state.events = self.read("events", 0, self.read::<Counters>("counters", 0, 1).await?[0].events).await?
            }
            Some(Stage::ParticleBodyContacts) => {
                let sums = self.read::<ImpulseSum>("impulse_sums", 0, slots).await?;
                state.particles.shares = sums.iter().map(|impulse_sum| impulse_sum.shares).collect();
            }
            Some(Stage::ParticleExternalForces) if params.zone_tree != NONE => {
                state.particles.external_forces = self.read("external_forces", 0, plan.particles).await?
            }
            Some(Stage::ParticleExternalForces | Stage::ParticleSort | Stage::ParticleNeighbours) => {}
            Some(Stage::ParticleSteer) => state.particles.agents = self.read("agents", 0, plan.particles).await?,
            Some(Stage::ParticleScatter) => {}
            Some(Stage::Steer | Stage::Wake | Stage::Rebound | Stage::Advance | Stage::Hazards) => {}
        }
        if params.has(WITH_HAZARDS) && matches!(stage, None | Some(Stage::Hazards)) {
            state.hazards.cells = self.read("hazard_cells", 0, params.hazard_cells).await?;
            let tracks = slots.min(self.buffers.length::<HazardTrack>("hazard_tracks"));
            state.hazards.tracks = self.read("hazard_tracks", 0, tracks).await?;
            state.hazards.tracks.resize(slots as usize, HazardTrack::default());
        }
        if let Some(stage) = stage.filter(|stage| stage.has_particles() && params.has(WITH_PARTICLES)) {
            self.read_particles(&mut state.particles, stage, &plan).await?;
        }
        if matches!(stage, None | Some(Stage::Steer | Stage::Solve | Stage::Rebound | Stage::Advance)) {
            state.bodies = self.read("bodies", 0, slots).await?;
            state.motions = self.read("motions", 0, slots).await?;
            state.poses = self.read("poses", 0, slots).await?;
            state.joints = self.read("joints", 0, params.joints).await?;
        } else {
            state.marks = self.read("marks", 0, slots).await?;
            state.pairs = self.read("pairs", 0, plan.pairs).await?;
        }
        Ok(())
    }
}
