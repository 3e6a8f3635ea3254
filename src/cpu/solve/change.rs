//! What a pass over a contact or a joint does to a body.

use glam::{Vec3, Vec3A};

use crate::{dynamics::SolverBody, geometry::math::is_finite, layout::NON_FINITE};

#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// Applies the last step's impulses.
    Warm,
    Push,
    Relax,
}

/// Of one body's velocity.
#[derive(Clone, Copy, Default)]
pub struct Change {
    pub linear: Vec3A,
    pub angular: Vec3A,
    /// If it is a bounce, the seconds into the substep at which it comes.
    pub bounce: Option<f32>,
}

impl Change {
    #[inline(always)]
    pub fn apply(&self, body: &mut SolverBody, share: f32) {
        if !is_finite(self.linear.abs() + self.angular.abs()) {
            body.flags |= NON_FINITE;
            return;
        }
        let (linear, angular) = (self.linear * share, self.angular * share);
        body.linear = (body.linear.to_vec3a() + linear).into();
        body.angular = (body.angular.to_vec3a() + angular).into();
        if let Some(delay) = self.bounce {
            body.free_linear += Vec3::from(linear);
            body.free_angular += Vec3::from(angular);
            body.shift -= Vec3::from(linear * delay);
            body.delta_rotation -= Vec3::from(angular * delay);
        }
    }
}

/// 1 / `value`, or zero for an axis along which nothing can move.
pub fn reciprocal(value: f32) -> f32 {
    if value > 1e-30 { 1.0 / value } else { 0.0 }
}
