//! Cuts a concave model into hulls, by Parry's V-HACD (Mamou 2016).

use std::sync::Arc;

use glam::DVec3;
use parry3d::{
    math::Vector,
    transformation::vhacd::{VHACD, VHACDParameters},
};

use super::{
    Compound, Form, Part, Shape,
    check::Check,
    mesh::{Mesh, extent},
};
use crate::Result;

/// Voxels along the model's longest side.
const RESOLUTION: u32 = 64;
/// A part is cut again while its hull is larger than it by this share of the whole model's hull.
const CONCAVITY: f32 = 0.004;
const MOST_HULLS: u32 = 64;

impl Shape {
    /// A compound of hulls that follows a concave model. It takes seconds, so a game does it on another thread. A hollow that
    /// is under about a fiftieth of the model's length is filled, and a surface that is not closed becomes a thin shell.
    pub fn decompose<P: Into<DVec3>>(vertices: impl IntoIterator<Item = P>, triangles: &[[u32; 3]]) -> Result<Self> {
        let vertices: Vec<_> = vertices.into_iter().map(Into::into).collect();
        let look = Mesh::new(&vertices, triangles)?;
        // What is flat or out of range is refused as it is for a hull.
        let corners: Vec<_> =
            look.triangles.as_flattened().iter().map(|corner| corner.as_dvec3() + look.centre).collect();
        Self::hull(corners.iter().copied())?;
        let (low, high) = extent(corners.iter().copied());
        let (middle, width) = (low.midpoint(high), (high - low).max_element());
        let points: Vec<_> =
            corners.iter().map(|&corner| Vector::from_array(((corner - middle) / width).as_vec3().into())).collect();
        let indices: Vec<_> =
            (0..look.triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
        let parameters = VHACDParameters {
            resolution: RESOLUTION,
            concavity: CONCAVITY,
            max_convex_hulls: MOST_HULLS,
            ..VHACDParameters::default()
        };
        let hulls =
            VHACD::decompose(&parameters, &points, &indices, true).compute_exact_convex_hulls(&points, &indices);
        let part = |(corners, _): (Vec<Vector>, _)| {
            let corners =
                corners.into_iter().map(|corner| middle + DVec3::from(corner.to_array().map(f64::from)) * width);
            // A sliver has no volume, and is left out.
            Self::hull(corners).ok().map(Part::new)
        };
        let parts: Vec<_> = hulls.into_iter().filter_map(part).collect();
        Check::new("compound", "").that(!parts.is_empty(), "decompose", "finds no volume in the model")?;
        Ok(Self(Form::Compound(Arc::new(Compound { look: Some(Arc::new(look)), ..Compound::new(parts, None)? }))))
    }
}
