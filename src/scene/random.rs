//! The seeded generator behind jitter, random rotations and turbulence.
//!
//! It is written here because a scene and its seed must give the same bodies in every release.

use glam::{Quat, Vec3, Vec4};

use crate::portable::{Dot, Unit};

/// SplitMix64 (Steele, Lea and Flood 2014).
#[derive(Clone)]
pub struct Random(u64);

impl Random {
    /// Each `stream` of a seed is an independent sequence.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self(Self(Self(seed).bits() ^ stream).bits())
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    /// Uniform in -1..1.
    pub fn signed(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 23) as f32 - 1.0
    }

    /// Normal, and within `cut` deviations, by rejection.
    pub fn normal(&mut self, cut: f32) -> f32 {
        loop {
            let value = self.signed() * cut;
            if f64::from(self.signed().abs()) < libm::exp(f64::from(-value * value) / 2.0) {
                return value;
            }
        }
    }

    /// Uniform in the cube from -1 to 1.
    pub fn in_cube(&mut self) -> Vec3 {
        Vec3::new(self.signed(), self.signed(), self.signed())
    }

    /// Uniform over all rotations, by rejection, which needs no platform's `sin`.
    pub fn rotation(&mut self) -> Quat {
        loop {
            let point = Vec4::from((self.in_cube(), self.signed()));
            if (0.01..=1.0).contains(&point.portable_dot(point)) {
                return Quat::from_vec4(point).unit();
            }
        }
    }
}
