//! What the sections of the geometry buffer are baked from.

use super::{bodies::Bodies, crowd::CrowdState, particles::families::Families};
use crate::{
    Zone,
    bake::{self, joint_trees::JointTrees},
    geometry::tree::Leaf,
    layout::{Extras, Family, Gauged, Geometry, HAS_EXTRAS, PairedMaterials, Steering, Weight},
};

pub struct Contents<'a> {
    pub bodies: &'a Bodies,
    pub joint_trees: &'a JointTrees,
    pub families: &'a Families,
    pub gauged: &'a [Gauged],
    pub crowd: Option<&'a CrowdState>,
    pub weights: &'a [Weight],
    pub watched: &'a [Vec<u32>; 2],
}

impl bake::Contents for Contents<'_> {
    fn leaves(&self, kind: u32) -> Vec<Leaf> {
        self.bodies.registry.leaves(kind)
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
        let mut table = self.families.table();
        let groups = self.crowd.iter().flat_map(|crowd| (0..).zip(&crowd.members));
        groups.for_each(|(group, &(family, _))| table[family as usize].group = group);
        table
    }

    fn push_chart(&self, origin: glam::DVec3, geometry: &mut Geometry) {
        self.crowd.iter().for_each(|crowd| crowd.routes.push_tables(&crowd.definition, origin, geometry));
    }

    fn slots_with_extras(&self) -> u32 {
        if self.bodies.features() & HAS_EXTRAS == 0 { 0 } else { self.bodies.registry.slot_count() }
    }

    fn extras(&self, slot: u32) -> Extras {
        self.bodies.registry.definition(slot).map_or(Extras::PLAIN, crate::Body::extras)
    }

    fn material_pairs(&self) -> Vec<PairedMaterials> {
        let mut table: Vec<_> = self.bodies.material_pairs.iter().map(crate::MaterialPair::record).collect();
        table.sort_by_key(|pair| (pair.a, pair.b));
        table
    }

    fn ignored_pairs(&self) -> Vec<[u32; 4]> {
        self.bodies.ignored.iter().map(|&[a, b]| [a, b, 0, 0]).collect()
    }

    fn weights(&self) -> &[Weight] {
        self.weights
    }

    fn watched(&self) -> [Vec<u32>; 2] {
        self.watched.clone()
    }
}
