//! Takes what is at rest out of the step's lists, so that a step costs what its awake bodies do.
//!
//! A sleeper is parked once a step leaves all its pairs and contacts as they were, and so is a slot that cannot move.
//! Whatever might change one unparks it first. So parking changes no result, and snapshots know nothing of it.

mod choice;
mod forest;
mod store;
#[cfg(test)]
mod tests;

pub use choice::run as park;
use rayon::prelude::*;
use store::Store;

use super::{
    broadphase,
    tasks::{Indices, MIN_TASK, Tasks},
};
use crate::{
    backend::State,
    dynamics::motion,
    geometry::{aabbs, tree},
    layout::*,
};

/// How many pairs deep sleepers are unparked: around one that may be touched, and where waking has reached the parked.
const NEAR_DEPTH: u32 = 2;
const WAKING_DEPTH: u32 = WAKE_DEPTH + 2;

/// What a step goes through.
#[derive(Clone, Default)]
pub struct Live {
    pub slots: Indices,
    pub joints: Indices,
    /// Of joints. A tree is parked whole or not at all.
    pub trees: Vec<u32>,
}

#[derive(Clone, Default)]
pub struct Parking {
    pub store: Store,
    /// Joints that have been edited since the last step.
    returning_joints: Vec<u32>,
    /// How many slots and joints have ever been listed as live.
    known: [u32; 2],
    /// For each slot, in how many checks running it has been fit to park.
    calm: Vec<u8>,
    conditions: Conditions,
    gauged: Vec<u32>,
}

/// The parameters that a sleeper's pairs depend on, beside the gauged things.
type Conditions = (glam::Vec3, [glam::Vec3; 2], [f32; 3], [u32; 3]);

fn conditions(params: &Params) -> Conditions {
    let flags = params.flags & (WITH_SLEEP | WITH_SEAMS | WITH_ZONE_EVENTS | WITH_CONTACT_EVENTS | WITH_IMPACT_EVENTS);
    let (fence, numbers) = ([params.fence_low, params.fence_high], [params.dt, params.h, params.min_impulse]);
    (params.gravity, fence, numbers, [flags, params.event_layers, params.ignored])
}

/// Particles and a force of the user's own may wake any body in any step.
fn is_allowed(state: &State, params: &Params) -> bool {
    !params.has(WITH_PARTICLES) && state.own_force.is_none()
}

impl Parking {
    /// Before a slot is edited, or given a new occupant.
    pub fn disturb(&mut self, slot: u32) {
        self.calm.get_mut(slot as usize).into_iter().for_each(|calm| *calm = 0);
        self.store.unpark_around([slot], 1);
    }

    /// For a joint that is edited: as it was, and as it is.
    pub fn disturb_joint(&mut self, index: u32, joint: &Joint) {
        self.returning_joints.push(index);
        if joint.flags & JOINT_ALIVE != 0 {
            self.disturb(joint.a);
            self.disturb(joint.b);
        }
    }
}

/// Unparks everything if a step with these parameters might treat sleepers otherwise than the last.
pub fn check_conditions(state: &mut State, params: &Params) {
    let (is_allowed, parking) = (is_allowed(state, params), &mut state.parking);
    let gauged = || state.geometry.gauged(params).iter().map(|gauged| gauged.key);
    if !is_allowed || parking.conditions != conditions(params) || !gauged().eq(parking.gauged.iter().copied()) {
        parking.store.unpark_all();
        parking.conditions = conditions(params);
        parking.calm.clear();
        parking.gauged.clear();
        parking.gauged.extend(gauged());
    }
}

/// Brings the lists of live slots and joints, and the old pairs, up to date with what is new or unparked.
pub fn list_live(state: &mut State) {
    let State { parking, live, old_pairs, old_manifolds, old_offsets, segments, .. } = state;
    let (store, counts) = (&mut parking.store, [state.bodies.len() as u32, state.joints.len() as u32]);
    store.returning_slots.extend(parking.known[0]..counts[0]);
    parking.returning_joints.extend(parking.known[1]..counts[1]);
    parking.known = counts;
    for (mut pair, manifold) in std::mem::take(&mut store.returning_pairs) {
        if pair.manifold != NONE {
            pair.manifold = old_manifolds.len() as u32;
            old_manifolds.push(manifold);
            segments[DORMANT as usize].end += 1;
        }
        parking.returning_joints.extend(pair.joint());
        old_pairs.push(pair);
    }
    live.joints.append(&mut parking.returning_joints);
    if !store.returning_slots.is_empty() {
        for &slot in &store.returning_slots {
            parking.calm.get_mut(slot as usize).into_iter().for_each(|calm| *calm = 0);
        }
        live.slots.append(&mut store.returning_slots);
        if !old_pairs.is_sorted_by_key(Pair::key) {
            old_pairs.sort_by_key(Pair::key);
        }
        broadphase::index_by_owner(old_pairs, &live.slots, counts[0] as usize, old_offsets);
    }
}

/// Lists the trees of joints that have a live body, and unparks the rest of their bodies.
pub fn list_live_trees(state: &mut State, params: &Params) {
    let State { parking: Parking { store, .. }, live, geometry, work, .. } = state;
    let trees = geometry.list::<JointTree>(params.tree_table, params.trees);
    let slots = |tree: &JointTree| geometry.list::<TreeEntry>(tree.row, tree.bodies).iter().map(|entry| entry.slot);
    work.indices.gather(&mut live.trees, trees.len(), 8 * MIN_TASK, |index, list| {
        list.extend(slots(&trees[index]).any(|slot| !store.is_parked(slot)).then_some(index as u32));
    });
    let bodies = live.trees.iter().flat_map(|&index| slots(&trees[index as usize]));
    if !store.sleepers.nodes.is_empty() {
        let parked: Vec<_> = bodies.filter(|&slot| store.is_parked(slot)).collect();
        store.unpark_around(parked, 0);
    }
}

/// Unparks the sleepers that may get a new pair, once the AABBs are known. Returns whether there were any.
pub fn unpark_near(state: &mut State, params: &Params) -> bool {
    let sleepers = &state.parking.store.sleepers.nodes;
    let near = |slot: usize| {
        let (body, bounds) = (&state.bodies[slot], &state.aabbs[slot]);
        let reach = match body.is(MOVING) {
            true => (!body.is(ASLEEP) && !params.has(WITHOUT_GRID)).then_some((bounds.low, bounds.high)),
            false => (body.is(ALIVE) && body.is(DISTURBED)).then(|| aabbs::at_rest(body, &state.geometry)),
        };
        reach.into_iter().flat_map(|(low, high)| tree::search(sleepers, low, high))
    };
    if sleepers.is_empty() {
        return false;
    }
    let found: Vec<_> = state.live.slots.par_iter().tasks(MIN_TASK).flat_map_iter(near).collect();
    state.parking.store.unpark_around(found.iter().copied(), NEAR_DEPTH);
    !found.is_empty()
}

/// Once it is known who wakes, every body that moves or bids for a colour needs all its pairs, and so does each of
/// its neighbours. This unparks around those that lack some, and returns whether there were any.
pub fn unpark_woken(state: &mut State) -> bool {
    let store = &state.parking.store;
    if store.pairs == 0 {
        return false;
    }
    let is_active = |slot: u32| motion::is_active(&state.bodies[slot as usize], &state.marks[slot as usize]);
    let lacks_pairs = |&slot: &u32| store.has_pairs_of(slot) && state.bodies[slot as usize].is(DYNAMIC);
    let matters = |pair: &Pair| {
        is_active(pair.a) || is_active(pair.b) || pair.is(PAIR_CONTACT) && pair.colour() == OVERFLOW_COLOUR
    };
    let ends = |pair: &'_ Pair| {
        let pair = *pair;
        [pair.a, pair.b].into_iter().filter(lacks_pairs).filter(move |_| matters(&pair))
    };
    let alone = state.live.slots.par_iter().map(|slot| slot as u32).tasks(8 * MIN_TASK);
    let mut found: Vec<_> = alone.filter(|slot| lacks_pairs(slot) && is_active(*slot)).collect();
    found.par_extend(state.pairs.par_iter().tasks(8 * MIN_TASK).flat_map_iter(ends));
    state.parking.store.unpark_around(found.iter().copied(), WAKING_DEPTH);
    !found.is_empty()
}
