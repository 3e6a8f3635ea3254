//! Saved joints and bonds.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use super::{saved, slots::free_indices};
use crate::{
    JointId, Result,
    backend::State,
    layout::{FIXED, JOINT_ALIVE, JOINT_BROKEN, Joint, MOVING},
    scene::limits,
    snapshot::{
        freedoms::{self, FreedomRow, RailRow},
        library::{Library, Shelves},
        rows::JointRow,
        stored::{Stored, columns, ensure},
    },
    world::joints::joint_table::{JointInfo, JointTable},
};

columns! {
    JointInfoRow as JointInfoColumns { id: u64, name: u32, slots: [u32; 2], reversed: u8, }
}

saved! {
    /// The first two are by index, free ones included.
    Joints as JointsForm {
        #[serde(rename = "ties")]
        joint_table: Vec<JointInfoRow>,
        states: Vec<JointRow>,
        vacated: VecDeque<(u64, u32)>,
        added: u64,
        /// By index, the step in which a joint broke. One that is broken and not here broke long ago.
        #[serde(default)]
        breaks: BTreeMap<u32, u64>,
        /// For each living joint that is no bond, in order: its turn and its travel, and its rail.
        #[serde(default)]
        freedoms: Option<(Vec<FreedomRow>, Vec<RailRow>)>,
    }
}

impl Joints {
    pub fn new(joint_table: &JointTable, records: &[Joint], library: &mut Library) -> Self {
        #[rustfmt::skip]
        let JointTable {
            all, vacated, added,
            alive: _, by_name: _, attached: _, free: _, new: _, edits: _, breakable: _, trees: _, trees_are_stale: _,
            to_anchor: _,
        } = joint_table;
        let breaks = (0..).zip(all).filter_map(|(index, joint_info)| Some((index, joint_info.broke_in?))).collect();
        let row =
            |JointInfo { id, name, slots, reversed, kind: _, is_rope: _, may_break: _, broke_in: _ }: &JointInfo| {
                JointInfoRow { id: id.0, name: name.store(library), slots: *slots, reversed: u8::from(*reversed) }
            };
        let (joint_table, states) = (all.iter().map(row).collect(), records.iter().map(JointRow::new).collect());
        let listed = || records.iter().filter(|joint| freedoms::is_listed(joint));
        let both = listed().flat_map(|joint| [joint.turn, joint.travel]).map(FreedomRow::new);
        let freedoms = Some((both.collect(), listed().map(RailRow::new).collect()));
        Self { joint_table, states, vacated: vacated.clone(), added: *added, breaks, freedoms }
    }

    /// `state` has its bodies, and gets its joints.
    pub fn restore(self, shelves: &Shelves, state: &mut State) -> Result<JointTable> {
        let Self { joint_table: rows, states, vacated, added, breaks, freedoms } = self;
        ensure(rows.len() == states.len() && rows.len() as u64 <= limits::JOINTS, "its joints are miscounted")?;
        let mut joint_table = JointTable { vacated, added, ..JointTable::default() };
        let records = (0..).zip(rows.iter().zip(&states)).map(|(index, (info, row))| row.record(index, info.slots));
        let mut records = records.collect::<Result<Vec<_>>>()?;
        freedoms.map_or(Ok(()), |(both, rails)| complete(&mut records, &both, &rails))?;
        for (index, (&JointInfoRow { id, name, slots, reversed }, record)) in (0..).zip(rows.iter().zip(records)) {
            let name = Arc::<str>::load(name, shelves)?;
            let broke_in = breaks.get(&index).copied().or((record.flags & JOINT_BROKEN != 0).then_some(0));
            let joint_info = JointInfo { slots, broke_in, ..JointInfo::new(JointId(id), name, &record, reversed != 0) };
            if record.flags & JOINT_ALIVE != 0 {
                let is = |slot: u32, flags| state.bodies.get(slot as usize).is_some_and(|body| body.is(flags));
                ensure(is(record.a, MOVING | FIXED) && is(record.b, MOVING | FIXED), "a joint holds no body")?;
                ensure(id < added && !joint_table.alive.contains_key(&JointId(id)), "a joint's id is not its own")?;
                joint_table.enter(index, &joint_info);
            }
            joint_table.all.push(joint_info);
            state.joints.push(record);
        }
        joint_table.free =
            free_indices(state.joints.iter().map(|joint| joint.flags & JOINT_ALIVE != 0), &joint_table.vacated)?;
        Ok(joint_table)
    }
}

/// Gives records their freedoms in full.
fn complete(records: &mut [Joint], both: &[FreedomRow], rails: &[RailRow]) -> Result<()> {
    let listed: Vec<_> = records.iter_mut().filter(|joint| freedoms::is_listed(joint)).collect();
    ensure(rails.len() == listed.len() && both.len() == 2 * listed.len(), "its joints are miscounted")?;
    listed.into_iter().zip(both.chunks_exact(2).zip(rails)).try_for_each(|(joint, (own, rail))| {
        (joint.turn, joint.travel) = (own[0].record()?, own[1].record()?);
        rail.apply(joint)
    })
}
