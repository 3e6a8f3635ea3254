//! Substeps of soft Gauss-Seidel over the colours (after Catto's soft step).
//!
//! Each substep kicks the velocities, solves with a push on overlaps, moves the bodies, and solves again without
//! the push, which takes its speed back out. A contact's arms are fixed for the step unless it is tracked, so the
//! warm start for a later substep is just the change of velocity that contacts made in the one before. After each
//! sweep, the trees of joints are solved exactly.

mod bounce;
mod constraint;
mod disjoint;
mod joint;
mod tracking;
mod tree;

use constraint::{Change, Constraint, Pass};
pub use disjoint::Disjoint;
use glam::Vec4;
use rayon::prelude::*;
use tracking::Tracking;

use super::{MIN_TASK, gauges::Gauging, joints, particles};
use crate::{backend::State, dynamics::SolverBody, layout::*};

pub fn run(state: &mut State, params: &Params) {
    let (gauging, mut pair_solver) = (Gauging::new(state, params), particles::PairSolver::default());
    let mut solve_particles = |state: &mut State, substep: u32| {
        if params.has(WITH_PARTICLES) && !state.particles.rest {
            pair_solver.solve(state, substep, params);
            particles::solve_body_contacts(state, substep, params);
        }
    };
    if !params.has(WITH_BODIES) {
        state.solver_bodies.clear();
        state.solver_bodies.resize(state.bodies.len(), SolverBody::default());
        return (0..params.substeps).for_each(|substep| solve_particles(state, substep));
    }
    let State { solver_bodies, motions, bodies, marks, loads, .. } = state;
    let prepare = |slot: usize| {
        let mut body = SolverBody::new(&bodies[slot], &motions[slot], &marks[slot], &loads[slot], params);
        body.kick(&loads[slot]);
        body
    };
    (0..bodies.len()).into_par_iter().with_min_len(8 * MIN_TASK).map(prepare).collect_into_vec(solver_bodies);
    joints::prepare(state, params.h);
    tree::claim(state, params);
    let (mut joint_of, tracking) = (joint_of_each_contact(state), Tracking::new(state));
    sweep(state, &joint_of, Pass::Warm, params);
    // From here on the sweeps pass over the trees' joints, and do not so much as read them.
    for index in joint_of.iter_mut().flatten().filter(|index| state.joints[**index as usize].in_tree != 0) {
        *index = NONE;
    }
    for substep in 0..params.substeps {
        if substep > 0 {
            tracking.run(state, params);
            let loaded = state.solver_bodies.par_iter_mut().zip(&state.loads);
            loaded.with_min_len(8 * MIN_TASK).for_each(|(body, load)| body.kick(load));
        }
        solve_particles(state, substep);
        if params.features & HAS_RESTITUTION != 0 {
            tree::solve_all(state, Pass::Warm, params);
        }
        sweep(state, &joint_of, Pass::Push, params);
        gauging.add_bounces(state, params);
        tree::solve_all(state, Pass::Push, params);
        let moving = state.solver_bodies.par_iter_mut().zip(&state.bodies).with_min_len(8 * MIN_TASK);
        moving.for_each(|(moving, body)| moving.drift(body, params.h));
        sweep(state, &joint_of, Pass::Relax, params);
        tree::solve_all(state, Pass::Relax, params);
        gauging.add_substep(state, params);
    }
    state
        .solver_bodies
        .par_iter()
        .with_min_len(8 * MIN_TASK)
        .map(SolverBody::motion)
        .collect_into_vec(&mut state.motions);
}

/// The index of the joint that each contact holds the place of. It is empty if there are no joints.
fn joint_of_each_contact(state: &State) -> Vec<Option<u32>> {
    if state.joints.is_empty() {
        return Vec::new();
    }
    let mut joint_of = vec![None; state.manifolds.len()];
    for pair in state.pairs.iter().filter(|pair| pair.joint().is_some()) {
        joint_of[pair.manifold as usize] = pair.joint();
    }
    joint_of
}

/// Solves a contact, or the joint whose place it holds.
#[inline(always)]
fn solve(
    manifold: &mut Manifold,
    joint: Option<&mut Joint>,
    [a, b]: [&SolverBody; 2],
    split: bool,
    pass: Pass,
    (loads, params): (&[Load], &Params),
) -> [Change; 2] {
    let Some(joint) = joint else { return Constraint::new(manifold, a, b, split).solve(pass, loads, params) };
    let still = SolverBody::default();
    joint::solve(joint, [a, if manifold.a == manifold.b { &still } else { b }], split, pass, params)
}

fn sweep(state: &mut State, joint_of: &[Option<u32>], pass: Pass, params: &Params) {
    let joints = Disjoint::new(&mut state.joints);
    // SAFETY: a joint has one contact, and each contact is solved once.
    let joint_at =
        |at: usize| joint_of.get(at).copied().flatten().map(|index| unsafe { joints.get_mut(index as usize) });
    let is_swept = |(_, at): &(&mut Manifold, usize)| joint_of.get(*at) != Some(&Some(NONE));
    let (bodies, given) = (Disjoint::new(&mut state.solver_bodies), (&*state.loads, params));
    for segment in &state.segments[..COLOURS as usize] {
        let colour = state.manifolds[segment.clone()].par_iter_mut().zip(segment.clone());
        colour.with_min_len(MIN_TASK).filter(is_swept).for_each(|(manifold, at)| {
            let joint = joint_at(at);
            if pass == Pass::Warm && manifold.impulses == Vec4::ZERO && joint.is_none() {
                return;
            }
            let slots = [manifold.a as usize, manifold.b as usize];
            // SAFETY: only dynamic bodies are written, and no two contacts of a colour share one.
            let [a, b] = slots.map(|slot| unsafe { bodies.get(slot) });
            let changes = solve(manifold, joint, [a, b], false, pass, given);
            let dynamic = [a, b].map(|body| body.flags & DYNAMIC != 0);
            for side in (0..2).filter(|&side| dynamic[side]) {
                // SAFETY: as above; `a` and `b` are no longer in use.
                changes[side].apply(unsafe { bodies.get_mut(slots[side]) }, 1.0);
            }
        });
    }

    // Each overflow contact acts on a share of each body, and the shares are then averaged (Tonge et al. 2012).
    let segment = state.segments[OVERFLOW_COLOUR as usize].clone();
    let overflow_contacts = &mut state.manifolds[segment.clone()];
    let solve_split = |(manifold, at): (&mut Manifold, usize)| {
        let [a, b] = [manifold.a, manifold.b].map(|slot| &state.solver_bodies[slot as usize]);
        ([manifold.a, manifold.b], solve(manifold, joint_at(at), [a, b], true, pass, given))
    };
    let changes: Vec<_> = overflow_contacts
        .par_iter_mut()
        .zip(segment)
        .with_min_len(MIN_TASK)
        .filter(is_swept)
        .map(solve_split)
        .collect();
    for (slots, changes) in changes {
        for (slot, change) in slots.into_iter().zip(changes) {
            let body = &mut state.solver_bodies[slot as usize];
            if body.flags & DYNAMIC != 0 {
                change.apply(body, 1.0 / body.shares);
            }
        }
    }
}
