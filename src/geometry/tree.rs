//! Trees of boxes, for fixed bodies, zones and the triangles of a mesh.

use glam::Vec3;

use crate::layout::{HUGE, NONE, Node};

/// Subtrees with fewer leaves are not worth a task.
const PARALLEL_LEAVES: usize = 1024;

#[derive(Clone, Copy)]
pub struct Leaf {
    pub low: Vec3,
    pub high: Vec3,
    pub item: u32,
}

impl Leaf {
    fn is_endless(&self) -> bool {
        self.high.x >= HUGE
    }
}

impl From<Leaf> for Node {
    fn from(Leaf { low, high, item }: Leaf) -> Self {
        Self { low, span: 1, high, item }
    }
}

/// Splits at the median along the widest axis. `n` leaves give 2n - 1 nodes.
pub fn build(mut leaves: Vec<Leaf>) -> Vec<Node> {
    // Planes get a branch of their own, so that they do not make every box above them endless.
    leaves.sort_by_key(|leaf| !leaf.is_endless());
    build_by(leaves, |leaves| match leaves.partition_point(Leaf::is_endless) {
        endless if endless > 0 && endless < leaves.len() => endless,
        _ => split(leaves, leaves.len() / 2),
    })
}

/// A tree of leaves that are still much as `sort` left them.
pub fn build_sorted(leaves: Vec<Leaf>) -> Vec<Node> {
    build_by(leaves, |leaves| leaves.len().next_power_of_two() / 2)
}

/// Orders leaves so that every run of 2ⁿ that starts at a multiple of 2ⁿ lies together, down to runs of `least`.
pub fn sort(leaves: &mut [Leaf], least: usize) {
    if leaves.len() > least {
        let (count, middle) = (leaves.len(), split(leaves, leaves.len().next_power_of_two() / 2));
        let (left, right) = leaves.split_at_mut(middle);
        both(count, || sort(left, least), || sort(right, least));
    }
}

fn both(leaves: usize, left: impl FnOnce() + Send, right: impl FnOnce() + Send) {
    _ = if leaves < PARALLEL_LEAVES { (left(), right()) } else { rayon::join(left, right) };
}

/// `part` puts the leaves of a node's left branch first, and says how many they are.
fn build_by(mut leaves: Vec<Leaf>, part: fn(&mut [Leaf]) -> usize) -> Vec<Node> {
    let mut nodes = vec![Node::default(); (2 * leaves.len()).saturating_sub(1)];
    if !leaves.is_empty() {
        fill(&mut nodes, &mut leaves, part);
    }
    nodes
}

fn fill(nodes: &mut [Node], leaves: &mut [Leaf], part: fn(&mut [Leaf]) -> usize) {
    if let [leaf] = *leaves {
        nodes[0] = leaf.into();
        return;
    }
    let (count, middle) = (leaves.len(), part(leaves));
    let (left_leaves, right_leaves) = leaves.split_at_mut(middle);
    let (left, right) = nodes[1..].split_at_mut(2 * middle - 1);
    both(count, || fill(left, left_leaves, part), || fill(right, right_leaves, part));
    let (low, high) = (left[0].low.min(right[0].low), left[0].high.max(right[0].high));
    nodes[0] = Node { low, span: nodes.len() as u32, high, item: NONE };
}

/// Puts first the `count` leaves that are lowest along the widest axis, and returns `count`.
fn split(leaves: &mut [Leaf], count: usize) -> usize {
    let centres = leaves.iter().map(|leaf| leaf.low + leaf.high);
    let (low, high) = centres.fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let axis = (high - low).max_position();
    leaves.select_nth_unstable_by(count, |a, b| (a.low[axis] + a.high[axis]).total_cmp(&(b.low[axis] + b.high[axis])));
    count
}

/// The items whose boxes overlap the given one.
pub fn search(nodes: &[Node], low: Vec3, high: Vec3) -> impl Iterator<Item = u32> {
    let (mut at, low, high) = (0, low.to_vec3a(), high.to_vec3a());
    std::iter::from_fn(move || {
        while let Some(node) = nodes.get(at) {
            let overlaps = (node.low.to_vec3a().cmple(high) & low.cmple(node.high.into())).all();
            at += if overlaps { 1 } else { node.span as usize };
            if overlaps && node.item != NONE {
                return Some(node.item);
            }
        }
        None
    })
}

/// As `search`, in the order of the items, whatever that of the tree.
pub fn sorted_search(nodes: &[Node], low: Vec3, high: Vec3) -> Vec<u32> {
    let mut items: Vec<_> = search(nodes, low, high).collect();
    items.sort_unstable();
    items
}
