//! The records of a compound: its wrapping as a polytope, its parts, and their tree.

use super::{Baker, polytope, push_tree};
use crate::{
    geometry::{aabbs, tree::Leaf},
    layout::*,
    scene::Compound,
};

impl Baker {
    /// Each part as a body, from the compound's centre.
    pub(super) fn parts(&mut self, compound: &Compound) -> Vec<Body> {
        let placed = |part: &crate::Part| Body {
            offset: (part.centre() - compound.centre).as_vec3(),
            rotation: part.rotation,
            ..self.shaped(&part.shape)
        };
        compound.parts.iter().map(placed).collect()
    }
}

/// Returns the row of the polytope.
pub fn push(geometry: &mut Geometry, compound: &Compound, parts: &[Body]) -> u32 {
    let row = polytope::push(geometry, &compound.wrapping.corners, &compound.wrapping.faces);
    let leaf = |body: &Body| {
        let Body { rotation, offset: position, kind, half, radius, row, inner, volume, .. } = *body;
        let (low, high) = aabbs::at_rest(body, geometry);
        Leaf {
            low,
            high,
            item: geometry.push(&[Part { rotation, position, kind, half, radius, row, inner, volume, pad: 0 }]),
        }
    };
    let leaves = parts.iter().rev().map(leaf).collect();
    let parts = push_tree(geometry, leaves);
    geometry.set(row, &[Polytope { parts, ..*geometry.get(row) }]);
    row
}
