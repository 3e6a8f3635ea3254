//! Rays, casts and overlap tests. The GPU marches through its grid; here a tree serves, as a check on it.

use rayon::prelude::*;

use super::MIN_TASK;
use crate::{
    backend::State,
    geometry::{aabbs::leaf, probes::search, tree},
    layout::*,
};

/// For no more probes than this, looking at every body is quicker than fitting a tree to them.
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
    let nodes = if probes.len() > FEW { refitted_tree(state) } else { leaves.map(Node::from).collect() };
    let trees = [state.geometry.tree(params.fixed_tree), &nodes];
    let body = |slot: u32| (&state.bodies[slot as usize], state.motions[slot as usize].linear);
    let hits = |(index, probe): (usize, &Probe)| {
        search(&state.geometry, probe, trees, body).into_iter().map(move |hit| RawHit { probe: index as u32, ..hit })
    };
    let mut hits: Vec<_> = probes.par_iter().enumerate().with_min_len(FEW).flat_map_iter(hits).collect();
    hits.extend(super::particles::probes::run(state, probes, params));
    hits
}

/// The last step's tree of moving bodies, with its boxes fitted to where they are now, and then a tree of those that it lacks.
fn refitted_tree(state: &State) -> Vec<Node> {
    let mut nodes = state.moving_tree.clone();
    let mut is_lacking: Vec<_> = state.bodies.iter().map(|body| body.is(MOVING)).collect();
    let leaf = |slot: u32| leaf(slot, &state.bodies[slot as usize], &state.geometry);
    for at in (0..nodes.len()).rev() {
        let node = nodes[at];
        nodes[at] = if node.span > 1 {
            let (left, right) = (nodes[at + 1], nodes[at + 1 + nodes[at + 1].span as usize]);
            Node { low: left.low.min(right.low), high: left.high.max(right.high), ..node }
        } else if is_lacking.get_mut(node.item as usize).is_some_and(std::mem::take) {
            leaf(node.item).into()
        } else {
            Node { item: NONE, ..node }
        };
    }
    nodes.extend(tree::build((0..).zip(is_lacking).filter(|(_, lacks)| *lacks).map(|(slot, _)| leaf(slot)).collect()));
    nodes
}
