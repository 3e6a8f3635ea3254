//! The last defence against tunnelling, for what contacts did not foresee or could not hold.
//!
//! No centre of a body, a compound's part or a particle crosses a fixed or kinematic face. A body that was struck in
//! the step does not pass a dynamic one either. What is stopped keeps its velocity, and gets a contact in the next step.

use glam::{Quat, Vec3};

use super::tasks::{Gathering, MIN_TASK};
use crate::{
    backend::State,
    dynamics::motion,
    geometry::{
        collide::Piece,
        math::{chord, closest_points},
        parts, tree,
    },
    layout::*,
};

/// The bodies that have been stopped: each one's slot and shift, and whether a dynamic body stopped it.
#[derive(Clone, Default)]
pub struct Guarded(Gathering<(usize, Vec3, bool)>, Vec<(usize, Vec3, bool)>);

/// Cuts short the shifts of the dynamic bodies that need it.
pub fn run(state: &mut State, params: &Params) {
    let Guarded(mut lists, mut stopped) = std::mem::take(&mut state.work.guarded);
    let guard = Guard::new(state, params);
    lists.gather(&mut stopped, state.live.slots.len(), 2 * MIN_TASK, |index, list| {
        let slot = state.live.slots[index] as usize;
        let Some(obstacles) = risk(state, slot, params) else { return };
        let (shift, is_blocked) = guard.body(slot, obstacles);
        list.extend((is_blocked || shift != state.motions[slot].shift).then_some((slot, shift, is_blocked)));
    });
    let blocked = stopped.iter().filter(|(.., is_blocked)| *is_blocked);
    for (striker, held) in blocked.flat_map(|&(slot, shift, _)| guard.strikers(slot, shift)).collect::<Vec<_>>() {
        let flags = &mut state.marks[striker].flags;
        *flags = (*flags).max(held << MARK_HELD_SHIFT | *flags & ((1 << MARK_HELD_SHIFT) - 1));
    }
    stopped.iter().for_each(|&(slot, shift, _)| state.motions[slot].shift = shift);
    state.work.guarded = Guarded(lists, stopped);
}

/// The kinds of moving bodies to guard a body against, if it needs guarding at all.
fn risk(state: &State, slot: usize, params: &Params) -> Option<u32> {
    let (body, motion, marks) = (&state.bodies[slot], &state.motions[slot], state.marks[slot].flags);
    let swing = if body.is(COMPOUND) { motion.delta_rotation.length() * body.outer } else { 0.0 };
    let is_slow = motion.shift.length() + swing < GUARDED_SHIFT * body.inner;
    if motion.flags & DYNAMIC == 0 || is_slow && marks & (MARK_DEEP | MARK_NEAR_MOVER) == 0 {
        return None;
    }
    let (expected, shift) = (state.loads[slot].start * params.dt, motion.shift);
    // One that was only slowed, and went less than its size, has passed nothing.
    let nearest =
        if shift.length() > body.inner { expected } else { closest_points(shift, Vec3::ZERO, Vec3::ZERO, expected).1 };
    let allowed = STRUCK * body.inner + motion::slack(body, &BodyMotion::default(), params);
    Some(if shift.distance(nearest) > allowed && may_be_held(body, marks) { MOVING } else { KINEMATIC })
}

/// Whether it can be stopped for the sake of another dynamic body. That would tear joints, and could leave it behind a
/// wall that moves, or a part of a compound inside any.
fn may_be_held(body: &Body, marks: u32) -> bool {
    body.flags & (DYNAMIC | COMPOUND) == DYNAMIC && marks & (MARK_JOINTED | MARK_NEAR_MOVER) == 0
}

/// Where a centre goes in a step, from where its body's centre starts. A ball of `radius` about it is solid.
#[derive(Clone, Copy)]
pub struct Path {
    pub from: Vec3,
    pub to: Vec3,
    pub radius: f32,
}

pub struct Guard<'a> {
    state: &'a State,
    params: &'a Params,
}

impl<'a> Guard<'a> {
    pub fn new(state: &'a State, params: &'a Params) -> Self {
        Self { state, params }
    }

    /// The shift that a body may take, and whether a dynamic body stops it.
    fn body(&self, slot: usize, obstacles: u32) -> (Vec3, bool) {
        let (body, motion, geometry) = (&self.state.bodies[slot], &self.state.motions[slot], &*self.state.geometry);
        let (mut shift, mut is_blocked) = (motion.shift, false);
        // Stopping one part moves the others, so they all meet the fixed faces once more.
        let again = geometry.own_parts(body).filter(|_| body.is(COMPOUND)).map(|(_, row)| (row, 0));
        for (row, obstacles) in geometry.own_parts(body).map(|(_, row)| (row, obstacles)).chain(again) {
            let Piece { position: from, inner: radius, .. } = Piece::new(geometry, body, row, Vec3::ZERO);
            let turned = from + chord(motion.rotation(), from);
            let path = Path { from, to: turned + shift, radius };
            let (to, by_dynamic) = self.stop(body, slot as u32, path, obstacles);
            shift += to - path.to;
            is_blocked |= by_dynamic;
        }
        (shift, is_blocked)
    }

    /// What struck a body that has been stopped would run on through it: each, with how much of its shift it must give
    /// up. A far larger one is left to.
    fn strikers(&self, slot: usize, shift: Vec3) -> Vec<(usize, u32)> {
        let body = &self.state.bodies[slot];
        let held = |near: u32| {
            let (other, motion) = (&self.state.bodies[near as usize], &self.state.motions[near as usize]);
            let is_loose = may_be_held(other, self.state.marks[near as usize].flags);
            let path =
                Path { from: other.relative_to(body), to: other.relative_to(body) + motion.shift, radius: other.inner };
            let share = share_before_ball(shift, body.inner, path);
            let gives_way = near as usize != slot && is_loose && other.outer < 2.0 * body.outer && share < 1.0;
            gives_way.then_some((near as usize, ((1.0 - share) * MARK_HELD_WHOLE) as u32))
        };
        let path = Path { from: Vec3::ZERO, to: shift, radius: body.inner };
        let mut strikers = Vec::new();
        self.for_each_near(MOVING, (slot as u32, body), path, |near| strikers.extend(held(near)));
        strikers
    }

    /// Visits the bodies of these kinds that `body` collides with, and that are near a path. One-way bodies are left to
    /// contacts.
    fn for_each_near(&self, kinds: u32, (slot, body): (u32, &Body), path: Path, mut visit: impl FnMut(u32)) {
        let (state, pad) = (self.state, path.radius + ROUNDING * body.position().abs());
        let (low, high) = (path.from.min(path.to) - pad, path.from.max(path.to) + pad);
        let (low, high) = (body.position() + low, body.position() + high);
        let mut consider = |near: u32| {
            let other = &state.bodies[near as usize];
            let is_obstacle = near != slot && other.is(kinds) && body.may_collide(other) && !other.is(ONE_WAY);
            if is_obstacle && !state.geometry.ignores([slot, near], self.params) {
                visit(near);
            }
        };
        let still = match kinds {
            FIXED => state.geometry.tree(self.params.fixed_tree),
            MOVING if !self.params.has(WITHOUT_GRID) => &state.parking.store.sleepers.nodes,
            _ => &[],
        };
        tree::search(still, low, high).for_each(&mut consider);
        if kinds & state.work.tree.kinds != 0 {
            state.work.tree.search(low, high, &mut |near| near.iter().copied().for_each(&mut consider));
        }
    }

    /// Where a path ends, and whether a dynamic body stopped it. Of the moving bodies of the kinds `obstacles`, the one
    /// that it meets first counts. Fixed ones then have the last word.
    pub fn stop(&self, body: &Body, slot: u32, mut path: Path, obstacles: u32) -> (Vec3, bool) {
        let first = |kinds: u32, path: Path| {
            let mut first: Option<((f32, Vec3), u32)> = None;
            self.for_each_near(kinds, (slot, body), path, |near| {
                let (met, best) = (self.meet(body, path, near), first.map_or((1.0, 0), |(met, near)| (met.0, near)));
                first = if (met.0, near) < best { Some((met, near)) } else { first };
            });
            first
        };
        let moving = first(obstacles, path);
        path.to = moving.map_or(path.to, |((_, to), _)| to);
        let fixed = first(FIXED, path);
        let by_dynamic = moving.is_some_and(|(_, near)| self.state.bodies[near as usize].is(DYNAMIC));
        (fixed.map_or(path.to, |((_, to), _)| to), by_dynamic)
    }

    /// The share of a path that stays clear of one body, and where it then ends. A kinematic body carries it along.
    fn meet(&self, body: &Body, path: Path, slot: u32) -> (f32, Vec3) {
        let (other, motion) = (&self.state.bodies[slot as usize], &self.state.motions[slot as usize]);
        let (geometry, position) = (&*self.state.geometry, other.relative_to(body));
        let turn = if other.kind < BOX { Quat::IDENTITY } else { motion.rotation() };
        // The path as the other body sees it, from where that starts the step.
        let to = path.to - motion.shift;
        let seen = Path { to: to + chord(turn.inverse(), to - position), ..path };
        // That is an arc, whose chord may cut through a body that turns fast.
        let sag = seen.from.distance(seen.to) * turn.xyz().length() / 4.0;
        if sag > path.radius || other.kind < BOX && !other.is(DYNAMIC) {
            return (1.0, path.to);
        }
        let share_of = |part: u32| share_before(&Piece::seen_from(geometry, other, part, body), seen);
        let share = if parts::has_parts(other) {
            let (low, high) = (seen.from.min(seen.to) - position, seen.from.max(seen.to) - position);
            let pad = path.radius + ROUNDING * position.abs();
            parts::near(geometry, other, [low - pad, high + pad], Some(seen.from - position))
                .map(share_of)
                .fold(1.0, f32::min)
        } else {
            share_of(0)
        };
        let stop = seen.from.lerp(seen.to, share);
        let carried = stop + motion.shift + chord(turn, stop - position);
        (share, if other.is(DYNAMIC) { path.from.lerp(path.to, share) } else { carried })
    }
}

/// If a path would take its centre into a piece, the share of it that brings its ball to touch; else one.
fn share_before(piece: &Piece, path: Path) -> f32 {
    let (shift, skin) = (path.to - path.from, GUARD * path.radius);
    // The share that stays outside a plane, and where the path meets the plane or ends.
    let approach = |normal: Vec3, corner: Vec3| {
        let (height, drop) = (normal.dot(path.from - corner), -normal.dot(shift));
        let share = || (height - path.radius).max(0.0) / drop;
        (height >= 0.0 && drop > (height - skin).max(0.0))
            .then(|| (share(), path.from + shift * (height / drop).min(1.0)))
    };
    if piece.is_round() {
        let (start, along) = piece.segment();
        return share_before_ball(closest_points(path.from, shift, start, along).1, piece.radius, path);
    }
    if piece.kind == PLANE {
        return approach(piece.map.y_axis, piece.position).map_or(1.0, |(share, _)| share);
    }
    if let Some(facets) = piece.cylinder().map(|cylinder| cylinder.facets_on(path.from, shift)) {
        let is_inside = |point: Vec3| facets.iter().all(|facet| facet.normal.dot(point - facet.corner) < 1.1 * skin);
        let met = facets.iter().filter_map(|facet| approach(facet.normal, facet.corner));
        return met.filter(|&(_, point)| is_inside(point)).map(|(share, _)| share).fold(1.0, f32::min);
    }
    // What lies in the ground may rise out of it.
    let shares = piece.facets().filter(|facet| !piece.is_ground || facet.normal.y > -1e-3).filter_map(|facet| {
        let (share, point) = approach(facet.normal, facet.corner)?;
        piece
            .sides(&facet)
            .all(|(tail, along)| facet.normal.cross(along).normalize().dot(point - tail) > -0.1 * skin)
            .then_some(share)
    });
    shares.fold(1.0, f32::min)
}

/// The same for a ball, which stops a path that would sink in by half its own radius.
fn share_before_ball(centre: Vec3, radius: f32, path: Path) -> f32 {
    let (shift, toward) = (path.to - path.from, centre - path.from);
    let nearest = closest_points(centre, Vec3::ZERO, path.from, shift).1;
    if shift.dot(toward) <= 0.0 || nearest.distance(centre) >= radius + 0.5 * path.radius {
        return 1.0;
    }
    let (along, across) = (shift.normalize().dot(toward), shift.normalize().cross(toward).length_squared());
    ((along - ((radius + path.radius).powi(2) - across).max(0.0).sqrt()) / shift.length()).clamp(0.0, 1.0)
}
