//! Particles. They meet each other through soft springs, and meet bodies as hard planes.

mod brace;
pub mod links;
mod press;
pub mod scatter;
mod seats;
pub mod sort;
pub mod sow;
pub mod steer;
pub mod traffic;
pub mod wafts;
pub mod walls;

pub use brace::brace;
use glam::Vec3;
pub use press::press;

use crate::{
    geometry::math::{hash, is_tame},
    layout::*,
};

pub fn families<'a>(geometry: &'a Geometry, params: &Params) -> &'a [Family] {
    // The table is the last section.
    geometry.list(params.family_table, (geometry.end() - params.family_table) / FAMILY_ROWS)
}

/// The edge of a level's cells.
fn cell_size(level: u32, params: &Params) -> f32 {
    if level == AGENTS { AGENT_CELL } else { params.grain_cell * (1 << level) as f32 }
}

/// The finest level whose cells are as wide as a grain with its thickest skin.
fn level_for(grain: &Grain, family: &Family, params: &Params) -> u32 {
    let too_fine = |level: &u32| cell_size(*level, params) < 1.999 * (1.0 + MOST_SKIN) * grain.radius;
    if family.walks() { AGENTS } else { (0..AGENTS - 1).filter(too_fine).count() as u32 }
}

/// Where it will be half way through the step. Finding neighbours there doubles the speeds that are caught in time.
fn midway(grain: &Grain, tag: &Tag, params: &Params) -> Vec3 {
    tag.anchor.as_vec3() + (grain.offset(tag) + grain.velocity * (params.dt / 2.0))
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

/// Ends a substep: stops a grain that has overflowed, calms a slow one in a pile, and moves it.
/// `before` is how it began the substep.
#[inline]
fn finish(grain: &mut Grain, before: &Grain, params: &Params) {
    if !is_tame(grain.velocity) || !is_tame(grain.spin) {
        (grain.velocity, grain.spin) = (Vec3::ZERO, Vec3::ZERO);
    }
    if grain.touches() >= 2 && grain.level() < AGENTS {
        let slow = CALM_SPEED * (params.gravity.length() * grain.radius).sqrt();
        let speed = grain.velocity.length();
        let calm = CALM * ((slow - speed) * 2.0 / slow.max(1e-20)).clamp(0.0, 1.0);
        let calmed = |now: Vec3, was: Vec3| now * (1.0 - (calm * now.distance(was) / now.length().max(1e-20)).min(1.0));
        (grain.velocity, grain.spin) = (calmed(grain.velocity, before.velocity), calmed(grain.spin, before.spin));
    }
    grain.velocity = grain.velocity.clamp_length_max(TOP_GRAIN_SPEED.min(TOP_GRAIN_TRAVEL / params.dt));
    grain.shift(grain.velocity * params.h);
}

/// Anything that closes slower than this does not bounce, since its hop would be over within a step or two.
fn least_bounce(params: &Params) -> f32 {
    2.0 * params.gravity.length() * params.dt
}
