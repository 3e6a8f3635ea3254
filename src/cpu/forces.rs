//! Gathers gravity, forces, drag and the effects of zones into each active body's load.

use glam::Vec3;
use rayon::prelude::*;

use super::{
    owned,
    tasks::{MIN_TASK, Tasks},
};
use crate::{
    backend::State,
    dynamics::{forces::Pull, motion},
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    let (mut marks, mut loads) = (std::mem::take(&mut state.marks), std::mem::take(&mut state.loads));
    let load = |slot: usize, marks: &mut Marks| {
        let (mut body, motion, slot) = (&state.bodies[slot], &state.motions[slot], slot as u32);
        let own = state.own_force.as_ref().filter(|_| body.is(DYNAMIC));
        let own = own.map_or([Vec3::ZERO; 2], |force| force.on(slot, body, motion));
        let is_pushed = own != [Vec3::ZERO; 2];
        marks.wake = marks.wake.max(u32::from(is_pushed && body.is(ASLEEP)));
        if !motion::is_active(body, marks) {
            return Load::default();
        }
        let weight = weight_on(slot, body, &state.geometry, params);
        let pushed;
        if is_pushed || weight[0] != Vec3::ZERO {
            pushed = Body { force: body.force + own[0] + weight[0], torque: body.torque + own[1] + weight[1], ..*body };
            body = &pushed;
        }
        let pairs = state.pairs[owned(&state.offsets, slot)].iter().filter(|pair| pair.is(PAIR_ZONE));
        let zones = pairs.map(|pair| (&state.bodies[pair.b as usize], pair.is(PAIR_INSIDE)));
        let extras = state.geometry.extras(slot, params);
        let pull =
            Pull::with_gravity((body, params.gravity * extras.gravity_scale), motion, zones, &state.geometry, params);
        marks.flags |= if pull.unsteady || is_pushed || extras.traits & SLEEPLESS != 0 { MARK_RESTLESS } else { 0 };
        let borne = if marks.flags & MARK_SUPPORTED == 0 { 0.0 } else { params.up.dot(pull.acceleration) };
        let (start, start_spin) = (motion::start_velocity(body, motion, params), motion::start_spin(body, motion));
        Load { fall: pull.acceleration - params.up * borne, start, start_spin, ..pull.load(params) }
    };
    let slots = (state.live.slots.par_iter(), state.live.slots.pick(&mut marks), state.live.slots.pick(&mut loads));
    slots.into_par_iter().tasks(2 * MIN_TASK).for_each(|(slot, marks, own)| *own = load(slot, marks));
    (state.marks, state.loads) = (marks, loads);
}

/// The force and the torque of the characters that stand on a body.
fn weight_on(slot: u32, body: &Body, geometry: &Geometry, params: &Params) -> [Vec3; 2] {
    let table = geometry.list::<Weight>(params.weight_table, params.weights);
    let Ok(index) = table.binary_search_by_key(&slot, |weight| weight.slot) else { return [Vec3::ZERO; 2] };
    let force = params.gravity * table[index].mass.min(MOST_WEIGHT * body.mass);
    [force, (table[index].point - body.position()).clamp_length_max(body.outer).cross(force)]
}
