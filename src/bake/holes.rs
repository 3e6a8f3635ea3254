//! The stretches of the geometry buffer that shapes and tables have left, for later ones to take.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

/// No two touch.
#[derive(Default)]
pub struct Holes {
    /// The end of each, by its start.
    ends: BTreeMap<u32, u32>,
    /// The length and start of each.
    sizes: BTreeSet<(u32, u32)>,
}

impl Holes {
    pub fn add(&mut self, Range { mut start, mut end }: Range<u32>) {
        if let Some((&before, _)) = self.ends.range(..start).next_back().filter(|(_, until)| **until == start) {
            start = self.remove(before).map_or(start, |hole| hole.start);
        }
        end = self.remove(end).map_or(end, |hole| hole.end);
        if start < end {
            self.ends.insert(start, end);
            self.sizes.insert((end - start, start));
        }
    }

    fn remove(&mut self, start: u32) -> Option<Range<u32>> {
        let end = self.ends.remove(&start)?;
        self.sizes.remove(&(end - start, start));
        Some(start..end)
    }

    /// Takes the hole that reaches `end`, if there is one, and returns where the rows in use then end.
    pub fn trim(&mut self, end: u32) -> u32 {
        let last = self.ends.last_key_value().filter(|(_, until)| **until == end).map(|(&start, _)| start);
        last.and_then(|start| self.remove(start)).map_or(end, |hole| hole.start)
    }

    /// Takes rows from the smallest hole that has enough, if that starts no earlier than `least`.
    pub fn take(&mut self, length: u32, least: u32) -> Option<u32> {
        let &(_, start) = self.sizes.range((length, 0)..).next().filter(|(_, start)| *start >= least)?;
        let hole = self.remove(start)?;
        self.add(start + length..hole.end);
        Some(start)
    }
}

#[cfg(test)]
mod tests {
    use super::Holes;

    #[test]
    fn neighbours_merge_and_the_tightest_is_taken() {
        let mut holes = Holes::default();
        [10..20, 30..40, 50..55, 20..30].into_iter().for_each(|hole| holes.add(hole));
        let taken = [(4, 60), (4, 0), (25, 0), (6, 0), (5, 0)].map(|(length, least)| holes.take(length, least));
        assert_eq!(taken, [None, Some(50), Some(10), None, Some(35)]);
    }
}
