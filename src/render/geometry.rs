//! The triangles that shapes are drawn with. Primitives are of unit size, and a style scales them.

use std::f32::consts::{FRAC_PI_2, TAU};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::scene::{Form, compound::Compound};

/// For the round parts of a compound.
const PART_RINGS: u32 = 6;
/// Cells along each side of a water's rolling top.
pub const WAVE_CELLS: u32 = 128;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Vertex {
    position: Vec3,
    normal: Vec3,
    /// The end of a capsule that it belongs to: 1 or -1. Other shapes have 0.
    cap: f32,
}

/// Triangles, anticlockwise from outside.
#[derive(Default)]
pub struct Geometry {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

impl Geometry {
    /// A sphere of radius 1, split at the equator so that its halves can part into a capsule.
    /// `rings` is from the equator to a pole.
    pub fn round(rings: u32) -> Self {
        let mut geometry = Self::default();
        geometry.add_sheet(4 * rings, 2 * rings + 1, |column, row| {
            let (cap, ring) = if row <= rings { (-1.0, row) } else { (1.0, row - 1) };
            let (y, radius) = (FRAC_PI_2 * (ring as f32 / rings as f32 - 1.0)).sin_cos();
            let (x, z) = (TAU * column as f32 / (4 * rings) as f32).sin_cos();
            let normal = Vec3::new(x * radius, y, z * radius);
            Vertex { position: normal, normal, cap }
        });
        geometry
    }

    /// A cylinder along y, from -1 to 1. `rings` is a quarter of its sides.
    pub fn cylinder(rings: u32) -> Self {
        let mut geometry = Self::default();
        // The bottom, the side and the top, each as the distance from the axis and the height of its two rows.
        for (rows, facing) in
            [([(0.0, -1.0), (1.0, -1.0)], -1.0), ([(1.0, -1.0), (1.0, 1.0)], 0.0), ([(1.0, 1.0), (0.0, 1.0)], 1.0)]
        {
            geometry.add_sheet(4 * rings, 1, |column, row| {
                let ((x, z), (radius, y)) = ((TAU * column as f32 / (4 * rings) as f32).sin_cos(), rows[row as usize]);
                let normal = if facing == 0.0 { Vec3::new(x, 0.0, z) } else { Vec3::Y * facing };
                Vertex { position: Vec3::new(x * radius, y, z * radius), normal, cap: 0.0 }
            });
        }
        geometry
    }

    /// A cube from -1 to 1, with `cells` along x and z.
    pub fn cube(cells: u32) -> Self {
        let mut geometry = Self::default();
        for (normal, across) in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|side| (side, Vec3::Y.cross(side))) {
            geometry.add_square(normal, normal, across, [cells, 1]);
        }
        geometry.add_square(Vec3::Y, Vec3::Y, Vec3::X, [cells; 2]);
        geometry.add_square(Vec3::NEG_Y, Vec3::NEG_Y, Vec3::X, [1; 2]);
        geometry
    }

    /// A square from -1 to 1 that faces up. It is cut into cells, since huge triangles interpolate poorly.
    pub fn square() -> Self {
        let mut geometry = Self::default();
        geometry.add_square(Vec3::ZERO, Vec3::Y, Vec3::X, [16; 2]);
        geometry
    }

    /// Flat-shaded triangles.
    pub fn faceted(triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        let vertices = triangles.flat_map(|[a, b, c]| {
            let normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
            [a, b, c].map(|position| Vertex { position, normal, cap: 0.0 })
        });
        let vertices: Vec<_> = vertices.collect();
        Self { indices: (0..vertices.len() as u32).collect(), vertices }
    }

    /// The parts in place about the centre of mass, with round ones shaded smooth.
    pub fn compound(compound: &Compound) -> Self {
        let mut all = Self::default();
        for part in &compound.parts {
            let (own, (scale, stretch)) = match (part.shape.primitive(), &part.shape.0) {
                (Some(own), _) if own.is_round() => (Self::round(PART_RINGS), own.scale_and_stretch()),
                (Some(own), _) if own.is_cylinder() => (Self::cylinder(PART_RINGS), own.scale_and_stretch()),
                (Some(own), _) => (Self::cube(1), own.scale_and_stretch()),
                (_, Form::Hull(hull)) => {
                    let triangles = hull.triangles.iter().map(|corners| corners.map(|at| hull.corners[at as usize]));
                    (Self::faceted(triangles), (Vec3::ONE, 0.0))
                }
                _ => continue,
            };
            let (first, centre) = (all.vertices.len() as u32, (part.centre() - compound.centre).as_vec3());
            all.indices.extend(own.indices.iter().map(|index| first + index));
            all.vertices.extend(own.vertices.iter().map(|vertex| Vertex {
                position: centre + part.rotation * (vertex.position * scale + Vec3::Y * vertex.cap * stretch),
                normal: part.rotation * vertex.normal,
                cap: 0.0,
            }));
        }
        all
    }

    fn add_square(&mut self, centre: Vec3, normal: Vec3, across: Vec3, [columns, rows]: [u32; 2]) {
        let along = |cell: u32, cells: u32| 2.0 * cell as f32 / cells as f32 - 1.0;
        self.add_sheet(columns, rows, |column, row| {
            let position = centre + across * along(column, columns) + normal.cross(across) * along(row, rows);
            Vertex { position, normal, cap: 0.0 }
        });
    }

    /// Seen from outside, columns run to the right and rows run up.
    fn add_sheet(&mut self, columns: u32, rows: u32, vertex: impl Fn(u32, u32) -> Vertex) {
        let (first, pitch) = (self.vertices.len() as u32, columns + 1);
        self.vertices.extend((0..pitch * (rows + 1)).map(|at| vertex(at % pitch, at / pitch)));
        for corner in (0..rows).flat_map(|row| (0..columns).map(move |column| first + row * pitch + column)) {
            self.indices.extend([0, 1, pitch + 1, 0, pitch + 1, pitch].map(|step| corner + step));
        }
    }
}
