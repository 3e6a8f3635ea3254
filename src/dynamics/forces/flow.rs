//! The velocity of air and water at a body.

use std::f32::consts::TAU;

use glam::{UVec3, Vec3};

use super::Subject;
use crate::{layout::*, portable::Rotate};

/// The sine and cosine of a wave that stands at `turns`, and moves on by `phase_per_step`.
pub fn wave(turns: f32, phase: u32, phase_per_step: u32, params: &Params) -> (f32, f32) {
    let phase = phase.wrapping_add(phase_per_step.wrapping_mul(params.step));
    libm::sincosf(TAU * (turns - turns.floor() + (phase >> 8) as f32 / (1 << 24) as f32))
}

pub fn wind_at(subject: &Subject, zone: &Body, effects: &Effects) -> Vec3 {
    let steady = effects.wind + field_at(subject, zone, effects.wind_field);
    if effects.gusts == NONE {
        return steady;
    }
    let place = subject.body.relative_to(zone);
    let gust = |gust: &Gust| {
        gust.amplitude * wave(gust.turns_per_metre.dot(place), gust.phase, gust.phase_per_step, subject.params).0
    };
    steady + subject.geometry.list(effects.gusts, GUSTS).iter().map(gust).sum::<Vec3>()
}

/// Interpolates the lattice at `row`, which may be `NONE`.
pub fn field_at(subject: &Subject, zone: &Body, row: u32) -> Vec3 {
    if row == NONE {
        return Vec3::ZERO;
    }
    let lattice: &Lattice = subject.geometry.get(row);
    let last = lattice.count - 1;
    let place = zone.rotation.inverse().rotate(subject.body.relative_to(zone));
    let at = ((place - lattice.first_point) / lattice.spacing).clamp(Vec3::ZERO, last.as_vec3());
    let corner = |bits: u32| {
        let upper = UVec3::new(bits & 1, bits >> 1 & 1, bits >> 2);
        let cell = (at.as_uvec3() + upper).min(last);
        let index = cell.x + lattice.count.x * (cell.y + lattice.count.y * cell.z);
        let weight = (1.0 - upper.as_vec3() - at.fract()).abs().element_product();
        subject.geometry.get::<Point>(lattice.vectors + index).at * weight
    };
    zone.rotation.rotate((0..8).map(corner).sum::<Vec3>())
}
