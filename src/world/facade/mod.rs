//! The methods of `World`, by topic. They hand work to its parts, and put in order what needs several of them.

mod bodies;
mod building;
mod characters;
mod crowd;
mod destruction;
mod due;
mod edits;
mod embedding;
mod events;
mod gauges;
mod joints;
mod particles;
mod prediction;
mod queries;
mod reading;
mod redefining;
pub mod rewinding;
mod sending;
mod stepping;
mod terrain;
mod threads;
#[cfg(feature = "render")]
pub mod viewing;
mod watching;
mod zones;
