//! Where moving bodies will fly.

use super::{Sketch, insight::Typical};
use crate::{Result, World};

const PATH: [f32; 3] = [1.0, 0.85, 0.2];
/// The most bodies that get a path, since each is simulated on the host.
const BODIES: usize = 24;
/// How far ahead a path goes: these seconds, or these steps if they are fewer.
const SECONDS: f64 = 3.0;
const STEPS: f64 = 400.0;
/// Bodies slower than this share of the typical top speed get none.
const SLOWEST: f32 = 0.05;

/// This reads the poses back.
pub async fn paths(world: &mut World, typical: Typical) -> Result<Sketch> {
    let mut moving = world.faster_than(SLOWEST * typical.top_speed()).await?;
    // A fixed shuffle, so that the same bodies are chosen from frame to frame, and from all over the scene.
    moving.sort_unstable_by_key(|id| id.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let (mut sketch, seconds) = (Sketch::new(), SECONDS.min(STEPS / world.settings().rate));
    for id in moving.into_iter().take(BODIES) {
        let flight = world.predict_async(id, seconds).await?;
        sketch.path(flight.path.iter().map(|waypoint| waypoint.position), PATH);
        if let Some(hit) = flight.hit {
            sketch.point(hit.point, PATH);
        }
    }
    Ok(sketch)
}
