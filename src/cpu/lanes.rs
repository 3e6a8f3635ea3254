//! Eight numbers or vectors at once, in whatever vector instructions the machine has.
//!
//! Each lane gets the bits that it would get alone: nothing here fuses a multiply with an add, or estimates. Code on
//! lanes must be inlined all the way up to `in_lanes!`, so it is in `#[inline(always)]` functions and not in closures.

use std::ops::{Add, Mul, Sub};

pub use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8, u32x8};
use glam::Vec3;

pub const LANES: usize = 8;

pub type Reals<S> = f32x8<S>;
pub type Ints<S> = i32x8<S>;
pub type Words<S> = u32x8<S>;
pub type Flags<S> = mask32x8<S>;

/// Runs an expression, and all that is inlined into it, with the best instructions of this machine.
macro_rules! in_lanes {
    ($simd:ident => $work:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $work)
    };
}
pub(crate) use in_lanes;

/// Turns a row of four numbers for each lane into its four columns.
#[inline(always)]
pub fn into_columns<S: Simd>(simd: S, rows: [[f32; 4]; LANES]) -> [Reals<S>; 4] {
    let [a, b, c, d]: [[f32; LANES]; 4] = bytemuck::cast(rows);
    let low = Reals::load_array(simd, a).deinterleave(b);
    let high = Reals::load_array(simd, c).deinterleave(d);
    let ((x, z), (y, w)) = (low.0.deinterleave(high.0), low.1.deinterleave(high.1));
    [x, y, z, w]
}

/// The inverse of `into_columns`.
#[inline(always)]
pub fn into_rows<S: Simd>([x, y, z, w]: [Reals<S>; 4]) -> [[f32; 4]; LANES] {
    let (even, odd) = (x.interleave(z), y.interleave(w));
    let (low, high) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
    bytemuck::cast([*low.0, *low.1, *high.0, *high.1])
}

/// Uniform in 0..1, from `math::hash` of each seed.
#[inline(always)]
pub fn chances<S: Simd>(seeds: Words<S>) -> Reals<S> {
    let mixed = (seeds ^ seeds >> 16) * 0x7feb_352d;
    let mixed = (mixed ^ mixed >> 15) * 0x846c_a68b;
    ((mixed ^ mixed >> 16) >> 8_u32).cast_signed().to_float::<Reals<S>>() * (1.0 / 16_777_216.0)
}

#[derive(Clone, Copy)]
pub struct Vectors<S: Simd> {
    pub x: Reals<S>,
    pub y: Reals<S>,
    pub z: Reals<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, vector: Vec3) -> Self {
        Self { x: Reals::splat(simd, vector.x), y: Reals::splat(simd, vector.y), z: Reals::splat(simd, vector.z) }
    }

    /// The first three columns, and the last.
    #[inline(always)]
    pub fn split([x, y, z, w]: [Reals<S>; 4]) -> (Self, Reals<S>) {
        (Self { x, y, z }, w)
    }

    #[inline(always)]
    pub fn extend(self, w: Reals<S>) -> [Reals<S>; 4] {
        [self.x, self.y, self.z, w]
    }

    #[inline(always)]
    pub fn select(flags: Flags<S>, yes: Self, no: Self) -> Self {
        Self { x: flags.select(yes.x, no.x), y: flags.select(yes.y, no.y), z: flags.select(yes.z, no.z) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Reals<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub fn length(self) -> Reals<S> {
        self.dot(self).sqrt()
    }

    /// Of unit length, or else along x.
    #[inline(always)]
    pub fn unit(self) -> Self {
        let length = self.length();
        Self::select(length.simd_gt(1e-18), self * (1.0 / length), Self::splat(self.x.simd, Vec3::X))
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Mul<Reals<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: Reals<S>) -> Self {
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}
