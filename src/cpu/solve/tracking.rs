//! Finds the manifolds of tracked pairs again before a substep, where their bodies have come to.
//!
//! The solver measures gaps and grips from the start of the step, so a new manifold is given those from which the
//! motion so far leads to what it has now. The impulse that its bodies are given again moves to where it now acts.

use glam::{Quat, Vec3, Vec4};
use rayon::prelude::*;

use crate::{
    backend::State,
    cpu::{
        manifolds,
        narrowphase::PairContext,
        seams,
        tasks::{Gathering, Indices, MIN_TASK, Tasks},
    },
    geometry::math::{free_axes, symmetric},
    layout::*,
};

/// A pair costs this many times as much as most items of a stage.
const WEIGHT: usize = 8;

#[derive(Clone, Default)]
pub struct Tracking {
    pairs: Vec<u32>,
    /// Their moving bodies, and how each started the step.
    slots: Indices,
    ends: Vec<u32>,
    starts: Vec<(Vec3, Quat, u32)>,
    /// What a substep finds for each pair.
    axes: Vec<(u32, Axis)>,
    /// The manifolds that change, each with its index.
    manifolds: Vec<(u32, Manifold)>,
    lists: Gathering<(u32, Manifold)>,
}

pub fn prepare(State { pairs, bodies, work, .. }: &mut State) {
    let own = &mut work.tracking;
    let tracked =
        |index: usize, list: &mut Vec<u32>| list.extend(pairs[index].is(PAIR_TRACKED).then_some(index as u32));
    work.indices.gather(&mut own.pairs, pairs.len(), 32 * MIN_TASK, tracked);
    let ends = own.pairs.iter().flat_map(|&index| [pairs[index as usize].a, pairs[index as usize].b]);
    own.ends.extend(ends.filter(|&slot| bodies[slot as usize].is(MOVING)));
    own.slots.replace(&mut own.ends);
    let start = |slot: usize| (bodies[slot].offset, bodies[slot].rotation, bodies[slot].flags);
    own.slots.par_iter().tasks(8 * MIN_TASK).map(start).collect_into_vec(&mut own.starts);
}

pub fn run(state: &mut State, params: &Params) {
    if state.work.tracking.pairs.is_empty() {
        return;
    }
    let mut own = std::mem::take(&mut state.work.tracking);
    let moved = (own.slots.par_iter(), own.slots.pick(&mut state.bodies), own.slots.pick(&mut state.motions));
    moved.into_par_iter().tasks(2 * MIN_TASK).for_each(|(slot, body, motion)| {
        *motion = state.solver_bodies[slot].motion();
        (body.offset, body.rotation) = (body.offset + motion.shift, motion.rotation() * body.rotation);
        // Its input set its velocity when the step began, and does not again.
        body.flags &= !DRIVEN;
    });
    let indices = || own.pairs.par_iter().map(|&index| index as usize).tasks(MIN_TASK / WEIGHT);
    let context = |state, index: usize| PairContext::new(state, &state.pairs[index], params);
    indices().map(|index| context(state, index).later_axis(&state.axes[index])).collect_into_vec(&mut own.axes);
    for (&index, &(flags, axis)) in own.pairs.iter().zip(&own.axes) {
        let pair = &mut state.pairs[index as usize];
        pair.flags = pair.flags & !PAIR_OF_SUBSTEP | if flags == 0 { PAIR_IDLE } else { flags };
        state.axes[index as usize] = axis;
    }
    if params.has(WITH_SEAMS) {
        seams::mend(state, own.pairs.len(), |number| own.pairs[number] as usize, PAIR_TRACKED, params);
    }
    // Most were idle and still are, which leaves their manifolds as they were.
    own.lists.gather(&mut own.manifolds, own.pairs.len(), MIN_TASK, |number, list| {
        let (index, pair) = (own.pairs[number] as usize, &state.pairs[own.pairs[number] as usize]);
        if !pair.is(PAIR_IDLE) || state.manifolds[pair.manifold as usize].has_points() {
            list.push((pair.manifold, renewed(state, &PairContext::new(state, pair, params), index)));
        }
    });
    own.manifolds.iter().for_each(|(at, manifold)| replace(state, *at as usize, *manifold));
    let bodies = own.slots.pick(&mut state.bodies).zip(&own.starts).tasks(8 * MIN_TASK);
    bodies.for_each(|(body, &start)| (body.offset, body.rotation, body.flags) = start);
    state.work.tracking = own;
}

fn renewed(state: &State, context: &PairContext, index: usize) -> Manifold {
    let (old, fresh) =
        (&state.manifolds[context.pair.manifold as usize], manifolds::fresh(context, &state.axes[index]));
    if !fresh.has_points() {
        // It keeps its place and normal, for the events of a blow earlier in the step.
        let (impulses, friction_impulse, rolling_impulse) = (Vec4::ZERO, Vec3::ZERO, Vec3::ZERO);
        return Manifold { separations: fresh.separations, impulses, friction_impulse, rolling_impulse, ..*old };
    }
    let new = manifolds::warm(fresh, &context.follow(old));
    let (_, opened, slipped) = new.moved_by(context.motion_a, context.motion_b);
    Manifold {
        separations: new.separations - opened,
        grip: new.grip + slipped,
        total_impulse: old.total_impulse,
        impact_speed: old.impact_speed,
        ..new
    }
}

fn replace(state: &mut State, at: usize, new: Manifold) {
    let old = std::mem::replace(&mut state.manifolds[at], new);
    let ((impulse, moments), (old_impulse, old_moments)) = (new.carried_impulse(), old.carried_impulse());
    let is_split = state.segments[OVERFLOW_COLOUR as usize].contains(&at);
    for (side, (slot, sign)) in [(new.a as usize, 1.0), (new.b as usize, -1.0)].into_iter().enumerate() {
        let body = &mut state.solver_bodies[slot];
        if body.flags & DYNAMIC == 0 {
            continue;
        }
        // The next kick gives again the difference between its velocity and its free one.
        let inverse_inertia = symmetric(body.inverse_diagonal, body.inverse_products);
        body.free_linear -= free_axes(body.flags) * (impulse - old_impulse) * (body.inverse_mass * sign);
        body.free_angular -= inverse_inertia * (moments[side] - old_moments[side]) * sign;
        if is_split {
            let count = &mut state.marks[slot].overflow_contacts;
            *count = *count + u32::from(new.has_points()) - u32::from(old.has_points());
            body.shares = (*count).max(1) as f32;
        }
    }
}
