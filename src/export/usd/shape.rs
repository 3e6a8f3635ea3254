//! Shapes as meshes, about their centres of mass. USD has round shapes, but Blender drops their materials.

use std::{
    collections::HashMap,
    f32::consts::{FRAC_PI_2, TAU},
    io::{self, Write},
    sync::Arc,
};

use glam::Vec3;

use super::text::{Tuple, list};
use crate::{
    Shape,
    export::frame::Dimensions,
    scene::{Form, Primitive},
};

/// The corners of a box have a bit set for each positive axis.
const BOX_FACES: [[u32; 4]; 6] = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// Bands from a round shape's equator to a pole, and faces around it.
const RINGS: u32 = 6;
const AROUND: u32 = 4 * RINGS;
/// The most quads along a side of a height field. A finer one is thinned, or its text would run to gigabytes.
const TERRAIN_QUADS: u32 = 1024;

/// Equal for shapes that are the same. Shared data is known by its address, so the shape must outlive its key.
#[derive(PartialEq, Eq, Hash)]
pub enum Key {
    /// Its kind, and the bits of its size.
    Primitive(u32, [u32; 3]),
    Plane,
    Shared(usize),
}

impl Key {
    pub fn of(shape: &Shape) -> Self {
        match &shape.0 {
            _ if let Some(own) = shape.primitive() => Self::Primitive(own.kind, own.size.to_array().map(f32::to_bits)),
            Form::Compound(compound) => Self::Shared(Arc::as_ptr(compound).addr()),
            Form::Hull(hull) => Self::Shared(Arc::as_ptr(hull).addr()),
            Form::Mesh(mesh) => Self::Shared(Arc::as_ptr(mesh).addr()),
            Form::Heightfield(field) => Self::Shared(Arc::as_ptr(field).addr()),
            _ => Self::Plane,
        }
    }
}

/// `more` are further properties for the prim. A plane is a square from -1 to 1.
pub fn write(out: &mut impl Write, name: &str, shape: &Shape, with_model: bool, more: &[String]) -> io::Result<()> {
    let half = if matches!(shape.0, Form::Plane) { Vec3::ONE.with_y(0.0) } else { Dimensions::of(shape).size / 2.0 };
    let corner = |bits: u32| half * Vec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
    let properties = match &shape.0 {
        _ if let Some(model) = shape.look().filter(|_| with_model) => {
            let (points, triangles) = welded(&model.triangles);
            let shift = (model.centre - shape.centre()).as_vec3();
            faceted(&points.iter().map(|point| point + shift).collect::<Vec<_>>(), &triangles, true)
        }
        _ if let Some(own) = shape.primitive().filter(Primitive::is_round) => round(own.radius, own.half.y),
        Form::Cylinder { .. } => cylinder(half),
        Form::Plane => faceted(&[0, 4, 5, 1].map(corner), &[[0, 1, 2, 3]], false),
        Form::Hull(hull) => faceted(&hull.corners, &hull.triangles, false),
        Form::Compound(compound) => {
            let (points, triangles) = welded(&compound.triangles);
            faceted(&points, &triangles, false)
        }
        Form::Mesh(level) => {
            let (points, triangles) = welded(&level.triangles);
            faceted(&points, &triangles, true)
        }
        Form::Heightfield(field) => {
            let (points, triangles) = welded(&field.triangles(TERRAIN_QUADS));
            faceted(&points, &triangles, true)
        }
        _ => faceted(&(0..8).map(corner).collect::<Vec<_>>(), &BOX_FACES, false),
    };
    writeln!(out, "        def Mesh \"{name}_shape\" (prepend apiSchemas = [\"MaterialBindingAPI\"])\n        {{")?;
    let extent = format!("float3[] extent = {}", list([-half, half].map(|corner| Tuple(corner.to_array()))));
    properties.iter().chain([&extent]).chain(more).try_for_each(|property| writeln!(out, "            {property}"))?;
    writeln!(out, "        }}")
}

fn faceted<const N: usize>(points: &[Vec3], faces: &[[u32; N]], double_sided: bool) -> Vec<String> {
    let normal = |face: &[u32; N]| {
        let [a, b, c] = [0, 1, 2].map(|corner| points[face[corner] as usize]);
        (b - a).cross(c - a).normalize_or(Vec3::Y)
    };
    let mut properties = mesh(points, faces, &faces.iter().map(normal).collect::<Vec<_>>(), "uniform");
    properties.extend(double_sided.then(|| "uniform bool doubleSided = 1".into()));
    properties
}

/// A sphere whose halves are each moved `stretch` along y.
fn round(radius: f32, stretch: f32) -> Vec<String> {
    let lower = (1..=RINGS).map(|ring| (ring, -stretch));
    let upper = (RINGS + u32::from(stretch == 0.0)..2 * RINGS).map(|ring| (ring, stretch));
    let circles = lower.chain(upper).flat_map(|(ring, shift)| {
        let (y, width) = (FRAC_PI_2 * (ring as f32 / RINGS as f32 - 1.0)).sin_cos();
        let turns = (0..AROUND).map(|step| (TAU * step as f32 / AROUND as f32).sin_cos());
        turns.map(move |(x, z)| (Vec3::new(x * width, y, z * width), shift))
    });
    let vertices = circles.chain([(Vec3::NEG_Y, -stretch), (Vec3::Y, stretch)]);
    let (points, normals): (Vec<_>, Vec<_>) =
        vertices.map(|(out, shift)| (out * radius + Vec3::Y * shift, out)).unzip();

    let (south, next) = (points.len() as u32 - 2, |at: u32| at - at % AROUND + (at + 1) % AROUND);
    let top = south - AROUND;
    let mut faces: Vec<_> = (0..top).map(|at| vec![at, next(at), next(at) + AROUND, at + AROUND]).collect();
    faces.extend((0..AROUND).flat_map(|at| [vec![south, next(at), at], vec![top + at, top + next(at), south + 1]]));
    mesh(&points, &faces, &normals, "vertex")
}

/// Its side is shaded smooth, and its caps flat.
fn cylinder(half: Vec3) -> Vec<String> {
    let out = |at: &u32| {
        let (x, z) = (TAU * (at % AROUND) as f32 / AROUND as f32).sin_cos();
        Vec3::new(x, 0.0, z)
    };
    let points: Vec<_> =
        (0..2 * AROUND).map(|at| out(&at).with_y(if at < AROUND { -1.0 } else { 1.0 }) * half).collect();
    let next = |at: u32| (at + 1) % AROUND;
    let mut faces: Vec<_> = (0..AROUND).map(|at| vec![at, next(at), next(at) + AROUND, at + AROUND]).collect();
    let mut normals: Vec<_> = faces.iter().flatten().map(out).collect();
    faces.extend([(0..AROUND).rev().collect(), (AROUND..2 * AROUND).collect()]);
    normals.extend([[Vec3::NEG_Y; AROUND as usize], [Vec3::Y; AROUND as usize]].as_flattened());
    mesh(&points, &faces, &normals, "faceVarying")
}

fn mesh(points: &[Vec3], faces: &[impl AsRef<[u32]>], normals: &[Vec3], interpolation: &str) -> Vec<String> {
    let vectors = |vectors: &[Vec3]| list(vectors.iter().map(|vector| Tuple(vector.to_array()))).to_string();
    vec![
        format!("point3f[] points = {}", vectors(points)),
        format!("int[] faceVertexCounts = {}", list(faces.iter().map(|face| face.as_ref().len()))),
        format!("int[] faceVertexIndices = {}", list(faces.iter().flat_map(|face| face.as_ref()))),
        format!("normal3f[] normals = {} (interpolation = \"{interpolation}\")", vectors(normals)),
        "uniform token subdivisionScheme = \"none\"".into(),
    ]
}

/// Joins triangles at the corners they share.
fn welded(triangles: &[[Vec3; 3]]) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let (mut points, mut numbers) = (Vec::new(), HashMap::new());
    let mut number = |point: Vec3| {
        *numbers.entry(point.to_array().map(f32::to_bits)).or_insert_with(|| {
            points.push(point);
            points.len() as u32 - 1
        })
    };
    let triangles = triangles.iter().map(|triangle| triangle.map(&mut number)).collect();
    (points, triangles)
}
