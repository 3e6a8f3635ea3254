//! Gives out the rows of the geometry buffer, and knows which of them the backend has yet to see.

use std::{ops::Range, sync::Arc};

use glam::Vec4;

use super::{Baker, polytope};
use crate::layout::Geometry;

/// Changed rows that lie no farther apart than this are sent as one stretch.
const PATCH_GAP: u32 = 1024;

impl Baker {
    pub(super) fn rows(&mut self) -> &mut Geometry {
        Arc::make_mut(&mut self.geometry)
    }

    /// Has `write` push rows that start no earlier than `least`. It is run again if they turn out to fit a hole.
    pub(super) fn allot<T>(&mut self, least: u32, mut write: impl FnMut(&mut Geometry) -> T) -> (Range<u32>, T) {
        let (start, outcome) = (self.geometry.end(), write(self.rows()));
        let length = self.geometry.end() - start;
        let Some(hole) = self.holes.take(length, least) else {
            self.unsent.push(start..start + length);
            return (start..start + length, outcome);
        };
        self.rows().rows.truncate(start as usize);
        self.write_at(hole, write)
    }

    /// As `allot`, for a known number of rows.
    pub(super) fn allot_rows<T>(
        &mut self,
        (length, least): (u32, u32),
        write: impl FnOnce(&mut Geometry) -> T,
    ) -> (Range<u32>, T) {
        let start = self.holes.take(length, least).unwrap_or(self.geometry.end());
        let (_, outcome) = self.write_at(start, write);
        let rows = &mut self.rows().rows;
        rows.resize(rows.len().max((start + length) as usize), Vec4::ZERO);
        (start..start + length, outcome)
    }

    fn write_at<T>(&mut self, start: u32, write: impl FnOnce(&mut Geometry) -> T) -> (Range<u32>, T) {
        let geometry = self.rows();
        geometry.cursor = Some(start);
        let outcome = write(geometry);
        let rows = start..geometry.cursor.take().unwrap_or(start);
        self.unsent.push(rows.clone());
        (rows, outcome)
    }

    pub(super) fn release(&mut self, rows: Range<u32>) {
        self.holes.add(rows);
        let end = self.holes.trim(self.geometry.end());
        self.rows().rows.truncate(end as usize);
    }

    /// Overwrites whole rows.
    pub(super) fn overwrite<T: bytemuck::Pod>(&mut self, row: u32, records: &[T]) {
        self.write_at(row, |geometry| geometry.push(records));
    }

    /// The rows that have changed since the last call.
    pub(super) fn take_unsent(&mut self) -> Vec<Range<u32>> {
        let (mut unsent, end) = (std::mem::take(&mut self.unsent), self.geometry.end());
        unsent.iter_mut().for_each(|rows| rows.end = rows.end.min(end));
        unsent.retain(|rows| !rows.is_empty());
        unsent.sort_unstable_by_key(|rows| rows.start);
        unsent.dedup_by(|next, last| {
            let joins = next.start <= last.end + PATCH_GAP;
            last.end = if joins { last.end.max(next.end) } else { last.end };
            joins
        });
        unsent
    }
}

impl Default for Baker {
    fn default() -> Self {
        let geometry = polytope::templates();
        let (shapes, holes, sections, statics, changed_slots) = Default::default();
        let unsent = Vec::from_iter(Some(0..geometry.end()));
        Self { geometry: Arc::new(geometry), shapes, holes, sections, statics, changed_slots, unsent }
    }
}
