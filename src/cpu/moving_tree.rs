//! A tree over the AABBs of the live moving bodies, with eight children to a node.
//!
//! Its leaves keep their order from step to step, and only its boxes are fitted again. It is sorted anew when its
//! bodies change, or have drifted apart. Node i of a level holds nodes 8i to 8i + 7 of the level below.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::tasks::{Gathering, MIN_TASK, Tasks};
use crate::{
    geometry::tree::{self, Leaf},
    layout::*,
};

const WIDTH: usize = 8;
/// It is sorted when its lowest nodes have grown by this factor, or after this many fittings.
const MOST_GROWTH: f32 = 1.15;
const MOST_AGE: u32 = 32;

/// The boxes of a node's children, by axis, in two halves.
#[derive(Clone, Copy)]
struct Children {
    low: [[Vec4; 2]; 3],
    high: [[Vec4; 2]; 3],
    /// A bit for each child that there is.
    present: usize,
}

impl Children {
    const NONE: Self = Self { low: [[Vec4::INFINITY; 2]; 3], high: [[Vec4::NEG_INFINITY; 2]; 3], present: 0 };

    fn set(&mut self, child: usize, (low, high): (Vec3, Vec3)) {
        self.present |= 1 << child;
        for axis in 0..3 {
            (self.low[axis][child / 4][child % 4], self.high[axis][child / 4][child % 4]) = (low[axis], high[axis]);
        }
    }

    fn bounds(&self) -> (Vec3, Vec3) {
        let low = self.low.map(|[first, second]| first.min(second).min_element());
        (low.into(), self.high.map(|[first, second]| first.max(second).max_element()).into())
    }

    /// A bit for each child that overlaps a box.
    #[inline(always)]
    fn overlapping(&self, [low, high]: &[[Vec4; 3]; 2]) -> usize {
        let along =
            |axis: usize, half: usize| self.low[axis][half].cmple(high[axis]) & low[axis].cmple(self.high[axis][half]);
        let half = |half: usize| (along(0, half) & along(1, half) & along(2, half)).bitmask();
        (half(0) | half(1) << 4) as usize & self.present
    }
}

#[derive(Clone, Default)]
pub struct MovingTree {
    /// In the tree's order. Their boxes are those of the last sorting.
    leaves: Vec<Leaf>,
    /// Their slots in rising order, and room to list them again.
    members: [Vec<u32>; 2],
    /// From the leaves' parents up to the root.
    levels: Vec<Vec<Children>>,
    /// `DYNAMIC` and `KINEMATIC`, if it has such a body.
    pub kinds: u32,
    age: u32,
    sorted_size: f32,
}

impl MovingTree {
    pub fn refit(&mut self, live: &[u32], (bodies, aabbs): (&[Body], &[Aabb]), lists: &mut Gathering<u32>) {
        let moving = |index: usize, list: &mut Vec<u32>| {
            list.extend(Some(live[index]).filter(|&slot| bodies[slot as usize].is(MOVING)))
        };
        lists.gather(&mut self.members[1], live.len(), 8 * MIN_TASK, moving);
        self.members.swap(0, 1);
        let kinds = self.members[0].par_iter().tasks(16 * MIN_TASK).map(|&slot| bodies[slot as usize].flags & MOVING);
        self.kinds = kinds.reduce(|| 0, |all, kind| all | kind);
        self.age += 1;
        if self.members[0] == self.members[1]
            && self.age < MOST_AGE
            && !self.levels.is_empty()
            && self.fit(aabbs) <= MOST_GROWTH * self.sorted_size
        {
            return;
        }
        let leaf = |&item: &u32| Leaf { low: aabbs[item as usize].low, high: aabbs[item as usize].high, item };
        self.members[0].par_iter().tasks(8 * MIN_TASK).map(leaf).collect_into_vec(&mut self.leaves);
        tree::sort(&mut self.leaves, WIDTH);
        let counts =
            std::iter::successors(Some(self.leaves.len()), |&count| (count > 1).then(|| count.div_ceil(WIDTH)));
        self.levels.resize_with(counts.clone().skip(1).count().max(1), Vec::new);
        for (level, below) in self.levels.iter_mut().zip(counts) {
            level.resize(below.div_ceil(WIDTH).max(1), Children::NONE);
        }
        (self.age, self.sorted_size) = (0, self.fit(aabbs));
    }

    /// Returns the summed edges of the lowest nodes.
    fn fit(&mut self, aabbs: &[Aabb]) -> f32 {
        fn fill<T: Sync>(level: &mut [Children], below: &[T], bounds: impl Fn(&T) -> (Vec3, Vec3) + Sync) -> f32 {
            level[0] = Children::NONE;
            let fill = |(node, children): (&mut Children, &[T])| {
                *node = Children::NONE;
                children.iter().enumerate().for_each(|(child, item)| node.set(child, bounds(item)));
                let (low, high) = node.bounds();
                (high - low).element_sum()
            };
            level.par_iter_mut().zip(below.par_chunks(WIDTH)).tasks(MIN_TASK).map(fill).sum()
        }
        let of_leaf = |leaf: &Leaf| (aabbs[leaf.item as usize].low, aabbs[leaf.item as usize].high);
        let size = fill(&mut self.levels[0], &self.leaves, of_leaf);
        for level in 1..self.levels.len() {
            let (lower, upper) = self.levels.split_at_mut(level);
            fill(&mut upper[0], &lower[level - 1], Children::bounds);
        }
        size
    }

    /// The slots, with neighbours near each other.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.leaves.iter().map(|leaf| leaf.item)
    }

    pub fn contains(&self, slot: u32) -> bool {
        self.members[0].binary_search(&slot).is_ok()
    }

    /// Gives `found` the slots whose AABBs overlap a box, in one list or several.
    pub fn search(&self, low: Vec3, high: Vec3, found: &mut impl FnMut(&mut [u32])) {
        let splat = |corner: Vec3| [Vec4::splat(corner.x), Vec4::splat(corner.y), Vec4::splat(corner.z)];
        if !self.leaves.is_empty() {
            self.descend(&[splat(low), splat(high)], self.levels.len() - 1, &[0], found);
        }
    }

    /// It goes a level at a time and lists children by a table, since branches on overlaps cannot be predicted.
    fn descend(&self, corners: &[[Vec4; 3]; 2], level: usize, nodes: &[u32], found: &mut impl FnMut(&mut [u32])) {
        const RUN: usize = 16;
        for run in nodes.chunks(RUN) {
            let (mut children, mut count) = ([0; RUN * WIDTH], 0);
            for &node in run {
                let (bits, own) = &SET_BITS[self.levels[level][node as usize].overlapping(corners)];
                for (child, bit) in children[count..count + WIDTH].iter_mut().zip(bits) {
                    *child = node * WIDTH as u32 + bit;
                }
                count += own;
            }
            if level > 0 {
                self.descend(corners, level - 1, &children[..count], found);
            } else {
                children[..count].iter_mut().for_each(|child| *child = self.leaves[*child as usize].item);
                found(&mut children[..count]);
            }
        }
    }
}

/// For each byte, the places of its set bits and how many they are.
static SET_BITS: [([u32; WIDTH], usize); 256] = {
    let (mut table, mut at) = ([([0; WIDTH], 0); 256], 0);
    while at < 256 * WIDTH {
        let (byte, bit) = (at / WIDTH, at % WIDTH);
        let (bits, count) = &mut table[byte];
        (bits[*count], at) = (bit as u32, at + 1);
        *count += byte >> bit & 1;
    }
    table
};
