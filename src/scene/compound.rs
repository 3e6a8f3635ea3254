//! Several convex shapes as one.

use std::sync::Arc;

use glam::{DMat3, DVec3, Mat3, Quat, Vec3};

use super::{Form, Shape, check::Check, hull::Hull, limits, mesh::Mesh};
use crate::{
    Result,
    portable::{Rotate, Unit},
};

/// A sphere, box, capsule, cylinder or hull, placed within a [compound](Shape::compound).
#[derive(Debug, Clone)]
pub struct Part {
    pub(crate) shape: Shape,
    pub(crate) position: DVec3,
    pub(crate) rotation: Quat,
}

impl Part {
    /// At the compound's origin.
    pub fn new(shape: Shape) -> Self {
        Self { shape, position: DVec3::ZERO, rotation: Quat::IDENTITY }
    }

    setters! {
        /// Where its shape's origin lies, from the compound's.
        position: impl Into<DVec3> as DVec3,
        /// How it is turned within the compound.
        rotation: Quat,
    }

    /// From the compound's origin to the part's centre of mass.
    pub(crate) fn centre(&self) -> DVec3 {
        self.position + self.rotation.as_dquat() * self.shape.centre()
    }
}

#[derive(Debug)]
pub struct Compound {
    pub parts: Vec<Part>,
    /// The centre of mass, from the origin.
    pub centre: DVec3,
    pub volume: f32,
    pub unit_inertia: Mat3,
    /// Around all the parts, with its corners from the compound's centre. Zones and wind take it for the body.
    pub wrapping: Hull,
    /// The parts' surfaces, from the centre, for drawing.
    pub triangles: Vec<[Vec3; 3]>,
    /// The model that it was made from, if that is known.
    pub look: Option<Arc<Mesh>>,
}

impl Compound {
    /// `given` is a centre of mass in place of the parts' own.
    pub fn new(mut parts: Vec<Part>, given: Option<DVec3>) -> Result<Self> {
        let check = Check::new("compound", "");
        check.within("shape.parts", parts.len() as f64, 1.0..=limits::PARTS)?;
        for part in &mut parts {
            let convex = part.shape.primitive().is_some() || matches!(part.shape.0, Form::Hull(_));
            check.that(convex, "shape.parts", "must be spheres, boxes, capsules, cylinders and hulls")?;
            part.shape.validate(check)?;
            check.vector("shape.parts.position", part.position, *limits::SIZE.end())?;
            check.rotation("shape.parts.rotation", part.rotation)?;
            part.rotation = part.rotation.unit();
        }
        let volume_of = |part: &Part| f64::from(part.shape.volume());
        let volume: f64 = parts.iter().map(volume_of).sum();
        let centre = parts.iter().map(|part| part.centre() * volume_of(part)).sum::<DVec3>() / volume;
        let inertia = |part: &Part| {
            let (axes, at) = (DMat3::from_quat(part.rotation.as_dquat()), part.centre() - centre);
            // The parallel axis theorem.
            let offset = DMat3::IDENTITY * at.length_squared() - DMat3::from_cols(at * at.x, at * at.y, at * at.z);
            (axes * part.shape.unit_inertia().as_dmat3() * axes.transpose() + offset) * (volume_of(part) / volume)
        };
        let unit_inertia = parts.iter().map(inertia).sum::<DMat3>().as_mat3();

        let (centre, mut triangles) = (given.unwrap_or(centre), Vec::new());
        for part in &parts {
            let place = |corner: Vec3| (part.centre() - centre).as_vec3() + part.rotation.rotate(corner);
            triangles.extend(surface(&part.shape)?.into_iter().map(|triangle| triangle.map(place)));
        }
        // A body's size is that of a ball about its centre, so the wrapping must hold one.
        let core = given
            .into_iter()
            .flat_map(|_| DVec3::AXES)
            .flat_map(|axis| [axis, -axis])
            .map(|way| way * 0.1 * libm::cbrt(volume));
        let corners = triangles.as_flattened().iter().map(|corner| corner.as_dvec3());
        let mut wrapping = Hull::new(&corners.chain(core).collect::<Vec<_>>())?;
        wrapping.corners.iter_mut().for_each(|corner| *corner += wrapping.centre.as_vec3());
        Ok(Self { parts, centre, volume: volume as f32, unit_inertia, wrapping, triangles, look: None })
    }
}

/// A convex shape's triangles about its centre, anticlockwise from outside.
pub(super) fn surface(shape: &Shape) -> Result<Vec<[Vec3; 3]>> {
    let (radius, reach, is_flat) = match shape.primitive() {
        Some(round) if round.is_round() => (round.radius, round.half.y, false),
        Some(cylinder) if cylinder.is_cylinder() => (cylinder.half.x, cylinder.half.y, true),
        _ => {
            let hull = super::fracture::as_hull(shape)
                .ok_or_else(|| Check::new("compound", "").fault("shape.parts", "has a box with no volume"))?;
            return Ok(hull
                .triangles
                .iter()
                .map(|corners| corners.map(|corner| hull.corners[corner as usize]))
                .collect());
        }
    };
    const RINGS: u32 = 6;
    let point = |around: u32, row: u32| {
        let (ring, side) = if row <= RINGS { (row, -1.0) } else { (row - 1, 1.0) };
        let (y, width) = libm::sincosf(std::f32::consts::FRAC_PI_2 * (ring as f32 / RINGS as f32 - 1.0));
        let (x, z) = libm::sincosf(std::f32::consts::FRAC_PI_2 * (around % (4 * RINGS)) as f32 / RINGS as f32);
        let width = if ring % (2 * RINGS) == 0 { 0.0 } else { width };
        // A cylinder's caps are each one ring, pressed flat.
        let (y, width) = if is_flat { (0.0, width.ceil()) } else { (y, width) };
        Vec3::new(x * width, y, z * width) * radius + Vec3::Y * (side * reach)
    };
    let cells = (0..4 * RINGS).flat_map(|around| (0..=2 * RINGS).map(move |row| (around, row)));
    let halves = cells.flat_map(|(i, j)| {
        [[point(i, j), point(i + 1, j), point(i + 1, j + 1)], [point(i, j), point(i + 1, j + 1), point(i, j + 1)]]
    });
    Ok(halves.filter(|[a, b, c]| a != b && b != c && c != a).collect())
}
