//! A body in steady motion, as characters and predictions see it. Places are from the world's origin.

use glam::{DQuat, DVec3, Vec3};

use crate::{
    geometry::{collide::Piece, parts},
    layout::*,
    portable::{Unit, precise_rotation_by},
};

#[derive(Clone, Copy)]
pub struct Solid {
    pub slot: u32,
    /// Its `tile` and `offset` are not kept up.
    pub body: Body,
    pub centre: DVec3,
    pub velocity: Vec3,
    pub spin: Vec3,
}

pub fn centre_of(body: &Body) -> DVec3 {
    body.tile.as_dvec3() + body.offset.as_dvec3()
}

impl Solid {
    pub fn still(slot: u32, body: &Body) -> Self {
        Self { slot, body: *body, centre: centre_of(body), velocity: Vec3::ZERO, spin: Vec3::ZERO }
    }

    pub fn moves(&self) -> bool {
        self.velocity != Vec3::ZERO || self.spin != Vec3::ZERO
    }

    fn turn_in(&self, seconds: f64) -> DQuat {
        precise_rotation_by(self.spin.as_dvec3() * seconds)
    }

    pub fn after(mut self, seconds: f64) -> Self {
        self.centre += self.velocity.as_dvec3() * seconds;
        if self.spin != Vec3::ZERO {
            self.body.rotation = (self.turn_in(seconds).as_quat() * self.body.rotation).unit();
        }
        self
    }

    /// How far it takes a point that is fixed to it.
    pub fn carries(&self, point: DVec3, seconds: f64) -> Vec3 {
        let arm = point - self.centre;
        (self.velocity.as_dvec3() * seconds + (self.turn_in(seconds) * arm - arm)).as_vec3()
    }

    /// How fast it takes something that stands on it at this normal, over some seconds.
    pub fn ground_velocity(&self, point: DVec3, normal: Vec3, seconds: f64) -> Vec3 {
        self.carries(point, seconds) / seconds as f32 + self.body.surface_velocity().reject_from_normalized(normal)
    }

    /// Its convex pieces that may reach within ±`half` of `anchor`, with `anchor` as their origin.
    pub fn pieces<'a>(
        &self,
        geometry: &'a Geometry,
        anchor: DVec3,
        half: Vec3,
    ) -> impl Iterator<Item = Piece<'a>> + use<'a> {
        let (body, place) = (self.body, self.centre - anchor);
        let (middle, half) = (-place.as_vec3(), half + 4.0 * ROUNDING * place.length() as f32);
        let near = body.kind == PLANE || (middle.abs() - half).max_element() <= body.outer;
        let whole = (near && !parts::has_parts(&body)).then_some(0);
        parts::near(geometry, &body, [middle - half, middle + half], None).chain(whole).map(move |part| {
            // Summed in f64, so that what lies far from its body's centre does not shake as the anchor moves.
            let mut piece = Piece::new(geometry, &body, part, Vec3::ZERO);
            let (position, normal) = (place + piece.position.as_dvec3(), piece.map.y_axis.as_dvec3().normalize());
            piece.position =
                if body.kind == PLANE { position.project_onto_normalized(normal) } else { position }.as_vec3();
            piece
        })
    }
}
