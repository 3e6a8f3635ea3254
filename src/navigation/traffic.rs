//! What rubble and jams add to the cost of walking.

use std::ops::Range;

use glam::{Vec3, Vec3Swizzles};

use super::{
    floor::Floor,
    ground::{gap_between, pieces},
};
use crate::{
    geometry::aabbs,
    layout::{Body, Geometry, KINEMATIC},
};

/// A metre through a body costs a metre more for each this many kg, up to the most. None is ever barred.
const KG_PER_COST: f32 = 10.0;
const MOST_RUBBLE: f32 = 250.0;
/// A metre through a standing crowd costs this many more for each person in a square metre.
const JAM_COST: f32 = 1.0;
/// Metres over which a person in a jam is spread.
const JAM_REACH: f32 = 1.5;
/// A jam's cost is kept in whole numbers of this.
const JAM_UNIT: f32 = 1.0 / 16.0;
/// The work, in the units of a step's quota, of testing a cell against a body.
const OVERLAP_WORK: u64 = 16;

/// Both lists have an entry for each cell, or are empty if there has been no traffic.
#[derive(Clone, Default)]
pub struct Traffic {
    /// That of rubble, and that of jams.
    pub costs: Vec<[u8; 2]>,
    /// The same, as a sample that is being taken in has them so far.
    pub sampled: Vec<[f32; 2]>,
}

impl Traffic {
    pub fn cost(&self, cell: usize) -> f32 {
        self.costs.get(cell).map_or(0.0, |&[rubble, jam]| f32::from(rubble) + f32::from(jam) * JAM_UNIT)
    }

    fn make_room(&mut self, floor: &Floor) {
        if self.costs.is_empty() {
            (self.costs, self.sampled) = (vec![[0; 2]; floor.cells.len()], vec![[0.0; 2]; floor.cells.len()]);
        }
    }

    /// Returns the work that it took.
    pub fn add_rubble(&mut self, body: &Body, floor: &Floor, geometry: &Geometry) -> u64 {
        let (low, high) = aabbs::at_rest(body, geometry);
        let (build, mut work) = (floor.build, OVERLAP_WORK);
        let weight = if body.is(KINEMATIC) { MOST_RUBBLE } else { body.mass / KG_PER_COST };
        self.make_room(floor);
        floor.cells_within([low.xz() - build.radius, high.xz() + build.radius], |index, cell| {
            work += 1;
            if !floor.is_open(index) || cell.height > high.y || cell.height + build.height < low.y {
                return;
            }
            // As wide as the cell, so that a thin plank is not missed.
            let (radius, mut blocks) = (build.radius.max(0.51 * cell.size), false);
            let (trunk, lift) = build.trunk(geometry, radius);
            let centre = Vec3::new(cell.centre.x, cell.height + lift, cell.centre.y);
            pieces(geometry, body, centre, trunk.map.y_axis + radius, |piece| {
                blocks = blocks || gap_between(&trunk, &piece, 0.0).separation < 0.0;
                work += OVERLAP_WORK;
            });
            self.sampled[index][0] += f32::from(blocks) * weight;
        });
        work
    }

    /// Adds this many people's worth, with their centres at a point. Returns the work that it took.
    pub fn add_jam(&mut self, centre: Vec3, people: f32, floor: &Floor) -> u64 {
        let (reach, mut work) = (JAM_REACH.max(1.5 * floor.tree.roots.size), OVERLAP_WORK);
        self.make_room(floor);
        floor.cells_within([centre.xz() - reach, centre.xz() + reach], |index, cell| {
            // This bump's integral over the floor is one.
            let bump = (1.0 - cell.centre.distance_squared(centre.xz()) / (reach * reach)).max(0.0).powi(2);
            let is_level = (centre.y - 1.0 - cell.height).abs() < 1.2;
            self.sampled[index][1] +=
                f32::from(is_level) * people * bump * 3.0 / (std::f32::consts::PI * reach * reach);
            work += 1;
        });
        work
    }

    /// Takes the sample over in some cells, and returns whether any cost has changed.
    pub fn blend(&mut self, cells: Range<usize>) -> bool {
        let mut has_changed = false;
        for (costs, sampled) in self.costs[cells.clone()].iter_mut().zip(&mut self.sampled[cells]) {
            let [rubble, people] = std::mem::take(sampled);
            // Half of the old jam is kept, or everyone would turn to and fro between two doors.
            let new =
                [rubble.min(MOST_RUBBLE) as u8, ((people * JAM_COST / JAM_UNIT + f32::from(costs[1])) / 2.0) as u8];
            has_changed |= std::mem::replace(costs, new) != new;
        }
        has_changed
    }
}
