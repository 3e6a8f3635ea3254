//! A tree of boxes, to find the neighbours of a site or a piece however unevenly they are spread.

use glam::DVec3;

use crate::scene::mesh::extent;

const LEAF: usize = 4;

/// The lowest and highest corner of a box.
pub type Aabb = (DVec3, DVec3);

pub struct Nearby {
    /// Each node is a range of these, and its children are the halves.
    items: Vec<(u32, Aabb)>,
    /// The root is node 1, and the children of node n are 2n and 2n + 1.
    nodes: Vec<Aabb>,
}

impl Nearby {
    pub fn new(items: impl Iterator<Item = (u32, Aabb)>) -> Self {
        let items: Vec<_> = items.collect();
        let mut tree = Self { nodes: vec![Aabb::default(); 2 * (items.len() / LEAF + 1).next_power_of_two()], items };
        tree.build(1, 0, tree.items.len());
        tree
    }

    fn build(&mut self, node: usize, start: usize, end: usize) {
        let items = &mut self.items[start..end];
        let (low, high) = extent(items.iter().flat_map(|&(_, (low, high))| [low, high]));
        self.nodes[node] = (low, high);
        if items.len() > LEAF {
            let (axis, half) = ((high - low).max_position(), items.len() / 2);
            let middle = |(_, (low, high)): &(u32, Aabb)| low[axis] + high[axis];
            // A stable sort, so that the order of visits is the same in every release of Rust.
            items.sort_by(|a, b| middle(a).total_cmp(&middle(b)));
            self.build(2 * node, start, start + half);
            self.build(2 * node + 1, start + half, end);
        }
    }

    /// Visits the items within `reach` of `from`, roughly the nearest first. Each visit returns the reach from then on.
    pub fn search(&self, from: Aabb, mut reach: f64, mut visit: impl FnMut(u32) -> f64) {
        let gap_squared = |(low, high): Aabb| (low - from.1).max(from.0 - high).max(DVec3::ZERO).length_squared();
        let mut stack = vec![(0.0, 1, 0, self.items.len())];
        while let Some((gap, node, start, end)) = stack.pop() {
            if gap > reach * reach {
                continue;
            }
            if end - start <= LEAF {
                for &(item, bounds) in &self.items[start..end] {
                    if gap_squared(bounds) <= reach * reach {
                        reach = visit(item);
                    }
                }
                continue;
            }
            let half = start + (end - start) / 2;
            let left = (gap_squared(self.nodes[2 * node]), 2 * node, start, half);
            let right = (gap_squared(self.nodes[2 * node + 1]), 2 * node + 1, half, end);
            stack.extend(if left.0 <= right.0 { [right, left] } else { [left, right] });
        }
    }
}
