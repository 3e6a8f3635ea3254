//! The tables of the geometry buffer. Each has rows of its own, and is written again only when it changes.

use std::ops::Range;

use glam::DVec3;

use super::{Baker, effects, joint_trees::JointTrees, push_tree};
use crate::{
    geometry::tree::Leaf,
    layout::*,
    scene::{Settings, Zone},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    FixedTree,
    Chart,
    JointTrees,
    Effects,
    ZoneTree,
    Gauges,
    Steerings,
    Families,
    Extras,
    IgnoredPairs,
    Weights,
    Watched,
    MaterialPairs,
}

const SECTIONS: [Section; 13] = {
    use Section::*;
    [
        FixedTree,
        Chart,
        JointTrees,
        Effects,
        ZoneTree,
        Gauges,
        Steerings,
        Families,
        Extras,
        IgnoredPairs,
        Weights,
        Watched,
        MaterialPairs,
    ]
};

/// What the sections are made from.
pub trait Contents {
    /// The AABBs of the statics, with `FIXED`, or of the zones, with `ZONE`.
    fn leaves(&self, kind: u32) -> Vec<Leaf>;
    fn joint_trees(&self) -> &JointTrees;
    /// By index in the table of effects.
    fn effects(&self) -> Vec<Option<&Zone>>;
    fn gauged(&self) -> &[Gauged];
    fn steerings(&self) -> &[Steering];
    fn families(&self) -> Vec<Family>;
    /// The tables of the crowd, if there is one.
    fn push_chart(&self, origin: DVec3, geometry: &mut Geometry);
    /// How many slots need `Extras`: all of them, or none.
    fn slots_with_extras(&self) -> u32;
    fn extras(&self, slot: u32) -> Extras;
    /// These three are in order.
    fn material_pairs(&self) -> Vec<PairedMaterials>;
    fn ignored_pairs(&self) -> Vec<[u32; 4]>;
    fn weights(&self) -> &[Weight];
    /// Slots, and indices of joints.
    fn watched(&self) -> [Vec<u32>; 2];
}

/// A number for each section, which is the same only while what it holds is.
#[derive(Clone, Copy, Default)]
pub struct Versions([u64; SECTIONS.len()]);

#[derive(Default)]
pub struct Sections {
    rows: [Range<u32>; SECTIONS.len()],
    is_current: [bool; SECTIONS.len()],
    versions: Versions,
    changes: u64,
}

impl Sections {
    pub fn note_change(&mut self, section: Section) {
        self.changes += 1;
        self.versions.0[section as usize] = self.changes;
    }
}

impl Baker {
    pub fn invalidate(&mut self, section: Section) {
        self.sections.note_change(section);
        self.sections.is_current[section as usize] = false;
    }

    /// Whether the next refresh rewrites a section.
    pub fn is_stale(&self, section: Section) -> bool {
        !self.sections.is_current[section as usize]
    }

    /// Overwrites whole rows of a section that is not stale.
    pub fn patch<T: bytemuck::Pod>(&mut self, section: Section, row: u32, records: &[T]) {
        self.sections.note_change(section);
        self.overwrite(row, records);
    }

    /// Notes that a slot has a new definition.
    pub fn note_slot(&mut self, slot: u32) {
        self.sections.note_change(Section::Extras);
        if !self.sections.rows[Section::Extras as usize].is_empty() {
            self.changed_slots.push(slot);
        }
    }

    pub fn versions(&self) -> Versions {
        self.sections.versions
    }

    /// Takes the contents to be as they were when these were the versions.
    pub fn go_back_to(&mut self, versions: Versions) {
        for (index, is_current) in self.sections.is_current.iter_mut().enumerate() {
            *is_current &= self.sections.versions.0[index] == versions.0[index];
        }
        self.sections.versions = versions;
    }

    /// Rewrites what is stale, points `params` at it, and returns the rows that changed.
    pub fn refresh(
        &mut self,
        contents: &impl Contents,
        settings: &Settings,
        origin: DVec3,
        params: &mut Params,
    ) -> Vec<Range<u32>> {
        let (slots, room) = (contents.slots_with_extras(), self.sections.rows[Section::Extras as usize].len() as u32);
        self.sections.is_current[Section::Extras as usize] &= slots <= room && (slots == 0) == (room == 0);
        for section in SECTIONS {
            if self.is_stale(section) {
                let old = std::mem::take(&mut self.sections.rows[section as usize]);
                self.release(old);
                self.sections.rows[section as usize] = self.write(section, contents, (settings, origin), params);
                self.sections.is_current[section as usize] = true;
            }
        }
        if self.statics.is_changed {
            params.fixed_tree = self.update_static_tree(self.sections.rows[Section::FixedTree as usize].start);
        }
        for slot in std::mem::take(&mut self.changed_slots) {
            self.overwrite(params.extras_table + slot, &[contents.extras(slot)]);
        }
        self.take_unsent()
    }

    fn write(
        &mut self,
        section: Section,
        contents: &impl Contents,
        (settings, origin): (&Settings, DVec3),
        params: &mut Params,
    ) -> Range<u32> {
        if section == Section::FixedTree {
            return self.build_static_tree(contents.leaves(FIXED));
        }
        if section == Section::Extras {
            self.changed_slots.clear();
        }
        let write = |geometry: &mut Geometry| match section {
            Section::FixedTree => {}
            Section::Chart => {
                params.chart = geometry.push::<Point>(&[]);
                contents.push_chart(origin, geometry);
            }
            Section::JointTrees => contents.joint_trees().push(geometry, params),
            Section::Effects => {
                params.effects_table = effects::push_table(geometry, &contents.effects(), settings, origin)
            }
            Section::ZoneTree => params.zone_tree = push_tree(geometry, contents.leaves(ZONE)),
            Section::Gauges => (params.gauge_table, params.gauged) = table(geometry, contents.gauged()),
            Section::Steerings => params.steering_table = geometry.push(contents.steerings()),
            Section::Families => (params.family_table, params.families) = table(geometry, &contents.families()),
            Section::Extras => {
                let slots = contents.slots_with_extras();
                let rows: Vec<_> = (0..slots + slots.div_ceil(4)).map(|slot| contents.extras(slot)).collect();
                params.extras_table = geometry.push(&rows);
            }
            Section::IgnoredPairs => {
                (params.ignored_table, params.ignored) = table(geometry, &contents.ignored_pairs())
            }
            Section::MaterialPairs => {
                (params.material_table, params.material_pairs) = table(geometry, &contents.material_pairs())
            }
            Section::Weights => (params.weight_table, params.weights) = table(geometry, contents.weights()),
            Section::Watched => {
                let [bodies, joints] = contents.watched();
                (params.watched_bodies, params.watched_joints) = (bodies.len() as u32, joints.len() as u32);
                params.watch_table = geometry.push_words(&[bodies, joints].concat());
            }
        };
        self.allot(0, write).0
    }
}

/// Returns its row and its length. An empty one is at row zero, which is always there.
fn table<T: bytemuck::Pod>(geometry: &mut Geometry, records: &[T]) -> (u32, u32) {
    if records.is_empty() { (0, 0) } else { (geometry.push(records), records.len() as u32) }
}
