//! Shapes and their mass properties.

use std::{f32::consts::PI, sync::Arc};

use glam::{DVec3, Mat3, Vec3};

use super::{Heightfield, Part, check::Check, compound::Compound, hull::Hull, limits, mesh::Mesh};
use crate::{
    Result,
    layout::{BOX, CAPSULE, CYLINDER, SPHERE},
    portable::Cubed,
};

/// The geometry of a body or zone, in metres. Clones share a hull's or mesh's data.
///
/// ```
/// use rockfall::{Shape, glam::DVec3};
///
/// let wedge = Shape::hull([DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z])?;
/// let ramp = Shape::mesh([DVec3::ZERO, DVec3::Z, DVec3::new(1.0, 0.5, 0.0)], &[[0, 1, 2]])?;
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Shape(pub(crate) Form);

#[derive(Debug, Clone)]
pub(crate) enum Form {
    Sphere { radius: f32 },
    Box { size: Vec3 },
    Capsule { radius: f32, height: f32 },
    Cylinder { radius: f32, height: f32 },
    Hull(Arc<Hull>),
    Plane,
    Mesh(Arc<Mesh>),
    Compound(Arc<Compound>),
    Heightfield(Arc<Heightfield>),
}

/// A shape that is given by numbers alone: a core, which is a point, segment, box or cylinder, with a radius around it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Primitive {
    /// As in a body's record.
    pub kind: u32,
    /// Half the edges of the box around the core.
    pub half: Vec3,
    pub radius: f32,
    /// The edges of the box around it all.
    pub size: Vec3,
}

impl Primitive {
    pub fn is_round(&self) -> bool {
        self.kind < BOX
    }

    pub fn is_cylinder(&self) -> bool {
        self.kind == CYLINDER
    }

    /// From the centre to the farthest point.
    pub fn outer(&self) -> f32 {
        self.radius + if self.is_cylinder() { self.half.truncate().length() } else { self.half.length() }
    }

    /// What scales a unit cube, cylinder or sphere to it, and how far each half of the sphere then moves along y.
    pub fn scale_and_stretch(&self) -> (Vec3, f32) {
        if self.is_round() { (Vec3::splat(self.radius), self.half.y) } else { (self.half, 0.0) }
    }
}

impl Shape {
    /// A sphere.
    pub fn sphere(radius: f32) -> Self {
        Self(Form::Sphere { radius })
    }

    /// A box with these full edge lengths.
    pub fn cuboid(size: impl Into<Vec3>) -> Self {
        Self(Form::Box { size: size.into() })
    }

    /// A capsule along y. `height` includes both caps.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self(Form::Capsule { radius, height })
    }

    /// A cylinder along y, with flat caps. It is truly round, so it rolls without hopping.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self(Form::Cylinder { radius, height })
    }

    /// Everything below local y = 0. For fixed bodies only.
    pub fn plane() -> Self {
        Self(Form::Plane)
    }

    /// The convex hull of `points`. A body's position places their origin, not the centre of mass.
    ///
    /// Points that enclose no volume are an error. A hull of more than 128 corners is simplified.
    pub fn hull<P: Into<DVec3>>(points: impl IntoIterator<Item = P>) -> Result<Self> {
        let points: Vec<_> = points.into_iter().map(Into::into).collect();
        Ok(Self(Form::Hull(Arc::new(Hull::new(&points)?))))
    }

    /// Triangles that collide on both faces. For fixed and kinematic bodies only.
    ///
    /// Triangles with no area are skipped, and [`Scene::warnings`](crate::Scene::warnings) says so.
    pub fn mesh<P: Into<DVec3>>(vertices: impl IntoIterator<Item = P>, triangles: &[[u32; 3]]) -> Result<Self> {
        let vertices: Vec<_> = vertices.into_iter().map(Into::into).collect();
        Ok(Self(Form::Mesh(Arc::new(Mesh::new(&vertices, triangles)?))))
    }

    /// Ground that is solid below a grid of heights. For fixed bodies only, which cannot be turned.
    pub fn heightfield(heights: Heightfield) -> Self {
        Self(Form::Heightfield(Arc::new(heights)))
    }

    /// Its heights, if it is a height field.
    pub fn terrain(&self) -> Option<&Heightfield> {
        if let Form::Heightfield(heights) = &self.0 { Some(heights) } else { None }
    }

    /// Several shapes that move as one body, of one material. Where they overlap, mass and buoyancy count twice.
    pub fn compound(parts: impl IntoIterator<Item = Part>) -> Result<Self> {
        Ok(Self(Form::Compound(Arc::new(Compound::new(parts.into_iter().collect(), None)?))))
    }

    /// Where its centre of mass lies in its own axes. A body's pose is that of this point, so a model that was made in the
    /// shape's axes is drawn moved by minus this.
    pub fn center_of_mass(&self) -> DVec3 {
        self.centre()
    }

    /// The same solid, with its centre of mass at a point of its own axes. Its inertia about that point is what it was about
    /// the old one. It becomes a compound.
    pub fn with_center_of_mass(&self, point: impl Into<DVec3>) -> Result<Self> {
        self.about(point.into(), Check::new("shape", ""))
    }

    pub(super) fn about(&self, point: DVec3, check: Check) -> Result<Self> {
        self.validate(check)?;
        let (parts, look) = match &self.0 {
            Form::Plane | Form::Mesh(_) | Form::Heightfield(_) => {
                return Err(check.fault("center_of_mass", "needs a solid shape"));
            }
            Form::Compound(compound) => (compound.parts.clone(), compound.look.clone()),
            _ => (vec![Part::new(self.clone())], self.look().cloned()),
        };
        let size = f64::from(self.unit_inertia().diagonal().max_element().sqrt());
        check.that(
            point.distance(self.centre()) <= 100.0 * size,
            "center_of_mass",
            "must be finite, and near the shape",
        )?;
        if point == self.centre() {
            return Ok(self.clone());
        }
        Ok(Self(Form::Compound(Arc::new(Compound { look, ..Compound::new(parts, Some(point))? }))))
    }

    /// A shape that can be dynamic, with every length times a factor.
    pub(crate) fn scaled(&self, factor: f32) -> Result<Self> {
        let wide = f64::from(factor);
        Ok(match self.0 {
            _ if factor == 1.0 => self.clone(),
            Form::Sphere { radius } => Self::sphere(radius * factor),
            Form::Box { size } => Self::cuboid(size * factor),
            Form::Capsule { radius, height } => Self::capsule(radius * factor, height * factor),
            Form::Cylinder { radius, height } => Self::cylinder(radius * factor, height * factor),
            Form::Hull(ref hull) => {
                Self::hull(hull.corners.iter().map(|corner| (corner.as_dvec3() + hull.centre) * wide))?
            }
            Form::Compound(ref compound) => {
                let scaled = |part: &Part| {
                    Ok(Part { shape: part.shape.scaled(factor)?, position: part.position * wide, ..*part })
                };
                let parts = compound.parts.iter().map(scaled).collect::<Result<_>>()?;
                Self(Form::Compound(Arc::new(Compound::new(parts, Some(compound.centre * wide))?)))
            }
            Form::Plane | Form::Mesh(_) | Form::Heightfield(_) => self.clone(),
        })
    }

    /// The triangles of the model that a hull or compound was made from, in the shape's axes.
    pub(crate) fn look(&self) -> Option<&Arc<Mesh>> {
        match &self.0 {
            Form::Hull(hull) => hull.look.as_ref(),
            Form::Compound(compound) => compound.look.as_ref(),
            _ => None,
        }
    }

    /// Its surface about its centre of mass, anticlockwise from outside, for a renderer. Round shapes come in
    /// facets of 15°. A plane has none, and neither has a shape that is not valid.
    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        match &self.0 {
            Form::Plane => Vec::new(),
            Form::Mesh(mesh) => mesh.triangles.clone(),
            Form::Heightfield(heights) => heights.triangles(u32::MAX),
            Form::Compound(compound) => compound.triangles.clone(),
            _ if self.validate(Check::new("shape", "")).is_err() => Vec::new(),
            _ => super::compound::surface(self).unwrap_or_default(),
        }
    }

    /// `None` for a shape that needs more than a few numbers, and for a plane.
    pub(crate) fn primitive(&self) -> Option<Primitive> {
        let (kind, half, radius, size) = match self.0 {
            Form::Sphere { radius } => (SPHERE, Vec3::ZERO, radius, Vec3::splat(2.0 * radius)),
            Form::Box { size } => (BOX, size / 2.0, 0.0, size),
            Form::Capsule { radius, height } => {
                (CAPSULE, Vec3::Y * (height / 2.0 - radius), radius, Vec3::splat(2.0 * radius).with_y(height))
            }
            Form::Cylinder { radius, height } => {
                let size = Vec3::splat(2.0 * radius).with_y(height);
                (CYLINDER, size / 2.0, 0.0, size)
            }
            Form::Hull(_) | Form::Plane | Form::Mesh(_) | Form::Compound(_) | Form::Heightfield(_) => return None,
        };
        Some(Primitive { kind, half, radius, size })
    }

    /// Whether it is a box, sphere or capsule, as a zone or a query must be.
    pub(crate) fn is_rounded_box(&self) -> bool {
        self.primitive().is_some_and(|own| !own.is_cylinder())
    }

    /// Whether it is a round primitive whose core is a segment, as a person's shape is.
    pub(crate) fn is_capsule(&self) -> bool {
        matches!(self.0, Form::Capsule { .. })
    }

    /// The point of the user's coordinates that the simulation takes as the shape's own origin.
    pub(crate) fn centre(&self) -> DVec3 {
        match &self.0 {
            Form::Hull(hull) => hull.centre,
            Form::Mesh(mesh) => mesh.centre,
            Form::Heightfield(heights) => heights.centre(),
            Form::Compound(compound) => compound.centre,
            _ => DVec3::ZERO,
        }
    }

    /// In m³; zero for a shape that cannot be dynamic.
    pub(crate) fn volume(&self) -> f32 {
        match &self.0 {
            Form::Sphere { radius } => 4.0 / 3.0 * PI * radius.cubed(),
            Form::Box { size } => size.element_product(),
            Form::Capsule { radius, height } => PI * radius * radius * (height - 2.0 / 3.0 * radius),
            Form::Cylinder { radius, height } => PI * radius * radius * height,
            Form::Hull(hull) => hull.volume,
            Form::Compound(compound) => compound.volume,
            Form::Plane | Form::Mesh(_) | Form::Heightfield(_) => 0.0,
        }
    }

    /// The inertia tensor about the centre, per kilogram, in m².
    pub(crate) fn unit_inertia(&self) -> Mat3 {
        let diagonal = match self.0 {
            Form::Sphere { radius } => Vec3::splat(0.4 * radius * radius),
            Form::Box { size } => {
                let s = size * size;
                Vec3::new(s.y + s.z, s.x + s.z, s.x + s.y) / 12.0
            }
            Form::Capsule { radius: r, height } => {
                let length = height - 2.0 * r;
                let tube = length / (length + 4.0 / 3.0 * r);
                let caps = 1.0 - tube;
                let across = tube * (length * length / 12.0 + r * r / 4.0)
                    + caps * (0.4 * r * r + length * length / 4.0 + 0.375 * length * r);
                Vec3::new(across, (0.5 * tube + 0.4 * caps) * r * r, across)
            }
            Form::Cylinder { radius, height } => {
                Vec3::splat(radius * radius / 4.0 + height * height / 12.0).with_y(radius * radius / 2.0)
            }
            Form::Hull(ref hull) => return hull.unit_inertia,
            Form::Compound(ref compound) => return compound.unit_inertia,
            Form::Plane | Form::Mesh(_) | Form::Heightfield(_) => Vec3::ONE,
        };
        Mat3::from_diagonal(diagonal)
    }

    pub(crate) fn warning(&self) -> Option<String> {
        match &self.0 {
            Form::Hull(hull) => {
                hull.simplified.then(|| format!("the hull was simplified to {} corners", limits::HULL_CORNERS))
            }
            Form::Mesh(mesh) => {
                (!mesh.skipped.is_empty()).then(|| format!("skipped {} triangles with no area", mesh.skipped.len()))
            }
            _ => None,
        }
    }

    pub(crate) fn validate(&self, check: Check) -> Result<()> {
        match self.0 {
            Form::Sphere { radius } => check.within("shape.radius", radius, limits::SIZE),
            Form::Box { size } => {
                size.to_array().into_iter().try_for_each(|edge| check.within("shape.size", edge, limits::SIZE))
            }
            Form::Capsule { radius, height } => {
                check.within("shape.radius", radius, limits::SIZE)?;
                check.within("shape.height", height, limits::SIZE)?;
                check.that(
                    height >= 2.0 * radius,
                    "shape.height",
                    "includes both caps, so must be at least twice `radius`",
                )
            }
            Form::Cylinder { radius, height } => {
                check.within("shape.radius", radius, limits::SIZE)?;
                check.within("shape.height", height, limits::SIZE)
            }
            Form::Hull(_) | Form::Plane | Form::Mesh(_) | Form::Compound(_) | Form::Heightfield(_) => Ok(()),
        }
    }
}
