//! What rubble and jams add to the cost of walking.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    floor::Floor,
    ground::{overlap, pieces},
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

/// Each list has a byte for each cell, or is empty if all would be zero.
#[derive(Clone, Default, PartialEq)]
pub struct Traffic {
    pub rubble: Vec<u8>,
    pub jams: Vec<u8>,
}

fn bytes(costs: impl Iterator<Item = f32>) -> Vec<u8> {
    Some(costs.map(|cost| cost as u8).collect::<Vec<_>>())
        .filter(|bytes| bytes.iter().any(|&byte| byte > 0))
        .unwrap_or_default()
}

impl Traffic {
    pub fn cost(&self, cell: usize) -> f32 {
        let at = |list: &[u8]| f32::from(list.get(cell).copied().unwrap_or(0));
        at(&self.rubble) + at(&self.jams) * JAM_UNIT
    }

    /// The traffic that follows from this one. A jam is a place, and how many people's worth stand there.
    pub fn next(&self, floor: &Floor, geometry: &Geometry, rubble: &[Body], jams: &[(Vec2, f32)]) -> Self {
        if rubble.is_empty() && jams.is_empty() && self.jams.is_empty() {
            return Self::default();
        }
        let (lattice, mut weights, mut crowding) =
            (&floor.lattice, vec![0.0_f32; floor.lattice.len()], vec![0.0; floor.lattice.len()]);
        let radius = floor.build.radius.max(0.51 * lattice.cell);
        let (trunk, lift) = floor.build.trunk(geometry, radius);
        for body in rubble {
            let (low, high) = aabbs::at_rest(body, geometry);
            for cell in
                lattice.between(low.xz() - radius, high.xz() + radius).filter(|&cell| !floor.heights[cell].is_nan())
            {
                let (place, mut blocks) = (lattice.centre(cell), false);
                let centre = Vec3::new(place.x, floor.heights[cell] + lift, place.y);
                pieces(geometry, body, centre, trunk.map.y_axis + radius, |piece| {
                    blocks = blocks || overlap(&trunk, &piece)
                });
                weights[cell] +=
                    f32::from(blocks) * if body.is(KINEMATIC) { MOST_RUBBLE } else { body.mass / KG_PER_COST };
            }
        }
        let reach = JAM_REACH.max(1.5 * lattice.cell);
        for &(place, people) in jams {
            for cell in lattice.between(place - reach, place + reach) {
                // This bump's integral over the floor is one.
                let bump = (1.0 - lattice.centre(cell).distance_squared(place) / (reach * reach)).max(0.0).powi(2);
                crowding[cell] += people * bump * 3.0 / (std::f32::consts::PI * reach * reach);
            }
        }
        // Half of the old jam is kept, or everyone would turn to and fro between two doors.
        let jam = |(cell, people): (usize, f32)| {
            (people * JAM_COST / JAM_UNIT + f32::from(self.jams.get(cell).copied().unwrap_or(0))) / 2.0
        };
        Self {
            rubble: bytes(weights.into_iter().map(|weight| weight.min(MOST_RUBBLE))),
            jams: bytes(crowding.into_iter().enumerate().map(jam)),
        }
    }
}
