//! Arrows of wind and current, and of the ways that a crowd takes.

use glam::{DVec3, IVec2, UVec3, Vec2, Vec3, Vec3Swizzles};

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

/// Each zone's arrows are scaled so that the longest nearly reaches the next. A crowd's are drawn on the floors between
/// the two heights of `slice`.
pub fn arrows(world: &World, camera: &Camera, slice: Vec2) -> Sketch {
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
    ways(world, camera, slice, &mut sketch);
    sketch
}

fn ways(world: &World, camera: &Camera, slice: Vec2, sketch: &mut Sketch) {
    let Some(routes) = world.routes() else { return };
    let fields = routes.fields.iter().filter(|field| !field.words.is_empty());
    for (field, &color) in fields.zip(WAYS.iter().cycle()) {
        let (floor, focus) = (&routes.floors[field.floor as usize], camera.focus.xz());
        let roots = &floor.tree.roots;
        let (low, high) =
            ((focus - camera.distance).max(roots.corner), (focus + camera.distance).min(roots.far_corner()));
        let stride = roots.finest() * ((high - low).max_element() / WAY_ARROWS as f32 / roots.finest()).ceil().max(1.0);
        // Whole strides from the corner, so that the arrows stand still while the camera pans.
        let [first, end] = [low, high].map(|corner| ((corner - roots.corner) / stride).as_ivec2());
        for place in (first.y..end.y).flat_map(|row| (first.x..end.x).map(move |column| IVec2::new(column, row))) {
            let point = roots.corner + (place.as_vec2() + 0.5) * stride;
            let shown = floor.column_at(point).filter(|&cell| (slice.x..slice.y).contains(&floor.cells[cell].height));
            for cell in shown.filter(|&cell| floor.is_open(cell) && field.words[cell] >> 24 != 0) {
                let (start, way) =
                    (Vec3::new(point.x, floor.cells[cell].height + 0.05, point.y), Chart::way(field.words[cell]));
                sketch.ray(world.origin() + start.as_dvec3(), Vec3::new(way.x, 0.0, way.y) * (0.7 * stride), color);
            }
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
