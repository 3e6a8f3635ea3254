//! Particles. They meet each other through soft springs, and meet bodies as hard planes.

pub mod agent_events;
pub mod body_contacts;
mod cell_grid;
pub mod external_forces;
pub mod load;
pub mod neighbours;
mod pair_force;
pub mod probes;
mod route;
pub mod scatter;
mod sight;
mod sleep;
mod solve_body_contacts;
mod solve_pairs;
pub mod sort;
pub mod spawn;
pub mod steer;
pub mod traffic;
pub mod zones;

use glam::Vec3;
pub use solve_body_contacts::solve_body_contacts;
pub use solve_pairs::PairSolver;

use crate::{
    geometry::math::{hash, is_finite},
    layout::*,
};

pub fn families<'a>(geometry: &'a Geometry, params: &Params) -> &'a [Family] {
    geometry.list(params.family_table, params.families)
}

/// The edge of a level's cells.
fn cell_size(level: u32, params: &Params) -> f32 {
    if level == AGENTS { AGENT_CELL } else { params.particle_cell * (1 << level) as f32 }
}

/// The finest level whose cells are as wide as a particle with its thickest skin.
fn level_for(particle: &Particle, family: &Family, params: &Params) -> u32 {
    let too_fine = |level: &u32| cell_size(*level, params) < 1.999 * (1.0 + MOST_SKIN) * particle.radius;
    if family.walks() { AGENTS } else { (0..AGENTS - 1).filter(too_fine).count() as u32 }
}

/// The cell of a level that holds a point.
fn cell_at(point: Vec3, level: u32, params: &Params) -> glam::IVec3 {
    let point = if level == AGENTS { point.with_y(point.y / AGENT_CELL_HEIGHT + 0.5) } else { point };
    (glam::Vec3A::from(point) / cell_size(level, params)).floor().as_ivec3()
}

/// Particles outside the fence go with the next sort.
fn is_within_fence(centre: Vec3, params: &Params) -> bool {
    centre.cmpge(params.fence_low).all() && centre.cmple(params.fence_high).all()
}

/// Where it will be half way through the step. Finding neighbours there doubles the speeds that are caught in time.
fn midway(particle: &Particle, tag: &Tag, params: &Params) -> Vec3 {
    tag.anchor.as_vec3() + (particle.offset(tag) + particle.velocity * (params.dt / 2.0))
}

/// Uniform in 0..1.
fn chance(seed: u32) -> f32 {
    (hash(seed) >> 8) as f32 / TICKS
}

/// Uniform in the cube from -1 to 1.
fn in_cube(seed: u32) -> Vec3 {
    let first = hash(seed);
    Vec3::from([0, 1, 2].map(|axis| chance(first.wrapping_add(axis)))) * 2.0 - 1.0
}

/// Differs from round to round.
fn round_seed(params: &Params) -> u32 {
    hash(params.step.wrapping_mul(64).wrapping_add(params.round))
}

/// Ends a substep: leaves a sleeper be or wakes it, stops a particle that has overflowed, calms a slow one in a pile, and
/// moves it. `before` is how it began the substep.
#[inline]
fn finish(particle: &mut Particle, before: &Particle, params: &Params) {
    if particle.is_asleep() && sleep::is_balanced(particle, params) {
        *particle = *before;
        return;
    }
    particle.state &= !PARTICLE_ASLEEP;
    if !is_finite(particle.velocity) || !is_finite(particle.spin) {
        (particle.velocity, particle.spin) = (Vec3::ZERO, Vec3::ZERO);
    }
    if particle.touches() >= 2 && particle.level() < AGENTS {
        let slow = CALM_SPEED * (params.gravity.length() * particle.radius).sqrt();
        let speed = particle.velocity.length();
        let calm = CALM * ((slow - speed) * 2.0 / slow.max(1e-20)).clamp(0.0, 1.0);
        let calmed = |now: Vec3, was: Vec3| now * (1.0 - (calm * now.distance(was) / now.length().max(1e-20)).min(1.0));
        if calm > 0.0 {
            (particle.velocity, particle.spin) =
                (calmed(particle.velocity, before.velocity), calmed(particle.spin, before.spin));
        }
    }
    particle.velocity = particle.velocity.clamp_length_max(TOP_PARTICLE_SPEED.min(TOP_PARTICLE_TRAVEL / params.dt));
    particle.shift(particle.velocity * params.h);
}

/// Anything that closes slower than this does not bounce, since its hop would be over within a step or two.
fn least_bounce(params: &Params) -> f32 {
    2.0 * params.gravity.length() * params.dt
}
