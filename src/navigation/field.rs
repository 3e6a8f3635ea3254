//! The flow field to a set of goals: down the time of travel, which the fast marching method gives (Sethian 1996).

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::Vec2;
use rayon::prelude::*;

use super::{floor::Floor, traffic::Traffic};
use crate::{
    Result,
    layout::{Chart, NONE},
    memory,
};

/// Bytes for each cell while a field is made, and then copied into a geometry buffer that grows by doubling.
const CELL_BYTES: u64 = 24;

pub struct Field {
    /// By their indices.
    pub goals: Vec<u8>,
    /// As a `Chart` lays them out, and a whole number of geometry rows.
    pub words: Vec<u32>,
    /// Whether a goal can be reached from each cell.
    pub reaches: Vec<bool>,
}

impl Field {
    /// A field for each set of goals.
    pub fn for_goals(floor: &Floor, traffic: &Traffic, sets: Vec<Vec<u8>>) -> Result<Vec<Self>> {
        memory::ensure("the crowd's flow fields", floor.lattice.len() as u64 * sets.len() as u64 * CELL_BYTES)?;
        Ok(sets.into_par_iter().map(|goals| Self::new(floor, traffic, goals)).collect())
    }

    fn new(floor: &Floor, traffic: &Traffic, goals: Vec<u8>) -> Self {
        let (lattice, mut within) = (&floor.lattice, vec![None; floor.lattice.len()]);
        goals
            .iter()
            .for_each(|&goal| floor.goals[usize::from(goal)].iter().for_each(|&cell| within[cell] = Some(goal)));
        let times = march(floor, traffic, (0..lattice.len()).filter(|&cell| within[cell].is_some()));
        let downhill = |cell: usize| {
            let [left, right, back, ahead] =
                lattice.beside(cell).map(|other| other.map_or(0.0, |other| (times[cell] - times[other]).max(0.0)));
            Vec2::new(if left > right { -left } else { right }, if back > ahead { -back } else { ahead })
                .normalize_or_zero()
        };
        let word = |cell: usize| match floor.nearest[cell] {
            NONE => Chart::word(Vec2::ZERO, None),
            // Whoever has been pushed to where nobody can stand edges back, on the way on.
            near => {
                let back = (lattice.centre(near as usize) - lattice.centre(cell)).normalize_or_zero();
                let on = if times[near as usize].is_finite() { downhill(near as usize) } else { Vec2::ZERO };
                let is_close = lattice.centre(near as usize).distance(lattice.centre(cell)) < 1.5 * lattice.cell;
                Chart::word((back + on).normalize_or_zero(), within[near as usize].filter(|_| is_close))
            }
        };
        let mut words: Vec<_> = (0..lattice.len()).map(word).collect();
        words.resize(words.len().next_multiple_of(4), 0);
        Self { goals, words, reaches: times.iter().map(|time| time.is_finite()).collect() }
    }
}

/// In cells of open floor; infinite where no goal can be reached.
fn march(floor: &Floor, traffic: &Traffic, goals: impl Iterator<Item = usize>) -> Vec<f32> {
    let mut times = vec![f32::INFINITY; floor.lattice.len()];
    let mut offers = times.clone();
    // The bits of floats that are not negative sort as the floats do.
    let mut front: BinaryHeap<_> = goals.map(|cell| Reverse(cell as u64)).collect();
    while let Some(Reverse(entry)) = front.pop() {
        let cell = entry as u32 as usize;
        if times[cell].is_finite() {
            continue;
        }
        times[cell] = f32::from_bits((entry >> 32) as u32);
        for next in floor.lattice.beside(cell).into_iter().flatten() {
            if times[next].is_finite() || floor.heights[next].is_nan() {
                continue;
            }
            let [left, right, back, ahead] =
                floor.lattice.beside(next).map(|other| other.map_or(f32::INFINITY, |other| times[other]));
            let (a, b, cost) = (left.min(right), back.min(ahead), floor.costs[next] + traffic.cost(next));
            // The root of (t - a)² + (t - b)² = cost², or straight on from the one side that is near enough.
            let time = if (a - b).abs() < cost {
                (a + b + (2.0 * cost * cost - (a - b) * (a - b)).sqrt()) / 2.0
            } else {
                a.min(b) + cost
            };
            if time < offers[next] {
                offers[next] = time;
                front.push(Reverse(u64::from(time.to_bits()) << 32 | next as u64));
            }
        }
    }
    times
}
