//! The buffers of a world, in host memory.

use std::{ops::Range, sync::Arc};

use super::ParticleBuffers;
use crate::{cpu, dynamics::SolverBody, layout::*};

/// The CPU backend works on one of these. The GPU's buffers are read into one, and filled from one.
#[derive(Clone, Default)]
pub struct State {
    pub geometry: Arc<Geometry>,
    pub bodies: Vec<Body>,
    pub motions: Vec<BodyMotion>,
    pub solver_bodies: Vec<SolverBody>,
    pub poses: Vec<RenderPose>,
    pub aabbs: Vec<Aabb>,
    pub marks: Vec<Marks>,
    pub loads: Vec<Load>,
    pub pairs: Vec<Pair>,
    pub old_pairs: Vec<Pair>,
    /// Where each slot's pairs start, and one more for the end.
    pub offsets: Vec<u32>,
    pub old_offsets: Vec<u32>,
    pub axes: Vec<Axis>,
    pub manifolds: Vec<Manifold>,
    pub old_manifolds: Vec<Manifold>,
    /// The contacts of each colour, then the overflow contacts, then the dormant.
    pub segments: [Range<usize>; DORMANT as usize + 1],
    pub joints: Vec<Joint>,
    pub events: Vec<RawEvent>,
    /// These three are the CPU's own. Its stages go through what is live, and its lists of pairs lack what is parked.
    pub live: cpu::Live,
    pub parking: cpu::Parking,
    pub work: cpu::Workspace,
    pub own_force: Option<crate::Force>,
    pub particles: ParticleBuffers,
    /// Two for each gauged thing: an impulse and an angular impulse over this step.
    pub gauge_sums: Vec<[glam::DVec3; 2]>,
    pub hazards: HazardBuffers,
}

/// Both are empty in a world that has never had a hazard map.
#[derive(Clone, Default)]
pub struct HazardBuffers {
    pub cells: Vec<HazardCell>,
    /// By slot.
    pub tracks: Vec<HazardTrack>,
}

impl State {
    /// Makes this step's pairs and contacts the old ones.
    pub fn end_step(&mut self) {
        std::mem::swap(&mut self.pairs, &mut self.old_pairs);
        std::mem::swap(&mut self.offsets, &mut self.old_offsets);
        std::mem::swap(&mut self.manifolds, &mut self.old_manifolds);
        self.particles.end_step();
    }

    pub fn bytes(&self) -> u64 {
        let per_slot = size_of::<(Body, BodyMotion, SolverBody, RenderPose, Aabb, Marks, Load, [u32; 2])>();
        let per_pair = size_of::<([Pair; 2], Axis)>();
        let lists = self.bodies.len() * per_slot + self.old_pairs.len() * per_pair;
        (lists
            + self.parking.store.pairs * size_of::<(Pair, Manifold)>()
            + self.particles.bytes()
            + size_of_val(&*self.joints)
            + size_of_val(&*self.hazards.cells)
            + size_of_val(&*self.hazards.tracks)
            + 2 * size_of_val(&*self.old_manifolds)
            + size_of_val(&*self.geometry.rows)) as u64
    }
}
