//! The first half of the narrowphase: which pairs need a contact, and along what normal.

use glam::Vec3;
use rayon::prelude::*;

use super::MIN_TASK;
use crate::{
    backend::State,
    dynamics::motion,
    geometry::{
        collide::{self, Gap, Piece, Query},
        math::tangents,
    },
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    let (mut pairs, mut axes) = (std::mem::take(&mut state.pairs), std::mem::take(&mut state.axes));
    let tied = if params.joints > 0 { tied_apart(&pairs) } else { Vec::new() };
    let find = |(index, pair): (usize, &mut Pair)| {
        if pair.joint().is_some() || tied.get(index) == Some(&true) {
            pair.flags =
                pair.flags & !PAIR_FACING | flag(pair.joint().is_some(), PAIR_CONTACT | PAIR_CLOSE | PAIR_LOADED);
            return Axis::default();
        }
        let context = PairContext::new(state, pair, params);
        let (flags, axis) = if pair.is(PAIR_ZONE) { (context.in_zone(), Axis::default()) } else { context.axis() };
        pair.flags = pair.flags & !PAIR_FACING | flags;
        axis
    };
    pairs.par_iter_mut().enumerate().with_min_len(MIN_TASK).map(find).collect_into_vec(&mut axes);
    (state.pairs, state.axes) = (pairs, axes);
}

/// For each pair, whether a joint keeps its bodies from colliding. Such joints sort last among a pair's parts.
fn tied_apart(pairs: &[Pair]) -> Vec<bool> {
    let runs = pairs.chunk_by(|x, y| (x.a, x.b) == (y.a, y.b));
    runs.flat_map(|run| std::iter::repeat_n(run[run.len() - 1].part >= JOINT_PART | JOINT_APART, run.len())).collect()
}

/// A pair, with what the narrowphase needs to know of its bodies.
pub struct PairContext<'a> {
    state: &'a State,
    params: &'a Params,
    pub pair: Pair,
    pub a: &'a Body,
    pub b: &'a Body,
    pub motion_a: &'a BodyMotion,
    pub motion_b: &'a BodyMotion,
    pub size: f32,
    /// How far `a` will move against `b` in this step if nothing stops it.
    pub travel: Vec3,
}

impl<'a> PairContext<'a> {
    pub fn new(state: &'a State, pair: &Pair, params: &'a Params) -> Self {
        let [a, b] = [pair.a, pair.b].map(|slot| &state.bodies[slot as usize]);
        let [motion_a, motion_b] = [pair.a, pair.b].map(|slot| &state.motions[slot as usize]);
        let travel = motion::travel(a, motion_a, params) - motion::travel(b, motion_b, params);
        Self { state, params, pair: *pair, a, b, motion_a, motion_b, size: motion::pair_size(a, b), travel }
    }

    pub fn pieces(&self) -> (Piece<'a>, Piece<'a>) {
        let geometry = &self.state.geometry;
        let a = Piece::new(geometry, self.a, geometry.part_row(self.a, self.pair.own()), Vec3::ZERO);
        (a, Piece::new(geometry, self.b, self.pair.part, self.b.relative_to(self.a)))
    }

    /// A length of `share` of the pair's size, or more where rounding is coarse.
    pub fn tolerance(&self, share: f32) -> f32 {
        share * self.size + collide::rounding(self.a, self.b)
    }

    fn swing(&self) -> f32 {
        motion::swing(self.a, self.motion_a, self.params) + motion::swing(self.b, self.motion_b, self.params)
    }

    fn margin(&self) -> f32 {
        MARGIN * self.size
            + motion::slack(self.a, self.motion_a, self.params)
            + motion::slack(self.b, self.motion_b, self.params)
    }

    pub fn closing(&self, normal: Vec3) -> f32 {
        (-self.travel.dot(normal)).max(0.0)
    }

    /// The widest gap that needs a contact. A body may be deflected into anchored things from any direction.
    pub fn reach(&self, normal: Vec3) -> f32 {
        self.margin() + if self.pair.is(PAIR_ANCHORED) { self.travel.length() } else { self.closing(normal) }
    }

    pub fn is_close(&self, axis: &Axis) -> bool {
        axis.separation < TOUCH * self.size + self.closing(axis.normal) + self.swing()
    }

    pub fn old_manifold(&self) -> Option<&'a Manifold> {
        (self.pair.previous != NONE).then(|| &self.state.old_manifolds[self.pair.previous as usize])
    }

    fn is_disturbed(&self) -> bool {
        self.a.is(DISTURBED) || self.b.is(DISTURBED)
    }

    fn is_resting(&self) -> bool {
        self.a.is(ASLEEP) && self.b.is(ASLEEP | FIXED | ZONE) && !self.is_disturbed()
    }

    /// An old contact, with its separations, grip and drift brought up to date by the last step's motion.
    pub fn follow(&self, old: &Manifold) -> Manifold {
        let (a, b) = (self.motion_a, self.motion_b);
        let shift = a.shift + a.delta_rotation.cross(old.anchor_a) - b.shift - b.delta_rotation.cross(old.anchor_b);
        let (delta_rotation, (first, second)) = (a.delta_rotation - b.delta_rotation, tangents(old.normal));
        let separations = old.separations + old.normal.dot(shift) - old.u * second.dot(delta_rotation)
            + old.v * first.dot(delta_rotation);
        let extent = if self.b.is(DYNAMIC) { self.a.outer.min(self.b.outer) } else { self.a.outer };
        let grip = old.grip - Vec3::new(first.dot(shift), second.dot(shift), old.normal.dot(delta_rotation));
        let drift = old.drift + shift.length() + (a.delta_rotation.length() + b.delta_rotation.length()) * extent;
        Manifold { separations, grip, drift, ..*old }
    }

    fn query(&self, limit: f32) -> Query {
        Query { limit, slop: self.tolerance(SLOP), seed: self.pair.a.wrapping_mul(0x9e37_79b9) ^ self.pair.b }
    }

    fn axis(&self) -> (u32, Axis) {
        let Some(old) = self.old_manifold() else {
            return if self.is_resting() { (0, Axis::default()) } else { self.fresh_axis() };
        };
        let Manifold { separations, drift, .. } = self.follow(old);
        let (mut flags, axis) = if !self.is_disturbed()
            && drift + self.travel.length() + self.swing() < REUSE * self.size
        {
            let axis = Axis { normal: old.normal, separation: separations.min_element(), ..Axis::default() };
            (PAIR_CONTACT | PAIR_REUSED | self.pair.flags & PAIR_FACING | flag(self.is_close(&axis), PAIR_CLOSE), axis)
        } else {
            self.fresh_axis()
        };
        let touching = TOUCH * self.size;
        let parted =
            old.separations.min_element() < touching && (flags & PAIR_CONTACT == 0 || axis.separation >= touching);
        flags |= flag(parted, PAIR_PARTED) | flag(old.total_impulse > 0.0, PAIR_LOADED);
        (flags, axis)
    }

    fn fresh_axis(&self) -> (u32, Axis) {
        let none = (0, Axis::default());
        let limit = self.margin() + self.travel.length();
        if self.b.kind < PLANE && self.b.relative_to(self.a).length() > self.a.outer + self.b.outer + limit {
            return none;
        }
        let ((a, b), query) = (self.pieces(), self.query(limit));
        let first = collide::find_gap(&a, &b, query);
        if first.separation >= self.reach(first.normal) {
            return none;
        }
        // A path that misses needs no contact, unless turning could still close the gap.
        let swept = collide::sweep(&a, &b, first, self.travel, query);
        let Some((gap, time)) = swept.or((first.separation < self.swing()).then_some((first, 0.0))) else {
            return none;
        };
        let separation = gap.separation - time * self.travel.dot(gap.normal);
        let axis = Axis { normal: gap.normal, separation, point: gap.point, time };
        let facing = self.params.has(WITH_SEAMS)
            && self.pair.is(PAIR_ANCHORED)
            && self.faces(&a.moved(self.travel * time), &b, &gap);
        (PAIR_CONTACT | flag(self.is_close(&axis), PAIR_CLOSE) | flag(facing, PAIR_FACING), axis)
    }

    fn faces(&self, a: &Piece, b: &Piece, gap: &Gap) -> bool {
        gap.on_face && (b.kind == PLANE || b.lies_under(&b.facet_toward(gap.normal), a, self.tolerance(SEAM)))
    }

    fn in_zone(&self) -> u32 {
        let was_inside = self.pair.is(PAIR_WAS_INSIDE);
        if self.b.kind == EVERYWHERE || self.is_resting() && was_inside {
            return PAIR_INSIDE;
        }
        let back = -self.motion_a.shift;
        let ((a, b), query) = (self.pieces(), self.query(back.length()));
        let now = collide::find_gap(&a, &b, query);
        if now.separation < 0.0 {
            return PAIR_INSIDE;
        }
        if was_inside || self.is_disturbed() || !self.params.has(WITH_ZONE_EVENTS) {
            return 0;
        }
        let met = |(gap, time): (Gap, f32)| -back.dot(gap.normal) * (1.0 - time) > gap.separation + query.slop;
        flag(collide::sweep(&a, &b, now, back, query).is_some_and(met), PAIR_CROSSED)
    }
}

pub fn flag(on: bool, flags: u32) -> u32 {
    if on { flags } else { 0 }
}
