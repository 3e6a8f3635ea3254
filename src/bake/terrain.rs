//! The rows of a height field, which `src/layout/terrain.rs` describes.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use crate::{
    Heightfield, Material,
    layout::{Geometry, NO_HEIGHT, ON_RIM, SOLID_DEPTH, Surface, TERRAIN_ROWS, Terrain},
    scene::terrain::Line,
};

pub fn header(field: &Heightfield) -> Terrain {
    let ([low, high], count) = (field.bounds(), field.count);
    let (lines, pitch) = (TERRAIN_ROWS + field.materials.len() as u32, count.x.div_ceil(4) + count.x.div_ceil(16));
    Terrain { low: low - Vec3::Y * SOLID_DEPTH, lines, high, pitch, spacing: field.spacing.as_vec2(), count }
}

/// Returns the row of its `Terrain`.
pub fn push(geometry: &mut Geometry, field: &Heightfield) -> u32 {
    let surface = |own: &Material| Surface {
        coefficients: Vec3::new(own.friction, own.restitution, own.rolling_friction),
        material: own.key,
    };
    let row = geometry.push(&[header(field)]);
    geometry.push(&field.materials.iter().map(surface).collect::<Vec<_>>());
    (0..field.count.y).for_each(|z| _ = geometry.push(&line(field, z)));
    row
}

/// The lines whose holes decide which quads of line `z` are on the rim; `None` at the edge.
fn around(lines: &[Arc<Line>], z: u32) -> Option<&[Arc<Line>]> {
    lines.get((z as usize).checked_sub(1)?..z as usize + 3)
}

pub fn line(field: &Heightfield, z: u32) -> Vec<Vec4> {
    let (own, width) = (&field.lines[z as usize], field.count.x as usize);
    let mut rows = vec![Vec4::ZERO; width.div_ceil(4) + width.div_ceil(16)];
    let (heights, codes) = rows.split_at_mut(width.div_ceil(4));
    for (place, &height) in bytemuck::cast_slice_mut::<_, f32>(heights).iter_mut().zip(&own.heights) {
        *place = if height.is_nan() { NO_HEIGHT } else { height };
    }
    // For each x from -1 to two past the last: whether any of those lines lacks a height there.
    let (near, mut lacks) = (around(&field.lines, z), vec![true; width + 3]);
    lacks[1..=width].fill(near.is_none());
    for line in near.unwrap_or_default() {
        lacks[1..].iter_mut().zip(&line.heights).for_each(|(lacks, height)| *lacks |= height.is_nan());
    }
    let codes: &mut [u8] = bytemuck::cast_slice_mut(codes);
    codes[..own.types.len()].copy_from_slice(&own.types);
    for (code, lacks) in codes.iter_mut().zip(lacks.windows(4)) {
        *code |= ON_RIM as u8 * u8::from(lacks[0] | lacks[1] | lacks[2] | lacks[3]);
    }
    rows
}

/// The lines whose rows are not what they were for an earlier version of the same height field.
pub fn changed_lines<'a>(field: &'a Heightfield, earlier: &'a [Arc<Line>]) -> impl Iterator<Item = u32> + 'a {
    let differs = |z: u32| field.lines.get(z as usize).is_some_and(|line| !Arc::ptr_eq(line, &earlier[z as usize]));
    (0..field.count.y).filter(move |&z| (z.saturating_sub(1)..z + 3).any(differs))
}
