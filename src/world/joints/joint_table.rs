//! What the host remembers of each joint.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
};

use crate::{
    Error, JointId, Result,
    bake::joint_trees::JointTrees,
    layout::*,
    scene::Motion,
    world::{bodies::registry::Registry, names::NameIndex},
};

#[derive(Clone)]
pub struct JointInfo {
    pub id: JointId,
    pub name: Arc<str>,
    pub kind: u32,
    /// As in its record.
    pub slots: [u32; 2],
    /// The user's `a` is the record's `b`.
    pub reversed: bool,
    /// A distance joint whose length may change.
    pub is_rope: bool,
    pub may_break: bool,
    /// The step in which it broke, once the backend has said so.
    pub broke_in: Option<u64>,
}

impl JointInfo {
    pub fn new(id: JointId, name: Arc<str>, record: &Joint, reversed: bool) -> Self {
        let is_rope = record.kind == JOINT_DISTANCE && record.travel.low < record.travel.high;
        let may_break = record.may_break();
        Self { id, name, kind: record.kind, slots: [record.a, record.b], reversed, is_rope, may_break, broke_in: None }
    }
}

#[derive(Clone, Default)]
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
    /// How many of those that are alive may break.
    pub breakable: usize,
    /// New pieces that are yet to be bonded to the statics.
    pub to_anchor: Vec<super::Anchoring>,
    pub trees: JointTrees,
    /// A joint that is no bond has come or gone since the trees were made.
    pub trees_are_stale: bool,
}

impl JointTable {
    /// How many indices there will be once `more` joints are added.
    pub fn count_after(&self, more: u64) -> u64 {
        self.all.len() as u64 + more.saturating_sub(self.free.len() as u64)
    }

    pub fn insert(&mut self, record: Joint, name: Arc<str>, reversed: bool) -> JointId {
        let joint_info = JointInfo::new(JointId(self.added), name, &record, reversed);
        let index = self.free.pop_first().unwrap_or(self.all.len() as u32);
        self.added += 1;
        self.enter(index, &joint_info);
        self.new.push(Joint { index, ..record });
        match self.all.get_mut(index as usize) {
            Some(place) => *place = joint_info,
            None => self.all.push(joint_info),
        }
        self.all[index as usize].id
    }

    /// Counts a joint among those that are alive.
    pub fn enter(&mut self, index: u32, joint_info: &JointInfo) {
        self.alive.insert(joint_info.id, index);
        self.by_name.insert(&joint_info.name, joint_info.id);
        self.attached.extend(joint_info.slots.map(|slot| (slot, index)));
        self.breakable += usize::from(joint_info.may_break);
        self.trees_are_stale |= joint_info.kind != JOINT_BOND;
    }

    /// Makes the trees again if they are out of date, and returns whether they were.
    pub fn refresh_trees(&mut self, registry: &Registry) -> bool {
        let edge = |&index: &u32| {
            let JointInfo { kind, slots: [a, b], .. } = self.all[index as usize];
            let is_dynamic = a != b && registry.occupant(b).motion() == Motion::Dynamic;
            (kind != JOINT_BOND && registry.occupant(a).motion() == Motion::Dynamic).then_some((
                index,
                a,
                is_dynamic.then_some(b),
            ))
        };
        if self.trees_are_stale {
            self.trees = JointTrees::new(self.alive.values().filter_map(edge));
        }
        std::mem::take(&mut self.trees_are_stale)
    }

    /// Takes in the breaks among a step's events.
    pub fn note_breaks(&mut self, step: u64, events: &[RawEvent]) {
        for event in events.iter().filter(|event| matches!(event.kind, EVENT_BREAK | EVENT_UNWATCHED_BREAK)) {
            self.all[(event.part & JOINT_INDEX) as usize].broke_in = Some(step);
        }
    }

    /// The joints that hold a slot, as far as the breaks before the step `known` tell.
    pub fn holding(&self, slot: u32, known: u64) -> impl Iterator<Item = &JointInfo> {
        let all = self.attached.range((slot, 0)..=(slot, u32::MAX)).map(|&(_, index)| &self.all[index as usize]);
        all.filter(move |joint_info| joint_info.broke_in.is_none_or(|step| step >= known))
    }

    pub fn get(&self, id: JointId) -> Result<(u32, &JointInfo)> {
        self.alive.get(&id).map(|&index| (index, &self.all[index as usize])).ok_or(Error::StaleId(id.0))
    }

    /// Oldest first.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = JointId> + 'a {
        self.by_name.get(name)
    }

    pub fn remove(&mut self, index: u32, steps: u64) {
        let JointInfo { id, slots, ref name, kind, may_break, .. } = self.all[index as usize];
        self.breakable -= usize::from(may_break);
        self.trees_are_stale |= kind != JOINT_BOND;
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
