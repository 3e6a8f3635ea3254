//! How crowded each part of a plan has been.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};

use crate::{Result, scene::check::Check};

/// People in each square of the plan, over the frames that it is given. Storeys are kept apart by height.
///
/// ```
/// use rockfall::{DensityMap, glam::DVec3};
///
/// let mut map = DensityMap::new(0.5, &[])?;
/// map.add_frame([DVec3::new(0.1, 0.85, -0.1)]);
/// map.add_frame([]);
/// assert_eq!(map.cells().map(|cell| (cell.mean, cell.peak)).collect::<Vec<_>>(), [(2.0, 4.0)]);
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct DensityMap {
    cell: f64,
    elevations: Vec<f64>,
    frames: u64,
    /// By storey, row and column.
    counts: BTreeMap<(usize, i64, i64), Count>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Count {
    total: u64,
    peak: u64,
    /// The last frame that had anyone here, and how many.
    last: (u64, u64),
}

/// A square of a [`DensityMap`] that someone has been in.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct DensityCell {
    /// An index into the map's elevations; zero if it has none.
    pub storey: usize,
    /// In the plan.
    pub centre: DVec2,
    /// People/m², over all frames.
    pub mean: f64,
    /// People/m², in the frame that had the most.
    pub peak: f64,
}

impl DensityMap {
    /// Squares are `cell` metres wide. A person counts on the highest of the storeys' `elevations` that is under its centre.
    pub fn new(cell: f64, elevations: &[f64]) -> Result<Self> {
        Check::new("density", "").within("cell", cell, 0.05..=1e4)?;
        Ok(Self { cell, elevations: elevations.to_vec(), frames: 0, counts: BTreeMap::new() })
    }

    /// Adds one instant, from the [`position`](crate::AgentState::position) of each person.
    pub fn add_frame(&mut self, positions: impl IntoIterator<Item = DVec3>) {
        self.frames += 1;
        for position in positions {
            // One who is under them all counts on the lowest.
            let order = |&(_, &y): &(usize, &f64)| (y > position.y, (y - position.y).abs().to_bits());
            let storey = self.elevations.iter().enumerate().min_by_key(order).map_or(0, |(index, _)| index);
            let place = (DVec2::new(position.x, -position.z) / self.cell).floor().as_i64vec2();
            let count = self.counts.entry((storey, place.y, place.x)).or_default();
            count.last = (self.frames, if count.last.0 == self.frames { count.last.1 + 1 } else { 1 });
            (count.total, count.peak) = (count.total + 1, count.peak.max(count.last.1));
        }
    }

    /// By storey, then v, then u.
    pub fn cells(&self) -> impl Iterator<Item = DensityCell> {
        let area = self.cell * self.cell;
        self.counts.iter().map(move |(&(storey, row, column), count)| DensityCell {
            storey,
            centre: (DVec2::new(column as f64, row as f64) + 0.5) * self.cell,
            mean: count.total as f64 / self.frames as f64 / area,
            peak: count.peak as f64 / area,
        })
    }
}
