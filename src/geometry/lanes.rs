//! Eight numbers or vectors at once, in whatever vector instructions the machine has.
//!
//! Each lane gets the bits that it would get alone: nothing here fuses a multiply with an add, or estimates. Code on
//! lanes must be inlined all the way up to `in_lanes!`, so it is in `#[inline(always)]` functions and not in closures.

use std::ops::{Add, Mul, Neg, Sub};

use bytemuck::Pod;
pub use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, i32x8, mask32x8, u32x8};
use glam::{Mat3, Vec3};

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

/// An array of a formula's value in each lane.
macro_rules! each_lane {
    ($lane:ident => $value:expr) => {
        each_lane!($lane in 0 1 2 3 4 5 6 7 => $value)
    };
    ($lane:ident in $($index:literal)* => $value:expr) => {
        [$({ let $lane: usize = $index; $value },)*]
    };
}
pub(crate) use each_lane;

/// Turns a row of four numbers for each lane into its four columns.
#[inline(always)]
pub fn into_columns<S: Simd>(simd: S, rows: [[f32; 4]; LANES]) -> [Reals<S>; 4] {
    let rows = each_lane!(lane => f32x4::load_array(simd, rows[lane]));
    let low = rows[0].combine(rows[1]).deinterleave(rows[2].combine(rows[3]));
    let high = rows[4].combine(rows[5]).deinterleave(rows[6].combine(rows[7]));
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

/// The columns of the four numbers that start `offset` bytes into each record.
#[inline(always)]
pub fn read_columns<S: Simd, T: Pod>(simd: S, records: &[&T; LANES], offset: usize) -> [Reals<S>; 4] {
    into_columns(
        simd,
        each_lane!(lane => bytemuck::pod_read_unaligned(&bytemuck::bytes_of(records[lane])[offset..offset + 16])),
    )
}

/// The lanes that are set, from the lowest.
#[inline(always)]
pub fn set_lanes<S: Simd>(flags: Flags<S>) -> impl Iterator<Item = usize> {
    let mut bits = flags.to_bitmask();
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// The machines' own maximum and minimum differ in what they make of NaN, and of zeros of two signs. These do not.
pub trait Bounded<S: Simd> {
    fn at_least(self, bound: impl SimdInto<Reals<S>, S>) -> Self;
    fn at_most(self, bound: impl SimdInto<Reals<S>, S>) -> Self;
}

impl<S: Simd> Bounded<S> for Reals<S> {
    #[inline(always)]
    fn at_least(self, bound: impl SimdInto<Self, S>) -> Self {
        let bound = bound.simd_into(self.simd);
        self.simd_gt(bound).select(self, bound)
    }

    #[inline(always)]
    fn at_most(self, bound: impl SimdInto<Self, S>) -> Self {
        let bound = bound.simd_into(self.simd);
        self.simd_lt(bound).select(self, bound)
    }
}

/// 1 / `value`, or zero for an axis along which nothing can move.
#[inline(always)]
pub fn reciprocals<S: Simd>(value: Reals<S>) -> Reals<S> {
    value.simd_gt(1e-30).select(1.0 / value, Reals::splat(value.simd, 0.0))
}

/// The factor that shortens a vector of this squared length to `limit`, if it is longer.
#[inline(always)]
pub fn shortening<S: Simd>(square: Reals<S>, limit: Reals<S>) -> Reals<S> {
    square.simd_gt(limit * limit).select(limit / square.sqrt(), Reals::splat(limit.simd, 1.0))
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

    #[inline(always)]
    pub fn new(x: Reals<S>, y: Reals<S>, z: Reals<S>) -> Self {
        Self { x, y, z }
    }

    /// One lane's.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    /// One lane's, in every lane.
    #[inline(always)]
    pub fn spread(&self, lane: usize) -> Self {
        Self::splat(self.x.simd, self.lane(lane))
    }

    /// The matrix times each.
    #[inline(always)]
    pub fn mapped(self, Mat3 { x_axis: x, y_axis: y, z_axis: z }: Mat3) -> Self {
        Self {
            x: self.x * x.x + self.y * y.x + self.z * z.x,
            y: self.x * x.y + self.y * y.y + self.z * z.y,
            z: self.x * x.z + self.y * y.z + self.z * z.z,
        }
    }

    /// None may be zero.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * (1.0 / self.length())
    }

    /// Axis by axis.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self { x: self.x * other.x, y: self.y * other.y, z: self.z * other.z }
    }

    /// As `math::tangents`.
    #[inline(always)]
    pub fn tangents(self) -> (Self, Self) {
        let (Self { x, y, z }, one) = (self, Reals::splat(self.x.simd, 1.0));
        let sign = z.simd_ge(0.0).select(one, -one);
        let a = -1.0 / (sign + z);
        let b = x * y * a;
        (Self::new(1.0 + sign * x * x * a, sign * b, -sign * x), Self::new(b, sign + y * y * a, -y))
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

impl<S: Simd> Neg for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

/// Symmetric 3 × 3 matrices.
#[derive(Clone, Copy)]
pub struct Symmetric<S: Simd> {
    pub diagonal: Vectors<S>,
    /// xy, xz and yz.
    pub products: Vectors<S>,
}

impl<S: Simd> Add for Symmetric<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { diagonal: self.diagonal + other.diagonal, products: self.products + other.products }
    }
}

impl<S: Simd> Mul<Vectors<S>> for Symmetric<S> {
    type Output = Vectors<S>;

    #[inline(always)]
    fn mul(self, vector: Vectors<S>) -> Vectors<S> {
        let Self { diagonal: d, products: p } = self;
        let rows = [Vectors::new(d.x, p.x, p.y), Vectors::new(p.x, d.y, p.z), Vectors::new(p.y, p.z, d.z)];
        Vectors::new(rows[0].dot(vector), rows[1].dot(vector), rows[2].dot(vector))
    }
}
