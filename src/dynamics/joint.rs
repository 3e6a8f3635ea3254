//! What both of the joints' solvers share. `frame` is a joint's axes on `b`, and `gap` goes from `b`'s anchor to `a`'s.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Quat, Vec2, Vec3};

use crate::layout::*;

impl Joint {
    /// The direction along which a distance joint, or a broken bond, acts.
    pub fn line(&self, frame: Mat3, gap: Vec3) -> Vec3 {
        if self.kind == JOINT_DISTANCE { gap.normalize_or(Vec3::Y) } else { frame.z_axis }
    }

    /// The impulse at the anchors, and the angular impulse beside it.
    pub fn total(&self, frame: Mat3, gap: Vec3) -> (Vec3, Vec3) {
        let Self { impulse, moment, motor_impulse, limit_impulse, .. } = *self;
        match self.kind {
            JOINT_HINGE => (impulse, frame * (moment + Vec3::Z * (motor_impulse + limit_impulse))),
            _ => (impulse + self.line(frame, gap) * limit_impulse, frame * moment),
        }
    }

    /// The sizes of those two.
    pub fn load(&self) -> Vec2 {
        let (impulse, moment) = self.total(Mat3::IDENTITY, Vec3::Y);
        Vec2::new(impulse.length(), moment.length())
    }

    /// Within half a turn of the middle of its limits. `twist` is `a`'s axes in `b`'s.
    pub fn hinge_angle(&self, twist: Quat) -> f32 {
        let middle = (self.low + self.high) / 2.0;
        middle + (2.0 * twist.z.atan2(twist.w) - middle + PI).rem_euclid(TAU) - PI
    }

    /// Its load over its strength, with substeps of `h` seconds.
    pub fn overload(&self, frame: Mat3, gap: Vec3, h: f32) -> f32 {
        let (impulse, moment) = self.total(frame, gap);
        let over = |load: f32, strength: f32| load / (strength * h).max(1e-20);
        if self.kind != JOINT_BOND {
            return over(impulse.length(), self.max_force).max(over(moment.length(), self.max_torque));
        }
        // Stress times area, at the rim of a disc: M / W with W = A r / 4 in bending, and A r / 2 in torsion.
        let (force, torque) = (frame.transpose() * impulse, self.moment / self.bond_radius);
        let tension = 4.0 * torque.truncate().length() - force.z;
        let shear = force.truncate().length() + 2.0 * torque.z.abs() - BOND_FRICTION * force.z.max(0.0);
        over(tension.max(shear), self.max_force)
    }

    pub fn set_broken(&mut self) {
        self.flags |= JOINT_BROKEN;
        (self.impulse, self.moment, self.motor_impulse, self.limit_impulse) = Default::default();
    }
}

/// The least speed away from a limit that has `room` left: it may be reached in a substep of `h` seconds, and once it
/// is passed, `rate` times the excess brings it back.
pub fn least_speed(room: f32, rate: f32, h: f32) -> f32 {
    if room > 0.0 { -room / h } else { (-room * rate).min(MAX_JOINT_SPEED) }
}

/// A symmetric matrix, inverted one row after another. A row that locks or earlier rows leave no motion is skipped.
pub struct Rows {
    /// What a unit impulse on each row comes to, once the earlier rows have answered it.
    pub columns: Mat3,
    pub masses: Vec3,
}

impl Rows {
    /// A pivot that is not above its `floor` is taken for rounding.
    #[inline]
    pub fn new(matrix: Mat3, floor: Vec3) -> Self {
        Self::softened(matrix, floor, 0.0).0
    }

    /// As `new`, but each pivot is first raised to `least`. Also returns what that adds to the matrix's diagonal.
    #[inline]
    pub fn softened(matrix: Mat3, floor: Vec3, least: f32) -> (Self, Vec3) {
        let raise = |pivot: f32, floor: f32| {
            // Far below zero, it is all rounding, and says nothing of what holds the row.
            let mass = if pivot.max(least) > floor.max(1e-30) && pivot > -floor { 1.0 / pivot.max(least) } else { 0.0 };
            (mass, (least - pivot.max(0.0)).max(0.0))
        };
        // Each pivot is a quadratic form, in which the errors of its column count only to second order.
        let (first, give_x) = raise(matrix.x_axis.x, floor.x);
        let y = Vec3::new(-matrix.x_axis.y * first, 1.0, 0.0);
        let (second, give_y) = raise(y.dot(matrix * y) + y.x * y.x * give_x, floor.y);
        let z = Vec3::new(-matrix.x_axis.z * first, 0.0, 1.0) - y * ((matrix * y).z * second);
        let (third, give_z) = raise(z.dot(matrix * z) + z.x * z.x * give_x + z.y * z.y * give_y, floor.z);
        let rows = Self { columns: Mat3::from_cols(Vec3::X, y, z), masses: Vec3::new(first, second, third) };
        (rows, Vec3::new(give_x, give_y, give_z))
    }

    pub fn inverse(&self) -> Mat3 {
        self.columns * Mat3::from_diagonal(self.masses) * self.columns.transpose()
    }
}
