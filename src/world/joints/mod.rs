//! Adding, changing and reading joints.

mod anchors;
pub mod joint_table;
mod state;

use std::sync::Arc;

pub use anchors::Anchoring;
use glam::Vec3;
use joint_table::JointTable;
pub use state::JointState;

use super::{
    bodies::{Bodies, registry::Occupant},
    context::Context,
};
use crate::{
    Joint, JointId, Result, Target,
    backend::Engine,
    bake::{self, Baker},
    layout::{self, Command, JOINT_ALIVE, JOINT_DISTANCE, JOINT_REFIT, JOINT_REVERSE},
    scene::{JointKind, Motion, census, check::Check, limits},
};

impl JointTable {
    pub fn add(
        &mut self,
        joint: Joint,
        bodies: &mut Bodies,
        context: &Context,
        engine: &mut Engine,
        baker: &mut Baker,
    ) -> Result<JointId> {
        joint.validate()?;
        let slots = slots_of(&joint, bodies)?;
        self.reserve(1, engine)?;
        let [a, b] = [slots[0], slots[slots.len() - 1]];
        let shape = |slot: u32| bodies.registry.body(bodies.registry.body_id(slot)).map(|(_, body)| &body.shape);
        let record = layout::Joint { a, b, ..bake::joints::joint(&joint, [shape(a)?, shape(b)?], context.origin) };
        bodies.wake(&slots, context);
        Ok(self.add_record(record, joint.name, [a, b].map(|slot| rank(slot, bodies, baker))))
    }

    /// Keeps the joints of a body where they are on it, once it has a new definition and its centre has moved by `shift`.
    /// Nothing of theirs may be waiting to be sent.
    pub fn refit(&mut self, slot: u32, shift: Vec3, bodies: &Bodies, baker: &mut Baker) {
        for &(_, index) in self.attached.range((slot, 0)..=(slot, u32::MAX)) {
            let joint_info = &mut self.all[index as usize];
            let [a, b] = joint_info.slots;
            let reverses = (rank(b, bodies, baker), b) < (rank(a, bodies, baker), a);
            if reverses {
                (joint_info.slots, joint_info.reversed) = ([b, a], !joint_info.reversed);
            }
            let [anchor_a, anchor_b] = [a == slot, a != slot].map(|is_own| if is_own { shift } else { Vec3::ZERO });
            let flags = JOINT_ALIVE | JOINT_REFIT | if reverses { JOINT_REVERSE } else { 0 };
            self.edits.insert(index, layout::Joint { index, flags, anchor_a, anchor_b, ..Default::default() });
            self.trees_are_stale |= joint_info.kind != layout::JOINT_BOND;
        }
    }

    /// Makes room for `more` joints.
    pub fn reserve(&self, more: u64, engine: &mut Engine) -> Result<()> {
        let count = self.count_after(more);
        Check::new("world", "").within("joints", count as f64, 0.0..=limits::JOINTS as f64)?;
        engine.reserve_joints(count as u32)
    }

    /// Adds a record, for which there is room, with the body that owns the pair first. That is the one of lower rank,
    /// or else of lower slot. A dynamic body's rank is its outer radius.
    pub fn add_record(&mut self, record: layout::Joint, name: Arc<str>, [rank_a, rank_b]: [f32; 2]) -> JointId {
        let reversed = (rank_b, record.b) < (rank_a, record.a);
        self.insert(if reversed { bake::joints::reversed(record) } else { record }, name, reversed)
    }

    /// Removes a joint, and wakes its bodies.
    pub fn detach(&mut self, id: JointId, bodies: &mut Bodies, context: &Context) -> Result<()> {
        let (index, joint_info) = self.get(id)?;
        bodies.wake(&joint_info.slots, context);
        self.remove(index, context.steps);
        Ok(())
    }

    /// Gives a joint the settings that `with` gives to a definition of its kind, and wakes its bodies.
    pub fn change(
        &mut self,
        id: JointId,
        with: impl FnOnce(Joint) -> Joint,
        bodies: &mut Bodies,
        context: &Context,
    ) -> Result<()> {
        let (index, joint_info) = self.get(id)?;
        let known = bake::joints::KINDS.iter().find(|(_, kind)| *kind == joint_info.kind);
        let blank = Joint::new(known.map_or(JointKind::Fixed, |(kind, _)| *kind), Target::Name(Arc::default()));
        let mut settings = with(Joint { name: joint_info.name.clone(), ..blank });
        settings.validate_settings()?;
        settings.steer = settings.steer.map(|steer| if joint_info.reversed { -steer } else { steer });
        bodies.wake(&joint_info.slots, context);
        if let Some([min, max]) = settings.limits.filter(|_| joint_info.kind == JOINT_DISTANCE) {
            self.all[index as usize].is_rope = min < max;
        }
        bake::joints::set(self.edits.entry(index).or_insert_with(|| bake::joints::edit(index)), &settings);
        Ok(())
    }

    /// Hands the backend the new joints, and then the edits. Their bodies must have been sent.
    pub fn send(&mut self, engine: &mut Engine) -> Result<()> {
        let batches = [std::mem::take(&mut self.new), std::mem::take(&mut self.edits).into_values().collect()];
        batches
            .into_iter()
            .filter(|joints| !joints.is_empty())
            .try_for_each(|joints| engine.run_command(Command::Joints(joints)))
    }
}

fn rank(slot: u32, bodies: &Bodies, baker: &mut Baker) -> f32 {
    match bodies.registry.occupant(slot) {
        Occupant::Body(body) if body.motion == Motion::Dynamic => baker.shaped(&body.shape).outer,
        _ => layout::HUGE,
    }
}

/// The slots of the one or two bodies that a valid joint holds, if they can be joined.
fn slots_of(joint: &Joint, bodies: &Bodies) -> Result<Vec<u32>> {
    let (check, mut slots, mut motions) = (joint.check(), Vec::new(), Vec::new());
    for (key, end) in joint.ends() {
        let id = match end {
            Target::Body(id) => *id,
            Target::Name(name) => {
                let named: Vec<_> = bodies.registry.bodies_named(name).collect();
                let &id = named.first().ok_or_else(|| check.unknown(key, name, bodies.registry.names()))?;
                census::only_one(check, key, name, named.len() as u64).map(|()| id)?
            }
            Target::Point(_) => unreachable!("it has been validated"),
        };
        let (slot, body) = bodies.registry.body(id)?;
        slots.push(slot);
        motions.push((key, (!body.is_character).then_some(body.motion)));
    }
    census::joinable(check, &motions, slots.get(1) == slots.first())?;
    Ok(slots)
}
