//! A grid of squares, each of which may be split in four again and again. A leaf holds a column of cells, one for each
//! floor above that square.

use std::ops::Range;

use glam::{UVec2, Vec2};

use crate::layout::{LEAF, NONE};

#[derive(Debug, Clone, Copy)]
pub struct Square {
    pub centre: Vec2,
    pub size: f32,
}

impl Square {
    /// Bit 0 of `index` picks +x, and bit 1 +z.
    pub fn quarter(self, index: u32) -> Self {
        let toward = UVec2::new(index & 1, index >> 1).as_vec2() - 0.5;
        Self { centre: self.centre + toward * (self.size / 2.0), size: self.size / 2.0 }
    }

    pub fn quarter_at(self, point: Vec2) -> u32 {
        point.cmpge(self.centre).bitmask()
    }
}

/// The largest squares. Columns run along x and rows along z.
#[derive(Debug, Clone, Copy)]
pub struct Roots {
    /// The lowest x and z.
    pub corner: Vec2,
    pub size: f32,
    pub columns: u32,
    pub rows: u32,
    /// How often a root is halved to give the finest cells.
    pub depth: u32,
}

impl Roots {
    pub fn count(&self) -> u32 {
        self.columns * self.rows
    }

    pub fn finest(&self) -> f32 {
        self.size / (1 << self.depth) as f32
    }

    pub fn far_corner(&self) -> Vec2 {
        self.corner + UVec2::new(self.columns, self.rows).as_vec2() * self.size
    }

    pub fn square(&self, index: u32) -> Square {
        let place = UVec2::new(index % self.columns, index / self.columns);
        Square { centre: self.corner + (place.as_vec2() + 0.5) * self.size, size: self.size }
    }

    /// The column and row that are nearest to a point.
    fn place_of(&self, point: Vec2) -> UVec2 {
        ((point - self.corner) / self.size).as_uvec2().min(UVec2::new(self.columns, self.rows) - 1)
    }
}

pub struct Quadtree {
    pub roots: Roots,
    /// As a `Chart` has them.
    pub nodes: Vec<u32>,
}

impl Quadtree {
    /// The first cell of the column that is nearest to a point.
    pub fn column_at(&self, point: Vec2) -> Option<u32> {
        let place = self.roots.place_of(point);
        let root = place.y * self.roots.columns + place.x;
        let (mut node, mut square) = (self.nodes[root as usize], self.roots.square(root));
        while node < LEAF {
            let quarter = square.quarter_at(point);
            (node, square) = (self.nodes[(node + quarter) as usize], square.quarter(quarter));
        }
        (node != NONE).then_some(node & !LEAF)
    }

    /// Visits the first cell of each column that meets the box between two corners.
    pub fn columns_within(&self, corners: [Vec2; 2], visit: &mut impl FnMut(u32)) {
        let [low, high] = corners.map(|corner| self.roots.place_of(corner));
        let rows: Range<u32> = low.y..high.y + 1;
        for root in rows.flat_map(|row| (low.x..=high.x).map(move |column| row * self.roots.columns + column)) {
            self.descend(self.nodes[root as usize], self.roots.square(root), corners, visit);
        }
    }

    fn descend(&self, node: u32, square: Square, [low, high]: [Vec2; 2], visit: &mut impl FnMut(u32)) {
        let half = square.size / 2.0;
        match node {
            _ if (square.centre - half).cmpgt(high).any() || (square.centre + half).cmplt(low).any() => {}
            NONE => {}
            LEAF.. => visit(node & !LEAF),
            _ => (0..4)
                .for_each(|at| self.descend(self.nodes[(node + at) as usize], square.quarter(at), [low, high], visit)),
        }
    }
}
