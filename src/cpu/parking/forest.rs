//! Trees of parked sleepers' AABBs. A new tree takes in those that are not far larger, so there are few.

use crate::{
    geometry::tree::{self, Leaf},
    layout::{NONE, Node},
};

#[derive(Clone, Default)]
pub struct Forest {
    /// The trees, one after another, which is searched as one is. A leaf that has been removed has no item.
    pub nodes: Vec<Node>,
    roots: Vec<usize>,
    /// Each slot's node, or `NONE`.
    leaves: Vec<u32>,
    count: usize,
}

impl Forest {
    pub fn contains(&self, slot: u32) -> bool {
        self.leaves.get(slot as usize).is_some_and(|&node| node != NONE)
    }

    /// Their items are among `slots`.
    pub fn add(&mut self, mut leaves: Vec<Leaf>, slots: usize) {
        self.leaves.resize(slots, NONE);
        self.count += leaves.len();
        while let Some(root) = self.roots.pop_if(|root| self.nodes.len() - *root <= 4 * leaves.len()) {
            let kept = self.nodes.drain(root..).filter(|node| node.item != NONE);
            leaves.extend(kept.map(|Node { low, high, item, .. }| Leaf { low, high, item }));
        }
        self.roots.extend((!leaves.is_empty()).then_some(self.nodes.len()));
        for node in tree::build(leaves) {
            if node.item != NONE {
                self.leaves[node.item as usize] = self.nodes.len() as u32;
            }
            self.nodes.push(node);
        }
    }

    /// Returns whether it was there.
    pub fn remove(&mut self, slot: u32) -> bool {
        if !self.contains(slot) {
            return false;
        }
        self.nodes[std::mem::replace(&mut self.leaves[slot as usize], NONE) as usize].item = NONE;
        self.count -= 1;
        if self.count == 0 {
            self.nodes.clear();
            self.roots.clear();
        }
        true
    }
}
