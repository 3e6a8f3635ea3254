//! The triangles of every hull, in one buffer, so that hulls of any shape can share a draw call.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Weak},
};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::targets::upload;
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
    corners: Vec<Corner>,
    /// By address. The weak pointer keeps any other hull from coming to have it.
    places: HashMap<usize, (Weak<Hull>, Range<u32>)>,
    /// `None` while it lacks some of the corners.
    buffer: Option<wgpu::Buffer>,
}

impl Facets {
    /// Starts afresh if most of the corners are of hulls that are gone.
    pub fn tidied(self) -> Self {
        let dead = self.places.values().filter(|(hull, _)| hull.strong_count() == 0);
        if 2 * dead.map(|(_, place)| place.len()).sum::<usize>() > self.corners.len() { Self::default() } else { self }
    }

    /// Where a hull's corners lie, three to a triangle.
    pub fn place(&mut self, hull: &Arc<Hull>) -> Range<u32> {
        let (_, place) = self.places.entry(Arc::as_ptr(hull).addr()).or_insert_with(|| {
            let first = self.corners.len() as u32;
            for triangle in &hull.triangles {
                let [a, b, c] = triangle.map(|corner| hull.corners[corner as usize]);
                let normal = ((b - a).cross(c - a).normalize_or(Vec3::Y) * 127.0).round().extend(0.0);
                let normal = normal.to_array().map(|part| part as i8);
                self.corners.extend([a, b, c].map(|position| Corner { position, normal }));
            }
            self.buffer = None;
            (Arc::downgrade(hull), first..self.corners.len() as u32)
        });
        place.clone()
    }

    pub fn buffer(&mut self, gpu: &Gpu) -> Result<wgpu::Buffer> {
        let fresh = || upload(gpu, "hulls", &self.corners, wgpu::BufferUsages::STORAGE);
        let buffer = self.buffer.clone().map_or_else(fresh, Ok)?;
        Ok(self.buffer.insert(buffer).clone())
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
