//! The area and moments of a shared face, summed over triangles.

use glam::DVec3;

use super::Face;
use crate::scene::hull::Hull;

/// A face under this share of the smaller piece's volume^(2/3) is not worth a bond.
const NEGLIGIBLE: f64 = 1e-3;

#[derive(Default)]
pub struct Patch {
    area: f64,
    normal: DVec3,
    /// ∫ r dA and ∫ r² dA.
    first: DVec3,
    second: f64,
}

impl Patch {
    pub fn add(&mut self, [a, b, c]: [DVec3; 3], normal: DVec3) {
        let (area, sum) = ((b - a).cross(c - a).length() / 2.0, a + b + c);
        self.area += area;
        self.normal += area * normal;
        self.first += area * sum / 3.0;
        self.second += area * [a, b, c, sum].map(DVec3::length_squared).iter().sum::<f64>() / 12.0;
    }

    /// `origin` is the point of the common frame that the triangles were measured from.
    pub fn face(&self, [a, b]: [u32; 2], hulls: [&Hull; 2], origin: DVec3) -> Option<Face> {
        let size = libm::cbrt(f64::from(hulls[0].volume.min(hulls[1].volume)));
        let centre = self.first / self.area;
        (self.area > NEGLIGIBLE * size * size).then(|| Face {
            a,
            b,
            area: self.area as f32,
            centre: (origin + centre).as_vec3(),
            normal: self.normal.normalize().as_vec3(),
            radius: (self.second / self.area - centre.length_squared()).max(0.0).sqrt() as f32,
        })
    }
}
