//! One pass over every contact and soft joint, colour by colour.

use std::ops::Range;

use glam::Vec4;
use rayon::prelude::*;

use super::{
    change::{Change, Pass},
    contact::Contacts,
    joint,
};
use crate::{
    backend::State,
    cpu::tasks::{Disjoint, in_tasks, prefetch},
    dynamics::SolverBody,
    geometry::lanes::*,
    layout::*,
};

/// The most contacts in a task.
const TASK: usize = 256;

/// In the list of each manifold's joint: it is a contact, and holds no joint's place.
pub const NO_JOINT: u32 = NONE;
/// There too: its joint is left to its tree.
pub const PASSED_OVER: u32 = NONE - 1;

pub fn run(state: &mut State, pass: Pass, params: &Params) {
    let State { manifolds, joints, solver_bodies, loads, segments, work, .. } = state;
    let overflow = &segments[OVERFLOW_COLOUR as usize];
    work.split_changes.clear();
    work.split_changes.resize(overflow.len(), None);
    let sweep = Sweep {
        manifolds: Disjoint::new(manifolds),
        joints: Disjoint::new(joints),
        bodies: Disjoint::new(solver_bodies),
        split_changes: Disjoint::new(&mut work.split_changes),
        first_split: overflow.start,
        joint_of: &work.joint_of,
        loads,
        pass,
        params,
    };
    for segment in segments[..DORMANT as usize].iter().filter(|segment| !segment.is_empty()) {
        // SAFETY: each contact is in one task. Only dynamic bodies are written, and no two contacts of a colour share
        // one; overflow contacts write none.
        in_tasks(segment.clone(), TASK).for_each(|task| in_lanes!(simd => unsafe { sweep.solve(simd, task) }));
    }
    // Each overflow contact acts on a share of each body, and the shares are then averaged (Tonge et al. 2012).
    for (slot, change) in work.split_changes.iter().flatten().flatten() {
        let body = &mut solver_bodies[*slot as usize];
        if body.flags & DYNAMIC != 0 {
            change.apply(body, 1.0 / body.shares);
        }
    }
}

struct Sweep<'a> {
    manifolds: Disjoint<'a, Manifold>,
    joints: Disjoint<'a, Joint>,
    bodies: Disjoint<'a, SolverBody>,
    /// What each overflow contact does to its two slots, and the index of the first such contact.
    split_changes: Disjoint<'a, Option<[(u32, Change); 2]>>,
    first_split: usize,
    /// Empty if there are no joints.
    joint_of: &'a [u32],
    loads: &'a [Load],
    pass: Pass,
    params: &'a Params,
}

/// # Safety
/// While a method runs, nothing else may use the manifolds that it is given or their joints, or write their bodies.
/// Unless the manifolds are overflow contacts, nothing else may read their dynamic bodies either.
#[expect(unsafe_op_in_unsafe_fn, reason = "every use is of a task's own records")]
impl Sweep<'_> {
    #[inline(always)]
    unsafe fn solve<S: Simd>(&self, simd: S, task: Range<usize>) {
        // Contacts with no load mostly have nothing to do, so they share lanes, from the end of this list.
        let (mut order, mut loaded, mut unloaded) = ([[0; 3]; TASK], 0, TASK);
        for at in task.clone() {
            match self.joint_of.get(at).copied().unwrap_or(NO_JOINT) {
                NO_JOINT => {
                    let manifold = self.manifolds.get(at);
                    let (entry, is_loaded) = ([at as u32, manifold.a, manifold.b], manifold.impulses != Vec4::ZERO);
                    (order[loaded], order[unloaded - 1]) = (entry, entry);
                    (loaded, unloaded) = (loaded + usize::from(is_loaded), unloaded - usize::from(!is_loaded));
                }
                PASSED_OVER => {}
                index => self.solve_joint(at, self.joints.get_mut(index as usize)),
            }
        }
        order.copy_within(unloaded.., loaded);
        let order = &order[..if self.pass == Pass::Warm { loaded } else { loaded + TASK - unloaded }];
        for (first, batch) in (0..).step_by(LANES).zip(order.chunks(LANES)) {
            // Half of the time would go on waiting for the next batch's bodies, and the next task's manifolds.
            for (&[_, a, b], later) in order[first + batch.len()..].iter().zip(task.end + first..).take(LANES) {
                prefetch(self.bodies.address(a as usize));
                prefetch(self.bodies.address(b as usize));
                prefetch(self.manifolds.address(later));
            }
            // Spare lanes repeat the last contact.
            let lanes = each_lane!(lane => batch[lane.min(batch.len() - 1)]);
            let manifolds = each_lane!(lane => self.manifolds.get(lanes[lane][0] as usize));
            let a = each_lane!(lane => self.bodies.get(lanes[lane][1] as usize));
            let b = each_lane!(lane => self.bodies.get(lanes[lane][2] as usize));
            let contacts = Contacts::new(simd, manifolds, [a, b], task.start >= self.first_split, self.params);
            let Some((acted, solved)) = contacts.solve(self.pass, self.loads) else { continue };
            for lane in set_lanes(acted & Flags::from_bitmask(simd, (1 << batch.len()) - 1)) {
                let [at, a, b] = lanes[lane];
                self.apply(at as usize, [a, b], solved.store(lane, self.manifolds.get_mut(at as usize)));
            }
        }
    }

    #[inline(never)]
    unsafe fn solve_joint(&self, at: usize, joint: &mut Joint) {
        let (a, b, still) = (joint.a, joint.b, SolverBody::default());
        let ends = [self.bodies.get(a as usize), if a == b { &still } else { self.bodies.get(b as usize) }];
        self.apply(at, [a, b], joint::solve(joint, ends, at >= self.first_split, self.pass, self.params));
    }

    #[inline(always)]
    unsafe fn apply(&self, at: usize, [a, b]: [u32; 2], [change_a, change_b]: [Change; 2]) {
        if let Some(index) = at.checked_sub(self.first_split) {
            return *self.split_changes.get_mut(index) = Some([(a, change_a), (b, change_b)]);
        }
        if self.bodies.get(a as usize).flags & DYNAMIC != 0 {
            change_a.apply(self.bodies.get_mut(a as usize), 1.0);
        }
        if self.bodies.get(b as usize).flags & DYNAMIC != 0 {
            change_b.apply(self.bodies.get_mut(b as usize), 1.0);
        }
    }
}
