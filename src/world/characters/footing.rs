//! What a character can stand on.

use glam::{DVec3, Vec3};

use super::{
    State,
    sweep::{CharacterSweep, Manifold, SLIDES, clip},
};
use crate::BodyId;

/// Ground that was found good.
#[derive(Debug, Clone, Copy)]
pub struct Footing {
    pub body: BodyId,
    /// From the world's origin. The height of a step is measured from the plane through it.
    pub point: DVec3,
    pub normal: Vec3,
    /// The normal of the contact itself, which differs on an edge.
    pub touch: Vec3,
}

/// A character's limits, about some direction that counts as up. With no gravity `up` is zero, and all is wall.
#[derive(Clone, Copy)]
pub struct Legs {
    pub up: Vec3,
    pub step_height: f32,
    /// Of the steepest slope.
    cosine: f32,
    sine: f32,
    /// The way that it is trying to go.
    pub heading: Vec3,
    /// What it stood on last; `None` in the air.
    pub footing: Option<Footing>,
}

impl Legs {
    pub fn new(state: &State, up: Vec3, heading: Vec3) -> Self {
        // A slope of just the limit is within it, and a wall is never ground.
        let (sine, cosine) = libm::sincosf((state.max_slope + 2e-3).min(1.56));
        Self { up, step_height: state.step_height, cosine, sine, heading, footing: state.footing }
    }

    pub fn can_stand_on(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.cosine
    }

    pub fn across(&self, vector: Vec3) -> Vec3 {
        vector.reject_from_normalized(self.up)
    }

    /// Metres up per metre across, for looking ahead.
    pub fn gradient(&self) -> f32 {
        (self.sine / self.cosine).min(6.0)
    }

    /// How far the highest ledge that it could step onto lies above a point.
    pub fn headroom(&self, sweep: &CharacterSweep, point: DVec3) -> f32 {
        let highest = self.step_height + 0.5 * sweep.skin();
        let Some(Footing { point: base, normal, .. }) = self.footing else {
            return highest + (sweep.heel(self.up) - point).as_vec3().dot(self.up) - sweep.capsule.radius;
        };
        let back = (base - point).as_vec3();
        let uphill = self.across(back).dot(normal) / normal.dot(self.up).max(self.cosine);
        highest + back.dot(self.up) + uphill.max(0.0)
    }
}

impl CharacterSweep<'_> {
    /// Whether it can walk up a contact as it is. A round foot meets even a ledge that is too high at a gentle angle.
    pub fn is_slope(&mut self, legs: &Legs, contact: &Manifold) -> bool {
        if !legs.can_stand_on(contact.normal) {
            return false;
        }
        if !contact.sharp || legs.footing.is_none() || legs.headroom(self, contact.point) >= 0.0 {
            return true;
        }
        let (skin, outward) = (self.skin(), legs.across(contact.normal).normalize_or_zero());
        let before = contact.point + ((2.0 * outward + legs.up) * skin).as_dvec3();
        self.around.ray(before, -legs.up, 2.0 * skin * (1.0 + legs.gradient())).is_some()
    }

    /// The footing that a contact gives, if any.
    pub fn footing(&mut self, legs: &Legs, contact: &Manifold) -> Option<Footing> {
        let Manifold { point, normal, .. } = *contact;
        let here = Footing { body: self.around.id(contact.slot), point, normal, touch: normal };
        let inward = -legs.across(normal).normalize_or_zero();
        if self.is_slope(legs, contact) {
            let skin = self.skin();
            let beyond = point + ((inward + legs.up * (1.0 + legs.gradient())) * skin).as_dvec3();
            let reach = 2.0 * skin * (1.0 + legs.gradient());
            let tread = contact.sharp.then(|| self.around.ray(beyond, -legs.up, reach)).flatten();
            let tread = tread.map(|(_, normal)| (normal * self.free).normalize_or_zero());
            return Some(Footing { normal: tread.filter(|&tread| legs.can_stand_on(tread)).unwrap_or(normal), ..here });
        }
        if normal.dot(legs.up) < 0.01 || legs.headroom(self, point) < 0.0 {
            return None;
        }
        // It rests on the edge of a step only on its way up or over something, and does not hang from a cliff.
        let below = self.capsule.radius + legs.step_height + 2.0 * self.skin();
        if legs.heading.dot(inward) <= 0.0 {
            self.around.ray(self.heel(legs.up), -legs.up, below)?;
        }
        self.tread(legs, point, inward).map(|(point, normal)| Footing { point, normal, ..here })
    }

    /// Looks beyond a steep contact for a top that is no higher than a step, and gives its point and normal.
    fn tread(&mut self, legs: &Legs, point: DVec3, inward: Vec3) -> Option<(DVec3, Vec3)> {
        let (skin, radius, height) = (self.skin(), self.capsule.radius, legs.headroom(self, point));
        let (above, far) =
            (point + (legs.up * height).as_dvec3(), (height / legs.gradient()).min(2.0 * radius) + 2.0 * skin);
        // A mesh is hollow, so a ray from behind its face would find nothing.
        let behind = above - (inward * skin).as_dvec3();
        let room = self.around.ray(behind, inward, far + skin).map_or(far, |(distance, _)| distance - 1.5 * skin);
        for distance in [skin, 0.1 * far, 0.25 * far, 0.5 * far, far].map(|distance| distance.min(room)) {
            if distance < 0.5 * skin {
                continue;
            }
            let start = above + (inward * distance).as_dvec3();
            let Some((drop, normal)) = self.around.ray(start, -legs.up, height + skin * (1.0 + legs.gradient())) else {
                // It is a rail or a ridge, which it may cross, and from which no further step is measured.
                return legs.footing.map(|footing| (footing.point, footing.normal));
            };
            let normal = (normal * self.free).normalize_or_zero();
            if drop >= 0.0 && legs.can_stand_on(normal) {
                return Some((start - (legs.up * drop).as_dvec3(), normal));
            }
        }
        None
    }

    /// Goes down by up to `drop`, until it stands. It slides down what is too steep, by `slip` at most.
    pub fn descend(&mut self, legs: &Legs, mut drop: f32, slip: f32) -> Option<Footing> {
        let (mut steep, mut way) = (Vec::new(), -legs.up);
        while steep.len() < SLIDES {
            let contact = self.advance(way * drop)?;
            if let Some(footing) = self.footing(legs, &contact) {
                return Some(footing);
            }
            steep.push(contact.normal);
            way = clip(-legs.up, &steep);
            // Steep faces that meet in a gentle crease hold it between them.
            let within_reach = legs.footing.is_none() || legs.headroom(self, contact.point) >= 0.0;
            if steep.len() > 1 && way.length() <= legs.sine && within_reach {
                let (body, normal) = (self.around.id(contact.slot), (legs.up + way).normalize_or(legs.up));
                return Some(Footing { body, point: contact.point, normal, touch: normal });
            }
            drop = (drop * (1.0 - contact.share)).min(slip);
        }
        None
    }
}
