//! Spreads the particles of an impossibly crowded cell over the room that they need, and then keeps every particle
//! from crossing a fixed or kinematic face. Last, it puts those that have been still to sleep.

use glam::Vec3;
use rayon::prelude::*;

use super::{cell_size, families, in_cube, level_for, round_seed, sleep};
use crate::{
    backend::State,
    cpu::{
        MIN_TASK,
        guard::{Guard, Path},
    },
    geometry::math::hash,
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    let mut particles = std::mem::take(&mut state.particles.particles);
    let (guard, families) = (Guard::new(state, params), families(&state.geometry, params));
    particles.par_iter_mut().zip(&state.particles.tags).with_min_len(MIN_TASK).for_each(|(particle, tag)| {
        let (start, crowd) = (Particle { position: tag.start, ..*particle }, particle.state >> CROWD_SHIFT);
        let (moved, family) = (particle.relative_to(&start), &families[particle.family as usize]);
        if crowd != 0 || moved.length() > tag.clearance {
            let cells = if crowd == 0 { 0.0 } else { 0.6 * libm::exp2f(crowd as f32 / 3.0) };
            let spread = (cells * cell_size(level_for(particle, family, params), params)).min(TOP_PARTICLE_TRAVEL);
            let shift = in_cube(round_seed(params) ^ hash(hash(tag.serial).wrapping_add(particle.family))) * spread;
            let to = moved + if family.walks() { shift.with_y(0.0) } else { shift };
            let path = Path { from: Vec3::ZERO, to, radius: particle.radius };
            let stop = guard.stop(&start.body(tag, family), NONE, path, KINEMATIC).0;
            // Stopping all that are scattered at the face would crowd them there.
            particle.shift(if crowd != 0 && stop != to && tag.clearance >= 0.0 { stop / 2.0 } else { stop } - moved);
            if particle.position != start.position {
                particle.state &= !PARTICLE_ASLEEP;
            }
        }
        if params.has(WITH_SLEEP) && !family.walks() {
            sleep::count_stillness(particle, particle.relative_to(&start), params);
        }
        // So that a snapshot opens as the same state on either backend.
        particle.spin = PackedParticle::new(particle).spin();
    });
    state.particles.particles = particles;
}
