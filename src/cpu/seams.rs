//! Removes the false contacts that edges make where anchored shapes, or the triangles of a mesh, meet.
//!
//! A body's contact with one piece holds it off a whole plane for the step. Another piece that lies wholly
//! behind that plane cannot be reached, whatever normal its nearest edge offers. A piece that rises above
//! the plane, like a kerb, is left alone. No mesh needs adjacency, and no shapes need merging.

use glam::Vec3;

use super::{
    narrowphase::{PairContext, flag},
    owned,
    tasks::{Gathering, MIN_TASK},
};
use crate::{
    backend::State,
    geometry::collide::{self, Piece},
    layout::*,
};

#[derive(Clone, Default)]
pub struct Verdicts(Gathering<(usize, Verdict)>, Vec<(usize, Verdict)>);

#[derive(Clone, Copy, Default)]
enum Verdict {
    #[default]
    Drop,
    /// Use this normal, with this flag.
    Turn(Vec3, u32),
}

pub fn run(state: &mut State, params: &Params) {
    mend(state, state.pairs.len(), |index| index, 0, params);
}

/// Judges `count` pairs, each by those of its body that have all the flags `like`. `index_of` says which.
pub fn mend(state: &mut State, count: usize, index_of: impl Fn(usize) -> usize + Sync, like: u32, params: &Params) {
    let Verdicts(mut lists, mut verdicts) = std::mem::take(&mut state.work.verdicts);
    lists.gather(&mut verdicts, count, if like == 0 { 8 * MIN_TASK } else { MIN_TASK }, |number, list| {
        list.extend(judge(state, index_of(number), like, params).map(|verdict| (index_of(number), verdict)));
    });
    for &(index, verdict) in &verdicts {
        let Verdict::Turn(normal, kind) = verdict else {
            let pair = &mut state.pairs[index];
            pair.flags = match pair.is(PAIR_TRACKED) {
                true => pair.flags & !PAIR_FACING | PAIR_IDLE,
                false => pair.flags & !(PAIR_CONTACT | PAIR_CLOSE | PAIR_FACING),
            };
            continue;
        };
        let context = PairContext::new(state, &state.pairs[index], params);
        let ((a, b), time) = (context.pieces(), state.axes[index].time);
        let gap = collide::over_face(&a.moved(context.travel * time), normal, b.support(normal));
        let separation = gap.separation - time * context.travel.dot(normal);
        let axis = Axis { normal, separation, point: gap.point, time };
        state.pairs[index].flags = context.pair.flags & !PAIR_CLOSE | kind | flag(context.is_close(&axis), PAIR_CLOSE);
        state.axes[index] = axis;
    }
    state.work.verdicts = Verdicts(lists, verdicts);
}

fn is_anchored_contact(pair: &Pair) -> bool {
    pair.is(PAIR_ANCHORED) && pair.is(PAIR_CONTACT) && !pair.is(PAIR_IDLE) && pair.joint().is_none()
}

fn judge(state: &State, index: usize, like: u32, params: &Params) -> Option<Verdict> {
    let (pair, axis) = (&state.pairs[index], &state.axes[index]);
    if !is_anchored_contact(pair) || pair.is(PAIR_REUSED) || state.bodies[pair.b as usize].kind == PLANE {
        return None;
    }
    let context = PairContext::new(state, pair, params);
    let ((a, b), tolerance) = (context.pieces(), context.tolerance(SEAM));
    // Faces come before edges, then the nearer: so two contacts never hide each other.
    let rank = |index: usize| (!state.pairs[index].is(PAIR_FACING), state.axes[index].separation, index);
    let (mut hider, mut floor) = (None, None);
    let is_sibling = |other: &Pair| other.own() == pair.own() && other.flags & like == like;
    for other in owned(&state.offsets, pair.a).filter(|&other| is_sibling(&state.pairs[other])) {
        let plane = &state.axes[other];
        let likeness = plane.normal.dot(axis.normal);
        let keeps = if pair.is(PAIR_FACING) { likeness > ALIKE } else { likeness > SAME && rank(other).0 };
        if keeps || !is_anchored_contact(&state.pairs[other]) || rank(other) >= rank(index) {
            continue;
        }
        let first = |best: Option<usize>| best.is_none_or(|best| rank(other) < rank(best));
        if first(hider) && collide::separation_along(&a, &b, plane.normal) >= plane.separation - tolerance {
            hider = Some(other);
        }
        if first(floor) && state.pairs[other].is(PAIR_FACING) && state.pairs[other].is(PAIR_CLOSE) {
            floor = Some(other);
        }
    }
    if let Some(hider) = hider {
        return Some(level_face(&a, &b, state.axes[hider].normal, context.travel, tolerance));
    }
    let floor = &state.axes[floor.filter(|_| pair.is(PAIR_CLOSE) && !pair.is(PAIR_FACING) && !b.is_round())?];
    ramp_face(&a.moved(context.travel * axis.time), &b, axis.normal, floor, tolerance)
}

/// A hidden piece still bears its share if it has a face level with the plane and under the body.
fn level_face(a: &Piece, b: &Piece, up: Vec3, travel: Vec3, tolerance: f32) -> Verdict {
    if b.is_round() || a.kind == SPHERE {
        return Verdict::Drop;
    }
    let facet = b.facet_toward(up);
    let under = b.lies_under(&facet, a, tolerance) || b.lies_under(&facet, &a.moved(travel), tolerance);
    if facet.normal.dot(up) > SAME && under { Verdict::Turn(facet.normal, PAIR_FACE_ONLY) } else { Verdict::Drop }
}

/// At the foot of a ramp, its edge and its slope are met at the same instant. The slope is the true contact.
fn ramp_face(a: &Piece, b: &Piece, normal: Vec3, floor: &Axis, tolerance: f32) -> Option<Verdict> {
    let facet = b.facet_toward(floor.normal);
    let gentler = facet.normal.dot(floor.normal) > normal.dot(floor.normal) + 0.01;
    let clear = collide::over_face(a, facet.normal, facet.corner).separation >= floor.separation.min(0.0) - tolerance;
    (gentler && clear).then_some(Verdict::Turn(facet.normal, PAIR_WHOLE_PLANE))
}
