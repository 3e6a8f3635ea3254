//! Gives a new simulation a saved state.

use glam::UVec4;

use super::{
    Gpu, Simulation,
    source::{CONTACT_BLOCK, CONTACT_ROWS},
};
use crate::{Result, backend::State, layout::*};

impl Simulation {
    /// From a state between steps. With `sowing`, grains may be on their way although there are none.
    pub fn restore(gpu: &Gpu, state: &State, sowing: bool) -> Result<Self> {
        let (mut simulation, all) = (Self::new(gpu)?, &state.grains);
        let mut tally = Tally {
            pairs: state.old_pairs.len() as u32,
            links: all.old_links.len() as u32,
            walls: all.old_walls.len() as u32,
            crowded: all.old_grains.iter().filter(|grain| grain.state >> CROWD_SHIFT != 0).count() as u32,
            ..Tally::default()
        };
        // Between steps only the sum counts. The first step finds out how wide its colours are.
        tally.segments[DORMANT as usize] = state.old_contacts.len() as u32;
        let grains = all.old_grains.len() as u32;
        simulation.reserve(state.bodies.len() as u32)?;
        simulation.reserve_grains(grains.max(sowing.into()).into())?;
        simulation.grow(&tally, tally)?;
        (simulation.recent, simulation.recent_grains) = (tally, grains);

        let mut encoder = gpu.encoder();
        if !state.joints.is_empty() {
            simulation.reserve_joints(state.joints.len() as u32)?;
        }
        let buffers = &mut simulation.buffers;
        let plan = Plan { old_pairs: tally.pairs, old_grains: grains, old_walls: tally.walls, ..Plan::default() };
        buffers.write(&mut encoder, "plan", 0, &[plan])?;
        buffers.write(&mut encoder, "bodies", 0, &state.bodies)?;
        buffers.write(&mut encoder, "movers", 0, &state.movers)?;
        buffers.write(&mut encoder, "poses", 0, &state.poses)?;
        buffers.write(&mut encoder, "joints", 0, &state.joints)?;
        buffers.write(&mut encoder, "old_pairs", 0, &state.old_pairs)?;
        buffers.write(&mut encoder, "old_offsets", 0, &state.old_offsets)?;
        buffers.write(&mut encoder, "old_contacts", 0, &in_blocks(&state.old_contacts))?;
        buffers.write(&mut encoder, "old_grains", 0, &all.old_grains)?;
        buffers.write(&mut encoder, "old_tags", 0, &all.old_tags)?;
        buffers.write(&mut encoder, "old_links", 0, &all.old_links)?;
        buffers.write(&mut encoder, "old_walls", 0, &all.old_walls)?;
        gpu.queue().submit([encoder.finish()]);

        simulation.set_geometry(&state.geometry, 0..state.geometry.end())?;
        simulation.dispatch()?;
        gpu.health().map(|()| simulation)
    }
}

/// The reverse of `read_contacts`.
fn in_blocks(contacts: &[Contact]) -> Vec<UVec4> {
    let mut rows = vec![UVec4::ZERO; contacts.len().next_multiple_of(CONTACT_BLOCK) * CONTACT_ROWS];
    for (index, &contact) in contacts.iter().enumerate() {
        let first = index / CONTACT_BLOCK * CONTACT_BLOCK * CONTACT_ROWS + index % CONTACT_BLOCK;
        for (row, words) in bytemuck::cast::<_, [UVec4; CONTACT_ROWS]>(contact).into_iter().enumerate() {
            rows[first + row * CONTACT_BLOCK] = words;
        }
    }
    rows
}
