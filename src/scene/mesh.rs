//! Triangle meshes, cleaned and centred.

use glam::{DVec3, Vec3};

use super::{check::Check, limits};
use crate::{Result, memory};

/// A triangle whose height is under this share of its longest side has no usable normal.
const THINNEST: f32 = 1e-6;

#[derive(Debug)]
pub struct Mesh {
    /// Relative to `centre`, so that a mesh in map coordinates keeps its precision as `f32`.
    pub triangles: Vec<[Vec3; 3]>,
    pub centre: DVec3,
    /// How many triangles had no area.
    pub skipped: usize,
}

impl Mesh {
    pub fn new(vertices: &[DVec3], indices: &[[u32; 3]]) -> Result<Self> {
        let check = Check::new("mesh", "");
        check.within("triangles", indices.len() as f64, 0.0..=limits::TRIANGLES as f64)?;
        vertices.iter().try_for_each(|&vertex| check.vector("vertices", vertex, limits::COORDINATE))?;
        if let Some(index) = indices.iter().flatten().find(|&&index| index as usize >= vertices.len()) {
            return Err(check.fault("triangles", format!("use vertex {index}, and there are {}", vertices.len())));
        }
        // The list of triangles grows by doubling.
        memory::ensure("a mesh", 2 * size_of::<[Vec3; 3]>() as u64 * indices.len() as u64)?;
        let (low, high) = extent(indices.iter().flatten().map(|&index| vertices[index as usize]));
        // A mesh around its own origin keeps it: a kinematic mesh turns about its centre.
        let middle = (low + high) / 2.0;
        let far = middle.length() > 100.0 * (high - low).length().max(1.0);
        let centre = if far { middle.round() } else { DVec3::ZERO };
        let triangles: Vec<_> = indices
            .iter()
            .map(|corners| corners.map(|index| (vertices[index as usize] - centre).as_vec3()))
            .filter(has_area)
            .collect();
        check.that(!triangles.is_empty(), "triangles", "must hold at least one triangle with an area")?;
        Ok(Self { skipped: indices.len() - triangles.len(), triangles, centre })
    }
}

pub fn has_area(&[a, b, c]: &[Vec3; 3]) -> bool {
    let longest_squared = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    (b - a).cross(c - a).length() > (THINNEST * longest_squared).max(1e-14)
}

/// The lowest and highest corner of the box around `points`.
pub fn extent(points: impl IntoIterator<Item = DVec3>) -> (DVec3, DVec3) {
    points.into_iter().fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(low, high), p| (low.min(p), high.max(p)))
}
