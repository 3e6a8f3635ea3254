//! Finds what a crowd should walk round: settled bodies, and its own jams.

use rayon::prelude::*;

use super::families;
use crate::{backend::State, cpu::MIN_TASK, geometry::math::hash, layout::*};

pub fn query_batch(state: &State, probe: &Probe, params: &Params) -> Vec<RawHit> {
    let (all, families) = (&state.particles, families(&state.geometry, params));
    let settled = |(slot, (body, motion)): (u32, (&Body, &BodyMotion))| {
        let weighs = body.is(KINEMATIC) || body.is(DYNAMIC) && body.mass > RUBBLE_MASS;
        let hit = RawHit { slot, position: body.position(), rotation: body.rotation, ..RawHit::default() };
        (weighs && motion.linear.length() < RUBBLE_SPEED).then_some(hit)
    };
    let jammed = |((particle, tag), agent): ((&Particle, &Tag), &Agent)| {
        let family = &families[particle.family as usize];
        let distance = 1.0 - particle.velocity.length() / (JAMMED * particle.free_speed() * agent.pace).max(1e-6);
        let is_held_up = distance > 0.0 && agent.way != glam::Vec3::ZERO && agent.stays_by == 0;
        let counts = family.walks() && family.lives(particle, tag) && hash(tag.serial).is_multiple_of(probe.ignore);
        let (probe, part, position) = (particle.family, tag.serial, particle.centre(tag));
        (counts && is_held_up).then(|| RawHit { slot: NONE, probe, part, position, distance, ..RawHit::default() })
    };
    let mut hits: Vec<_> = (0..).zip(state.bodies.iter().zip(&state.motions)).filter_map(settled).collect();
    let agents = all.old_particles.par_iter().zip(&all.old_tags).zip(&all.old_agents);
    hits.par_extend(agents.with_min_len(8 * MIN_TASK).filter_map(jammed));
    hits
}
