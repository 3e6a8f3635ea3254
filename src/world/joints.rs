//! Adding, changing and reading joints.

use std::sync::Arc;

use glam::Vec3;

use super::World;
use crate::{
    Joint, JointId, Result, Target, bake,
    layout::{self, EDIT_WAKE, Edit, JOINT_ALIVE, JOINT_HINGE},
    scene::{Motion, census, check::Check, limits, validate_motor},
};

/// A joint in the last step.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct JointState {
    /// A broken joint does nothing, and keeps its id until it or one of its bodies is removed.
    pub broken: bool,
    /// The size of the force that it bears, in N.
    pub force: f32,
    /// The size of the torque that it bears, its motor's included, in N·m.
    pub torque: f32,
    /// A hinge's angle in degrees, or a distance joint's length in metres; else zero.
    pub position: f32,
}

impl World {
    /// Joins bodies as they stand now. It goes when either is removed.
    pub fn add_joint(&mut self, joint: Joint) -> Result<JointId> {
        joint.validate()?;
        let (check, mut slots, mut motions) = (joint.check(), Vec::new(), Vec::new());
        for (key, end) in joint.ends() {
            let id = match end {
                Target::Body(id) => *id,
                Target::Name(name) => {
                    let named: Vec<_> = self.bodies_named(name).collect();
                    let &id = named.first().ok_or_else(|| check.unknown(key, name, self.registry.names()))?;
                    census::only_one(check, key, name, named.len() as u64).map(|()| id)?
                }
                Target::Point(_) => unreachable!("it has been validated"),
            };
            let (slot, body) = self.registry.body(id)?;
            slots.push(slot);
            motions.push((key, (!body.is_character).then_some(body.motion)));
        }
        census::joinable(check, &motions, slots.get(1) == slots.first())?;
        self.room_for_joints(1)?;
        let record =
            layout::Joint { a: slots[0], b: slots[slots.len() - 1], ..bake::joints::joint(&joint, self.origin) };
        self.wake_slots(&slots);
        let ranks = [record.a, record.b].map(|slot| self.rank(slot));
        Ok(self.tie(record, joint.name, ranks))
    }

    pub(super) fn room_for_joints(&mut self, more: u64) -> Result<()> {
        let count = self.ties.count_after(more);
        Check::new("world", "").within("joints", count as f64, 0.0..=limits::JOINTS as f64)?;
        self.engine.reserve_joints(count as u32)
    }

    /// Of two bodies, the one with the lower rank owns their pair, or if they are level, the lower slot.
    fn rank(&mut self, slot: u32) -> f32 {
        match self.registry.occupant(slot).clone() {
            super::Occupant::Body(body) if body.motion == Motion::Dynamic => self.baker.shaped(&body.shape).outer,
            _ => layout::HUGE,
        }
    }

    /// Adds a record, for which there is room, with its owner first.
    pub(super) fn tie(&mut self, record: layout::Joint, name: Arc<str>, [rank_a, rank_b]: [f32; 2]) -> JointId {
        let reversed = (rank_b, record.b) < (rank_a, record.a);
        self.scale.add_joint();
        self.ties.insert(if reversed { bake::joints::reversed(record) } else { record }, name, reversed)
    }

    fn wake_slots(&mut self, slots: &[u32]) {
        slots.iter().for_each(|&slot| self.queue(Edit { kind: EDIT_WAKE, slot, ..Edit::default() }));
    }

    /// Removes a joint or a bond, with no event.
    pub fn remove_joint(&mut self, id: JointId) -> Result<()> {
        let (index, tie) = self.ties.get(id)?;
        self.wake_slots(&{ tie.slots });
        self.ties.remove(index, self.steps);
        Ok(())
    }

    /// Replaces a hinge's [`motor`](Joint::motor).
    pub fn set_motor(&mut self, id: JointId, speed: f32, max_torque: f32) -> Result<()> {
        let (index, tie) = self.ties.get(id)?;
        validate_motor(Check::new("joint", &tie.name), tie.kind == JOINT_HINGE, [speed, max_torque])?;
        self.wake_slots(&{ tie.slots });
        let (motor_speed, motor_torque) = (speed.to_radians(), max_torque);
        self.ties.edits.insert(
            index,
            layout::Joint { index, flags: JOINT_ALIVE, motor_speed, motor_torque, ..Default::default() },
        );
        Ok(())
    }

    /// The joints of this name, oldest first. A bond has the name of the body that was cut.
    pub fn joints_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = JointId> + 'a {
        self.ties
            .alive
            .iter()
            .filter(move |(_, index)| *self.ties.all[**index as usize].name == *name)
            .map(|(&id, _)| id)
    }

    /// On the GPU, this waits for the steps so far.
    pub fn joint_state(&mut self, id: JointId) -> Result<JointState> {
        let (index, _) = self.ties.get(id)?;
        self.wait()?;
        let joint = self.engine.read::<layout::Joint>(index, 1)?[0];
        let (per_second, along) =
            (self.settings.rate as f32 * self.substeps() as f32, joint.limit_impulse + joint.motor_impulse);
        let (force, torque, position) = match joint.kind {
            JOINT_HINGE => {
                (joint.impulse.length(), (joint.moment + Vec3::Z * along).length(), joint.measure.to_degrees())
            }
            layout::JOINT_DISTANCE => (along.abs(), 0.0, joint.measure),
            _ => (joint.impulse.length(), joint.moment.length(), 0.0),
        };
        Ok(JointState { broken: !joint.holds(), force: force * per_second, torque: torque * per_second, position })
    }
}
