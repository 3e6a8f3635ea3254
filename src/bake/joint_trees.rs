//! Sorts joints into trees, each of which the solver takes whole.

use std::collections::{BTreeMap, BTreeSet};

use crate::layout::{Geometry, JointTree, NONE, Params, TreeEntry};

/// One thread solves a tree, so a longer chain is cut into several, with soft joints between.
const MOST_BODIES: usize = 1024;
/// A set of bodies is a net if it has more loops than this, and one for every so many bodies.
const FEW_LOOPS: usize = 4;

/// A joint that a tree may hold: its index, the slot of a dynamic body, and that of the other if it is dynamic too.
pub type Edge = (u32, u32, Option<u32>);

#[derive(Clone, Default)]
pub struct JointTrees {
    /// Their rows count from the first entry.
    trees: Vec<JointTree>,
    entries: Vec<TreeEntry>,
    /// Some joints have so many loops that a tree would hold too few of them, and are all left soft.
    pub has_net: bool,
}

#[derive(Default)]
struct Joints {
    /// Each joint to a dynamic body, and that body.
    others: Vec<(u32, u32)>,
    /// Its first joint to anything else. A second would hold what the first does, and share the load in no set way.
    anchor: Option<u32>,
}

impl JointTrees {
    pub fn new(edges: impl Iterator<Item = Edge>) -> Self {
        let mut bodies = BTreeMap::<u32, Joints>::new();
        for (joint, a, b) in edges {
            let own = bodies.entry(a).or_default();
            let Some(b) = b else {
                own.anchor.get_or_insert(joint);
                continue;
            };
            own.others.push((joint, b));
            bodies.entry(b).or_default().others.push((joint, a));
        }
        let (mut all, mut placed) = (Self::default(), BTreeSet::new());
        let anchored = bodies.iter().filter(|(_, joints)| joints.anchor.is_some());
        for (&start, _) in anchored.chain(&bodies) {
            if placed.contains(&start) {
                continue;
            }
            let whole = spread(&bodies, start, &placed, usize::MAX);
            let joints = whole.iter().map(|member| bodies[&member.slot].others.len()).sum::<usize>() / 2;
            if joints + 1 - whole.len() > FEW_LOOPS.max(whole.len() / FEW_LOOPS) {
                placed.extend(whole.iter().map(|member| member.slot));
                all.has_net = true;
            }
            for first in whole {
                while !placed.contains(&first.slot) {
                    // Elimination rounds least if it starts at an anchor, so the root is the body farthest from one.
                    let root = spread(&bodies, first.slot, &placed, MOST_BODIES).last().map_or(start, |last| last.slot);
                    let members = spread(&bodies, root, &placed, MOST_BODIES);
                    placed.extend(members.iter().map(|member| member.slot));
                    all.add(&members, &bodies);
                }
            }
        }
        all
    }

    fn add(&mut self, members: &[Member], bodies: &BTreeMap<u32, Joints>) {
        let anchor = |(own, member): (u32, &Member)| Some((bodies[&member.slot].anchor?, own, NONE));
        let mut joints: Vec<_> = (0..).zip(members).filter_map(anchor).collect();
        joints.extend((1..members.len()).rev().map(|own| (members[own].joint, members[own].parent, own as u32)));
        let first = self.entries.len() as u32;
        self.trees.push(JointTree { row: first, first, bodies: members.len() as u32, joints: joints.len() as u32 });
        self.entries.extend((0..members.len().max(joints.len())).map(|at| {
            let (joint, parent, child) = joints.get(at).copied().unwrap_or((NONE, NONE, NONE));
            TreeEntry { slot: members.get(at).map_or(NONE, |member| member.slot), joint, parent, child }
        }));
    }

    pub fn joint_count(&self) -> usize {
        self.trees.iter().map(|tree| tree.joints as usize).sum()
    }

    /// Adds them to the geometry, and points `params` at them.
    pub fn push(&self, geometry: &mut Geometry, params: &mut Params) {
        let row = geometry.push(&self.entries);
        let trees: Vec<_> = self.trees.iter().map(|tree| JointTree { row: row + tree.row, ..*tree }).collect();
        params.tree_table = geometry.push(&trees);
        (params.trees, params.tree_entries) = (trees.len() as u32, self.entries.len() as u32);
    }
}

/// A body of a tree, with its parent's place among the members and the joint between them.
struct Member {
    slot: u32,
    parent: u32,
    joint: u32,
}

/// At `most` so many of the bodies not yet placed that joints lead to from `root`, nearest first.
fn spread(bodies: &BTreeMap<u32, Joints>, root: u32, placed: &BTreeSet<u32>, most: usize) -> Vec<Member> {
    let (mut members, mut seen) = (vec![Member { slot: root, parent: NONE, joint: NONE }], BTreeSet::from([root]));
    let mut parent = 0;
    while let Some(member) = members.get(parent) {
        let others = bodies[&member.slot].others.iter();
        let new = others.filter(|(_, slot)| !placed.contains(slot) && seen.insert(*slot)).take(most - members.len());
        members.extend(new.map(|&(joint, slot)| Member { slot, parent: parent as u32, joint }));
        parent += 1;
    }
    members
}
