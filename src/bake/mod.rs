//! Turns definitions into the records that the backends read.

pub mod assembly;
pub mod body;
mod compound;
mod effects;
mod holes;
pub mod joint_trees;
pub mod joints;
pub mod particles;
pub mod polytope;
mod shapes;

use std::{ops::Range, sync::Arc};

use glam::{DVec3, IVec3, Vec3};

use crate::{
    geometry::tree::{self, Leaf},
    layout::{Family, Gauged, Geometry, NONE, Params, Steering},
    scene::{Settings, Zone},
};

/// Changed rows that lie no farther apart than this are sent as one stretch.
const PATCH_GAP: u32 = 4096;

/// Splits a position relative to the world's origin into whole metres and the rest.
pub fn split(position: DVec3) -> (IVec3, Vec3) {
    let tile = position.round();
    (tile.as_ivec3(), (position - tile).as_vec3())
}

/// The sections of the geometry buffer after the shapes, in order. A change rewrites those after it too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    FixedTree,
    Chart,
    JointTrees,
    Effects,
    ZoneTree,
    Gauges,
    Steerings,
    Families,
}

/// What the sections are made from.
pub trait Contents {
    fn fixed_leaves(&self) -> Vec<Leaf>;
    fn zone_leaves(&self) -> Vec<Leaf>;
    fn joint_trees(&self) -> &joint_trees::JointTrees;
    /// By index in the table of effects.
    fn effects(&self) -> Vec<Option<&Zone>>;
    fn gauged(&self) -> &[Gauged];
    fn steerings(&self) -> &[Steering];
    fn families(&self) -> Vec<Family>;
    /// The tables of the crowd, if there is one.
    fn push_chart(&self, origin: DVec3, geometry: &mut Geometry);
}

/// Owns the geometry buffer, and knows what of it the backend has yet to see.
pub struct Baker {
    pub geometry: Arc<Geometry>,
    shapes: shapes::Shapes,
    starts: [u32; 8],
    stale: Option<Section>,
    /// The backend has yet to see the rows from this one on, and these stretches before it.
    unsent: u32,
    patches: Vec<Range<u32>>,
}

impl Baker {
    pub fn new() -> Self {
        let geometry = polytope::templates();
        Self {
            starts: [geometry.end(); 8],
            geometry: Arc::new(geometry),
            shapes: Default::default(),
            patches: Vec::new(),
            stale: Some(Section::FixedTree),
            unsent: 0,
        }
    }

    /// Drops `section` and those after it.
    fn reopen(&mut self, section: Section) -> &mut Geometry {
        self.invalidate(section);
        let start = self.starts[section as usize];
        self.unsent = self.unsent.min(start);
        let geometry = Arc::make_mut(&mut self.geometry);
        geometry.rows.truncate(start as usize);
        geometry
    }

    pub fn invalidate(&mut self, section: Section) {
        self.stale = Some(self.stale.map_or(section, |stale| stale.min(section)));
    }

    pub fn is_stale(&self) -> bool {
        self.stale.is_some()
    }

    /// Whether the next refresh rewrites a section.
    pub fn is_stale_from(&self, section: Section) -> bool {
        self.stale.is_some_and(|stale| stale <= section)
    }

    /// Overwrites whole rows of a section that is not stale.
    pub fn patch<T: bytemuck::Pod>(&mut self, row: u32, records: &[T]) {
        Arc::make_mut(&mut self.geometry).set(row, records);
        self.patches.push(row..row + (size_of_val(records) / 16) as u32);
        self.invalidate(Section::Families);
    }

    /// Rewrites the stale sections, points `params` at them, and returns the rows that changed.
    pub fn refresh(
        &mut self,
        contents: &impl Contents,
        settings: &Settings,
        origin: DVec3,
        params: &mut Params,
    ) -> Vec<Range<u32>> {
        let Some(first) = self.stale else { return Vec::new() };
        let mut starts = self.starts;
        let geometry = self.reopen(first);
        if first <= Section::FixedTree {
            params.fixed_tree = push_tree(geometry, contents.fixed_leaves());
            starts[Section::Chart as usize] = geometry.end();
        }
        if first <= Section::Chart {
            params.chart = geometry.end();
            contents.push_chart(origin, geometry);
            starts[Section::JointTrees as usize] = geometry.end();
        }
        if first <= Section::JointTrees {
            contents.joint_trees().push(geometry, params);
            starts[Section::Effects as usize] = geometry.end();
        }
        if first <= Section::Effects {
            params.effects_table = effects::push_table(geometry, &contents.effects(), settings, origin);
            starts[Section::ZoneTree as usize] = geometry.end();
        }
        if first <= Section::ZoneTree {
            params.zone_tree = push_tree(geometry, contents.zone_leaves());
            starts[Section::Gauges as usize] = geometry.end();
        }
        if first <= Section::Gauges {
            (params.gauge_table, params.gauged) = (geometry.push(contents.gauged()), contents.gauged().len() as u32);
            starts[Section::Steerings as usize] = geometry.end();
        }
        if first <= Section::Steerings {
            params.steering_table = geometry.push(contents.steerings());
            starts[Section::Families as usize] = geometry.end();
        }
        params.family_table = geometry.push(&contents.families());
        (self.starts, self.stale) = (starts, None);
        self.patches.push(std::mem::replace(&mut self.unsent, self.geometry.end())..self.geometry.end());
        self.patches.sort_unstable_by_key(|patch| patch.start);
        self.patches.dedup_by(|next, last| {
            let joins = next.start <= last.end + PATCH_GAP;
            last.end = if joins { last.end.max(next.end) } else { last.end };
            joins
        });
        std::mem::take(&mut self.patches)
    }
}

fn push_tree(geometry: &mut Geometry, leaves: Vec<Leaf>) -> u32 {
    if leaves.is_empty() { NONE } else { geometry.push(&tree::build(leaves)) }
}
