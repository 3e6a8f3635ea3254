//! Results in a form that does not depend on the order of atomics or on units.

use std::{collections::BTreeMap, fmt};

use bytemuck::Pod;
use glam::Vec3;

use crate::layout::wgsl;

/// What a result is of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    /// By slot.
    Body(u32),
    /// As `Pair::key` gives it.
    Pair((u32, u32, u32, u32)),
    /// Its owner's slot, and its index.
    Joint(u32, u32),
    /// Its family and serial, since its index is free.
    Particle(u32, u32),
    /// Its kind, and its pair.
    Event(u32, (u32, u32, u32, u32)),
    Hit {
        slot: u32,
        part: u32,
        probe: u32,
    },
}

pub type Digest = BTreeMap<Key, Item>;

/// Whole numbers that must match, and reals divided by their scale.
#[derive(Default)]
pub struct Item {
    exact: Vec<u32>,
    reals: Vec<f32>,
}

impl Item {
    pub fn exact<const N: usize>(values: [u32; N]) -> Self {
        Self::default().and(values)
    }

    pub fn and<const N: usize>(mut self, values: [u32; N]) -> Self {
        self.exact.extend(values);
        self
    }

    /// Adds values in units of `scale`. Past that, their own length is the scale, and only its logarithm is kept.
    pub fn with(mut self, values: impl AsRef<[f32]>, scale: f32) -> Self {
        let (values, scale) = (values.as_ref().iter().map(|&value| f64::from(value)), f64::from(scale));
        let length = values.clone().map(|value| value * value).sum::<f64>().sqrt();
        let factor = if length > scale { (1.0 + (length / scale).ln()) / length } else { 1.0 / scale };
        self.reals.extend(values.map(|value| if value == 0.0 { 0.0 } else { (value * factor) as f32 }));
        self
    }

    pub fn vector(self, vector: Vec3, scale: f32) -> Self {
        self.with(vector.to_array(), scale)
    }

    /// Adds a vector whose own length says nothing of its scale.
    pub fn linear(mut self, vector: Vec3, scale: f32) -> Self {
        self.reals.extend((vector / scale).to_array());
        self
    }

    /// Adds every field of the shared record of this name, with a scale of 1.
    pub fn record<T: Pod>(self, name: &str, record: &T) -> Self {
        let floats = wgsl::record(name).float_words().fold(0_u128, |bits, word| bits | 1 << word);
        let words = bytemuck::cast_slice::<T, u32>(std::slice::from_ref(record)).iter().enumerate();
        words.fold(self, |item, (at, &word)| match floats >> at & 1 {
            0 => item.and([word]),
            _ => item.with([f32::from_bits(word)], 1.0),
        })
    }

    pub fn is_finite(&self) -> bool {
        self.reals.iter().all(|real| real.is_finite())
    }

    /// At most 1, which is also the error of a missing item, a wrong whole number, or a real that only one of the
    /// two has lost to overflow.
    pub fn error(first: Option<&Self>, second: Option<&Self>) -> f32 {
        let apart = |(a, b): (&f32, &f32)| if a.is_finite() || b.is_finite() { (a - b).abs().min(1.0) } else { 0.0 };
        match (first, second) {
            (Some(a), Some(b)) if a.exact == b.exact && a.reals.len() == b.reals.len() => {
                a.reals.iter().zip(&b.reals).map(apart).fold(0.0, f32::max)
            }
            (None, None) => 0.0,
            _ => 1.0,
        }
    }

    /// Whether rounding explains how the GPU's item differs from the CPU's, given the CPU's with its inputs nudged.
    /// The nudge must change one of the whole numbers that differ, or else move the result by a good part of the error.
    pub fn is_explained([cpu, gpu, nudged]: [Option<&Self>; 3]) -> bool {
        match (cpu, gpu, nudged) {
            (_, _, Some(nudged)) if !nudged.is_finite() => false,
            (Some(cpu), Some(gpu), Some(nudged))
                if cpu.exact != gpu.exact && [gpu, nudged].iter().all(|item| item.exact.len() == cpu.exact.len()) =>
            {
                (0..cpu.exact.len()).any(|at| gpu.exact[at] != cpu.exact[at] && nudged.exact[at] != cpu.exact[at])
            }
            _ => Self::error(cpu, nudged) >= Self::error(cpu, gpu) / 4.0,
        }
    }
}

impl fmt::Display for Item {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:x?} {:.5?}", self.exact, self.reals)
    }
}
