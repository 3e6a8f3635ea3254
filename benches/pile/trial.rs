//! What the benchmark and its peers share. Lengths are in metres.

use std::time::Instant;

use serde::{Deserialize, Serialize};

/// Equal bodies that stay awake, at 60 Hz with 4 substeps, a density of 1,000 kg/m³ and a friction of 0.5.
#[derive(Serialize, Deserialize)]
pub struct Pile {
    /// A point on each plane, and its normal.
    pub planes: Vec<[[f32; 3]; 2]>,
    pub shape: Solid,
    pub bodies: Vec<Start>,
    pub paddle: Option<Paddle>,
    pub warmup: usize,
    pub steps: usize,
    pub threads: usize,
}

#[derive(Serialize, Deserialize)]
pub enum Solid {
    Cube { edge: f32 },
    Ball { radius: f32 },
    Hull { corners: Vec<[f32; 3]> },
}

#[derive(Serialize, Deserialize)]
pub struct Start {
    pub position: [f32; 3],
    pub rotation: [f32; 4],
    pub velocity: [f32; 3],
}

/// A kinematic box that stands on the origin and turns about y.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Paddle {
    pub size: [f32; 3],
    /// In rad/s.
    pub spin: f32,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub engine: String,
    pub ms_per_step: f64,
    /// The 99th percentile, over the contacts that pushed or overlapped.
    pub overlap: f32,
    /// The height of the highest centre at the end.
    pub top: f32,
}

impl Pile {
    /// The median milliseconds of a step after the warm-up.
    pub fn time<E>(&self, mut step: impl FnMut() -> Result<(), E>) -> Result<f64, E> {
        let mut timed = |_| {
            let start = Instant::now();
            step().map(|()| start.elapsed())
        };
        let mut times =
            (0..self.warmup + self.steps).map(&mut timed).collect::<Result<Vec<_>, _>>()?.split_off(self.warmup);
        times.sort();
        Ok(times[times.len() / 2].as_secs_f64() * 1e3)
    }
}
