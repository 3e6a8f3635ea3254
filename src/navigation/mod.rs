//! How a crowd finds its way, which is worked out on the host: where it can stand, what each place costs, and the
//! flow field to each set of goals. Points are in x and z from the world's origin, unless they are said to be of the plan.

pub mod floor;
pub mod goals;
pub mod ground;
pub mod march;
pub mod placing;
mod quadtree;
pub mod survey;
pub mod traffic;

use glam::{DVec2, DVec3, Vec2};
pub use quadtree::{Roots, Square};

/// Metres: a floor belongs to a storey if it lies this near its elevation.
pub const STOREY_REACH: f32 = 1.5;

pub fn from_plan(plan: DVec2, origin: DVec3) -> Vec2 {
    DVec2::new(plan.x - origin.x, -plan.y - origin.z).as_vec2()
}

pub fn in_plan(point: Vec2, origin: DVec3) -> DVec2 {
    DVec2::new(origin.x + f64::from(point.x), -origin.z - f64::from(point.y))
}
