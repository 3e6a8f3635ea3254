//! When particles sleep, wake and rest.
//!
//! A sleeper keeps its pairs and body contacts, with the forces in them. Those are summed once in every step, and in each
//! substep in which something that moves is near, and it wakes as soon as they do not balance. So a change of load
//! passes through a sleeping bed as fast as through an awake one. Once all sleep and nothing is near, they rest, and
//! a step passes over them.

use glam::Vec3;
use rayon::prelude::*;

use super::families;
use crate::{
    backend::State,
    cpu::MIN_TASK,
    dynamics::particle_pair::sleep_speed,
    geometry::tree::{self, Leaf},
    layout::*,
};

/// Whether a substep's forces, which have been applied to a sleeper, are too small to wake it.
#[inline]
pub fn is_balanced(particle: &Particle, params: &Params) -> bool {
    let weight = if particle.touches() > 0 { params.gravity.length() } else { 0.0 };
    let noise =
        if params.gauged == 0 { (MEMORY_NOISE * particle.radius / params.h).min(0.5 * weight * params.h) } else { 0.0 };
    let limit = (UNBALANCED * weight + BALANCED * sleep_speed(particle)) * params.h + noise;
    particle.velocity.length().max(0.4 * particle.radius * particle.spin.length()) <= limit
}

/// Counts the stillness of a particle that has `moved` in this step, and puts it to sleep in time.
pub fn count_stillness(particle: &mut Particle, moved: Vec3, params: &Params) {
    let is_supported = particle.touches() > 0 && params.gravity != Vec3::ZERO;
    let speed = particle.velocity.length().max(moved.length() / params.dt) + particle.radius * particle.spin.length();
    let is_still = speed < sleep_speed(particle) * if is_supported { 1.0 } else { ADRIFT };
    let beats = match particle.still_beats() {
        _ if particle.is_asleep() => SETTLED,
        beats @ ..SLEEP_BEATS if is_still => beats + u32::from(params.has(WITH_BEAT)),
        // One that was woken and has not stirred sleeps again at the next beat.
        _ if is_still => SLEEP_BEATS - 1,
        _ => 0,
    };
    particle.set_still_beats(beats);
    if beats == SLEEP_BEATS {
        (particle.velocity, particle.spin) = (Vec3::ZERO, Vec3::ZERO);
        particle.state |= PARTICLE_ASLEEP;
    }
}

/// Whether this step can pass over the particles.
pub fn may_rest(state: &State, params: &Params) -> bool {
    let (families, all) = (families(&state.geometry, params), &state.particles);
    let each = || all.old_particles.par_iter().zip(&all.old_tags).with_min_len(8 * MIN_TASK);
    let is_settled = |(particle, tag): (&Particle, &Tag)| {
        particle.is_asleep()
            && particle.still_beats() == SETTLED
            && families[particle.family as usize].lives(particle, tag)
    };
    if !params.has(WITH_REST) || !each().all(is_settled) {
        return false;
    }
    // A body that sleeps may be woken later in this step by one that does not.
    let any_awake = state.bodies.iter().any(|body| body.is(MOVING) && !body.is(ASLEEP));
    let may_move = |&(slot, body): &(u32, &Body)| {
        let motion = &state.motions[slot as usize];
        let is_going = body.is(DRIVEN) || motion.linear != Vec3::ZERO || motion.angular != Vec3::ZERO;
        body.is(DYNAMIC) && any_awake || body.is(KINEMATIC) && is_going
    };
    let leaf = |(item, _): (u32, _)| {
        let Aabb { low, high, .. } = state.aabbs[item as usize];
        Leaf { low, high, item }
    };
    let movers = tree::build((0..).zip(&state.bodies).filter(may_move).map(leaf).collect());
    let is_clear = |(particle, tag): (&Particle, &Tag)| {
        let position = particle.centre(tag);
        let reach = (1.0 + BODY_CONTACT_MARGIN) * particle.radius + ROUNDING * position.abs();
        tree::search(&movers, position - reach, position + reach).next().is_none()
    };
    movers.is_empty() || each().all(is_clear)
}
