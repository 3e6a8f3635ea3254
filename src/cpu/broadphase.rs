//! The pairs whose bounds overlap. The GPU finds moving ones in a hashed grid; here a tree does, as a check on it.

use glam::{Mat3, Vec3};
use rayon::prelude::*;

use super::{MIN_TASK, find_pair, narrowphase::flag, owned};
use crate::{
    backend::State,
    dynamics::motion,
    geometry::{
        aabbs::turned_box,
        collide::Piece,
        tree::{self, Leaf},
    },
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    let slots = 0..state.bodies.len() as u32;
    let leaf = |item: u32| Leaf { low: state.aabbs[item as usize].low, high: state.aabbs[item as usize].high, item };
    let any_awake = state.bodies.iter().any(|body| body.is(MOVING) && !body.is(ASLEEP));
    let moving = slots.clone().filter(|&slot| any_awake && state.bodies[slot as usize].is(MOVING));
    let search = Search { state, params, moving: tree::build(moving.map(leaf).collect()) };
    let lists = slots.clone().into_par_iter().with_min_len(MIN_TASK).fold(Vec::new, |mut found, slot| {
        search.around(slot, &mut found);
        found
    });
    let mut pairs = lists.collect::<Vec<_>>().concat();
    state.moving_tree = search.moving;
    for joint in state.joints.iter().filter(|joint| joint.holds() && state.bodies[joint.a as usize].is(DYNAMIC)) {
        for slot in [joint.a, joint.b].map(|slot| slot as usize) {
            if joint.flags & JOINT_SEVERED != 0 && state.bodies[slot].is(ASLEEP) {
                state.marks[slot].wake = WAKE_DEPTH;
            }
        }
        let anchored = joint.a == joint.b || !state.bodies[joint.b as usize].is(DYNAMIC);
        let part = JOINT_PART | flag(joint.flags & JOINT_COLLIDES == 0, JOINT_APART) | joint.index;
        pairs.push(new_pair(joint.a, joint.b, part, flag(anchored, PAIR_ANCHORED)));
        for slot in [joint.a, joint.b].into_iter().filter(|_| joint.turn.is_driven() || joint.travel.is_driven()) {
            state.marks[slot as usize].flags |= MARK_RESTLESS;
        }
    }
    pairs.par_sort_by_key(Pair::key);
    pairs.par_iter_mut().with_min_len(MIN_TASK).for_each(|pair| inherit(pair, state));

    state.offsets.clear();
    for (index, pair) in pairs.iter().enumerate() {
        state.offsets.resize(pair.a as usize + 1, index as u32);
    }
    state.offsets.resize(slots.len() + 1, pairs.len() as u32);
    state.pairs = pairs;
}

/// Takes over what the same pair had in the last step.
fn inherit(pair: &mut Pair, state: &State) {
    let Some(old) = find_pair(&state.old_pairs, &state.old_offsets, pair) else { return };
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
    moving: Vec<Node>,
}

impl Search<'_> {
    fn body(&self, slot: u32) -> &Body {
        &self.state.bodies[slot as usize]
    }

    fn around(&self, slot: u32, found: &mut Vec<Pair>) {
        let body = self.body(slot);
        if body.is(ASLEEP) {
            let sleeps = |old: &&Pair| old.manifold != NONE && old.joint().is_none() && self.body(old.b).is(ASLEEP);
            let kept = self.state.old_pairs[owned(&self.state.old_offsets, slot)].iter().filter(sleeps);
            found.extend(kept.map(|old| new_pair(slot, old.b, old.part, old.own() << OWN_SHIFT)));
        } else if body.is(MOVING) {
            self.among_moving(slot, found);
        }
        if body.is(DYNAMIC) {
            self.among_fixed(slot, found);
        }
        if body.is(MOVING) && body.kind != MESH {
            self.among_zones(slot, found);
        }
    }

    fn among_moving(&self, slot: u32, found: &mut Vec<Pair>) {
        let (body, bounds) = (self.body(slot), &self.state.aabbs[slot as usize]);
        for near in tree::search(&self.moving, bounds.low, bounds.high) {
            let other = self.body(near);
            if (near > slot || other.is(ASLEEP)) && (body.is(DYNAMIC) || other.is(DYNAMIC)) {
                let owns = !other.is(DYNAMIC) || body.is(DYNAMIC) && (body.outer, slot) < (other.outer, near);
                if owns { self.add(slot, near, found) } else { self.add(near, slot, found) }
            }
        }
    }

    fn among_fixed(&self, slot: u32, found: &mut Vec<Pair>) {
        let (body, bounds) = (self.body(slot), &self.state.aabbs[slot as usize]);
        for near in tree::search(self.state.geometry.tree(self.params.fixed_tree), bounds.low, bounds.high) {
            let other = self.body(near);
            // A plane is cheap, so it is taken even if only a deflection could reach it.
            let within_reach = || {
                let motion = &self.state.motions[slot as usize];
                let moves =
                    motion::travel(body, motion, self.params).length() + motion::slack(body, motion, self.params);
                (other.rotation * Vec3::Y).dot(body.relative_to(other)) < body.outer + MARGIN * body.inner + moves
            };
            if other.kind != PLANE || within_reach() {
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
        let (geometry, motion) = (&*self.state.geometry, &self.state.motions[b as usize]);
        let (back, pad) = (-motion::travel(other, motion, self.params), motion::slack(other, motion, self.params));
        for (own, row) in geometry.own_parts(owner) {
            let (bounds, flags) =
                (if own == 0 { self.state.aabbs[a as usize] } else { self.reach(a, row) }, flags | own << OWN_SHIFT);
            let low = bounds.low - other.position() + back.min(Vec3::ZERO) - pad;
            let high = bounds.high - other.position() + back.max(Vec3::ZERO) + pad;
            if let parts @ [_, ..] = geometry.parts(other) {
                let (low, high) = turned_box(Mat3::from_quat(other.rotation).transpose(), low, high);
                found.extend(tree::search(parts, low, high).map(|part| new_pair(a, b, part, flags)));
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
        let reach = |sign: f32| Vec3::from(Vec3::AXES.map(|axis| piece.reach(axis * sign))) + pad;
        let (low, high) = (travel.min(Vec3::ZERO) - reach(-1.0), travel.max(Vec3::ZERO) + reach(1.0));
        Aabb { low: body.position() + low, high: body.position() + high, key: 0, index: 0 }
    }
}

fn new_pair(a: u32, b: u32, part: u32, flags: u32) -> Pair {
    Pair { a, b, part, flags: flags | OVERFLOW_COLOUR, previous: NONE, manifold: NONE }
}
