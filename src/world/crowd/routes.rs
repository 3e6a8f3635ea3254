//! A crowd's floors and flow fields, and their tables in the geometry buffer.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::rerouting::Rerouting;
use crate::{
    Crowd, Result,
    layout::*,
    memory,
    navigation::{
        STOREY_REACH,
        floor::Floor,
        from_plan,
        march::{March, Scratch},
        traffic::Traffic,
    },
};

#[derive(Clone)]
pub struct Field {
    /// The index of its floor, and those of its goals.
    pub floor: u32,
    pub goals: Vec<u8>,
    /// One for each cell; none while nobody follows it.
    pub words: Vec<u32>,
    /// Where each of its goals that move was when it was last begun.
    pub targets: Vec<(u8, Vec3)>,
    /// One person has been sent along it, so it is kept.
    pub is_personal: bool,
    /// The traffic has changed since it was last begun.
    pub is_outdated: bool,
}

impl Field {
    /// How many words one has on a floor: a whole number of rows, and never none.
    pub fn length(floor: &Floor) -> usize {
        floor.cells.len().max(1).next_multiple_of(4)
    }
}

/// Floors and fields are only ever added, since agents know them by index.
#[derive(Clone, Default)]
pub struct Routes {
    /// One for each size of person.
    pub floors: Vec<std::sync::Arc<Floor>>,
    pub traffic: Vec<Traffic>,
    /// The count of changes to the statics when the floors were found.
    pub statics: u64,
    pub fields: Vec<Field>,
    pub goals: Vec<GoalEntry>,
    /// Where each goal that moves was last seen.
    pub targets: Vec<(u8, Vec3)>,
    pub rerouting: Rerouting,
}

impl Routes {
    /// The index of a field, which may be new and have no words yet.
    pub fn field_for(&mut self, floor: u32, goals: Vec<u8>) -> u32 {
        let known = self.fields.iter().position(|field| field.floor == floor && field.goals == goals);
        if known.is_none() {
            let (words, targets) = (Vec::new(), Vec::new());
            self.fields.push(Field { floor, goals, words, targets, is_personal: false, is_outdated: false });
        }
        known.unwrap_or(self.fields.len() - 1) as u32
    }

    pub fn targets_of(targets: &[(u8, Vec3)], field: &Field) -> Vec<(u8, Vec3)> {
        targets.iter().filter(|(goal, _)| field.goals.contains(goal)).copied().collect()
    }

    /// Makes at once the words that these fields and the personal ones lack, and drops those of the others. Returns
    /// whether anything changed.
    pub fn keep_fields(&mut self, used: &[u32]) -> Result<bool> {
        let (Self { floors, traffic, fields, targets, rerouting, .. }, mut missing) = (self, Vec::new());
        let mut has_dropped = false;
        for (index, field) in (0..).zip(fields) {
            let is_used = field.is_personal || used.contains(&index);
            if is_used && field.words.is_empty() {
                missing.push(field);
            } else if !is_used && !field.words.is_empty() {
                (field.words, field.is_outdated, has_dropped) = (Vec::new(), false, true);
                rerouting.march.take_if(|(marched, _)| *marched == index);
            }
        }
        let cells: usize = missing.iter().map(|field| floors[field.floor as usize].cells.len()).sum();
        // The host's own words, and those in a geometry buffer that grows by doubling.
        memory::ensure("the crowd's flow fields", 12 * cells as u64)?;
        missing.par_iter_mut().for_each_init(Scratch::default, |scratch, field| {
            let (floor, traffic) = (&floors[field.floor as usize], &traffic[field.floor as usize]);
            (field.words, field.targets) = (vec![0; Field::length(floor)], Self::targets_of(targets, field));
            let mut march = March::new(&field.goals, field.targets.clone(), floor, scratch);
            march.advance(u64::MAX, (floor, traffic), scratch, &mut field.words);
        });
        floors.iter().for_each(|floor| rerouting.scratch.fit(floor));
        Ok(has_dropped || !missing.is_empty())
    }

    /// Writes the `CrowdTables` of a valid crowd, and all that they lead to.
    pub fn push_tables(&self, crowd: &Crowd, origin: DVec3, geometry: &mut Geometry) {
        let row = geometry.push(&[CrowdTables::default()]);
        let charts: Vec<_> = self.floors.iter().map(|floor| floor.push_chart(geometry)).collect();
        let flow_field = |field: &Field| FlowField {
            chart: charts[field.floor as usize],
            words: geometry.push_words(&field.words),
            ..FlowField::default()
        };
        let fields: Vec<_> = self.fields.iter().map(flow_field).collect();
        let stair = |stair: &crate::Stair| {
            let [foot, head] = [stair.foot, stair.head].map(|[a, b]| from_plan(a.midpoint(b), origin));
            let (pace_up, pace_down) = (stair.speed_up / STAIR_SPEED, stair.speed_down / STAIR_SPEED);
            StairEntry { uphill: (head - foot).normalize_or_zero(), pace_up, pace_down }
        };
        let line = |line: &crate::FlowLine| {
            let ([start, end], storey) =
                (line.ends.map(|end| from_plan(end, origin)), crowd.storey_of(&line.storey, line.check()));
            let height = storey.ok().flatten().map(|storey| (storey.elevation - origin.y) as f32);
            let [low, high] = height.map_or([-HUGE, HUGE], |height| [height - STOREY_REACH, height + STOREY_REACH]);
            LineEntry { start, end, low, high, ..LineEntry::default() }
        };
        let tables = CrowdTables {
            fields: geometry.push(&fields),
            goals: geometry.push(&self.goals),
            stairs: geometry.push(&crowd.stairs.iter().map(stair).collect::<Vec<_>>()),
            lines: geometry.push(&crowd.lines.iter().map(line).collect::<Vec<_>>()),
            line_count: crowd.lines.len() as u32,
            ..CrowdTables::default()
        };
        geometry.set(row, &[tables]);
    }
}
