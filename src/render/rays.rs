//! The beams of a scene's sensors.

use super::{Camera, Sketch};
use crate::{Result, World};

const HIT: [f32; 3] = [1.0, 0.2, 0.15];
const MISS: [f32; 3] = [0.2, 0.9, 0.3];
/// In view distances: how far an endless beam is drawn, and the length of a hit's normal.
const ENDLESS: f32 = 20.0;
const NORMAL: f32 = 0.04;

/// If there are any, this waits for the GPU to cast them.
pub async fn beams(world: &mut World, camera: &Camera) -> Result<Sketch> {
    let (sensors, mut sketch) = (world.sensors(), Sketch::new());
    if sensors.is_empty() {
        return Ok(sketch);
    }
    for (sensor, hits) in sensors.iter().zip(world.query_async(&sensors).await?.iter()) {
        let unhindered = (sensor.max_distance.min(ENDLESS * camera.distance), MISS);
        let (length, color) = hits.first().map_or(unhindered, |hit| (hit.distance, HIT));
        let beam = sensor.unit_direction().unwrap_or_default() * length;
        sketch.point(sensor.origin, color).line(sensor.origin, sensor.origin + beam.as_dvec3(), color);
        for hit in hits {
            sketch.ray(hit.point, hit.normal * NORMAL * camera.distance, [1.0; 3]);
        }
    }
    Ok(sketch)
}
