//! The cells that one size of person can walk on, and the links between them.

use std::{collections::VecDeque, ops::Range};

use glam::{DVec3, Vec2};
use rayon::prelude::*;

use super::{
    Square, from_plan,
    goals::{self, GoalCell},
    ground::Build,
    in_plan,
    quadtree::Quadtree,
    survey::{CELL_BYTES, SPLIT, Survey, WALL_REACH},
};
use crate::{
    Crowd, Result,
    layout::{Chart, Geometry, LEAF, NONE, STAIR_SPEED, STEP_HEIGHT, WALL_SIGHT},
    memory,
    scene::{check::Check, crowd::region::Region},
};

/// Walking is dearer by up to this share within `WALL_REACH` of touching a wall; and by up to this much more past that.
const WALL_DEARNESS: f32 = 0.2;
const OVERLAP_DEARNESS: f32 = 3.0;
/// Metres before a stair at which people slow down for it.
const STAIR_APPROACH: f64 = 0.1;
/// The ways to the neighbours of a cell.
pub const SIDES: [Vec2; 4] = [Vec2::NEG_X, Vec2::X, Vec2::NEG_Y, Vec2::Y];

#[derive(Debug, Clone, Copy)]
pub struct Cell {
    pub centre: Vec2,
    pub size: f32,
    pub height: f32,
    /// To the nearest wall or edge; zero if there is none within `WALL_SIGHT`.
    pub wall: Vec2,
    /// Of a metre here, as against one in the open.
    pub cost: f32,
    /// Itself if it can be stood in; or else a cell close by that can, or `NONE`.
    pub nearest: u32,
    /// The same for all the cells that can be walked between; `NONE` if it cannot be stood in.
    pub component: u32,
    /// One more than the index of the stair that it is on, or zero.
    pub stair: u16,
    /// It is the highest of its column.
    pub is_last: bool,
}

pub struct Floor {
    pub build: Build,
    pub origin: DVec3,
    pub survey: Survey,
    pub tree: Quadtree,
    pub cells: Vec<Cell>,
    /// Where each cell's links start, and one more for the end.
    starts: Vec<u32>,
    /// Four times the other cell, plus the index of its side.
    links: Vec<u32>,
    /// The open cells of each goal that is an area.
    pub goals: Vec<Vec<GoalCell>>,
}

impl Floor {
    pub fn new(crowd: &Crowd, survey: Survey, build: Build, origin: DVec3) -> Result<Self> {
        memory::ensure("the crowd's floor", survey.spots.len() as u64 * CELL_BYTES)?;
        let tree = Quadtree { roots: survey.roots, nodes: vec![NONE; survey.roots.count() as usize] };
        let (cells, starts, links, goals) =
            (Vec::with_capacity(survey.spots.len()), Vec::new(), Vec::new(), Vec::new());
        let mut floor = Self { build, origin, survey, tree, cells, starts, links, goals };
        let mut read = 0;
        let is_whole = (0..floor.tree.roots.count())
            .all(|root| floor.unfold(root, floor.tree.roots.square(root), floor.tree.roots.depth, &mut read).is_some());
        let is_whole = is_whole && (read, floor.cells.len()) == (floor.survey.counts.len(), floor.survey.spots.len());
        Check::new("crowd", "").that(is_whole, "floor", "has miscounted cells")?;
        floor.link();
        floor.find_components(crowd);
        floor.find_nearest();
        floor.find_walls();
        floor.price(crowd)?;
        floor.goals = crowd.goals.iter().map(|goal| goals::cells_of(goal, crowd, &floor)).collect::<Result<_>>()?;
        Ok(floor)
    }

    /// Takes a node and all below it from the survey, of whose counts `read` have been used.
    fn unfold(&mut self, node: u32, square: Square, depth: u32, read: &mut usize) -> Option<()> {
        let count = *self.survey.counts.get(*read)?;
        *read += 1;
        if count == SPLIT {
            let (first, depth) = (self.tree.nodes.len() as u32, depth.checked_sub(1)?);
            self.tree.nodes[node as usize] = first;
            self.tree.nodes.extend([NONE; 4]);
            return (0..4).try_for_each(|quarter| self.unfold(first + quarter, square.quarter(quarter), depth, read));
        }
        let column = self.cells.len()..self.cells.len() + usize::from(count);
        self.tree.nodes[node as usize] = if count == 0 { NONE } else { LEAF | column.start as u32 };
        for (index, spot) in column.clone().zip(self.survey.spots.get(column.clone())?) {
            let (nearest, is_last) = (if spot.is_open { index as u32 } else { NONE }, index + 1 == column.end);
            let (Square { centre, size }, height, wall) = (square, spot.height, spot.wall);
            self.cells.push(Cell {
                centre,
                size,
                height,
                wall,
                cost: 1.0,
                nearest,
                component: NONE,
                stair: 0,
                is_last,
            });
        }
        Some(())
    }

    pub fn is_open(&self, cell: usize) -> bool {
        self.cells[cell].nearest == cell as u32
    }

    /// The cells of the column that starts at `first`.
    pub fn column(&self, first: u32) -> Range<usize> {
        let first = first as usize;
        first..first + 1 + self.cells[first..].iter().take_while(|cell| !cell.is_last).count()
    }

    /// The cells above and below a point, or at the nearest edge of the floor.
    pub fn column_at(&self, point: Vec2) -> Range<usize> {
        self.tree.column_at(point).map_or(0..0, |first| self.column(first))
    }

    pub fn holds(&self, point: Vec2) -> bool {
        point.cmpge(self.tree.roots.corner).all() && point.cmplt(self.tree.roots.far_corner()).all()
    }

    /// Visits the cells that meet the box between two corners.
    pub fn cells_within(&self, corners: [Vec2; 2], mut visit: impl FnMut(usize, &Cell)) {
        self.tree.columns_within(corners, &mut |first| self.column(first).for_each(|at| visit(at, &self.cells[at])));
    }

    /// Of some cells, the one whose height is nearest.
    pub fn nearest_to(&self, height: f32, cells: impl Iterator<Item = usize>) -> Option<usize> {
        cells.min_by(|&a, &b| (self.cells[a].height - height).abs().total_cmp(&(self.cells[b].height - height).abs()))
    }

    /// Each neighbour, and the index of its side.
    pub fn links(&self, cell: usize) -> impl Iterator<Item = (usize, usize)> {
        let links = &self.links[self.starts[cell] as usize..self.starts[cell + 1] as usize];
        links.iter().map(|&link| (link as usize / 4, link as usize % 4))
    }

    /// Each cell finds its neighbours of the same size or larger, and the larger are linked back.
    fn link(&mut self) {
        let beside = |cell: &Cell, side: Vec2| {
            let point = cell.centre + side * (0.5 * cell.size + 0.25 * self.tree.roots.finest());
            let other = self.nearest_to(cell.height, self.column_at(point)).filter(|_| self.holds(point))?;
            let Cell { centre, size, height, .. } = self.cells[other];
            let rise = (STEP_HEIGHT + 1e-3).max(1.03 * centre.distance(cell.centre));
            (size >= cell.size && (height - cell.height).abs() <= rise).then_some(other as u32)
        };
        let found: Vec<_> =
            self.cells.par_iter().map(|cell| SIDES.map(|side| beside(cell, side).unwrap_or(NONE))).collect();
        let each = |visit: &mut dyn FnMut(u32, u32)| {
            for (cell, sides) in (0..).zip(&found) {
                for (side, &other) in (0..).zip(sides).filter(|(_, other)| **other != NONE) {
                    let is_larger = self.cells[other as usize].size > self.cells[cell as usize].size;
                    // Where two floors merge, only one of them is reached from the other side.
                    if is_larger || found[other as usize][side as usize ^ 1] == cell {
                        visit(cell, 4 * other + side);
                    }
                    if is_larger {
                        visit(other, 4 * cell + (side ^ 1));
                    }
                }
            }
        };
        let mut starts = vec![0; self.cells.len() + 2];
        each(&mut |cell, _| starts[cell as usize + 2] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        let mut links = vec![0; starts[starts.len() - 1] as usize];
        each(&mut |cell, link| {
            links[starts[cell as usize + 1] as usize] = link;
            starts[cell as usize + 1] += 1;
        });
        (self.starts, self.links) = (starts, links);
    }

    /// The floor under a lone plan runs on through its holes, and what lies there is closed.
    fn find_components(&mut self, crowd: &Crowd) {
        let plan = crowd.walkable.as_ref().filter(|_| crowd.storeys.is_empty()).map(Region::new);
        for first in 0..self.cells.len() {
            if !self.is_open(first) || self.cells[first].component != NONE {
                continue;
            }
            let is_planned =
                plan.as_ref().is_none_or(|plan| plan.contains(in_plan(self.cells[first].centre, self.origin)));
            let mut front = vec![first];
            while let Some(cell) = front.pop() {
                if self.is_open(cell) && self.cells[cell].component == NONE {
                    let own = &mut self.cells[cell];
                    (own.component, own.nearest) = if is_planned { (first as u32, own.nearest) } else { (NONE, NONE) };
                    front.extend(
                        self.links(cell).map(|(other, _)| other).filter(|&other| self.cells[other].component == NONE),
                    );
                }
            }
        }
    }

    fn find_nearest(&mut self) {
        let farthest = 2.0 * self.build.radius + 1.5 * self.tree.roots.finest();
        let mut front: VecDeque<_> = (0..self.cells.len()).filter(|&cell| self.is_open(cell)).collect();
        while let Some(cell) = front.pop_front() {
            let nearest = self.cells[cell].nearest;
            for at in self.starts[cell]..self.starts[cell + 1] {
                let (other, open) = (self.links[at as usize] as usize / 4, self.cells[nearest as usize].centre);
                if self.cells[other].nearest == NONE && self.cells[other].centre.distance(open) < farthest {
                    self.cells[other].nearest = nearest;
                    front.push_back(other);
                }
            }
        }
    }

    /// Adds the edges of the floor to the walls, and passes the nearest of them on from cell to cell.
    fn find_walls(&mut self) {
        let nearer = |a: Vec2, b: Vec2| if a == Vec2::ZERO || b.length_squared() < a.length_squared() { b } else { a };
        for index in 0..self.cells.len() {
            let (linked, cell) = (self.links(index).fold(0, |sides, (_, side)| sides | 1 << side), self.cells[index]);
            let edges =
                (0..4).filter(|side| linked >> side & 1 == 0 && self.holds(cell.centre + SIDES[*side] * cell.size));
            self.cells[index].wall = edges.map(|side| SIDES[side] * cell.size / 2.0).fold(cell.wall, nearer);
        }
        let mut front: VecDeque<_> =
            (0..self.cells.len()).filter(|&cell| self.cells[cell].wall != Vec2::ZERO).collect();
        while let Some(cell) = front.pop_front() {
            let point = self.cells[cell].centre + self.cells[cell].wall;
            for at in self.starts[cell]..self.starts[cell + 1] {
                let other = self.links[at as usize] as usize / 4;
                let Cell { centre, wall, .. } = self.cells[other];
                let known = if wall == Vec2::ZERO { WALL_SIGHT } else { wall.length() - 0.01 };
                if point.distance(centre) < known && point != centre {
                    self.cells[other].wall = point - centre;
                    front.push_back(other);
                }
            }
        }
    }

    fn price(&mut self, crowd: &Crowd) -> Result<()> {
        let radius = self.build.radius;
        for cell in self.cells.iter_mut().filter(|cell| cell.wall != Vec2::ZERO) {
            let clear = cell.wall.length() - radius;
            cell.cost += WALL_DEARNESS * (1.0 - clear / WALL_REACH).clamp(0.0, 1.0).powi(2)
                + OVERLAP_DEARNESS * (-clear / radius).max(0.0);
        }
        for (number, stair) in (1..).zip(&crowd.stairs) {
            let [foot, head] = crowd.ends_of(stair)?.map(|end| end.elevation - self.origin.y);
            let corners = stair.corners().map(|corner| from_plan(corner, self.origin));
            let (extent, mut on) =
                ([Vec2::min, Vec2::max].map(|pick| corners.into_iter().fold(corners[0], pick)), Vec::new());
            self.cells_within([extent[0] - 0.2, extent[1] + 0.2], |index, cell| {
                let point = in_plan(cell.centre, self.origin);
                let is_on = (f64::from(cell.height) - foot - (head - foot) * stair.share(point)).abs() < 0.3;
                let [from_foot, left, from_head, right] = stair.depths(point);
                on.extend(
                    (is_on && left.min(right) > 0.0 && from_foot.min(from_head) > -STAIR_APPROACH).then_some(index),
                );
            });
            for cell in on {
                self.cells[cell].stair = number;
                self.cells[cell].cost *= (2.0 * STAIR_SPEED / (stair.speed_up + stair.speed_down)).max(0.1);
            }
        }
        Ok(())
    }

    /// Returns the row of its `Chart`.
    pub fn push_chart(&self, geometry: &mut Geometry) -> u32 {
        let cells: Vec<_> =
            self.cells.iter().flat_map(|cell| Chart::cell(cell.height, cell.wall, cell.stair, cell.is_last)).collect();
        let (nodes, cells) = (geometry.push_words(&self.tree.nodes), geometry.push_words(&cells));
        let super::Roots { corner, size, columns, rows, .. } = self.tree.roots;
        geometry.push(&[Chart { corner, size, pad: 0, columns, rows, nodes, cells }])
    }
}
