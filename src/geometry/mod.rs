//! Collision detection, bounding boxes, trees and casts. The host and the CPU backend both use them.

pub mod aabbs;
pub mod collide;
pub mod lanes;
mod manifold;
pub mod math;
pub mod parts;
pub mod probes;
pub mod surfaces;
pub mod terrain;
pub mod tree;
