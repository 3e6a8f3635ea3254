//! Triangle meshes, cleaned and centred.

use std::{borrow::Cow, sync::OnceLock};

use glam::{DVec3, Vec3};

use super::{check::Check, limits};
use crate::{
    Result,
    geometry::tree::{self, Leaf},
    layout::Node,
    memory,
};

/// A triangle whose height is under this share of its longest side has no usable normal.
const THINNEST: f32 = 1e-6;

#[derive(Debug)]
pub struct Mesh {
    /// Relative to `centre`, so that a mesh in map coordinates keeps its precision as `f32`.
    pub triangles: Vec<[Vec3; 3]>,
    pub centre: DVec3,
    /// For each triangle that had no area, how many of those before it were kept.
    pub skipped: Vec<u32>,
    /// The tree, if it has been prepared.
    pub prepared: OnceLock<Vec<Node>>,
    pub radius: OnceLock<f32>,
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
        let (mut triangles, mut skipped) = (Vec::new(), Vec::new());
        for triangle in indices.iter().map(|corners| corners.map(|index| (vertices[index as usize] - centre).as_vec3()))
        {
            if has_area(&triangle) { triangles.push(triangle) } else { skipped.push(triangles.len() as u32) }
        }
        check.that(!triangles.is_empty(), "triangles", "must hold at least one triangle with an area")?;
        Ok(Self { skipped, triangles, centre, prepared: OnceLock::new(), radius: OnceLock::new() })
    }

    /// Its items are the indices of the triangles.
    pub fn tree(&self) -> Cow<'_, [Node]> {
        let leaf = |(item, &[a, b, c]): (u32, &[Vec3; 3])| Leaf { low: a.min(b).min(c), high: a.max(b).max(c), item };
        let built = || tree::build((0..).zip(&self.triangles).map(leaf).collect()).into();
        self.prepared.get().map_or_else(built, Cow::from)
    }

    /// From the centre to the farthest corner.
    pub fn radius(&self) -> f32 {
        let lengths = || self.triangles.as_flattened().iter().map(|corner| corner.length());
        *self.radius.get_or_init(|| lengths().fold(0.0, f32::max))
    }

    pub fn prepare(&self) {
        // The tree is built on rayon, which must not be done while others wait for the lock.
        if let Cow::Owned(tree) = self.tree() {
            self.prepared.get_or_init(|| tree);
        }
        self.radius();
    }

    /// The index that a kept triangle had in the list that the mesh was made from.
    pub fn given_index(&self, kept: u32) -> u32 {
        kept + self.skipped.partition_point(|&before| before <= kept) as u32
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
