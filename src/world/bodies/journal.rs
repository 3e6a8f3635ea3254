//! Which slots have lately been given another occupant, or emptied, so that a renderer need not look at them all.

/// Past this many entries it starts afresh, and a reader that is behind looks at every slot.
const LONGEST: usize = 1 << 14;

#[derive(Clone, Default)]
pub struct Journal {
    /// The number of the first entry that it still has.
    start: u64,
    slots: Vec<u32>,
}

impl Journal {
    pub fn note(&mut self, slot: u32) {
        if self.slots.len() == LONGEST {
            self.restart_after(self.end());
        }
        self.slots.push(slot);
    }

    /// The number of the next entry.
    pub fn end(&self) -> u64 {
        self.start + self.slots.len() as u64
    }

    /// Leaves every reader behind that has read up to `end` at most.
    pub fn restart_after(&mut self, end: u64) {
        self.start = end + 1;
        self.slots.clear();
    }

    /// `None` if some are forgotten.
    #[cfg(feature = "render")]
    pub fn since(&self, entry: u64) -> Option<&[u32]> {
        self.slots.get(usize::try_from(entry.checked_sub(self.start)?).ok()?..)
    }
}
