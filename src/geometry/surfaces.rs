//! Which materials meet at a contact.

use glam::Vec3;

use super::terrain::Heights;
use crate::layout::*;

/// Of the body in a slot. `point` gives the place from its centre, which only a height field asks for.
#[inline]
pub fn of(geometry: &Geometry, (slot, body): (u32, &Body), point: impl FnOnce() -> Vec3, params: &Params) -> Surface {
    match Heights::of(geometry, body).map_or(0, |heights| heights.ground_type(point())) {
        0 => Surface {
            coefficients: Vec3::new(body.friction, body.restitution, body.rolling_friction),
            material: if params.material_pairs > 0 { geometry.extras(slot, params).traits & !SLEEPLESS } else { 0 },
        },
        ground_type => *geometry.get(body.row + TERRAIN_ROWS + ground_type - 1),
    }
}

/// The coefficients that the mixing rules gave two materials, with any that their pair sets in their place.
#[inline]
pub fn paired(geometry: &Geometry, [a, b]: [u32; 2], mixed: Vec3, params: &Params) -> Vec3 {
    if params.material_pairs == 0 {
        return mixed;
    }
    let table = geometry.list::<PairedMaterials>(params.material_table, params.material_pairs);
    let found = table.binary_search_by_key(&(a.min(b), a.max(b)), |pair| (pair.a, pair.b));
    found.map_or(mixed, |at| Vec3::select(table[at].coefficients.cmpge(Vec3::ZERO), table[at].coefficients, mixed))
}
