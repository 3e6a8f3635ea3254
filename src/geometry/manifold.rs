//! What follows from a manifold's points and impulses.

use glam::{Vec3, Vec4};

use super::math::tangents;
use crate::{layout::*, portable::Dot};

impl Manifold {
    /// What the bodies' motions do to it, to first order: how far its centre on `a` moves against that on `b`, how far
    /// each point opens, and how far the surfaces slip and twist.
    #[inline]
    pub fn moved_by(&self, a: &BodyMotion, b: &BodyMotion) -> (Vec3, Vec4, Vec3) {
        let shift = a.shift + a.delta_rotation.cross(self.anchor_a) - b.shift - b.delta_rotation.cross(self.anchor_b);
        let (turn, (first, second)) = (a.delta_rotation - b.delta_rotation, tangents(self.normal));
        let opened = self.normal.dot(shift) - self.u * second.dot(turn) + self.v * first.dot(turn);
        (shift, opened, Vec3::new(first.dot(shift), second.dot(shift), self.normal.dot(turn)))
    }

    /// The impulse that it gives `a` in each substep, and that impulse's moment about each body's centre.
    pub fn carried_impulse(&self) -> (Vec3, [Vec3; 2]) {
        let ((first, second), friction) = (tangents(self.normal), self.friction_impulse);
        let impulse = self.normal * self.impulses.element_sum() + first * friction.x + second * friction.y;
        let tilt = first * self.impulses.portable_dot(self.v) - second * self.impulses.portable_dot(self.u);
        let torque = tilt + self.normal * friction.z + self.rolling_impulse;
        (impulse, [self.anchor_a, self.anchor_b].map(|anchor| anchor.cross(impulse) + torque))
    }
}
