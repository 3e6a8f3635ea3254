//! Turns definitions into the records that the backends read.

mod arena;
pub mod assembly;
pub mod body;
mod compound;
mod effects;
mod holes;
pub mod joint_trees;
pub mod joints;
pub mod particles;
pub mod polytope;
mod sections;
mod shapes;
mod static_tree;
pub mod terrain;

use std::{ops::Range, sync::Arc};

use glam::{DVec3, IVec3, Vec3};
pub use sections::{Contents, Section, Versions};

use crate::{
    geometry::tree::{self, Leaf},
    layout::{Geometry, NONE},
};

/// Splits a position relative to the world's origin into whole metres and the rest.
pub fn split(position: DVec3) -> (IVec3, Vec3) {
    let tile = position.round();
    (tile.as_ivec3(), (position - tile).as_vec3())
}

/// Owns the geometry buffer. While it changes, no backend may hold the buffer, or all of that is copied.
pub struct Baker {
    pub geometry: Arc<Geometry>,
    shapes: shapes::Shapes,
    holes: holes::Holes,
    sections: sections::Sections,
    statics: static_tree::StaticTree,
    /// Those whose `Extras` are out of date.
    changed_slots: Vec<u32>,
    unsent: Vec<Range<u32>>,
}

fn push_tree(geometry: &mut Geometry, leaves: Vec<Leaf>) -> u32 {
    if leaves.is_empty() { NONE } else { geometry.push(&tree::build(leaves)) }
}
