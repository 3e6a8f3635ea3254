//! Solves each tree of joints exactly, in time that grows as its size (after Baraff 1996).
//!
//! A pass goes from the leaves to the root. Each joint is solved as if its parent had no later joints, and the parent
//! then counts with the mobility that the joint leaves it. On the way back, each joint answers what the later ones did
//! to its parent. So a light link passes on a heavy load whole, which no number of sweeps would.
//!
//! A push aims each anchor at where its body's turn will take it, and a relax then stops it moving off its joint.
//! That is RATTLE (Andersen 1983), which keeps energy and angular momentum.

mod body;
mod elimination;
mod link;
mod rows;

use std::cell::Cell;

use body::TreeBody;
use glam::Vec2;
use link::{Factor, Link};
use rayon::prelude::*;

use super::change::Pass;
use crate::{
    backend::State,
    cpu::tasks::{Disjoint, MIN_TASK, Tasks},
    dynamics::SolverBody,
    layout::*,
};

/// The lists are kept from one tree to the next, to spare allocations.
#[derive(Default)]
struct Tree<'a> {
    bodies: Vec<TreeBody<'a>>,
    links: Vec<Link<'a>>,
    /// At least one for each link.
    factors: Vec<Factor>,
}

thread_local! {
    /// The memory of this thread's last `Tree`.
    static SPARE: Cell<Tree<'static>> = Cell::default();
}

impl Tree<'_> {
    /// An empty one in the same memory: collecting a list's own items takes over its allocation.
    fn emptied<'b>(self) -> Tree<'b> {
        let bodies = self.bodies.into_iter().map_while(|_| None).collect();
        Tree { bodies, links: self.links.into_iter().map_while(|_| None).collect(), factors: self.factors }
    }
}

/// One solve of a tree.
#[derive(Clone, Copy)]
struct Attempt {
    /// Whose rows it has.
    pass: Pass,
    /// How many solves of this pass came before it.
    number: u32,
    /// The bodies are expected to move as the last solve found, and not as they did before.
    is_informed: bool,
    /// The least share of the added inertia that counts as new; `None` if none does.
    damping: Option<f32>,
    /// The mass of the tree's active bodies, and a length that they fit in.
    mass: f32,
    span: f32,
    h: f32,
}

/// The live trees, in tasks.
fn trees<'a>(
    geometry: &'a Geometry,
    live: &'a [u32],
    params: &Params,
) -> impl ParallelIterator<Item = &'a JointTree> + use<'a> {
    let least = (MIN_TASK / 4 * params.trees as usize).div_ceil(params.tree_entries.max(1) as usize).max(1);
    let all = geometry.list::<JointTree>(params.tree_table, params.trees);
    live.par_iter().map(move |&index| &all[index as usize]).tasks(least)
}

/// Takes the trees' joints from the sweeps, and the turning of their bodies from the drift.
pub fn claim(state: &mut State, params: &Params) {
    let (bodies, joints) = (Disjoint::new(&mut state.solver_bodies), Disjoint::new(&mut state.joints));
    trees(&state.geometry, &state.live.trees, params).for_each(|tree| {
        for entry in state.geometry.list::<TreeEntry>(tree.row, tree.joints) {
            // SAFETY: a joint is in one tree, once, and so is a body.
            let joint = unsafe { joints.get_mut(entry.joint as usize) };
            joint.in_tree = joint.holds().into();
        }
        for entry in state.geometry.list::<TreeEntry>(tree.row, tree.bodies) {
            // SAFETY: as above.
            let body = unsafe { bodies.get_mut(entry.slot as usize) };
            body.flags |= if body.flags & DYNAMIC != 0 { TURNED | IN_TREE } else { 0 };
        }
    });
}

/// A `Warm` pass only corrects the joints' warm start. What they passed on of a bounce would otherwise be given again,
/// and contacts would push back against it.
pub fn solve_all(state: &mut State, pass: Pass, params: &Params) {
    let (geometry, records, still) = (&*state.geometry, &state.bodies, SolverBody::default());
    let (bodies, joints) = (Disjoint::new(&mut state.solver_bodies), Disjoint::new(&mut state.joints));
    trees(geometry, &state.live.trees, params).for_each(|table| {
        let entries = |count: u32| geometry.list::<TreeEntry>(table.row, count).iter();
        let body = |entry: &TreeEntry| {
            // SAFETY: a dynamic body is in one tree, once.
            let moving = unsafe { bodies.get_mut(entry.slot as usize) };
            TreeBody::new(moving, &records[entry.slot as usize], entry.slot, pass)
        };
        if entries(table.bodies).all(|entry| !body(entry).is_active()) {
            return;
        }
        let mut tree = SPARE.take().emptied();
        tree.bodies.extend(entries(table.bodies).map(body));
        for entry in entries(table.joints) {
            // SAFETY: a joint is in one tree, once.
            let joint = unsafe { joints.get_mut(entry.joint as usize) };
            let is_outside = entry.child == NONE && joint.a != joint.b;
            // SAFETY: an end that is in no tree is not dynamic, so nothing writes it.
            let outside = if is_outside { unsafe { bodies.get(joint.b as usize) } } else { &still };
            tree.links.extend(Link::new(entry, joint, outside, &tree.bodies));
        }
        tree.solve(pass, params.h);
        SPARE.set(tree.emptied());
    });
}

impl Tree<'_> {
    fn solve(&mut self, pass: Pass, h: f32) {
        self.factors.resize_with(self.factors.len().max(self.links.len()), Factor::default);
        // A lone body has nothing to vibrate against, or to snap taut.
        let is_chain = self.bodies.len() > 1;
        let damping = is_chain.then_some(if pass == Pass::Push { TREE_DAMPING } else { 0.0 });
        self.links.iter_mut().for_each(|link| link.open(&mut self.bodies, pass, h));
        self.settle(pass, damping, h);
        if pass == Pass::Warm {
            return self.links.iter_mut().for_each(Link::restore_load);
        }
        if pass == Pass::Push {
            let [before, after] = self.bodies.iter_mut().map(|body| body.aim(h)).sum::<Vec2>().into();
            if is_chain && after > (1.0 + TREE_GAIN) * before {
                // The bodies still go where the push has aimed them, but take no speed from it.
                self.settle(Pass::Relax, damping, h);
            }
        }
        self.bodies.iter_mut().for_each(|body| body.finish(pass, h));
    }

    /// Solves it with the rows of `pass`, until the result is the one that it was solved for.
    fn settle(&mut self, pass: Pass, damping: Option<f32>, h: f32) {
        let active = || self.bodies.iter().filter(|body| body.is_active()).map(|body| body.record);
        let reach = |body: &Body| body.relative_to(self.bodies[0].record).length() + body.outer;
        let (mass, span) = (active().map(|body| body.mass).sum(), 2.0 * active().map(reach).fold(0.0, f32::max));
        let mut is_informed = false;
        for number in 0..TREE_TRIES {
            let attempt = Attempt { pass, number, is_informed, damping, mass, span, h };
            let (clamped, tightened) = self.solve_once(attempt);
            // Spins that came of too little inertia are no guide.
            is_informed = !tightened;
            let surprised = pass == Pass::Push && self.bodies.iter().any(|body| body.is_surprising(h));
            let settled = !clamped && !tightened && !surprised;
            // A break is followed by another solve, so that its neighbours let go of the load too.
            let may_break = number + 1 < TREE_TRIES && (settled || number + 2 == TREE_TRIES);
            if !(may_break && self.break_weakest(h)) && settled {
                break;
            }
        }
    }

    /// Returns whether a bound cut an impulse short, and whether a load has outgrown the inertia added for it.
    fn solve_once(&mut self, attempt: Attempt) -> (bool, bool) {
        let Self { bodies, links, factors } = self;
        bodies.iter_mut().for_each(|body| body.begin(attempt));
        links.iter().filter(|link| link.holds()).for_each(|link| link.stiffen(bodies, attempt));
        bodies.iter_mut().for_each(|body| body.weigh(attempt));
        for (link, factor) in links.iter().zip(&mut *factors).filter(|(link, _)| link.holds()) {
            link.eliminate(factor, bodies, attempt);
        }
        let (mut clamped, mut tightened) = (false, false);
        for (link, factor) in links.iter_mut().zip(&*factors).rev().filter(|(link, _)| link.holds()) {
            clamped |= link.substitute(factor, bodies, attempt.h);
            tightened |= link.tighten(bodies, attempt.h);
        }
        (clamped, tightened)
    }

    /// Breaks the most overloaded joint, if there is one.
    fn break_weakest(&mut self, h: f32) -> bool {
        let holding = self.links.iter_mut().filter(|link| link.holds()).map(|link| (link.overload(h), link));
        let weakest = holding.reduce(|worst, next| if next.0 > worst.0 { next } else { worst });
        let Some((overload, link)) = weakest.filter(|&(overload, _)| overload > 1.0) else { return false };
        link.give_way(overload, &mut self.bodies);
        true
    }
}
