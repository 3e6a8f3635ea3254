//! The tree of fixed bodies, kept so that changing a few does not build it all again.
//!
//! Its rows are a root, the tree of those that were there when it was last built, and a small tree of those that have come
//! or moved since. A leaf that has gone stays in the first tree, with no item. No result may depend on the order of leaves.

use std::collections::{BTreeMap, HashMap};

use glam::Vec3;

use super::{Baker, Section};
use crate::{
    geometry::tree::{self, Leaf},
    layout::*,
};

/// A tree of fewer leaves is always built again.
const FEW: usize = 64;

#[derive(Default)]
pub struct StaticTree {
    /// The first tree's count of nodes, and by slot, the row of each leaf that still counts.
    nodes: u32,
    rows: HashMap<u32, u32>,
    /// The rows of leaves that are yet to lose their items.
    dropped: Vec<u32>,
    /// By slot, and how many there is room for.
    recent: BTreeMap<u32, Leaf>,
    room: usize,
    pub is_changed: bool,
}

impl Baker {
    /// Notes that the fixed body in a slot has come or moved, or with `None`, has gone.
    pub fn move_static(&mut self, slot: u32, leaf: Option<Leaf>) {
        self.sections.note_change(Section::FixedTree);
        if self.is_stale(Section::FixedTree) {
            return;
        }
        let tree = &mut self.statics;
        tree.dropped.extend(tree.rows.remove(&slot));
        tree.recent.remove(&slot);
        tree.recent.extend(leaf.map(|leaf| (slot, leaf)));
        tree.is_changed = true;
        if tree.room == 0 || tree.recent.len() > tree.room || 4 * tree.rows.len() < tree.nodes as usize {
            self.invalidate(Section::FixedTree);
        }
    }

    /// Builds it all, and returns its rows.
    pub(super) fn build_static_tree(&mut self, leaves: Vec<Leaf>) -> std::ops::Range<u32> {
        // With n leaves, this makes an edit and its share of the next build each cost about √n.
        let room = if leaves.len() < FEW { 0 } else { 2 * leaves.len().isqrt() };
        let nodes = tree::build(leaves);
        let length = (1 + nodes.len() + 2 * room) as u32 * NODE_ROWS;
        let (rows, first) = self.allot_rows((length, 0), |geometry| {
            geometry.push(&[Node::default()]);
            geometry.push(&nodes)
        });
        let leaves =
            (first..).step_by(NODE_ROWS as usize).zip(&nodes).filter(|(_, node)| room > 0 && node.item != NONE);
        let (nodes, leaves) = (nodes.len() as u32, leaves.map(|(row, node)| (node.item, row)).collect());
        self.statics = StaticTree { nodes, rows: leaves, room, is_changed: true, ..StaticTree::default() };
        rows
    }

    /// Writes the changes into the rows from `root` on, and returns where a search starts.
    pub(super) fn update_static_tree(&mut self, root: u32) -> u32 {
        for row in std::mem::take(&mut self.statics.dropped) {
            self.overwrite(row, &[Node { item: NONE, ..*self.geometry.get(row) }]);
        }
        self.statics.is_changed = false;
        let (nodes, recent) = (self.statics.nodes, tree::build(self.statics.recent.values().copied().collect()));
        if recent.is_empty() {
            return if nodes == 0 { NONE } else { root + NODE_ROWS };
        }
        let (span, high) = (1 + nodes + recent.len() as u32, Vec3::splat(HUGE));
        self.overwrite(root, &[Node { low: -high, span, high, item: NONE }]);
        self.overwrite(root + (1 + nodes) * NODE_ROWS, &recent);
        root
    }
}
