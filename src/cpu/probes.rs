//! Rays, casts and overlap tests. The GPU marches through its grid; here a tree serves, as a check on it.

use rayon::prelude::*;

use super::GRAIN;
use crate::{
    backend::State,
    geometry::{bounds::leaf, probes::search, tree},
    layout::*,
};

/// For no more probes than this, looking at every body is quicker than building a tree.
const FEW: usize = 16;

pub fn run(state: &State, Survey { params, probes, .. }: &Survey) -> Vec<RawHit> {
    if probes[0].mode == PROBE_TRAFFIC {
        return super::grains::traffic::survey(state, &probes[0], params);
    }
    let moving = state.bodies.par_iter().enumerate().with_min_len(GRAIN).filter(|(_, body)| body.is(MOVING));
    if let [fence @ Probe { mode: PROBE_STRAYS, .. }] = &probes[..] {
        let strays = moving
            .filter(|(_, body)| body.is(SPOILT) || !body.relative_to(&fence.body()).abs().cmple(fence.half).all());
        let hit = |(slot, body): (usize, &Body)| RawHit {
            slot: slot as u32,
            part: body.is(SPOILT).into(),
            ..RawHit::default()
        };
        return strays.map(hit).collect();
    }
    let leaves = moving.map(|(slot, body)| leaf(slot as u32, body, &state.geometry));
    let nodes = if probes.len() > FEW { tree::build(leaves.collect()) } else { leaves.map(Node::from).collect() };
    let trees = [state.geometry.tree(params.fixed_tree), &nodes];
    let body = |slot: u32| (&state.bodies[slot as usize], state.movers[slot as usize].linear);
    let hits = |(index, probe): (usize, &Probe)| {
        search(&state.geometry, probe, trees, body).into_iter().map(move |hit| RawHit { probe: index as u32, ..hit })
    };
    probes.par_iter().enumerate().with_min_len(FEW).flat_map_iter(hits).collect()
}
