//! Makes a flow field to a set of goals: down the time of travel, which the fast marching method gives (Sethian 1996).
//!
//! The work can stop and go on anywhere, with the same result. Where a neighbour's centre lies off to one side, as a
//! larger cell's does, its time is carried across along its own gradient, so that a straight way stays straight.

use std::{cmp::Reverse, collections::BinaryHeap, ops::Range};

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    floor::{Floor, SIDES},
    traffic::Traffic,
};
use crate::layout::{Chart, FAR, NONE};

/// The work, in the units of a step's quota, of taking a cell off the front, and of writing its word.
pub const MARCH_WORK: u64 = 8;
const WORD_WORK: u64 = 2;

/// The best way to a cell along one axis.
#[derive(Clone, Copy, Default)]
struct Offer {
    /// At the neighbour: the time of travel, in metres of open floor, and the metres of the way. In an `f32`, a long
    /// row of small cells would gain on one of large cells by rounding, and draw people toward it.
    time: f64,
    length: f32,
    /// From the cell to the neighbour, along the axis; zero if there is none yet.
    step: f32,
    goal: u8,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    /// The march that the rest is of.
    stamp: u32,
    is_done: bool,
    /// It lies in its goal's area.
    is_inside: bool,
    goal: u8,
    time: f64,
    length: f32,
    /// Toward the goal's outline.
    way: Vec2,
    offers: [Offer; 2],
}

/// What one march after another uses, so that none needs to clear it.
#[derive(Clone, Default)]
pub struct Scratch {
    visits: Vec<Visit>,
    stamp: u32,
    /// Each entry is a time's bits above a cell. The bits of floats that are not negative sort as the floats do.
    front: BinaryHeap<Reverse<u64>>,
}

impl Scratch {
    pub fn fit(&mut self, floor: &Floor) {
        self.visits.resize(self.visits.len().max(floor.cells.len()), Visit::default());
    }

    fn visit(&mut self, cell: usize) -> &mut Visit {
        let visit = &mut self.visits[cell];
        if visit.stamp != self.stamp {
            *visit = Visit { stamp: self.stamp, time: f64::INFINITY, ..Visit::default() };
        }
        visit
    }

    fn enqueue(&mut self, cell: usize, time: f64) {
        self.front.push(Reverse(u64::from((time as f32).to_bits()) << 32 | cell as u64));
    }
}

#[derive(Clone)]
pub struct March {
    /// By their indices.
    goals: Vec<u8>,
    /// Where each goal that moves is.
    pub targets: Vec<(u8, Vec3)>,
    /// The work so far.
    pub spent: u64,
    /// How many goals have been put on the front, how many cells of the next, and how many words are written.
    seeded: (usize, usize),
    written: usize,
    /// Metres: the largest cell that a target lies in.
    coarseness: f32,
}

impl March {
    pub fn new(goals: &[u8], targets: Vec<(u8, Vec3)>, floor: &Floor, scratch: &mut Scratch) -> Self {
        scratch.fit(floor);
        scratch.stamp += 1;
        scratch.front.clear();
        let mut coarseness = 0.0_f32;
        for &(goal, at) in &targets {
            let Some(cell) = cell_under(floor, at) else { continue };
            let (time, visit) = (floor.cells[cell].centre.distance(at.xz()), scratch.visit(cell));
            *visit = Visit { goal, time: time.into(), length: time, ..*visit };
            scratch.enqueue(cell, time.into());
            coarseness = coarseness.max(floor.cells[cell].size);
        }
        Self { goals: goals.to_vec(), targets, spent: 0, seeded: (0, 0), written: 0, coarseness }
    }

    pub fn is_done(&self, floor: &Floor) -> bool {
        self.written == floor.cells.len()
    }

    /// Works until it has `spent` this much in all, or is done. Returns the `words` that it has written.
    pub fn advance(
        &mut self,
        until: u64,
        (floor, traffic): (&Floor, &Traffic),
        scratch: &mut Scratch,
        words: &mut [u32],
    ) -> Range<usize> {
        let first = self.written;
        while self.spent < until && !self.is_done(floor) {
            if let Some(&goal) = self.goals.get(self.seeded.0) {
                self.seed(goal, floor, scratch);
                self.spent += WORD_WORK;
            } else if let Some(Reverse(entry)) = scratch.front.pop() {
                let is_new = !std::mem::replace(&mut scratch.visit(entry as u32 as usize).is_done, true);
                if is_new {
                    spread(entry as u32 as usize, floor, traffic, scratch);
                }
                self.spent += if is_new { MARCH_WORK } else { WORD_WORK };
            } else {
                words[self.written] = self.word(self.written, floor, scratch);
                (self.written, self.spent) = (self.written + 1, self.spent + WORD_WORK);
            }
        }
        first..self.written
    }

    /// The front starts from an area's outline, and goes both ways: those who stay walk against it, to the middle.
    fn seed(&mut self, goal: u8, floor: &Floor, scratch: &mut Scratch) {
        let Some(own) = floor.goals[usize::from(goal)].get(self.seeded.1) else {
            self.seeded = (self.seeded.0 + 1, 0);
            return;
        };
        let visit = scratch.visit(own.cell as usize);
        (visit.is_inside, visit.goal) = (true, goal);
        if let Some(inward) = own.inward {
            (visit.time, visit.way) = (0.0, -inward);
            scratch.enqueue(own.cell as usize, 0.0);
        }
        self.seeded.1 += 1;
    }

    fn word(&self, index: usize, floor: &Floor, scratch: &mut Scratch) -> u32 {
        let cell = &floor.cells[index];
        if cell.nearest == NONE {
            return 0;
        }
        let (near, visit) = (&floor.cells[cell.nearest as usize], *scratch.visit(cell.nearest as usize));
        // Whoever has been pushed to where nobody can stand edges back, on the way on.
        let back = (near.centre - cell.centre).normalize_or_zero();
        let way = (back + if visit.is_inside { -visit.way } else { visit.way }).normalize_or_zero();
        let detour = match self.targets.iter().find(|(goal, _)| *goal == visit.goal) {
            // The allowance is for the method's own error.
            Some((_, at)) => Chart::detour(visit.length - 1.05 * near.centre.distance(at.xz()) - self.coarseness),
            None if visit.is_inside && near.centre.distance(cell.centre) < 1.5 * near.size => 0,
            None => FAR,
        };
        Chart::word(way, detour, (visit.is_done || visit.is_inside).then_some(visit.goal))
    }
}

/// The open cell under a body's centre, or beside that place.
pub fn cell_under(floor: &Floor, centre: Vec3) -> Option<usize> {
    let reach = 2.0 * floor.build.radius + 1.0;
    let mut best = (f32::INFINITY, None);
    let point = centre.xz().clamp(floor.tree.roots.corner, floor.tree.roots.far_corner());
    let own = floor.column_at(point).rfind(|&cell| floor.cells[cell].height < centre.y + 0.1);
    if let Some(nearest) = own.map(|cell| floor.cells[cell].nearest).filter(|&nearest| nearest != NONE) {
        return Some(nearest as usize);
    }
    floor.cells_within([point - reach, point + reach], |index, cell| {
        let distance = cell.centre.distance(point) + (centre.y - cell.height).abs();
        if floor.is_open(index) && distance < best.0 {
            best = (distance, Some(index));
        }
    });
    best.1
}

/// Offers the way through a cell that is done to each of its neighbours.
fn spread(index: usize, floor: &Floor, traffic: &Traffic, scratch: &mut Scratch) {
    let (cell, done) = (&floor.cells[index], scratch.visits[index]);
    let own_cost = cell.cost + traffic.cost(index);
    for (next, side) in floor.links(index).filter(|&(next, _)| floor.is_open(next)) {
        let (other, visit) = (&floor.cells[next], scratch.visit(next));
        if visit.is_done || visit.time == 0.0 {
            continue;
        }
        let (axis, cost) = (side / 2, other.cost + traffic.cost(next));
        let across =
            if other.size == cell.size { 0.0 } else { done.way[1 - axis] * (cell.centre - other.centre)[1 - axis] };
        let offer = Offer {
            time: done.time + f64::from(across * cost.min(own_cost)),
            length: done.length + across,
            step: -SIDES[side][axis] * (cell.size + other.size) / 2.0,
            goal: done.goal,
        };
        let cost = f64::from(cost);
        let straight = |offer: &Offer| {
            if offer.step == 0.0 { f64::INFINITY } else { offer.time + cost * f64::from(offer.step.abs()) }
        };
        if straight(&offer) >= straight(&visit.offers[axis]) {
            continue;
        }
        visit.offers[axis] = offer;
        let [x, z] = visit.offers;
        let mut time = straight(&x).min(straight(&z));
        if x.step != 0.0 && z.step != 0.0 && time > x.time.max(z.time) {
            // The root of ((t - x.time) / x.step)² + ((t - z.time) / z.step)² = cost².
            let (xx, zz, lead) = (f64::from(x.step).powi(2), f64::from(z.step).powi(2), z.time - x.time);
            let root = (xx * zz * ((xx + zz) * cost * cost - lead * lead)).max(0.0).sqrt();
            time = x.time + (lead * xx + root) / (xx + zz);
        }
        if time < visit.time {
            let per_step = Vec2::from([x, z].map(|offer| if offer.step == 0.0 { 0.0 } else { 1.0 / offer.step }));
            let fall = Vec2::new((time - x.time) as f32, (time - z.time) as f32);
            let way = (fall.max(Vec2::ZERO) * per_step).normalize_or(-SIDES[side]);
            // The length grows by one for each metre along the way.
            let weights = way * per_step;
            visit.length = (weights.dot(Vec2::new(x.length, z.length)) + 1.0) / weights.element_sum();
            (visit.time, visit.way) = (time.max(done.time).max(1e-6), way);
            if !visit.is_inside {
                visit.goal = if weights.x > weights.y { x.goal } else { z.goal };
            }
            let time = visit.time;
            scratch.enqueue(next, time);
        }
    }
}
