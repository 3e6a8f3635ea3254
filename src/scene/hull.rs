//! Convex hulls: corners, flat faces and mass properties.

mod skin;

use glam::{DVec3, Mat3, Vec3};
use skin::Skin;

use super::{check::Check, limits, mesh::extent};
use crate::{Result, portable::Cubed};

/// An outward normal, and the distance from the origin along it.
pub type Plane = (DVec3, f64);

#[derive(Debug)]
pub struct Hull {
    /// Relative to the centre of mass.
    pub corners: Vec<Vec3>,
    /// Anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    pub faces: Vec<Face>,
    /// The centre of mass, in the coordinates that the points came in.
    pub centre: DVec3,
    pub volume: f32,
    /// Per kilogram, in m².
    pub unit_inertia: Mat3,
    pub simplified: bool,
    /// The model that it was made from, if that is known.
    pub look: Option<std::sync::Arc<super::mesh::Mesh>>,
}

#[derive(Debug)]
pub struct Face {
    pub normal: Vec3,
    pub area: f32,
    /// Pairs of corners, each running anticlockwise, in no particular order.
    pub sides: Vec<[u32; 2]>,
}

impl Hull {
    pub fn new(points: &[DVec3]) -> Result<Self> {
        let check = Check::new("hull", "");
        points.iter().try_for_each(|&point| check.vector("points", point, limits::COORDINATE))?;
        let flat = || check.fault("points", "enclose no volume: a hull needs four that are not in one plane");
        let (low, high) = extent(points.iter().copied());
        let (middle, width) = ((low + high) / 2.0, (high - low).max_element());
        if points.len() < 4 || width <= 0.0 {
            return Err(flat());
        }
        check.that(limits::SIZE.contains(&width), "points", "must span from 0.1 mm to 1000 km")?;

        let scaled: Vec<_> = points.iter().map(|&point| Skin::on_lattice((point - middle) / width)).collect();
        let skin = Skin::wrap(&scaled).ok_or_else(flat)?;
        let (volume, centre, inertia) = skin.mass_properties();
        Ok(Self {
            corners: skin.corners.iter().map(|&corner| ((corner - centre) * width).as_vec3()).collect(),
            faces: skin.faces(width),
            centre: middle + centre * width,
            volume: (volume * width.cubed()) as f32,
            unit_inertia: (inertia * width * width).as_mat3(),
            simplified: skin.simplified,
            triangles: skin.triangles,
            look: None,
        })
    }

    /// From the centre of mass to the farthest corner.
    pub fn radius(&self) -> f32 {
        self.corners.iter().map(|corner| corner.length_squared()).fold(0.0, f32::max).sqrt()
    }

    /// A face's plane, about the centre of mass.
    pub fn plane(&self, face: &Face) -> Plane {
        let normal = face.normal.as_dvec3();
        let offsets = face.sides.iter().map(|side| normal.dot(self.corners[side[0] as usize].as_dvec3()));
        (normal, offsets.sum::<f64>() / face.sides.len() as f64)
    }

    /// Scales it about its centre of mass.
    pub fn grow_to(&mut self, volume: f32) {
        let factor = libm::cbrtf(volume / self.volume);
        self.corners.iter_mut().for_each(|corner| *corner *= factor);
        self.faces.iter_mut().for_each(|face| face.area *= factor * factor);
        self.unit_inertia *= factor * factor;
        self.volume = volume;
    }
}
