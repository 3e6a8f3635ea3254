//! Saved joints and bonds.

use std::{collections::VecDeque, sync::Arc};

use super::{saved, slots::free_indices};
use crate::{
    JointId, Result,
    backend::State,
    layout::{DYNAMIC, FIXED, JOINT_ALIVE, Joint, MOVING},
    scene::limits,
    snapshot::{
        library::{Library, Shelves},
        rows::JointRow,
        stored::{Stored, columns, ensure},
    },
    world::joints::ties::{Tie, Ties},
};

columns! {
    TieRow as TieColumns { id: u64, name: u32, slots: [u32; 2], reversed: u8, }
}

saved! {
    /// The first two are by index, free ones included.
    Joints as JointsForm {
        ties: Vec<TieRow>,
        states: Vec<JointRow>,
        vacated: VecDeque<(u64, u32)>,
        added: u64,
    }
}

impl Joints {
    pub fn new(ties: &Ties, records: &[Joint], library: &mut Library) -> Self {
        let Ties { all, vacated, added, alive: _, by_name: _, attached: _, free: _, new: _, edits: _ } = ties;
        let row = |Tie { id, name, slots, reversed, kind: _ }: &Tie| TieRow {
            id: id.0,
            name: name.store(library),
            slots: *slots,
            reversed: u8::from(*reversed),
        };
        let (ties, states) = (all.iter().map(row).collect(), records.iter().map(JointRow::new).collect());
        Self { ties, states, vacated: vacated.clone(), added: *added }
    }

    /// `state` has its bodies, and gets its joints.
    pub fn restore(self, shelves: &Shelves, state: &mut State) -> Result<Ties> {
        let Self { ties: rows, states, vacated, added } = self;
        ensure(rows.len() == states.len() && rows.len() as u64 <= limits::JOINTS, "its joints are miscounted")?;
        let mut ties = Ties { vacated, added, ..Ties::default() };
        for (index, (&TieRow { id, name, slots, reversed }, row)) in (0..).zip(rows.iter().zip(&states)) {
            let (record, name) = (row.record(index, slots)?, Arc::<str>::load(name, shelves)?);
            if record.flags & JOINT_ALIVE != 0 {
                let is = |slot: u32, flags| state.bodies.get(slot as usize).is_some_and(|body| body.is(flags));
                ensure(is(record.a, DYNAMIC) && is(record.b, MOVING | FIXED), "a joint holds no body")?;
                ensure(id < added && ties.alive.insert(JointId(id), index).is_none(), "a joint's id is not its own")?;
                ties.by_name.insert(&name, JointId(id));
                ties.attached.extend(slots.map(|slot| (slot, index)));
            }
            ties.all.push(Tie { id: JointId(id), name, kind: record.kind, slots, reversed: reversed != 0 });
            state.joints.push(record);
        }
        ties.free = free_indices(state.joints.iter().map(|joint| joint.flags & JOINT_ALIVE != 0), &ties.vacated)?;
        Ok(ties)
    }
}
