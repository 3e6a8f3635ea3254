//! Gathers gravity, forces, drag and the effects of zones into each active body's load.

use rayon::prelude::*;

use super::{MIN_TASK, owned};
use crate::{
    backend::State,
    dynamics::{forces::Pull, motion},
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    let (mut marks, mut loads) = (std::mem::take(&mut state.marks), std::mem::take(&mut state.loads));
    let load = |(slot, marks): (usize, &mut Marks)| {
        if !motion::is_active(&state.bodies[slot], marks) {
            return Load::default();
        }
        let pairs = state.pairs[owned(&state.offsets, slot as u32)].iter().filter(|pair| pair.is(PAIR_ZONE));
        let zones = pairs.map(|pair| (&state.bodies[pair.b as usize], pair.is(PAIR_INSIDE)));
        let (body, motion) = (&state.bodies[slot], &state.motions[slot]);
        let pull = Pull::on(body, motion, zones, &state.geometry, params);
        marks.flags |= if pull.unsteady { MARK_RESTLESS } else { 0 };
        let borne = if marks.flags & MARK_SUPPORTED == 0 { 0.0 } else { params.up.dot(pull.acceleration) };
        let (start, start_spin) = (motion::start_velocity(body, motion, params), motion::start_spin(body, motion));
        Load { fall: pull.acceleration - params.up * borne, start, start_spin, ..pull.load(params) }
    };
    marks.par_iter_mut().enumerate().with_min_len(MIN_TASK).map(load).collect_into_vec(&mut loads);
    (state.marks, state.loads) = (marks, loads);
}
