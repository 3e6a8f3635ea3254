//! What the sections of the geometry buffer are baked from.

use super::{bodies::Bodies, crowd::CrowdState, particles::families::Families};
use crate::{
    Zone,
    bake::{self, joint_trees::JointTrees},
    geometry::tree::Leaf,
    layout::{FIXED, Family, Gauged, Geometry, Steering, ZONE},
};

pub struct Contents<'a> {
    pub bodies: &'a Bodies,
    pub joint_trees: &'a JointTrees,
    pub families: &'a Families,
    pub gauged: &'a [Gauged],
    pub crowd: Option<&'a CrowdState>,
}

impl bake::Contents for Contents<'_> {
    fn fixed_leaves(&self) -> Vec<Leaf> {
        self.bodies.registry.leaves(FIXED)
    }

    fn zone_leaves(&self) -> Vec<Leaf> {
        self.bodies.registry.leaves(ZONE)
    }

    fn joint_trees(&self) -> &JointTrees {
        self.joint_trees
    }

    fn effects(&self) -> Vec<Option<&Zone>> {
        self.bodies.registry.effects.iter().map(Option::as_deref).collect()
    }

    fn gauged(&self) -> &[Gauged] {
        self.gauged
    }

    fn steerings(&self) -> &[Steering] {
        &self.bodies.guides.table
    }

    fn families(&self) -> Vec<Family> {
        self.families.table()
    }

    fn push_chart(&self, origin: glam::DVec3, geometry: &mut Geometry) {
        self.crowd.iter().for_each(|crowd| crowd.routes.push_tables(&crowd.definition, origin, geometry));
    }
}
