//! Finds what a crowd should walk round: settled bodies, and its own jams.

use super::families;
use crate::{backend::State, geometry::math::hash, layout::*};

pub fn query_batch(state: &State, probe: &Probe, params: &Params) -> Vec<RawHit> {
    let settled = |(slot, (body, motion)): (u32, (&Body, &BodyMotion))| {
        let weighs = body.is(KINEMATIC) || body.is(DYNAMIC) && body.mass > RUBBLE_MASS;
        let hit = RawHit { slot, position: body.position(), rotation: body.rotation, ..RawHit::default() };
        (weighs && motion.linear.length() < RUBBLE_SPEED).then_some(hit)
    };
    let jammed = |(agent, tag): (&Particle, &Tag)| {
        let family = &families(&state.geometry, params)[agent.family as usize];
        let distance = 1.0 - agent.velocity.length() / (JAMMED * agent.free_speed()).max(1e-6);
        let position = tag.anchor.as_vec3() + agent.offset(tag);
        let counts = family.walks()
            && family.lives(agent, tag)
            && distance > 0.0
            && hash(tag.serial).is_multiple_of(probe.ignore);
        counts.then(|| RawHit {
            slot: NONE,
            probe: agent.family,
            part: tag.serial,
            position,
            distance,
            ..RawHit::default()
        })
    };
    let rubble = (0..).zip(state.bodies.iter().zip(&state.motions)).filter_map(settled);
    rubble.chain(state.particles.old_particles.iter().zip(&state.particles.old_tags).filter_map(jammed)).collect()
}
