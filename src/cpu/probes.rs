//! Rays, casts and overlap tests. The GPU marches through its grid; here a tree serves, as a check on it.

use rayon::prelude::*;

use super::tasks::{MIN_TASK, Tasks};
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
    if let [fence @ Probe { mode: PROBE_OUT_OF_BOUNDS, .. }] = &probes[..] {
        return strays(state, fence).collect();
    }
    let leaves = moving(state).map(|(slot, body)| leaf(slot as u32, body, &state.geometry));
    let nodes = if probes.len() > FEW { refitted_tree(state) } else { leaves.map(Node::from).collect() };
    let trees = [state.geometry.tree(params.fixed_tree), &state.parking.store.sleepers.nodes, &nodes];
    let body = |slot: u32| (&state.bodies[slot as usize], state.motions[slot as usize].linear);
    let hits = |(index, probe): (usize, &Probe)| {
        search(&state.geometry, probe, trees, body).into_iter().map(move |hit| RawHit { probe: index as u32, ..hit })
    };
    let mut hits: Vec<_> = probes.par_iter().enumerate().with_min_len(FEW).flat_map_iter(hits).collect();
    hits.extend(super::particles::probes::run(state, probes, params));
    hits
}

fn moving(state: &State) -> impl ParallelIterator<Item = (usize, &Body)> {
    let live = state.live.slots.par_iter().map(|slot| (slot, &state.bodies[slot]));
    live.tasks(16 * MIN_TASK).filter(|(_, body)| body.is(MOVING))
}

/// The bodies that are outside a box, or not finite.
pub fn strays(state: &State, fence: &Probe) -> impl ParallelIterator<Item = RawHit> {
    let is_within = |body: &Body| body.relative_to(&fence.body()).abs().cmple(fence.half).all();
    moving(state).filter(move |(_, body)| body.is(NON_FINITE) || !is_within(body)).map(|(slot, body)| RawHit {
        slot: slot as u32,
        part: body.is(NON_FINITE).into(),
        ..RawHit::default()
    })
}

/// A tree of the live moving bodies where they are now, in the order of the last step's, and then one of those that it lacks.
fn refitted_tree(state: &State) -> Vec<Node> {
    let is_wanted = |&slot: &u32| state.bodies[slot as usize].is(MOVING) && !state.parking.store.is_parked(slot);
    let leaf = |slot: u32| leaf(slot, &state.bodies[slot as usize], &state.geometry);
    let mut nodes = tree::build_sorted(state.work.tree.slots().filter(is_wanted).map(leaf).collect());
    let lacking = state.live.slots.iter().copied().filter(|slot| is_wanted(slot) && !state.work.tree.contains(*slot));
    nodes.extend(tree::build(lacking.map(leaf).collect()));
    nodes
}
