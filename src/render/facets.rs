//! The triangles of every hull, in one buffer, so that hulls of any shape can share a draw call.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Weak},
};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::mirrored::Mirrored;
use crate::{Gpu, Result, scene::hull::Hull};

/// The shaders' `FacetCorner`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Corner {
    position: Vec3,
    normal: [i8; 4],
}

#[derive(Default)]
pub struct Facets {
    corners: Mirrored<Corner>,
    /// By address. The weak pointer keeps any other hull from coming to have it.
    places: HashMap<usize, (Weak<Hull>, Range<u32>)>,
}

impl Facets {
    /// Where a hull's corners lie, three to a triangle.
    pub fn place(&mut self, hull: &Arc<Hull>) -> Range<u32> {
        let (_, place) = self.places.entry(Arc::as_ptr(hull).addr()).or_insert_with(|| {
            let first = self.corners.len() as u32;
            for triangle in &hull.triangles {
                let [a, b, c] = triangle.map(|corner| hull.corners[corner as usize]);
                let normal = ((b - a).cross(c - a).normalize_or(Vec3::Y) * 127.0).round().extend(0.0);
                let normal = normal.to_array().map(|part| part as i8);
                for position in [a, b, c] {
                    self.corners.set(self.corners.len(), Corner { position, normal });
                }
            }
            (Arc::downgrade(hull), first..self.corners.len() as u32)
        });
        place.clone()
    }

    pub fn buffer(&mut self, gpu: &Gpu) -> Result<wgpu::Buffer> {
        self.corners.buffer(gpu, "hulls")
    }
}

/// The corners that a call draws for a hull that has `corners`. There are two classes to each doubling,
/// so there are few calls, and under a third of the work is on corners that a hull lacks.
pub fn class(corners: u32) -> u32 {
    let power = (corners / 3).next_power_of_two();
    3 * if corners / 3 <= power / 4 * 3 { power / 4 * 3 } else { power }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::class;
    use crate::scene::limits::HULL_CORNERS;

    #[test]
    fn a_few_classes_hold_every_hull_with_little_waste() {
        let sizes = (4..=2 * HULL_CORNERS as u32 - 4).map(|triangles| 3 * triangles);
        assert!(sizes.clone().all(|corners| (corners..corners * 3 / 2).contains(&class(corners))));
        assert_eq!(sizes.map(class).collect::<BTreeSet<_>>().len(), 13);
    }
}
