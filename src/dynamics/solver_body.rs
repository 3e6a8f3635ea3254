//! A body as the solver sees it, and the parts of a substep that it does alone.

use glam::Vec3;

use super::motion;
use crate::{
    geometry::math::{free_axes, is_finite},
    layout::*,
};

/// The fields are as in the GPU's `SolverVelocity`, `SolverPose` and `FreeVelocity`.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct SolverBody {
    pub linear: Vec3,
    pub inverse_mass: f32,
    pub angular: Vec3,
    pub flags: u32,
    pub shift: Vec3,
    pub delta_rotation: Vec3,
    pub inverse_diagonal: Vec3,
    pub inverse_products: Vec3,
    /// How many contacts with no colour share its mass.
    pub shares: f32,
    pub max_speed: f32,
    pub free_linear: Vec3,
    pub free_angular: Vec3,
}

impl SolverBody {
    #[inline]
    pub fn new(body: &Body, motion: &BodyMotion, marks: &Marks, load: &Load, params: &Params) -> Self {
        let (linear, angular) = (motion::start_velocity(body, motion, params), motion::start_spin(body, motion));
        let moving = Self { linear, angular, flags: body.flags & (LOCKS | MOVING), ..Self::default() };
        if body.is(KINEMATIC) {
            return moving;
        }
        if !motion::is_active(body, marks) {
            return Self::default();
        }
        if body.is(NON_FINITE) || !is_finite(load.kick) || !is_finite(load.angular_kick) {
            return Self { flags: NON_FINITE, ..Self::default() };
        }
        let inverse = motion::inverse_inertia(body);
        Self {
            inverse_mass: 1.0 / body.mass,
            inverse_diagonal: Vec3::new(inverse.x_axis.x, inverse.y_axis.y, inverse.z_axis.z),
            inverse_products: Vec3::new(inverse.x_axis.y, inverse.x_axis.z, inverse.y_axis.z),
            shares: marks.overflow_contacts as f32,
            max_speed: body.max_speed,
            free_linear: linear,
            free_angular: angular,
            ..moving
        }
    }

    /// Applies a substep's load, and again whatever the contacts applied in the last substep.
    #[inline]
    pub fn kick(&mut self, load: &Load) {
        if self.flags & DYNAMIC == 0 {
            return;
        }
        let (held_linear, held_angular) = (self.linear - self.free_linear, self.angular - self.free_angular);
        self.free_linear =
            (self.linear * load.decay + load.kick * free_axes(self.flags)).clamp_length_max(self.max_speed);
        self.free_angular = self.angular * load.angular_decay + load.angular_kick;
        (self.linear, self.angular) = (self.free_linear + held_linear, self.free_angular + held_angular);
    }

    #[inline]
    pub fn drift(&mut self, h: f32) {
        self.shift += self.linear * h;
        self.delta_rotation += self.angular * h;
    }

    #[inline]
    pub fn motion(&self) -> BodyMotion {
        let Self { linear, angular, shift, delta_rotation, flags, .. } = *self;
        BodyMotion { linear, angular, shift, delta_rotation, flags, ..BodyMotion::default() }
    }
}
