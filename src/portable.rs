//! Mathematics that gives the same bits on every machine, in place of glam's where that does not.
//!
//! On Arm, and on x86 with FMA enabled, glam fuses the multiplies of a cross product, and so of `Quat * Vec3`. On Arm it
//! also sums four products in another order. Its trigonometry is the platform's. `clippy.toml` forbids the methods;
//! no lint can find the operator, so `scripts/same-bits` compares whole runs.

use std::ops::Mul;

use glam::{DQuat, DVec3, Mat3A, Quat, Vec3, Vec3A, Vec3Swizzles, Vec4};

pub trait Cubed: Copy + Mul<Output = Self> {
    /// `powi` is the platform's, and only its squares are sure to be rounded alike.
    fn cubed(self) -> Self {
        self * self * self
    }
}

impl<T: Copy + Mul<Output = T>> Cubed for T {}

pub trait Cross {
    fn portable_cross(self, other: Self) -> Self;
}

impl Cross for Vec3A {
    #[inline(always)]
    fn portable_cross(self, other: Self) -> Self {
        (self.zxy() * other - self * other.zxy()).zxy()
    }
}

pub trait Dot: Copy {
    fn portable_dot(self, other: Self) -> f32;
}

impl Dot for Vec4 {
    #[inline(always)]
    fn portable_dot(self, other: Self) -> f32 {
        (self * other).element_sum()
    }
}

impl Dot for Quat {
    #[inline(always)]
    fn portable_dot(self, other: Self) -> f32 {
        Vec4::from(self).portable_dot(other.into())
    }
}

pub trait Unit {
    /// Of length one. It must not be zero.
    fn unit(self) -> Self;
}

impl Unit for Vec3A {
    #[inline(always)]
    fn unit(self) -> Self {
        self / self.length()
    }
}

impl Unit for Quat {
    #[inline(always)]
    fn unit(self) -> Self {
        self / self.portable_dot(self).sqrt()
    }
}

pub trait Inverse {
    fn portable_inverse(&self) -> Self;
}

impl Inverse for Mat3A {
    #[inline]
    fn portable_inverse(&self) -> Self {
        let Self { x_axis: x, y_axis: y, z_axis: z } = *self;
        let cofactors = Self::from_cols(y.portable_cross(z), z.portable_cross(x), x.portable_cross(y));
        (cofactors * (1.0 / x.dot(cofactors.x_axis))).transpose()
    }
}

pub trait Rotate {
    fn rotate<V: Into<Vec3A> + From<Vec3A>>(self, vector: V) -> V;
}

impl Rotate for Quat {
    #[inline(always)]
    fn rotate<V: Into<Vec3A> + From<Vec3A>>(self, vector: V) -> V {
        let (axis, w, vector) = (Vec3A::from_vec4(self.into()), self.w, vector.into());
        let kept = vector * (w * w - axis.dot(axis)) + axis * (2.0 * vector.dot(axis));
        (kept + axis.portable_cross(vector) * (2.0 * w)).into()
    }
}

/// The rotation by `angle` about a unit axis.
#[inline]
pub fn rotation_about(axis: Vec3, angle: f32) -> Quat {
    let (sine, cosine) = libm::sincosf(angle / 2.0);
    Quat::from_vec4((axis * sine).extend(cosine))
}

/// The rotation by `turn`'s length about its direction.
#[inline]
pub fn rotation_by(turn: Vec3) -> Quat {
    let angle = turn.length();
    if angle == 0.0 { Quat::IDENTITY } else { rotation_about(turn / angle, angle) }
}

/// As `rotation_by`, in double precision.
pub fn precise_rotation_by(turn: DVec3) -> DQuat {
    let angle = turn.length();
    let (sine, cosine) = libm::sincos(angle / 2.0);
    if angle == 0.0 { DQuat::IDENTITY } else { DQuat::from_vec4((turn / angle * sine).extend(cosine)) }
}

/// The least rotation from one unit vector to another.
pub fn rotation_between(from: Vec3, to: Vec3) -> Quat {
    let across = if from.dot(to) < -1.0 + 2.0 * f32::EPSILON { from.any_orthonormal_vector() } else { from.cross(to) };
    Quat::from_vec4(across.extend((1.0 + from.dot(to)).max(0.0))).unit()
}

/// A share of the shorter way from one unit rotation to another, at a steady rate.
pub fn slerp(from: DQuat, to: DQuat, share: f64) -> DQuat {
    let turn = (if from.dot(to) < 0.0 { -to } else { to }) * from.inverse();
    let angle = 2.0 * libm::atan2(turn.xyz().length(), turn.w);
    precise_rotation_by(turn.xyz().normalize_or_zero() * (angle * share)) * from
}
