//! Arrows of wind and current, and of the ways that a crowd takes.

use glam::{DVec3, IVec2, UVec3, Vec3, Vec3Swizzles};

use super::{Camera, Sketch};
use crate::{VectorField, World, Zone, layout::Chart};

const AIR: [f32; 3] = [1.0; 3];
const WATER: [f32; 3] = [0.3, 0.95, 1.0];
/// For a crowd's fields, in turn.
const WAYS: [[f32; 3]; 4] = [[1.0, 0.95, 0.3], [0.3, 1.0, 0.6], [1.0, 0.45, 0.8], [0.4, 0.7, 1.0]];
/// Arrows along the longer side of the floor that is in view.
const WAY_ARROWS: u32 = 48;
/// Arrows along the longest side of a zone.
const ARROWS: u32 = 12;
/// The most zones that get arrows.
const ZONES: usize = 64;

/// Each zone's arrows are scaled so that the longest nearly reaches the next.
pub fn arrows(world: &World, camera: &Camera) -> Sketch {
    let mut sketch = Sketch::new();
    let focus = world.origin() + camera.focus.as_dvec3();
    for (_, zone) in world.zones().filter(|(_, zone)| zone.wind.is_some() || zone.water.is_some()).take(ZONES) {
        let (gap, places) = lattice(&zone, focus, camera.distance);
        let wind = zone.wind.as_ref().map(|wind| (wind.velocity, &wind.field, AIR));
        let current = zone.water.as_ref().map(|water| (water.flow, &water.field, WATER));
        for (steady, field, color) in wind.into_iter().chain(current) {
            let velocity =
                |place: Vec3| steady + zone.rotation * field.as_ref().map_or(Vec3::ZERO, |field| sample(field, place));
            let fastest = places.iter().map(|&place| velocity(place).length()).fold(1e-6, f32::max);
            for &place in places.iter().filter(|&&place| holds(&zone, place)) {
                let arrow = velocity(place) * (0.7 * gap / fastest);
                sketch.ray(zone.position + (zone.rotation * place - arrow / 2.0).as_dvec3(), arrow, color);
            }
        }
    }
    ways(world, camera, &mut sketch);
    sketch
}

fn ways(world: &World, camera: &Camera, sketch: &mut Sketch) {
    let Some((floor, fields)) = world.flow_fields() else { return };
    let (lattice, focus) = (&floor.lattice, camera.focus.xz());
    let low = lattice.cell_at(focus - camera.distance).clamp(IVec2::ZERO, lattice.size);
    let high = lattice.cell_at(focus + camera.distance).clamp(IVec2::ZERO, lattice.size);
    let stride = ((high - low).max_element() as u32).div_ceil(WAY_ARROWS).max(1);
    // Whole strides from the corner, so that the arrows stand still while the camera pans.
    let cells = |axis: usize| (low[axis]..high[axis]).filter(move |&at| at as u32 % stride == stride / 2);
    for index in cells(1).flat_map(|row| cells(0).filter_map(move |column| lattice.index(IVec2::new(column, row)))) {
        let (centre, length) = (lattice.centre(index), 0.7 * stride as f32 * lattice.cell);
        let place = Vec3::new(centre.x, floor.heights[index] + 0.05, centre.y);
        for (field, &color) in fields.iter().zip(WAYS.iter().cycle()).filter(|(field, _)| field.reaches[index]) {
            sketch.ray(world.origin() + place.as_dvec3(), Chart::direction(field.words[index]) * length, color);
        }
    }
}

fn points(count: UVec3) -> impl Iterator<Item = UVec3> {
    (0..count.element_product()).map(move |at| UVec3::new(at % count.x, at / count.x % count.y, at / count.x / count.y))
}

/// `place` is in the zone's axes, and so is the result.
fn sample(field: &VectorField, place: Vec3) -> Vec3 {
    let (count, last) = (field.count, field.count - 1);
    let at = ((place - field.first_point()) / field.spacing).clamp(Vec3::ZERO, last.as_vec3());
    let corner = |upper: UVec3| {
        let point = (at.as_uvec3() + upper).min(last);
        let weight = (1.0 - upper.as_vec3() - at.fract()).abs().element_product();
        field.vectors[(point.x + count.x * (point.y + count.y * point.z)) as usize] * weight
    };
    points(UVec3::splat(2)).map(corner).sum()
}

/// Points over the part of a zone that is in view, in its axes, after the gap between them.
fn lattice(zone: &Zone, focus: DVec3, distance: f32) -> (f32, Vec<Vec3>) {
    let half = zone.shape.as_ref().and_then(|shape| shape.primitive()).map_or(Vec3::MAX, |own| own.size / 2.0);
    let centre = (zone.rotation.inverse() * (focus - zone.position).as_vec3()).clamp(-half, half);
    let reach = Vec3::new(0.5, 0.15, 0.5) * distance;
    let (low, high) = ((centre - reach).max(-half), (centre + reach).min(half));
    let gap = (high - low).max_element() / ARROWS as f32;
    let count = ((high - low) / gap).round().as_uvec3().clamp(UVec3::ONE, UVec3::splat(ARROWS));
    (gap, points(count).map(|at| low + (high - low) * (at.as_vec3() + 0.5) / count.as_vec3()).collect())
}

fn holds(zone: &Zone, place: Vec3) -> bool {
    let primitive = zone.shape.as_ref().and_then(|shape| shape.primitive());
    primitive.is_none_or(|own| (place.abs() - own.half).max(Vec3::ZERO).length() <= own.radius)
}
