//! What the host remembers of each joint.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
};

use crate::{Error, JointId, Result, layout::Joint, world::names::NameIndex};

#[derive(Clone)]
pub struct JointInfo {
    pub id: JointId,
    pub name: Arc<str>,
    pub kind: u32,
    /// As in its record.
    pub slots: [u32; 2],
    /// The user's `a` is the record's `b`.
    pub reversed: bool,
}

#[derive(Default)]
pub struct JointTable {
    /// By index. Each is kept after removal, for an event that is still on its way.
    pub all: Vec<JointInfo>,
    pub alive: BTreeMap<JointId, u32>,
    pub by_name: NameIndex<JointId>,
    /// A slot, and the index of a joint that holds it.
    pub attached: BTreeSet<(u32, u32)>,
    pub free: BTreeSet<u32>,
    /// Indices that steps and reports on their way may still name, each with the step count at which it was vacated.
    pub vacated: VecDeque<(u64, u32)>,
    pub added: u64,
    /// These two have not yet been sent to the backend. The second is by index.
    pub new: Vec<Joint>,
    pub edits: BTreeMap<u32, Joint>,
}

impl JointTable {
    /// How many indices there will be once `more` joints are added.
    pub fn count_after(&self, more: u64) -> u64 {
        self.all.len() as u64 + more.saturating_sub(self.free.len() as u64)
    }

    pub fn insert(&mut self, record: Joint, name: Arc<str>, reversed: bool) -> JointId {
        let joint_info =
            JointInfo { id: JointId(self.added), name, kind: record.kind, slots: [record.a, record.b], reversed };
        let index = self.free.pop_first().unwrap_or(self.all.len() as u32);
        self.added += 1;
        self.alive.insert(joint_info.id, index);
        self.by_name.insert(&joint_info.name, joint_info.id);
        self.attached.extend(joint_info.slots.map(|slot| (slot, index)));
        self.new.push(Joint { index, ..record });
        match self.all.get_mut(index as usize) {
            Some(place) => *place = joint_info,
            None => self.all.push(joint_info),
        }
        self.all[index as usize].id
    }

    pub fn get(&self, id: JointId) -> Result<(u32, &JointInfo)> {
        self.alive.get(&id).map(|&index| (index, &self.all[index as usize])).ok_or(Error::StaleId(id.0))
    }

    /// Oldest first.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = JointId> + 'a {
        self.by_name.get(name)
    }

    pub fn remove(&mut self, index: u32, steps: u64) {
        let JointInfo { id, slots, ref name, .. } = self.all[index as usize];
        self.alive.remove(&id);
        self.by_name.remove(name, id);
        slots.iter().for_each(|&slot| _ = self.attached.remove(&(slot, index)));
        self.vacated.push_back((steps, index));
        self.edits.insert(index, Joint { index, ..Joint::default() });
    }

    /// Removes the joints that hold a slot.
    pub fn release(&mut self, slot: u32, steps: u64) {
        while let Some(&(_, index)) = self.attached.range((slot, 0)..=(slot, u32::MAX)).next() {
            self.remove(index, steps);
        }
    }

    pub fn free_vacated(&mut self, before: u64) {
        let due = self.vacated.partition_point(|&(steps, _)| steps < before);
        self.free.extend(self.vacated.drain(..due).map(|(_, index)| index));
    }
}
