//! Bounds on input, set well above real use, so that no sum or square overflows an `f32`.

use std::ops::RangeInclusive;

/// Bodies, statics and zones in one world.
pub const BODIES: u64 = 1 << 24;
/// Particles alive at once, and about the bytes that each takes in a pile.
pub const PARTICLES: u64 = 1 << 25;
pub const PARTICLE_BYTES: u64 = 260;
/// Metres. A particle and its neighbours must lie well within the range over which positions wrap.
pub const PARTICLE_RADIUS: RangeInclusive<f64> = 1e-4..=5.0;
/// Of the largest radius to the smallest, among particles that collide with each other.
pub const RADIUS_RATIO: f32 = 20.0;
/// Things that an emitter makes in a second.
pub const EMISSION: RangeInclusive<f64> = 0.0..=1e9;
/// Steps per second.
pub const RATE: RangeInclusive<f64> = 1.0..=100_000.0;
pub const SUBSTEPS: RangeInclusive<f64> = 1.0..=256.0;
/// Seconds.
pub const TIME: RangeInclusive<f64> = 0.0..=1e9;
/// Metres from zero on each axis. Whole metres are held in an `i32`.
pub const COORDINATE: f64 = 1e8;
/// Metres: a radius or an edge.
pub const SIZE: RangeInclusive<f64> = 1e-4..=1e6;
/// m/s, rad/s or m/s² on each axis.
pub const SPEED: f64 = 1e6;
/// m/s: no body goes faster, whatever pushes it.
pub const TOP_SPEED: f32 = 1e7;
/// N or N·s on each axis.
pub const FORCE: f64 = 1e15;
/// kg.
pub const MASS: RangeInclusive<f64> = 1e-12..=1e15;
/// kg/m³.
pub const DENSITY: RangeInclusive<f64> = 1e-6..=1e9;
/// Friction and drag.
pub const COEFFICIENT: RangeInclusive<f64> = 0.0..=1e6;
/// A hull with more corners is simplified to this many.
pub const HULL_CORNERS: usize = 128;
/// Shapes in one compound.
pub const PARTS: f64 = 4095.0;
/// Joints and bonds in one world.
pub const JOINTS: u64 = (1 << 24) - 1;
/// Pairs of bodies that one `[[ignore]]` lists.
pub const IGNORED_PAIRS: u64 = 1 << 20;
/// Models in a list of them.
pub const MODELS: u32 = 1 << 22;
/// Degrees: the half-angle of a ball joint's cone. A narrower one is a hinge.
pub const SWING: RangeInclusive<f64> = 0.5..=180.0;
/// Points in one area of a floor plan, and cells in a floor.
pub const PLAN_POINTS: f64 = 1e5;
pub const PLAN_CELLS: f64 = 2e7;
/// Triangles in one mesh.
pub const TRIANGLES: usize = 1 << 24;
/// Vectors in one field.
pub const FIELD_VECTORS: u64 = 1 << 24;
/// Threads that a world starts.
pub const THREADS: usize = 1024;
/// Cells in one height field.
pub const TERRAIN_CELLS: u64 = 1 << 26;
/// Metres from zero: a height field's heights, and a release's.
pub const HEIGHT: f64 = 1e6;
