//! Substeps of soft Gauss-Seidel over the colours (after Catto's soft step).
//!
//! Each substep kicks the velocities, solves with a push on overlaps, moves the bodies, and solves again without
//! the push, which takes its speed back out. Arms and inertia are fixed for the step, so the contacts' warm start
//! for a later substep is just the change of velocity that they made in the one before.

mod bounce;
mod constraint;
mod disjoint;
mod joint;

use constraint::{Change, Constraint, Pass};
pub use disjoint::Disjoint;
use glam::Vec4;
use rayon::prelude::*;

use super::{GRAIN, grains, joints};
use crate::{backend::State, dynamics::SolverBody, layout::*};

pub fn run(state: &mut State, params: &Params) {
    let State { solver_bodies, movers, bodies, marks, loads, .. } = state;
    let prepare = |slot: usize| {
        let mut body = SolverBody::new(&bodies[slot], &movers[slot], &marks[slot], &loads[slot], params);
        body.kick(&loads[slot]);
        body
    };
    (0..bodies.len()).into_par_iter().with_min_len(8 * GRAIN).map(prepare).collect_into_vec(solver_bodies);
    joints::prepare(state);
    sweep(state, Pass::Warm, params);
    for substep in 0..params.substeps {
        if substep > 0 {
            let loaded = state.solver_bodies.par_iter_mut().zip(&state.loads);
            loaded.with_min_len(8 * GRAIN).for_each(|(body, load)| body.kick(load));
        }
        if params.has(WITH_GRAINS) {
            grains::press(state, substep, params);
            grains::brace(state, params);
        }
        sweep(state, Pass::Push, params);
        state.solver_bodies.par_iter_mut().with_min_len(8 * GRAIN).for_each(|body| body.drift(params.h));
        sweep(state, Pass::Relax, params);
    }
    state.solver_bodies.par_iter().with_min_len(8 * GRAIN).map(SolverBody::mover).collect_into_vec(&mut state.movers);
}

/// Solves a contact, or the joint that it stands in for.
#[inline(always)]
fn solve(
    contact: &mut Contact,
    [a, b]: [&SolverBody; 2],
    joints: &Disjoint<Joint>,
    split: bool,
    pass: Pass,
    params: &Params,
) -> [Change; 2] {
    let Some(index) = contact.joint() else { return Constraint::new(contact, a, b, split).solve(pass, params) };
    // SAFETY: a joint has one contact.
    let (joint, still) = (unsafe { joints.get_mut(index) }, SolverBody::default());
    let changes = joint::solve(joint, [a, if contact.a == contact.b { &still } else { b }], split, pass, params);
    contact.total_impulse = if joint.holds() { 0.0 } else { -1.0 };
    changes
}

fn sweep(state: &mut State, pass: Pass, params: &Params) {
    let joints = Disjoint::new(&mut state.joints);
    let bodies = Disjoint::new(&mut state.solver_bodies);
    for segment in &state.segments[..COLOURS as usize] {
        state.contacts[segment.clone()].par_iter_mut().with_min_len(GRAIN).for_each(|contact| {
            if pass == Pass::Warm && contact.impulses == Vec4::ZERO && contact.joint().is_none() {
                return;
            }
            let slots = [contact.a as usize, contact.b as usize];
            // SAFETY: only dynamic bodies are written, and no two contacts of a colour share one.
            let [a, b] = slots.map(|slot| unsafe { bodies.get(slot) });
            let changes = solve(contact, [a, b], &joints, false, pass, params);
            let dynamic = [a, b].map(|body| body.flags & DYNAMIC != 0);
            for side in (0..2).filter(|&side| dynamic[side]) {
                // SAFETY: as above; `a` and `b` are no longer in use.
                changes[side].apply(unsafe { bodies.get_mut(slots[side]) }, 1.0);
            }
        });
    }

    // Each leftover acts on a share of each body, and the shares are then averaged (Tonge et al. 2012).
    let leftovers = &mut state.contacts[state.segments[LEFTOVER as usize].clone()];
    let solve_split = |contact: &mut Contact| {
        let [a, b] = [contact.a, contact.b].map(|slot| &state.solver_bodies[slot as usize]);
        solve(contact, [a, b], &joints, true, pass, params)
    };
    let changes: Vec<_> = leftovers.par_iter_mut().with_min_len(GRAIN).map(solve_split).collect();
    for (contact, changes) in leftovers.iter().zip(changes) {
        for (slot, change) in [contact.a, contact.b].into_iter().zip(changes) {
            let body = &mut state.solver_bodies[slot as usize];
            if body.flags & DYNAMIC != 0 {
                change.apply(body, 1.0 / body.shares.max(1.0));
            }
        }
    }
}
