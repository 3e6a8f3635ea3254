//! Chooses what to park, at the end of a step.

use rayon::prelude::*;

use super::is_allowed;
use crate::{
    backend::State,
    cpu::{
        broadphase, find_pair,
        tasks::{MIN_TASK, Tasks},
    },
    geometry::tree::Leaf,
    layout::*,
};

/// Steps from one check to the next. A slot is parked when it has been fit to in two running.
const PERIOD: u32 = 8;
/// Parking goes through all the live pairs, so it waits until it could take one live slot in this many.
const WORTHWHILE: usize = 16;

/// The step's lists have become the old ones, and those of the step before are still in `pairs` and `manifolds`.
pub fn run(state: &mut State, params: &Params) {
    if !params.step.is_multiple_of(PERIOD) || !params.has(WITH_BODIES) || !is_allowed(state, params) {
        return;
    }
    state.live.joints.retain(|index| state.joints[index].holds());
    let mut calm = std::mem::take(&mut state.parking.calm);
    calm.resize(state.bodies.len(), 0);
    let check = |(calm, slot): (&mut u8, usize)| {
        *calm = if is_at_rest(state, slot, params) { calm.saturating_add(1) } else { 0 };
        usize::from(*calm >= 2)
    };
    let slots = state.live.slots.pick(&mut calm).zip(state.live.slots.par_iter());
    let ready: usize = slots.tasks(8 * MIN_TASK).map(check).sum();
    if ready > 0 && ready * WORTHWHILE >= state.live.slots.len() {
        hold_back(state, &mut calm, params);
        move_to_store(state, &calm);
    }
    state.parking.calm = calm;
}

fn is_at_rest(state: &State, slot: usize, params: &Params) -> bool {
    let (body, bounds) = (&state.bodies[slot], &state.aabbs[slot]);
    // Only live bodies are searched for being out of bounds.
    let is_within = bounds.low.cmpgt(params.fence_low).all() && bounds.high.cmplt(params.fence_high).all();
    let has_slept = body.is(ASLEEP) && state.solver_bodies[slot].flags == 0;
    !body.is(MOVING) || body.is(DYNAMIC) && has_slept && is_within && !body.is(HOMING | NON_FINITE)
}

/// Keeps from parking the bodies of pairs that may yet change, their neighbours, and all of their trees of joints.
fn hold_back(state: &State, calm: &mut [u8], params: &Params) {
    let is_dynamic = |slot: u32| state.bodies[slot as usize].is(DYNAMIC);
    let ends = |pair: &Pair| [pair.a, pair.b].into_iter().filter(|&slot| is_dynamic(slot));
    for pair in &state.old_pairs {
        let is_calm = [pair.a, pair.b].iter().all(|&slot| is_at_rest(state, slot as usize, params));
        if !is_calm || !is_steady(state, pair, params) {
            ends(pair).for_each(|slot| calm[slot as usize] = 0);
        }
    }
    for pair in &state.old_pairs {
        if ends(pair).any(|slot| calm[slot as usize] == 0) {
            ends(pair).for_each(|slot| calm[slot as usize] = calm[slot as usize].min(1));
        }
    }
    let trees = state.geometry.list::<JointTree>(params.tree_table, params.trees);
    for tree in state.live.trees.iter().map(|&index| &trees[index as usize]) {
        let slots = || state.geometry.list::<TreeEntry>(tree.row, tree.bodies).iter().map(|entry| entry.slot as usize);
        if slots().any(|slot| calm[slot] < 2) {
            slots().for_each(|slot| calm[slot] = calm[slot].min(1));
        }
    }
}

/// Whether a pair of things at rest is as it was a step ago, so that every later step would leave it so too.
fn is_steady(state: &State, pair: &Pair, params: &Params) -> bool {
    let Some(before) = find_pair(&state.pairs, &state.offsets, pair).filter(|before| before.flags == pair.flags) else {
        return false;
    };
    if pair.manifold == NONE {
        return !state.bodies[pair.b as usize].is(DYNAMIC);
    }
    let keys = [pair.a, pair.b].into_iter().chain(pair.joint().map(|index| JOINT_PART | index));
    let contacts = [&state.manifolds[before.manifold as usize], &state.old_manifolds[pair.manifold as usize]];
    pair.colour() != OVERFLOW_COLOUR
        && bytemuck::bytes_of(contacts[0]) == bytemuck::bytes_of(contacts[1])
        && keys.into_iter().all(|key| state.geometry.gauged_index(key, params).is_none())
}

fn move_to_store(state: &mut State, calm: &[u8]) {
    let State { live, bodies, joints, aabbs, old_pairs, old_offsets, old_manifolds, segments, .. } = state;
    let parked: Vec<_> = live.slots.iter().copied().filter(|&slot| calm[slot as usize] >= 2).collect();
    if parked.is_empty() {
        return;
    }
    let leaf = |&item: &u32| Leaf { low: aabbs[item as usize].low, high: aabbs[item as usize].high, item };
    let leaves = parked.iter().filter(|&&slot| bodies[slot as usize].is(DYNAMIC)).map(leaf).collect();
    let store = &mut state.parking.store;
    store.park(&parked, leaves, bodies.len());
    live.slots.retain(|slot| calm[slot] < 2);
    live.joints.retain(|index| {
        let Joint { a, b, .. } = joints[index];
        !bodies[a as usize].is(DYNAMIC) || !store.sleepers.contains(a) && !store.sleepers.contains(b)
    });

    let leaving: Vec<_> = old_pairs.extract_if(.., |pair| store.holds_back(pair)).collect();
    leaving.chunk_by(|x, y| x.a == y.a).for_each(|pairs| store.park_pairs(pairs, old_manifolds));
    broadphase::index_by_owner(old_pairs, &live.slots, bodies.len(), old_offsets);
    // The dormant contacts are in the order of their pairs, and those that stay close up.
    let dormant = &mut segments[DORMANT as usize];
    dormant.end = dormant.start;
    for pair in old_pairs.iter_mut().filter(|pair| pair.manifold != NONE && pair.manifold as usize >= dormant.start) {
        old_manifolds[dormant.end] = old_manifolds[pair.manifold as usize];
        (pair.manifold, dormant.end) = (dormant.end as u32, dormant.end + 1);
    }
    old_manifolds.truncate(dormant.end);
}
