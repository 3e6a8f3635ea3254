//! Drops the dead grains, and sorts the rest by cell. The GPU counts them into hashed buckets.

use glam::IVec3;
use rayon::prelude::*;

use super::{cell_size, families, level_for, midway};
use crate::{
    backend::{Grains, State},
    cpu::GRAIN,
    layout::*,
};

/// Orders cells by level, then z, y and x.
pub(super) fn cell_key(level: u32, cell: IVec3) -> u64 {
    let [x, y, z] = cell.to_array().map(|along| (along + (1 << 19)).clamp(0, (1 << 20) - 1) as u64);
    u64::from(level) << 60 | z << 40 | y << 20 | x
}

pub(super) fn cell_of(grain: &Grain, tag: &Tag, level: u32, params: &Params) -> IVec3 {
    let cell = (midway(grain, tag, params) / cell_size(level, params)).floor().as_ivec3();
    if level == AGENTS { cell.with_y(0) } else { cell }
}

pub fn run(state: &mut State, params: &Params) {
    let families = families(&state.geometry, params);
    let Grains { grains, tags, old_grains, old_tags, .. } = &mut state.grains;
    let seat = |(was, (grain, tag)): (usize, (&Grain, &Tag))| {
        let (family, position) = (&families[grain.family as usize], tag.anchor.as_vec3() + grain.offset(tag));
        let lives = family.lives(grain, tag)
            && position.cmpge(params.fence_low).all()
            && position.cmple(params.fence_high).all();
        let near = midway(grain, tag, params).abs().max_element()
            < FARTHEST_CELL * if family.walks() { AGENT_CELL } else { params.grain_cell };
        let level = level_for(grain, family, params);
        let key =
            if family.collides != 0 && near { cell_key(level, cell_of(grain, tag, level, params)) } else { u64::MAX };
        lives.then_some((key, grain.family, tag.serial, was as u32))
    };
    let mut seats: Vec<(u64, u32, u32, u32)> =
        old_grains.par_iter().zip(&*old_tags).enumerate().with_min_len(GRAIN).filter_map(seat).collect();
    seats.par_sort();

    grains.clear();
    tags.clear();
    for cell in seats.chunk_by(|a, b| a.0 == b.0) {
        let (level, members) = ((cell[0].0 >> 60) as u32, || cell.iter().map(|seat| seat.3 as usize));
        let volume: f32 = members().map(|was| 4.19 * old_grains[was].radius.powi(3)).sum();
        let crowded = || volume > CROWDED * cell_size(level, params).powi(3) || cell.len() > OVERFULL as usize;
        let place = match level {
            LOOSE.. => LOOSE << LEVEL_SHIFT,
            _ if crowded() => LOOSE << LEVEL_SHIFT | cell.len().ilog2() << CROWD_SHIFT,
            _ => level << LEVEL_SHIFT,
        };
        for was in members() {
            let (grain, tag) = (old_grains[was], old_tags[was]);
            let anchor = (tag.anchor + (grain.position.wrapping_sub(tag.anchor << 24) >> 24_u32))
                .clamp(IVec3::splat(-FARTHEST_TILE), IVec3::splat(FARTHEST_TILE));
            grains.push(Grain { state: place | grain.touches() << TOUCHES_SHIFT, ..grain });
            tags.push(Tag { anchor, serial: tag.serial, walls: NONE, was: was as u32, ..Tag::default() });
        }
    }
}
