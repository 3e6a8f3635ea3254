//! Geometry in its author's units and axes, on its way to becoming a shape.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::{Form, Shape, check::Check, hull::Hull, mesh::Mesh};
use crate::{Error, Result};

#[derive(Default)]
pub struct Model {
    pub vertices: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Each object's name and first vertex. It has the vertices up to the next one's first.
    pub objects: Vec<(Arc<str>, usize)>,
    /// What its file holds that has not been used.
    pub note: Option<String>,
}

/// How a model's coordinates become the world's.
#[derive(Clone, Copy, PartialEq)]
pub struct Axes {
    /// Metres per unit, along the model's own axes.
    pub scale: DVec3,
    pub z_up: bool,
}

impl Model {
    pub fn mesh(&self, axes: Axes) -> Result<Shape> {
        Shape::mesh(axes.apply("mesh", &self.vertices)?, &self.triangles)
    }

    pub fn hull(&self, axes: Axes) -> Result<Shape> {
        hull(&axes.apply("hull", &self.vertices)?.collect::<Vec<_>>(), &self.triangles)
    }

    pub fn decomposed(&self, axes: Axes) -> Result<Shape> {
        #[cfg(feature = "decompose")]
        return Shape::decompose(axes.apply("compound", &self.vertices)?, &self.triangles);
        #[cfg(not(feature = "decompose"))]
        return axes
            .apply("compound", &[])
            .and(Err(Error::File("cutting it up needs Rockfall's `decompose` feature".into())));
    }

    /// The name and hull of each object that has vertices.
    pub fn objects(&self, axes: Axes) -> Result<Vec<(Arc<str>, Shape)>> {
        let object = |(index, (name, first)): (usize, &(Arc<str>, usize))| {
            let end = self.objects.get(index + 1).map_or(self.vertices.len(), |next| next.1);
            (end > *first).then(|| {
                // An object's triangles come together, and use only its vertices.
                let start_of = |vertex: usize| self.triangles.partition_point(|corners| (corners[0] as usize) < vertex);
                let own = self.triangles.get(start_of(*first)..start_of(end)).unwrap_or_default();
                let own: Vec<_> =
                    own.iter().map(|corners| corners.map(|corner| corner.wrapping_sub(*first as u32))).collect();
                let hull = hull(&axes.apply("hull", &self.vertices[*first..end])?.collect::<Vec<_>>(), &own);
                Ok((
                    name.clone(),
                    hull.map_err(|error| Error::File(format!("object {} {name:?}: {error}", index + 1)))?,
                ))
            })
        };
        // Gathered before any error is picked, so that it is always the first.
        let hulls: Vec<_> = self.objects.par_iter().enumerate().filter_map(object).collect();
        hulls.into_iter().collect()
    }
}

/// It keeps the triangles, if they make a mesh, for exports to show.
fn hull(points: &[DVec3], triangles: &[[u32; 3]]) -> Result<Shape> {
    let hull = Hull::new(points)?;
    Ok(Shape(Form::Hull(Arc::new(Hull { look: Mesh::new(points, triangles).ok().map(Arc::new), ..hull }))))
}

impl Axes {
    /// A pose in the model's coordinates, as it is in the world's.
    #[cfg(feature = "import")]
    pub fn pose(self, position: DVec3, rotation: glam::DQuat) -> Result<(DVec3, glam::Quat)> {
        let upright =
            crate::portable::precise_rotation_by(DVec3::X * if self.z_up { -std::f64::consts::FRAC_PI_2 } else { 0.0 });
        Ok((self.apply("keyframes", &[position])?.sum(), (upright * rotation * upright.inverse()).as_quat()))
    }

    fn apply(self, kind: &str, vertices: &[DVec3]) -> Result<impl Iterator<Item = DVec3>> {
        let Self { scale, z_up } = self;
        let usable = scale.is_finite() && scale.abs().min_element() > 0.0;
        Check::new(kind, "").that(usable, "scale", "must be finite and not zero")?;
        let upright = move |point: DVec3| if z_up { DVec3::new(point.x, point.z, -point.y) } else { point };
        Ok(vertices.iter().map(move |&vertex| upright(vertex * scale)))
    }
}
