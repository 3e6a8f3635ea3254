//! How hard the springs between particles are pressed, and how they change with the length of a substep.

use glam::Vec3;

use super::families;
use crate::{backend::State, dynamics::particle_pair::overlap_and_depth, geometry::math::hash, layout::*};

/// Answers `PROBE_LOAD`.
pub fn sample(state: &State, params: &Params) -> Vec<RawHit> {
    let (all, families) = (&state.particles, families(&state.geometry, params));
    let group = |group: u32| {
        let (mut deepest, mut overlaps, mut pressed) = (0.0_f32, 0.0, 0.0);
        for sample in 0..LOAD_SAMPLES {
            let index = hash(hash(params.step).wrapping_add(group * LOAD_SAMPLES + sample)) as usize;
            let index = index.checked_rem(all.old_particles.len())?;
            let a = &all.old_particles[index];
            let pairs = if families[a.family as usize].walks() { 0..0 } else { all.old_tags[index].neighbour_range() };
            for neighbour in &all.old_neighbours[pairs] {
                let b = &all.old_particles[neighbour.other as usize];
                let ((overlap, depth), small) = (overlap_and_depth(a, b, neighbour), a.radius.min(b.radius));
                if depth > 0.0 {
                    (deepest, pressed) = (deepest.max(depth / small), pressed + 1.0);
                    overlaps += overlap.min(depth) / small;
                }
            }
        }
        let point = Vec3::X * overlaps / pressed;
        (pressed > 0.0).then(|| RawHit { slot: NONE, part: group, distance: deepest, point, ..RawHit::default() })
    };
    (0..LOAD_GROUPS).filter_map(group).collect()
}

/// A spring's stiffness goes as 1 / h², so for the same force its depth and its grip go as h². The rest offset makes up
/// the change of depth.
pub fn rescale(state: &mut State, ratio: f32) {
    let all = &mut state.particles;
    for (a, tag) in all.old_particles.iter().zip(&all.old_tags) {
        for neighbour in &mut all.old_neighbours[tag.neighbour_range()] {
            let b = &all.old_particles[neighbour.other as usize];
            let (overlap, depth) = overlap_and_depth(a, b, neighbour);
            if depth > 0.0 {
                let rest = (depth * ratio * ratio - overlap) / (a.radius + b.radius);
                neighbour.set_shares((neighbour.shares() * (ratio * ratio)).with_z(rest), 0.5);
            }
        }
    }
    all.old_body_contacts.iter_mut().for_each(|body_contact| body_contact.normal_impulse *= ratio);
}
