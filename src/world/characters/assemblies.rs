//! The mass that a character would have to move along with a jointed or bonded body.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    layout::{HUGE, JOINT_BOND, JOINT_FIXED},
    scene::Motion,
    world::{Occupant, bodies::registry::Registry, joints::joint_table::JointTable},
};

pub struct Assemblies<'a> {
    pub joints: &'a JointTable,
    pub registry: &'a Registry,
    /// Breaks count if they came before this step.
    pub known: u64,
    /// Mass is counted only until it passes this.
    pub enough: f32,
}

/// Bodies that fixed joints and bonds make one.
#[derive(Default)]
struct Solid {
    slots: Vec<u32>,
    mass: f32,
    is_anchored: bool,
    /// The bodies that its other joints lead to.
    hinged: Vec<u32>,
}

impl Assemblies<'_> {
    /// By slot, for those of `slots` that have joints.
    pub fn masses(&self, slots: impl Iterator<Item = u32>) -> BTreeMap<u32, f32> {
        let mut masses = BTreeMap::new();
        for slot in slots.filter(|&slot| self.joints.holding(slot, self.known).next().is_some()) {
            if masses.contains_key(&slot) {
                continue;
            }
            let mut seen = BTreeSet::new();
            let mut own = self.solid(slot, &mut seen);
            let mut mass = if own.is_anchored { HUGE } else { own.mass };
            while let Some(next) = own.hinged.pop().filter(|_| mass <= self.enough) {
                // A door's frame that is fixed to the world does not move with the door.
                let other = self.solid(next, &mut seen);
                if !other.is_anchored {
                    mass += other.mass;
                    own.hinged.extend(other.hinged);
                }
            }
            masses.extend(own.slots.into_iter().map(|slot| (slot, mass)));
        }
        masses
    }

    /// The solid that a body is part of, less what has been `seen`. A rope may be slack, and holds nothing.
    fn solid(&self, first: u32, seen: &mut BTreeSet<u32>) -> Solid {
        let (mut solid, mut left) = (Solid::default(), vec![first]);
        while let Some(slot) = left.pop().filter(|_| solid.mass <= self.enough) {
            let Occupant::Body(body) = self.registry.occupant(slot) else { continue };
            if body.motion != Motion::Dynamic {
                solid.is_anchored = true;
            } else if seen.insert(slot) {
                solid.slots.push(slot);
                solid.mass += body.kilograms();
                for joint in self.joints.holding(slot, self.known).filter(|joint| !joint.is_rope) {
                    let ([a, b], is_rigid) = (joint.slots, matches!(joint.kind, JOINT_FIXED | JOINT_BOND));
                    solid.is_anchored |= is_rigid && a == b;
                    if is_rigid { &mut left } else { &mut solid.hinged }.push(if a == slot { b } else { a });
                }
            }
        }
        solid
    }
}
