//! The first half of the narrowphase: which pairs need a contact, and along what normal.

use glam::{Mat3, Quat, Vec3};
use rayon::prelude::*;

use super::{
    owned,
    tasks::{MIN_TASK, Tasks, prefetch},
};
use crate::{
    backend::State,
    dynamics::motion,
    geometry::collide::{self, Gap, Piece, Query},
    layout::*,
    portable::Unit,
};

pub fn run(state: &mut State, params: &Params) {
    find_tied_apart(state);
    let (mut pairs, mut axes) = (std::mem::take(&mut state.pairs), std::mem::take(&mut state.axes));
    let find = |index: usize, pair: &mut Pair| {
        if pair.joint().is_some() || state.work.tied_apart.get(index) == Some(&true) {
            pair.flags =
                pair.flags & !PAIR_FACING | flag(pair.joint().is_some(), PAIR_CONTACT | PAIR_CLOSE | PAIR_LOADED);
            return Axis::default();
        }
        let context = PairContext::new(state, pair, params);
        let (flags, axis) = if pair.is(PAIR_ZONE) { (context.in_zone(), Axis::default()) } else { context.axis() };
        pair.flags = pair.flags & !PAIR_FACING | flags;
        axis
    };
    axes.resize(pairs.len(), Axis::default());
    pairs.par_chunks_mut(MIN_TASK).zip(axes.par_chunks_mut(MIN_TASK)).enumerate().tasks(1).for_each(
        |(task, (pairs, axes))| {
            for (index, axis) in axes.iter_mut().enumerate() {
                look_ahead(state, &pairs[index..]);
                *axis = find(task * MIN_TASK + index, &mut pairs[index]);
            }
        },
    );
    (state.pairs, state.axes) = (pairs, axes);
}

/// Starts fetching the records of a pair a little way down the list.
#[inline(always)]
pub fn look_ahead(state: &State, pairs: &[Pair]) {
    if let Some(pair) = pairs.get(4) {
        prefetch(state.bodies.as_ptr().wrapping_add(pair.b as usize));
        prefetch(state.motions.as_ptr().wrapping_add(pair.b as usize));
        // With no old manifold, the first will do as well as a branch.
        prefetch(state.old_manifolds.as_ptr().wrapping_add(pair.previous.cast_signed().max(0) as usize));
    }
}

/// The joints that keep two bodies from colliding sort last among their pairs.
fn find_tied_apart(State { pairs, offsets, live, work, .. }: &mut State) {
    let is_tied = |pair: &Pair| {
        let own = &pairs[owned(offsets, pair.a)];
        own[own.partition_point(|other| other.b <= pair.b) - 1].part >= JOINT_PART | JOINT_APART
    };
    let pairs = if live.joints.is_empty() { &[] } else { &pairs[..] };
    pairs.par_iter().tasks(8 * MIN_TASK).map(is_tied).collect_into_vec(&mut work.tied_apart);
}

/// A pair, with what the narrowphase needs to know of its bodies.
#[derive(Clone, Copy)]
pub struct PairContext<'a> {
    pub state: &'a State,
    pub params: &'a Params,
    pub pair: Pair,
    pub a: &'a Body,
    pub b: &'a Body,
    pub motion_a: &'a BodyMotion,
    pub motion_b: &'a BodyMotion,
    pub size: f32,
    /// The seconds that its contact must last: a step, or if it is tracked, a substep.
    time: f32,
    /// How far `a` will move against `b` in that time if nothing stops it.
    pub travel: Vec3,
    velocity: Vec3,
}

impl<'a> PairContext<'a> {
    #[inline(always)]
    pub fn new(state: &'a State, pair: &Pair, params: &'a Params) -> Self {
        let [a, b] = [pair.a, pair.b].map(|slot| &state.bodies[slot as usize]);
        let [motion_a, motion_b] = [pair.a, pair.b].map(|slot| &state.motions[slot as usize]);
        let (size, velocity) = (
            motion::pair_size(a, b),
            motion::start_velocity(a, motion_a, params) - motion::start_velocity(b, motion_b, params),
        );
        let (time, travel) = (params.dt, velocity * params.dt);
        let context = Self { state, params, pair: *pair, a, b, motion_a, motion_b, size, time, velocity, travel };
        if pair.is(PAIR_TRACKED) { context.tracked() } else { context }
    }

    /// Whether `b` is so large that it carries `a` round as it turns.
    pub fn carries(&self) -> bool {
        self.b.is(MOVING) && self.b.kind >= BOX && self.b.outer > 2.0 * self.a.outer
    }

    fn carried_spin(&self) -> Vec3 {
        if self.carries() { motion::sweeping_spin(self.b, self.motion_b.angular) } else { Vec3::ZERO }
    }

    /// The same pair over a substep, as a body that carries `a` sees it.
    fn tracked(self) -> Self {
        let travel = (self.velocity - self.carried_spin().cross(self.a.relative_to(self.b))) * self.params.h;
        Self { pair: Pair { flags: self.pair.flags | PAIR_TRACKED, ..self.pair }, time: self.params.h, travel, ..self }
    }

    /// How far `a` is turned on before its points are found. Half way, they move along the chords of their arcs.
    pub fn lead(&self) -> Vec3 {
        let time = if self.pair.is(PAIR_ZONE) { 0.0 } else { self.time / 2.0 };
        // A thin body that turned any further might pass what it is about to hit.
        (motion::sweeping_spin(self.a, self.motion_a.angular - self.carried_spin()) * time)
            .clamp_length_max(self.size / self.a.outer)
    }

    /// How far `a`'s centre moves against `b`'s in the time that its contact must last.
    pub fn centre_travel(&self) -> Vec3 {
        self.velocity * self.time
    }

    fn over_step(&self) -> Self {
        Self { time: self.params.dt, travel: self.velocity * self.params.dt, ..*self }
    }

    /// Whether a manifold that is found now would be wrong before the step ends.
    fn needs_tracking(&self) -> bool {
        let Self { a, b, .. } = *self;
        // An arc of θ about an arm r leaves its tangent by r θ² / 2.
        let curve = |body: &Body, motion: &BodyMotion, arm: f32| {
            motion::sweeping_spin(body, motion.angular).length_squared() * self.time * self.time * arm / 2.0
        };
        let arm_b = (b.outer - b.radius).min(b.relative_to(a).length() + a.outer);
        let turns =
            curve(a, self.motion_a, a.outer - a.radius) + curve(b, self.motion_b, arm_b) > TRACKED_CURVE * self.size;
        let is_flung = self.carries() && self.motion_b.angular.length_squared() * arm_b > TRACKED_PULL;
        // A ball meets a lone plane in the same way wherever it is.
        let is_simple = a.kind == SPHERE && b.kind == PLANE && !self.params.has(WITH_SEAMS);
        let is_fast = self.pair.is(PAIR_ANCHORED) && !is_simple && self.travel.length() > TRACKED_TRAVEL * self.size;
        // An arcade bounce is worked out from the manifold of the step's start.
        (turns || is_fast || is_flung) && !a.is(BOUNCY) && !b.is(BOUNCY)
    }

    pub fn pieces(&self) -> (Piece<'a>, Piece<'a>) {
        let geometry = &self.state.geometry;
        let mut a = Piece::new(geometry, self.a, geometry.part_row(self.a, self.pair.own()), Vec3::ZERO);
        // For so small an angle, half of it is as good as its tangent.
        let turn = Mat3::from_quat(Quat::from_vec4((self.lead() / 2.0).extend(1.0)).unit());
        (a.position, a.map) = (turn * a.position, turn * a.map);
        (a, Piece::seen_from(geometry, self.b, self.pair.part, self.a))
    }

    /// A length of `share` of the pair's size, or more where rounding is coarse.
    pub fn tolerance(&self, share: f32) -> f32 {
        share * self.size + collide::rounding(self.a, self.b)
    }

    fn swing(&self) -> f32 {
        motion::swing(self.a, self.motion_a, self.time) + motion::swing(self.b, self.motion_b, self.time)
    }

    fn margin(&self) -> f32 {
        MARGIN * self.size
            + motion::slack_in(self.a, self.motion_a, self.time, self.params)
            + motion::slack_in(self.b, self.motion_b, self.time, self.params)
    }

    pub fn closing(&self, normal: Vec3) -> f32 {
        (-self.travel.dot(normal)).max(0.0)
    }

    /// The widest gap that needs a contact. A body may be deflected into anchored things from any direction.
    pub fn reach(&self, normal: Vec3) -> f32 {
        self.margin() + if self.pair.is(PAIR_ANCHORED) { self.travel.length() } else { self.closing(normal) }
    }

    #[inline]
    pub fn is_close(&self, axis: &Axis) -> bool {
        let dt = self.params.dt;
        let swing = motion::swing(self.a, self.motion_a, dt) + motion::swing(self.b, self.motion_b, dt);
        axis.separation < TOUCH * self.size + (-self.velocity.dot(axis.normal) * dt).max(0.0) + swing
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
    #[inline(always)]
    pub fn follow(&self, old: &Manifold) -> Manifold {
        let (a, b) = (self.motion_a, self.motion_b);
        let (shift, opened, slipped) = old.moved_by(a, b);
        let extent = if self.b.is(DYNAMIC) { self.a.outer.min(self.b.outer) } else { self.a.outer };
        let drift = old.drift + shift.length() + (a.delta_rotation.length() + b.delta_rotation.length()) * extent;
        Manifold { separations: old.separations + opened, grip: old.grip - slipped, drift, ..*old }
    }

    fn query(&self, limit: f32) -> Query {
        Query { limit, slop: self.tolerance(SLOP), seed: self.pair.a.wrapping_mul(0x9e37_79b9) ^ self.pair.b }
    }

    fn axis(&self) -> (u32, Axis) {
        let Some(old) = self.old_manifold() else {
            return if self.is_resting() { (0, Axis::default()) } else { self.first_axis() };
        };
        let Manifold { separations, drift, .. } = self.follow(old);
        let (mut flags, axis) = if !self.is_disturbed()
            && drift + self.travel.length() + self.swing() < REUSE * self.size
        {
            let axis = Axis { normal: old.normal, separation: separations.min_element(), ..Axis::default() };
            (PAIR_CONTACT | PAIR_REUSED | self.pair.flags & PAIR_FACING | flag(self.is_close(&axis), PAIR_CLOSE), axis)
        } else {
            self.first_axis()
        };
        let touching = TOUCH * self.size;
        let parted =
            old.separations.min_element() < touching && (flags & PAIR_CONTACT == 0 || axis.separation >= touching);
        flags |= flag(parted, PAIR_PARTED) | flag(old.total_impulse > 0.0, PAIR_LOADED);
        (flags, axis)
    }

    /// The axis that a pair starts the step with, which decides whether it is tracked.
    fn first_axis(&self) -> (u32, Axis) {
        if !self.needs_tracking() {
            return self.fresh_axis();
        }
        let (flags, axis) = self.tracked().fresh_axis();
        (flags | flag(flags != 0, PAIR_TRACKED), axis)
    }

    /// A tracked pair that may meet later in the step, though not in this substep, is idle.
    fn fresh_axis(&self) -> (u32, Axis) {
        let step = self.over_step();
        self.axis_within(step.margin() + step.travel.length(), None)
    }

    /// The same after the first substep, when a pair that is out of reach is idle however far apart it is. So the search
    /// stops sooner, and the `last` axis often shows that none is needed.
    pub fn later_axis(&self, last: &Axis) -> (u32, Axis) {
        self.axis_within(self.margin() + self.travel.length(), self.pair.is(PAIR_IDLE).then_some(last))
    }

    /// Any gap wider than `limit` will do.
    fn axis_within(&self, limit: f32, last: Option<&Axis>) -> (u32, Axis) {
        let (step, none) = (self.over_step(), (0, Axis { separation: UNUSED, ..Axis::default() }));
        if self.b.kind < PLANE && self.b.relative_to(self.a).length() > self.a.outer + self.b.outer + limit {
            return none;
        }
        let ((a, b), query) = (self.pieces(), self.query(limit));
        let still_parts = |last: &&Axis| {
            last.normal != Vec3::ZERO && b.kind != PLANE && collide::separation_along(&a, &b, last.normal) > limit
        };
        if let Some(last) = last.filter(still_parts) {
            return (PAIR_CONTACT | PAIR_IDLE, *last);
        }
        let first = collide::find_gap(&a, &b, query);
        // A path that misses needs no contact, unless turning could still close the gap.
        let swept = collide::sweep(&a, &b, first, self.travel, query);
        let (gap, time) = swept.unwrap_or((first, 0.0));
        let reach = if swept.is_some() { self.reach(gap.normal) } else { self.swing() };
        let separation = gap.separation - time * self.travel.dot(gap.normal);
        let axis = Axis { normal: gap.normal, separation, point: gap.point, time };
        // What a one-way body already bears may sink in as far as its load takes it.
        if !self.b.bears(gap.normal, if self.pair.previous == NONE { -separation / self.size } else { 0.0 }) {
            return none;
        }
        if separation >= reach {
            let is_idle = self.pair.is(PAIR_TRACKED) && separation < step.reach(gap.normal);
            return if is_idle {
                (PAIR_CONTACT | PAIR_IDLE | flag(self.is_close(&axis), PAIR_CLOSE), axis)
            } else {
                none
            };
        }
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
