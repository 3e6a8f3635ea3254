//! Substeps of soft Gauss-Seidel over the colours (after Catto's soft step).
//!
//! Each substep kicks the velocities, solves with a push on overlaps, moves the bodies, and solves again without
//! the push, which takes its speed back out. A contact's arms are fixed for the step unless it is tracked, so the
//! warm start for a later substep is just the change of velocity that contacts made in the one before. After each
//! sweep, the trees of joints are solved exactly.

mod change;
mod contact;
mod joint;
mod sweep;
mod tracking;
mod tree;

pub use change::Change;
use change::Pass;
use rayon::prelude::*;
use sweep::{NO_JOINT, PASSED_OVER};
pub use tracking::Tracking;

use super::{
    gauges, joints, particles,
    tasks::{Disjoint, MIN_TASK, Tasks},
};
use crate::{backend::State, dynamics::SolverBody, layout::*};

/// A body's own part of a substep costs so little that this many make a task.
const BODIES: usize = 8 * MIN_TASK;

pub fn run(state: &mut State, params: &Params) {
    gauges::prepare(state, params);
    let mut pair_solver = particles::PairSolver::default();
    let mut solve_particles = |state: &mut State, substep: u32| {
        if params.has(WITH_PARTICLES) && !state.particles.rest {
            pair_solver.solve(state, substep, params);
            particles::solve_body_contacts(state, substep, params);
        }
    };
    if !params.has(WITH_BODIES) {
        state.solver_bodies.fill(SolverBody::default());
        return (0..params.substeps).for_each(|substep| solve_particles(state, substep));
    }
    let State { solver_bodies, motions, bodies, marks, loads, live, .. } = state;
    live.slots.pick(solver_bodies).zip(live.slots.par_iter()).tasks(BODIES / 4).for_each(|(body, slot)| {
        *body = SolverBody::new(&bodies[slot], &motions[slot], &marks[slot], &loads[slot], params);
        body.kick(&loads[slot]);
    });
    joints::prepare(state, params.h);
    tree::claim(state, params);
    find_joint_of_each_manifold(state);
    tracking::prepare(state);
    sweep::run(state, Pass::Warm, params);
    // From here on the sweeps pass over the trees' joints, and do not so much as read them.
    let State { work, joints, .. } = state;
    let is_in_tree = |index: &&mut u32| **index != NO_JOINT && joints[**index as usize].in_tree != 0;
    work.joint_of.par_iter_mut().tasks(BODIES).filter(is_in_tree).for_each(|index| *index = PASSED_OVER);
    for substep in 0..params.substeps {
        if substep > 0 {
            tracking::run(state, params);
            for_each_body(state, |moving, _, load| moving.kick(load));
        }
        solve_particles(state, substep);
        if params.features & HAS_RESTITUTION != 0 {
            tree::solve_all(state, Pass::Warm, params);
        }
        sweep::run(state, Pass::Push, params);
        gauges::add_bounces(state, params);
        tree::solve_all(state, Pass::Push, params);
        for_each_body(state, |moving, body, _| moving.drift(body, params.h));
        sweep::run(state, Pass::Relax, params);
        tree::solve_all(state, Pass::Relax, params);
        gauges::add_substep(state, params);
    }
    let State { solver_bodies, motions, live, .. } = state;
    let motions = live.slots.pick(motions).zip(live.slots.par_iter());
    motions.tasks(BODIES).for_each(|(motion, slot)| *motion = solver_bodies[slot].motion());
}

fn for_each_body(state: &mut State, work: impl Fn(&mut SolverBody, &Body, &Load) + Sync) {
    let State { solver_bodies, bodies, loads, live, .. } = state;
    let each = live.slots.pick(solver_bodies).zip(live.slots.par_iter());
    each.tasks(BODIES).for_each(|(moving, slot)| work(moving, &bodies[slot], &loads[slot]));
}

fn find_joint_of_each_manifold(State { work, live, pairs, manifolds, .. }: &mut State) {
    work.joint_of.clear();
    if live.joints.is_empty() {
        return;
    }
    work.joint_of.resize(manifolds.len(), NO_JOINT);
    let joint_of = Disjoint::new(&mut work.joint_of);
    pairs.par_iter().tasks(BODIES).for_each(|pair| {
        if let Some(joint) = pair.joint() {
            // SAFETY: no two pairs have the same manifold.
            *unsafe { joint_of.get_mut(pair.manifold as usize) } = joint;
        }
    });
}
