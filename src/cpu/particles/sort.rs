//! Drops the dead particles, and sorts the rest by cell. The GPU counts them into hashed buckets.

use glam::IVec3;
use rayon::prelude::*;

use super::{cell_at, cell_size, families, is_within_fence, level_for, midway, sleep};
use crate::{
    backend::{ParticleBuffers, State},
    cpu::MIN_TASK,
    layout::*,
    portable::Cubed,
};

/// Orders cells by level, then z, y and x.
pub(super) fn cell_key(level: u32, cell: IVec3) -> u64 {
    let cell = (cell.clamp(IVec3::splat(-1 << 19), IVec3::splat((1 << 19) - 1)) + (1 << 19)).as_u64vec3();
    u64::from(level) << 60 | cell.z << 40 | cell.y << 20 | cell.x
}

pub(super) fn cell_of(particle: &Particle, tag: &Tag, level: u32, params: &Params) -> IVec3 {
    cell_at(midway(particle, tag, params), level, params)
}

pub fn run(state: &mut State, params: &Params) {
    state.particles.rest = sleep::may_rest(state, params);
    if state.particles.rest {
        return;
    }
    let families = families(&state.geometry, params);
    let ParticleBuffers { particles, tags, old_particles, old_tags, .. } = &mut state.particles;
    let cell_entry = |(was, (particle, tag)): (usize, (&Particle, &Tag))| {
        let family = &families[particle.family as usize];
        let lives = family.lives(particle, tag) && is_within_fence(particle.centre(tag), params);
        let near = midway(particle, tag, params).abs().max_element()
            < FARTHEST_CELL * if family.walks() { AGENT_CELL } else { params.particle_cell };
        let level = level_for(particle, family, params);
        let key = if family.collides != 0 && near {
            cell_key(level, cell_of(particle, tag, level, params))
        } else {
            u64::MAX
        };
        lives.then_some((key, particle.family, tag.serial, was as u32))
    };
    let mut cell_grid: Vec<(u64, u32, u32, u32)> =
        old_particles.par_iter().zip(&*old_tags).enumerate().with_min_len(MIN_TASK).filter_map(cell_entry).collect();
    cell_grid.par_sort();

    // From here on an entry's key is the bits that its cell gives its state.
    cell_grid.par_chunk_by_mut(|a, b| a.0 == b.0).for_each(|cell| {
        let level = (cell[0].0 >> 60) as u32;
        let volume =
            || cell.iter().map(|cell_entry| 4.19 * old_particles[cell_entry.3 as usize].radius.cubed()).sum::<f32>();
        let crowded = || CROWDED * cell_size(level, params).cubed() < volume() || cell.len() > OVERFULL as usize;
        let place = match level {
            LOOSE.. => LOOSE,
            _ if crowded() => LOOSE | cell.len().ilog2() << CROWD_SHIFT,
            _ => level,
        };
        cell.iter_mut().for_each(|cell_entry| cell_entry.0 = place.into());
    });
    let records = |&(place, _, serial, was): &(u64, u32, u32, u32)| {
        let (particle, tag) = (old_particles[was as usize], &old_tags[was as usize]);
        let anchor = (tag.anchor + (particle.position.wrapping_sub(tag.anchor << 24) >> 24_u32))
            .clamp(IVec3::splat(-FARTHEST_TILE), IVec3::splat(FARTHEST_TILE));
        let state = place as u32 | particle.state & ((1 << CROWD_SHIFT) - 1) & !LEVEL_MASK;
        (Particle { state, ..particle }, Tag { anchor, serial, body_contacts: NONE, was, ..Tag::default() })
    };
    cell_grid.par_iter().with_min_len(MIN_TASK).map(records).unzip_into_vecs(particles, tags);
}
