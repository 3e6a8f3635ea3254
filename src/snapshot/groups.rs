//! The collision groups of assemblies' parts.
//!
//! They have a required section of their own, because a release that passed over them would make the parts collide.

use super::stored::{ensure, pack, unpack_any};
use crate::{Result, layout::*};

#[derive(Default)]
pub struct Groups {
    /// The last one that was given out.
    pub last: u32,
    /// By slot; empty if no body has one.
    of_slots: Vec<u32>,
}

impl Groups {
    pub fn new(last: u32, bodies: &[Body]) -> Self {
        let groups = || bodies.iter().map(|body| if body.is(MOVING | FIXED) { body.group() } else { NONE });
        Self { last, of_slots: if groups().all(|group| group == NONE) { Vec::new() } else { groups().collect() } }
    }

    /// `None` if no body has a group.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        let words = [&[self.last], &self.of_slots[..]].concat();
        (!self.of_slots.is_empty()).then(|| pack(words.into_iter()).into_vec())
    }

    pub fn from_bytes(bytes: &[u8], slots: usize) -> Result<Self> {
        let words = unpack_any::<u32>(bytes)?;
        ensure(words.len() == slots + 1 && !words.contains(&0), "its collision groups are miscounted")?;
        Ok(Self { last: words[0], of_slots: words[1..].to_vec() })
    }

    pub fn of(&self, slot: u32) -> u32 {
        self.of_slots.get(slot as usize).copied().unwrap_or(NONE)
    }
}
