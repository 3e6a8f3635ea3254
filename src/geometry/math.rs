//! Small pieces of mathematics that collision and dynamics share.

use glam::{Mat3, Quat, Vec3, Vec3A};

use crate::{layout::NEAR_INFINITY, portable::Cross};

/// Whether no component is `NEAR_INFINITY` or NaN.
#[inline]
pub fn is_finite(vector: impl Into<Vec3A>) -> bool {
    vector.into().abs().cmplt(Vec3A::splat(NEAR_INFINITY)).all()
}

/// A symmetric matrix from its xx, yy, zz and its xy, xz, yz.
#[inline]
pub fn symmetric(d: Vec3, p: Vec3) -> Mat3 {
    Mat3::from_cols(Vec3::new(d.x, p.x, p.y), Vec3::new(p.x, d.y, p.z), Vec3::new(p.y, p.z, d.z))
}

/// How far a rotation moves the end of `arm`. It loses nothing to rounding when the rotation is small.
#[inline]
pub fn chord<V: Into<Vec3A> + From<Vec3A>>(turn: Quat, arm: V) -> V {
    let (axis, arm) = (Vec3A::from_vec4(turn.into()), arm.into());
    (2.0 * axis.portable_cross(axis.portable_cross(arm) + turn.w * arm)).into()
}

/// 1 for each axis whose bit, of the low three, is clear.
#[inline]
pub fn free_axes(locks: u32) -> Vec3 {
    if locks & 7 == 0 {
        return Vec3::ONE;
    }
    Vec3::new((!locks & 1) as f32, (!locks >> 1 & 1) as f32, (!locks >> 2 & 1) as f32)
}

/// Two unit vectors whose cross product is `n` (Duff et al. 2017).
#[inline]
pub fn tangents(n: Vec3) -> (Vec3, Vec3) {
    let sign = if n.z >= 0.0 { 1.0 } else { -1.0 };
    let a = -1.0 / (sign + n.z);
    let b = n.x * n.y * a;
    (Vec3::new(1.0 + sign * n.x * n.x * a, sign * b, -sign * n.x), Vec3::new(b, sign + n.y * n.y * a, -n.y))
}

/// As `tangents`, for vectors that are kept in SIMD registers.
#[inline]
pub fn wide_tangents(n: Vec3A) -> (Vec3A, Vec3A) {
    let (first, second) = tangents(n.into());
    (first.into(), second.into())
}

/// ∫ exp(-rate × t) dt over `time`: the speed that a unit acceleration gives against drag.
pub fn gain_under_drag(rate: f32, time: f32) -> f32 {
    if rate * time > 1e-6 { -libm::expm1f(-rate * time) / rate } else { time }
}

pub fn hash(value: u32) -> u32 {
    let mixed = (value ^ value >> 16).wrapping_mul(0x7feb_352d);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x846c_a68b);
    mixed ^ mixed >> 16
}

/// The closest points of the segments from `p` along `d` and from `q` along `e`; either may be a point.
pub fn closest_points(p: Vec3, d: Vec3, q: Vec3, e: Vec3) -> (Vec3, Vec3) {
    let ratio = |top: f32, bottom: f32| if bottom > 0.0 { (top / bottom).clamp(0.0, 1.0) } else { 0.0 };
    let (gap, across) = (q - p, d.cross(e));
    let (dd, ee, skew) = (d.length_squared(), e.length_squared(), across.length_squared());
    let s = if skew > 1e-8 * dd * ee { ratio(gap.cross(e).dot(across), skew) } else { 0.5 };
    let on_second = q + e * ratio((d * s - gap).dot(e), ee);
    (p + d * ratio((on_second - p).dot(d), dd), on_second)
}
