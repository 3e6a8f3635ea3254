//! The host memory that the CPU backend needs, checked before it is needed.

use super::State;
use crate::{Result, dynamics::SolverBody, layout::*, memory};

/// Bytes that a slot and a particle take between steps.
const SLOT: usize = size_of::<(Body, BodyMotion, RenderPose, u32)>();
const PARTICLE: usize = size_of::<(Particle, Tag)>();
/// Bytes that a step adds: for a slot, its own records, its share of a tree, and a few pairs.
const SLOT_IN_STEP: usize = size_of::<(SolverBody, Aabb, Marks, Load, [Node; 4], [(Pair, Pair, Axis); 3])>();
/// For a particle, its sorted copy, its sum of impulses and six pairs, in this step's list and the last's. All grow by
/// doubling.
const PARTICLE_IN_STEP: usize = 2 * (PARTICLE + 48 + 2 * 6 * size_of::<Neighbour>());

impl State {
    /// Makes room for at least this many slots and particles in all, if a step of them would fit too.
    pub fn reserve(&mut self, slots: usize, particles: usize) -> Result<()> {
        let (all, slots) = (&mut self.particles, slots.max(self.bodies.len()));
        let particles = particles.max(all.old_particles.len());
        let (more_slots, more_particles) = (growth(&self.bodies, slots), growth(&all.old_particles, particles));
        if more_slots + more_particles == 0 {
            return Ok(());
        }
        let needs = [
            (more_slots, SLOT),
            (more_particles, PARTICLE),
            (slots.saturating_sub(self.solver_bodies.capacity()), SLOT_IN_STEP),
            (particles.saturating_sub(all.particles.capacity()), PARTICLE_IN_STEP),
        ];
        let what = if more_slots > 0 { "the world's bodies" } else { "the world's particles" };
        memory::ensure(what, needs.iter().map(|&(count, bytes)| count as u64 * bytes as u64).sum())?;
        let (slots, particles) = (self.bodies.capacity() + more_slots, all.old_particles.capacity() + more_particles);
        grow_to(&mut self.bodies, slots);
        grow_to(&mut self.motions, slots);
        grow_to(&mut self.poses, slots);
        grow_to(&mut all.old_particles, particles);
        grow_to(&mut all.old_tags, particles);
        Ok(())
    }

    /// Checks that the contacts that a step has just counted will fit. It has changed no body's pose by then.
    pub fn check_room_for_contacts(&self) -> Result<()> {
        // The next step needs the other list to hold as many.
        let count = self.segments[DORMANT as usize].end;
        let more = growth(&self.manifolds, count) + count.saturating_sub(self.old_manifolds.capacity());
        memory::ensure("the world's contacts", more as u64 * size_of::<(Manifold, usize)>() as u64)
    }
}

/// By how much a list's capacity grows to hold `count`. It at least doubles, as it does by itself.
fn growth<T>(list: &Vec<T>, count: usize) -> usize {
    if count > list.capacity() { (count - list.capacity()).max(list.capacity()) } else { 0 }
}

fn grow_to<T>(list: &mut Vec<T>, capacity: usize) {
    list.reserve_exact(capacity.saturating_sub(list.len()));
}
