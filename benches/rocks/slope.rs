//! What the benchmark and its peer share. Lengths are in metres.

use serde::{Deserialize, Serialize};

/// Cells of 1 m along each side.
pub const SIDE: usize = 2048;
pub const FRICTION: f32 = 0.7;
pub const RESTITUTION: f32 = 0.3;

/// Rough ground that falls toward +x, at 42° at first, and is level from 400 m on.
pub fn height(x: usize, z: usize) -> f32 {
    let (x, z) = (x as f32, z as f32);
    let gullies = 4.0 * (z / 23.0 + (x / 70.0).sin()).sin();
    180.0 * (1.0 - x / 400.0).max(0.0).powi(2) + gullies + 0.15 * (x / 1.1).sin() * (z / 1.3).cos()
}

/// Equal rocks that ignore each other, at 60 Hz.
#[derive(Serialize, Deserialize)]
pub struct Slope {
    pub corners: Vec<[f32; 3]>,
    /// The position and rotation of each at the start.
    pub rocks: Vec<([f32; 3], [f32; 4])>,
    pub steps: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Descent {
    pub engine: String,
    /// The mean of all steps.
    pub ms_per_step: f64,
    /// Where each centre ended.
    pub ends: Vec<[f32; 3]>,
    pub awake: usize,
}
