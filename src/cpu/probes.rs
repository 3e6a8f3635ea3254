//! Rays, casts and overlap tests. The GPU marches through its grid; here a tree serves, as a check on it.

use rayon::prelude::*;

use super::MIN_TASK;
use crate::{
    backend::State,
    geometry::{aabbs::leaf, probes::search, tree},
    layout::*,
};

/// For no more probes than this, looking at every body is quicker than building a tree.
const FEW: usize = 16;

pub fn run(state: &State, QueryBatch { params, probes, .. }: &QueryBatch) -> Vec<RawHit> {
    if probes[0].mode == PROBE_TRAFFIC {
        return super::particles::traffic::query_batch(state, &probes[0], params);
    }
    if probes[0].mode == PROBE_TARGET {
        let position = |probe: &Probe| state.bodies[probe.ignore as usize].position();
        let hit = |probe: &Probe| RawHit {
            probe: probe.mask,
            slot: probe.ignore,
            position: position(probe),
            ..RawHit::default()
        };
        return probes.iter().map(hit).collect();
    }
    if probes[0].mode == PROBE_LOAD {
        return super::particles::load::sample(state, params);
    }
    let moving = state.bodies.par_iter().enumerate().with_min_len(MIN_TASK).filter(|(_, body)| body.is(MOVING));
    if let [fence @ Probe { mode: PROBE_OUT_OF_BOUNDS, .. }] = &probes[..] {
        let out_of_bounds = moving
            .filter(|(_, body)| body.is(NON_FINITE) || !body.relative_to(&fence.body()).abs().cmple(fence.half).all());
        let hit = |(slot, body): (usize, &Body)| RawHit {
            slot: slot as u32,
            part: body.is(NON_FINITE).into(),
            ..RawHit::default()
        };
        return out_of_bounds.map(hit).collect();
    }
    let leaves = moving.map(|(slot, body)| leaf(slot as u32, body, &state.geometry));
    let nodes = if probes.len() > FEW { tree::build(leaves.collect()) } else { leaves.map(Node::from).collect() };
    let trees = [state.geometry.tree(params.fixed_tree), &nodes];
    let body = |slot: u32| (&state.bodies[slot as usize], state.motions[slot as usize].linear);
    let hits = |(index, probe): (usize, &Probe)| {
        search(&state.geometry, probe, trees, body).into_iter().map(move |hit| RawHit { probe: index as u32, ..hit })
    };
    let mut hits: Vec<_> = probes.par_iter().enumerate().with_min_len(FEW).flat_map_iter(hits).collect();
    hits.extend(super::particles::probes::run(state, probes, params));
    hits
}
