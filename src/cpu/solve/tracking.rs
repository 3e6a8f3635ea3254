//! Finds the manifolds of tracked pairs again before a substep, where their bodies have come to.
//!
//! The solver measures gaps and grips from the start of the step, so a new manifold is given those from which the
//! motion so far leads to what it has now. The impulse that its bodies are given again moves to where it now acts.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use crate::{
    backend::State,
    cpu::{MIN_TASK, manifolds, narrowphase::PairContext, seams},
    geometry::math::{free_axes, symmetric},
    layout::*,
};

/// A pair costs this many times as much as most items of a stage.
const WEIGHT: usize = 8;

pub struct Tracking {
    pairs: Vec<usize>,
    /// Their moving bodies, as they started the step.
    bodies: Vec<(usize, Body)>,
}

impl Tracking {
    pub fn new(state: &State) -> Self {
        let pairs: Vec<_> = (0..state.pairs.len()).filter(|&index| state.pairs[index].is(PAIR_TRACKED)).collect();
        let mut slots: Vec<_> = pairs.iter().flat_map(|&index| [state.pairs[index].a, state.pairs[index].b]).collect();
        slots.sort_unstable();
        slots.dedup();
        let bodies = slots.into_iter().map(|slot| (slot as usize, state.bodies[slot as usize]));
        Self { pairs, bodies: bodies.filter(|(_, body)| body.is(MOVING)).collect() }
    }

    pub fn run(&self, state: &mut State, params: &Params) {
        for (slot, start) in &self.bodies {
            let (body, motion) = (&mut state.bodies[*slot], state.solver_bodies[*slot].motion());
            (body.offset, body.rotation) = (start.offset + motion.shift, motion.rotation() * start.rotation);
            // Its input set its velocity when the step began, and does not again.
            body.flags &= !DRIVEN;
            state.motions[*slot] = motion;
        }
        let indices = || self.pairs.par_iter().copied().with_min_len(MIN_TASK / WEIGHT);
        let context = |state, index: usize| PairContext::new(state, &state.pairs[index], params);
        let axes: Vec<_> = indices().map(|index| context(state, index).fresh_axis()).collect();
        for (&index, (flags, axis)) in self.pairs.iter().zip(axes) {
            let pair = &mut state.pairs[index];
            pair.flags = pair.flags & !PAIR_OF_SUBSTEP | if flags == 0 { PAIR_IDLE } else { flags };
            state.axes[index] = axis;
        }
        if params.has(WITH_SEAMS) {
            seams::mend(state, indices(), PAIR_TRACKED, params);
        }
        let renew = |index: usize| renewed(state, &PairContext::new(state, &state.pairs[index], params), index);
        let manifolds: Vec<_> = indices().map(renew).collect();
        for (&index, manifold) in self.pairs.iter().zip(manifolds) {
            replace(state, state.pairs[index].manifold as usize, manifold);
        }
        self.bodies.iter().for_each(|&(slot, start)| state.bodies[slot] = start);
    }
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
