//! The forms of shapes. A hull is stored as it was worked out, so that no release works it out differently.

use std::{collections::HashSet, sync::Arc};

use glam::{DVec3, Mat3, Quat, Vec3};

use super::{
    library::{Library, Shelves},
    stored::{Listed, Stored, ensure, mirror, variants},
};
use crate::{
    Heightfield, Part, Result, Shape,
    scene::{
        Compound, Form,
        check::Check,
        hull::{Face, Hull},
        limits,
        mesh::Mesh,
    },
};

mirror! {
    Face as FaceForm { normal: Vec3, area: f32, sides: Vec<[u32; 2]>, };
    Hull as HullForm {
        corners: Vec<Vec3>, triangles: Vec<[u32; 3]>, faces: Vec<Face>, centre: DVec3, volume: f32,
        unit_inertia: Mat3, simplified: bool,
        #[serde(default)]
        look: Option<Arc<Mesh>>,
    };
    Mesh as MeshForm {
        triangles: Vec<[Vec3; 3]>, centre: DVec3,
        #[serde(default)]
        skipped: Vec<u32>,
    } without { prepared = Default::default(), radius = Default::default(), };
    Part as PartForm { shape: Shape, position: DVec3, rotation: Quat, };
    Compound as CompoundForm {
        parts: Vec<Part>, centre: DVec3, volume: f32, unit_inertia: Mat3, wrapping: Hull, triangles: Vec<[Vec3; 3]>,
        #[serde(default)]
        look: Option<Arc<Mesh>>,
    };
}

variants! {
    Form as ShapeForm {
        Sphere { radius => radius: f32 },
        Box { size => size: Vec3 },
        Capsule { radius => radius: f32, height => height: f32 },
        Cylinder { radius => radius: f32, height => height: f32 },
        Hull { 0 => index: Arc<Hull> },
        Plane {},
        Mesh { 0 => index: Arc<Mesh> },
        Compound { 0 => index: Arc<Compound> },
        Heightfield { 0 => index: Arc<Heightfield> },
    }
}

impl Listed for Face {}
impl Listed for Part {}
impl Listed for Shape {}

impl Stored for Shape {
    type Form = ShapeForm;

    fn store(&self, library: &mut Library) -> ShapeForm {
        self.0.store(library)
    }

    fn load(form: ShapeForm, shelves: &Shelves) -> Result<Self> {
        let shape = Self(Form::load(form, shelves)?);
        shape.validate(Check::new("shape", "")).map(|()| shape)
    }
}

fn validate_points(check: Check, centre: DVec3, points: &[Vec3]) -> Result<()> {
    check.vector("centre", centre, 2.0 * limits::COORDINATE)?;
    points.iter().try_for_each(|&point| check.vector("points", point, 2.0 * limits::COORDINATE))
}

fn validate_mass(volume: f32, inertia: Mat3) -> Result<()> {
    let least = inertia.x_axis.x.min(inertia.y_axis.y).min(inertia.z_axis.z);
    ensure(volume > 0.0 && least > 0.0, "a shape has no volume or no inertia")
}

pub fn validate_hull(hull: &Hull) -> Result<()> {
    let (check, sides) = (Check::new("hull", ""), || hull.faces.iter().flat_map(|face| &face.sides));
    check.within("corners", hull.corners.len() as f64, 4.0..=limits::HULL_CORNERS as f64)?;
    check.within("faces", hull.faces.len() as f64, 1.0..=2.0 * limits::HULL_CORNERS as f64)?;
    validate_points(check, hull.centre, &hull.corners)?;
    validate_mass(hull.volume, hull.unit_inertia)?;
    let mut indices = sides().flatten().chain(hull.triangles.as_flattened());
    ensure(indices.all(|&corner| (corner as usize) < hull.corners.len()), "a hull uses a corner that it lacks")?;
    let all: HashSet<_> = sides().collect();
    ensure(
        all.len() == sides().count() && hull.faces.iter().all(|face| face.sides.len() < 256),
        "a hull repeats a side",
    )?;
    let closed = sides().all(|&[from, to]| all.contains(&[to, from]));
    ensure(closed && hull.faces.iter().all(|face| !face.sides.is_empty()), "a hull is not closed")
}

pub fn validate_mesh(mesh: &Mesh) -> Result<()> {
    let check = Check::new("mesh", "");
    check.within("triangles", mesh.triangles.len() as f64, 1.0..=limits::TRIANGLES as f64)?;
    validate_points(check, mesh.centre, mesh.triangles.as_flattened())
}

pub fn validate_compound(compound: &Compound) -> Result<()> {
    let check = Check::new("compound", "");
    check.within("parts", compound.parts.len() as f64, 1.0..=limits::PARTS)?;
    for Part { shape, position, rotation } in &compound.parts {
        check.that(shape.primitive().is_some() || matches!(shape.0, Form::Hull(_)), "parts", "must be convex")?;
        check.vector("parts.position", *position, *limits::SIZE.end())?;
        check.that(rotation.is_normalized(), "parts.rotation", "must be of unit length")?;
    }
    validate_points(check, compound.centre, &[])?;
    validate_mass(compound.volume, compound.unit_inertia)?;
    validate_hull(&compound.wrapping)
}
