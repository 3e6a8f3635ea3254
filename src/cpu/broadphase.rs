//! The pairs whose bounds overlap. The GPU finds moving ones in a hashed grid; here a tree does, as a check on it.

use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;
use rayon::prelude::*;

use super::{
    moving_tree::MovingTree,
    narrowphase::flag,
    owned,
    tasks::{Disjoint, MIN_TASK, SharedMarks, Tasks},
};
use crate::{
    backend::State,
    dynamics::motion,
    geometry::{collide::Piece, parts, tree},
    layout::*,
    portable::Rotate,
};

pub fn run(state: &mut State, params: &Params) {
    refit(state, params);
    pair_joints(state);
    let (mut lists, mut pairs) = (std::mem::take(&mut state.work.pairs), std::mem::take(&mut state.pairs));
    let (slots, joint_pairs) = (&*state.live.slots, &state.work.joint_pairs);
    let is_awake = |slot: usize| state.bodies[slot].is(MOVING) && !state.bodies[slot].is(ASLEEP);
    let moving = state.live.slots.par_iter().tasks(8 * MIN_TASK).any(is_awake).then_some(&state.work.tree);
    let search = Search { state, params, moving };
    lists.gather(&mut pairs, slots.len(), MIN_TASK, |index, found| {
        let (slot, first) = (slots[index], found.len());
        search.around(slot, found);
        let joints = joint_pairs[joint_pairs.partition_point(|pair| pair.a < slot)..].iter();
        found.extend(joints.take_while(|pair| pair.a == slot));
        found[first..].sort_unstable_by_key(Pair::key);
        let mut before = &state.old_pairs[owned(&state.old_offsets, slot)];
        for pair in &mut found[first..] {
            while before.first().is_some_and(|old| old.key() < pair.key()) {
                before = &before[1..];
            }
            before.first().filter(|old| old.key() == pair.key()).inspect(|old| inherit(pair, old));
        }
    });
    index_by_owner(&pairs, slots, state.bodies.len(), &mut state.offsets);
    (state.work.pairs, state.pairs) = (lists, pairs);
}

/// Fits the tree to the moving bodies that anything may look for.
pub fn refit(state: &mut State, params: &Params) {
    let slots = if params.has(WITHOUT_GRID) { &[] } else { &*state.live.slots };
    state.work.tree.refit(slots, (&state.bodies, &state.aabbs), &mut state.work.indices);
}

/// Sets where the pairs of each live slot start and end, of `slots` in all.
pub fn index_by_owner(pairs: &[Pair], live: &[u32], slots: usize, offsets: &mut Vec<u32>) {
    const TASK: usize = 8 * MIN_TASK;
    offsets.resize(slots + 1, 0);
    let offsets = Disjoint::new(offsets);
    live.par_chunks(TASK).enumerate().tasks(1).for_each(|(task, own)| {
        let mut at = pairs.partition_point(|pair| pair.a < own[0]);
        for (index, &slot) in (task * TASK..).zip(own) {
            // SAFETY: an entry is written for the slot that it starts, or if that is not live, for the one that it ends.
            *unsafe { offsets.get_mut(slot as usize) } = at as u32;
            at += pairs[at..].iter().take_while(|pair| pair.a == slot).count();
            if live.get(index + 1) != Some(&(slot + 1)) {
                *unsafe { offsets.get_mut(slot as usize + 1) } = at as u32;
            }
        }
    });
}

/// Lists a pair for each joint, in order, and marks the bodies that a joint keeps awake.
fn pair_joints(State { joints, bodies, marks, live, work, .. }: &mut State) {
    let marks = SharedMarks::of(marks);
    work.pairs.gather(&mut work.joint_pairs, live.joints.len(), 8 * MIN_TASK, |index, found| {
        let joint = &joints[live.joints[index] as usize];
        if !joint.holds() || !bodies[joint.a as usize].is(DYNAMIC) {
            return;
        }
        for slot in [joint.a, joint.b].map(|slot| slot as usize) {
            if joint.flags & JOINT_SEVERED != 0 && bodies[slot].is(ASLEEP) {
                marks[slot].wake.store(WAKE_DEPTH, Relaxed);
            }
            if joint.turn.is_driven() || joint.travel.is_driven() {
                marks[slot].flags.fetch_or(MARK_RESTLESS, Relaxed);
            }
        }
        let anchored = joint.a == joint.b || !bodies[joint.b as usize].is(DYNAMIC);
        let part = JOINT_PART | flag(joint.flags & JOINT_COLLIDES == 0, JOINT_APART) | joint.index;
        found.push(new_pair(joint.a, joint.b, part, flag(anchored, PAIR_ANCHORED)));
    });
    work.joint_pairs.par_sort_unstable_by_key(Pair::key);
}

/// Takes over what the same pair had in the last step.
fn inherit(pair: &mut Pair, old: &Pair) {
    let was = |now: u32, then: u32| if old.is(now) { then } else { 0 };
    pair.previous = old.manifold;
    pair.flags |= was(PAIR_INSIDE, PAIR_WAS_INSIDE) | was(PAIR_OPEN, PAIR_WAS_OPEN);
    // A colour was not won at a body that was not dynamic then.
    if old.manifold != NONE && old.is(PAIR_ANCHORED) == pair.is(PAIR_ANCHORED) {
        let kept = PAIR_COLOUR | PAIR_FACING;
        pair.flags = pair.flags & !kept | old.flags & kept;
    }
}

struct Search<'a> {
    state: &'a State,
    params: &'a Params,
    /// `None` if nothing is awake.
    moving: Option<&'a MovingTree>,
}

impl Search<'_> {
    fn body(&self, slot: u32) -> &Body {
        &self.state.bodies[slot as usize]
    }

    /// Adds the pairs that a slot owns.
    fn around(&self, slot: u32, found: &mut Vec<Pair>) {
        let body = self.body(slot);
        if body.is(ASLEEP) {
            let sleeps = |old: &&Pair| old.manifold != NONE && old.joint().is_none() && self.body(old.b).is(ASLEEP);
            let kept = self.state.old_pairs[owned(&self.state.old_offsets, slot)].iter().filter(sleeps);
            found.extend(kept.map(|old| new_pair(slot, old.b, old.part, old.own() << OWN_SHIFT)));
        }
        if body.is(DYNAMIC) {
            self.among_moving(slot, found);
            self.among_fixed(slot, found);
        }
        if body.is(MOVING) && body.kind != MESH {
            self.among_zones(slot, found);
        }
    }

    fn among_moving(&self, slot: u32, found: &mut Vec<Pair>) {
        let (body, bounds) = (self.body(slot), &self.state.aabbs[slot as usize]);
        let Some(moving) = self.moving else { return };
        moving.search(bounds.low, bounds.high, &mut |near| {
            // Half of them are not its own, at random, so they are sifted without a branch.
            let mut count = 0;
            for index in 0..near.len() {
                let (other_slot, other) = (near[index], self.body(near[index]));
                let is_smaller = (body.outer < other.outer) | (body.outer == other.outer) & (slot < other_slot);
                near[count] = other_slot;
                count += usize::from((is_smaller | !other.is(DYNAMIC)) & (body.flags & other.flags & ASLEEP == 0));
            }
            near[..count].sort_unstable();
            near[..count].iter().for_each(|&near| self.add(slot, near, found));
        });
    }

    fn among_fixed(&self, slot: u32, found: &mut Vec<Pair>) {
        let (body, bounds) = (self.body(slot), &self.state.aabbs[slot as usize]);
        let motion = &self.state.motions[slot as usize];
        let moves = motion::max_displacement(body, motion, self.params);
        for near in tree::search(self.state.geometry.tree(self.params.fixed_tree), bounds.low, bounds.high) {
            let other = self.body(near);
            // A plane is cheap, so it is taken even if only a deflection could reach it.
            let height = || (other.rotation.rotate(Vec3::Y)).dot(body.relative_to(other));
            if other.kind != PLANE || height() < body.outer + MARGIN * body.inner + moves {
                self.add(slot, near, found);
            }
        }
    }

    fn among_zones(&self, slot: u32, found: &mut Vec<Pair>) {
        let (body, bounds) = (self.body(slot), &self.state.aabbs[slot as usize]);
        // Reaches back over the last step, to find a zone that the body went right through.
        let back = -self.state.motions[slot as usize].shift;
        let (low, high) = (bounds.low + back.min(Vec3::ZERO), bounds.high + back.max(Vec3::ZERO));
        let watched = self.params.has(WITH_ZONE_EVENTS) && body.layers & self.params.event_layers != 0;
        for near in tree::search(self.state.geometry.tree(self.params.zone_tree), low, high) {
            let zone = self.body(near);
            if zone.mask & body.layers != 0 && (watched || zone.effects() != NONE && body.is(DYNAMIC)) {
                found.push(new_pair(slot, near, 0, PAIR_ZONE));
            }
        }
    }

    /// Adds a pair for each triangle or part of one body that is in reach of the other.
    fn add(&self, a: u32, b: u32, found: &mut Vec<Pair>) {
        let (owner, other) = (self.body(a), self.body(b));
        if !owner.may_collide(other) || self.state.geometry.ignores([a, b], self.params) {
            return;
        }
        let flags = if other.is(DYNAMIC) { 0 } else { PAIR_ANCHORED };
        if !parts::has_parts(other) && !owner.is(COMPOUND) {
            return found.push(new_pair(a, b, 0, flags));
        }
        let (geometry, motion) = (&*self.state.geometry, &self.state.motions[b as usize]);
        let (back, pad) = (-motion::travel(other, motion, self.params), motion::slack(other, motion, self.params));
        for (own, row) in geometry.own_parts(owner) {
            let (bounds, flags) =
                (if own == 0 { self.state.aabbs[a as usize] } else { self.reach(a, row) }, flags | own << OWN_SHIFT);
            let low = bounds.low - other.position() + back.min(Vec3::ZERO) - pad;
            let high = bounds.high - other.position() + back.max(Vec3::ZERO) + pad;
            if parts::has_parts(other) {
                let centre =
                    (other.kind == HEIGHTFIELD).then(|| Piece::seen_from(geometry, owner, row, other).position);
                parts::near(geometry, other, [low, high], centre)
                    .for_each(|part| found.push(new_pair(a, b, part, flags)));
            } else if own == 0 || other.kind == PLANE || Vec3::ZERO.max(low).min(high).length() <= other.outer {
                found.push(new_pair(a, b, 0, flags));
            }
        }
    }

    /// The bounds of one part of a compound.
    fn reach(&self, slot: u32, row: u32) -> Aabb {
        let (body, motion) = (self.body(slot), &self.state.motions[slot as usize]);
        let piece = Piece::new(&self.state.geometry, body, row, Vec3::ZERO);
        let travel = motion::travel(body, motion, self.params);
        let pad = ROUNDING * (body.position().abs() + body.outer)
            + MARGIN * body.inner
            + motion::slack(body, motion, self.params);
        let (low, high) = piece.bounds();
        let (low, high) = (travel.min(Vec3::ZERO) + low - pad, travel.max(Vec3::ZERO) + high + pad);
        Aabb { low: body.position() + low, high: body.position() + high, key: 0, index: 0 }
    }
}

fn new_pair(a: u32, b: u32, part: u32, flags: u32) -> Pair {
    Pair { a, b, part, flags: flags | OVERFLOW_COLOUR, previous: NONE, manifold: NONE }
}
