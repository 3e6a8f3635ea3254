//! The bodies and joints that come back with each step's report.

use std::collections::{BTreeSet, VecDeque};

use super::{BodyState, JointState, bodies::registry::Registry, context::Context, joints::joint_table::JointTable};
use crate::{BodyId, JointId, layout::*};

/// What was on the watch list, as one step left it.
#[derive(Debug, Clone)]
pub struct WatchReport {
    step: u64,
    /// Both are in the order of their ids.
    bodies: Vec<BodyState>,
    joints: Vec<(JointId, JointState)>,
}

impl WatchReport {
    /// The [`step_count`](crate::World::step_count) just after that step.
    pub fn step(&self) -> u64 {
        self.step
    }

    /// In id order.
    pub fn bodies(&self) -> &[BodyState] {
        &self.bodies
    }

    /// `None` if it was not watched in that step.
    pub fn body(&self, id: BodyId) -> Option<BodyState> {
        self.bodies.binary_search_by_key(&id, |body| body.id).ok().map(|index| self.bodies[index])
    }

    /// `None` if it was not watched in that step.
    pub fn joint(&self, id: JointId) -> Option<JointState> {
        self.joints.binary_search_by_key(&id, |joint| joint.0).ok().map(|index| self.joints[index].1)
    }
}

#[derive(Clone, Default)]
pub struct Watch {
    pub bodies: BTreeSet<BodyId>,
    pub joints: BTreeSet<JointId>,
    /// Their slots and indices, in the same order.
    pub table: [Vec<u32>; 2],
    /// Oldest first.
    pub reports: VecDeque<WatchReport>,
}

impl Watch {
    /// Forgets what has been removed, and returns whether the table has changed.
    pub fn refresh(&mut self, registry: &Registry, joints: &JointTable) -> bool {
        let mut table = [Vec::new(), Vec::new()];
        self.bodies.retain(|&id| registry.body(id).map(|(slot, _)| table[0].push(slot)).is_ok());
        self.joints.retain(|&id| joints.get(id).map(|(index, _)| table[1].push(index)).is_ok());
        std::mem::replace(&mut self.table, table) != self.table
    }

    /// `h` is the seconds in that step's substeps.
    pub fn add_report(
        &mut self,
        (step, h): (u64, f32),
        (bodies, joints): (&[WatchedBody], &[Joint]),
        (registry, joint_table): (&Registry, &JointTable),
        context: &Context,
    ) {
        let body = |&WatchedBody { tile, flags, offset, slot, rotation, linear, mass, angular, .. }: &WatchedBody| {
            let (body, motion) = (
                Body { tile, flags, offset, rotation, mass, ..Body::default() },
                BodyMotion { linear, angular, ..BodyMotion::default() },
            );
            BodyState::new(registry.body_id(slot), context.origin, &body, &motion)
        };
        let joint = |joint: &Joint| (joint_table.all[joint.index as usize].id, JointState::new(joint, 1.0 / h));
        self.reports.push_back(WatchReport {
            step,
            bodies: bodies.iter().map(body).collect(),
            joints: joints.iter().map(joint).collect(),
        });
        self.reports.retain(|report| report.step + context.settings.lag() >= step);
    }
}
