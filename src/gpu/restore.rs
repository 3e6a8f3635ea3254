//! Gives a new simulation a saved state.

use glam::UVec4;

use super::{
    Gpu, Simulation,
    link::{MANIFOLD_BLOCK, MANIFOLD_ROWS},
};
use crate::{Result, backend::State, layout::*};

impl Simulation {
    /// From a state between steps. With `particle_spawn`, particles may be on their way although there are none.
    pub fn restore(gpu: &Gpu, state: &State, particle_spawn: bool) -> Result<Self> {
        let (mut simulation, all) = (Self::new(gpu)?, &state.particles);
        let packed = Packed::new(&all.old_particles, &all.old_tags, &all.old_neighbours);
        let [crowded, sleepers] = all.crowded_and_asleep().map(|count| count as u32);
        let mut counters = Counters {
            pairs: state.old_pairs.len() as u32,
            neighbours: packed.pairs.len() as u32,
            unrest: 1,
            body_contacts: all.old_body_contacts.len() as u32,
            crowded,
            sleepers,
            ..Counters::default()
        };
        // Between steps only the sum counts. The first step finds out how wide its colours are.
        counters.segments[DORMANT as usize] = state.old_manifolds.len() as u32;
        let particles = all.old_particles.len() as u32;
        simulation.reserve(state.bodies.len() as u32)?;
        simulation.reserve_particles(particles.max(particle_spawn.into()).into())?;
        if all.has_agents {
            simulation.expect_agents()?;
        }
        simulation.grow(&counters, counters)?;
        (simulation.recent, simulation.recent_particles) = (counters, particles);

        let mut encoder = gpu.encoder();
        if !state.joints.is_empty() {
            simulation.reserve_joints(state.joints.len() as u32)?;
        }
        let buffers = &mut simulation.buffers;
        let plan = Plan {
            old_pairs: counters.pairs,
            old_particles: particles,
            old_neighbours: counters.neighbours,
            old_members: all.old_memberships.len() as u32,
            old_body_contacts: counters.body_contacts,
            ..Plan::default()
        };
        buffers.write(&mut encoder, "plan", 0, &[plan])?;
        buffers.write(&mut encoder, "bodies", 0, &state.bodies)?;
        buffers.write(&mut encoder, "motions", 0, &state.motions)?;
        buffers.write(&mut encoder, "poses", 0, &state.poses)?;
        buffers.write(&mut encoder, "joints", 0, &state.joints)?;
        buffers.write(&mut encoder, "old_pairs", 0, &state.old_pairs)?;
        buffers.write(&mut encoder, "old_offsets", 0, &state.old_offsets)?;
        buffers.write(&mut encoder, "old_manifolds", 0, &in_blocks(&state.old_manifolds))?;
        buffers.write(&mut encoder, "old_particles", 0, &packed.particles)?;
        buffers.write(&mut encoder, "old_tags", 0, &packed.tags)?;
        buffers.write(&mut encoder, "old_neighbours", 0, &packed.pairs)?;
        buffers.reserve::<ZoneMembership>("memberships", plan.old_members)?;
        buffers.write(&mut encoder, "old_memberships", 0, &all.old_memberships)?;
        buffers.write(&mut encoder, "old_agents", 0, &all.old_agents)?;
        buffers.write(&mut encoder, "old_body_contacts", 0, &all.old_body_contacts)?;
        if !state.hazards.cells.is_empty() {
            buffers.reserve::<HazardCell>("hazard_cells", state.hazards.cells.len() as u32)?;
            buffers.reserve::<HazardTrack>("hazard_tracks", simulation.slots)?;
            buffers.write(&mut encoder, "hazard_cells", 0, &state.hazards.cells)?;
            buffers.write(&mut encoder, "hazard_tracks", 0, &state.hazards.tracks)?;
        }
        gpu.queue().submit([encoder.finish()]);

        simulation.set_geometry(&state.geometry, 0..state.geometry.end())?;
        simulation.dispatch()?;
        gpu.health().map(|()| simulation)
    }
}

/// The reverse of `read_manifolds`.
fn in_blocks(manifolds: &[Manifold]) -> Vec<UVec4> {
    let mut rows = vec![UVec4::ZERO; manifolds.len().next_multiple_of(MANIFOLD_BLOCK) * MANIFOLD_ROWS];
    for (index, &manifold) in manifolds.iter().enumerate() {
        let first = index / MANIFOLD_BLOCK * MANIFOLD_BLOCK * MANIFOLD_ROWS + index % MANIFOLD_BLOCK;
        for (row, words) in bytemuck::cast::<_, [UVec4; MANIFOLD_ROWS]>(manifold).into_iter().enumerate() {
            rows[first + row * MANIFOLD_BLOCK] = words;
        }
    }
    rows
}
