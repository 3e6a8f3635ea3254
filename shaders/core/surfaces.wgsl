// Which materials meet at a contact.

import package::core::tables::find_row;
import package::core::terrain::{code_at, index_within, is_terrain, place_on, terrain_at};
import package::generated::geometry::{load_extras, load_pairedmaterials, load_surface};

// Of the body in a slot, at a point from its centre.
fn surface_of(body: Body, slot: u32, point: vec3f) -> Surface {
    if is_terrain(body) {
        let terrain = terrain_at(body.row);
        let ground_type = code_at(terrain, index_within(place_on(terrain, point) + 0.5, terrain.count - 1u)) & GROUND_TYPE;
        if ground_type > 0u {
            return load_surface(body.row + TERRAIN_ROWS + ground_type - 1u);
        }
    }
    return own_surface(body, slot);
}

// The same, whatever its types of ground.
fn own_surface(body: Body, slot: u32) -> Surface {
    let traits = load_extras(flag(params.material_pairs > 0u, params.extras_table + slot)).traits;
    return Surface(vec3f(body.friction, body.restitution, body.rolling_friction), traits & ~SLEEPLESS);
}

// The coefficients that the mixing rules gave two materials, with any that their pair sets in their place.
fn paired(a: u32, b: u32, mixed: vec3f) -> vec3f {
    let row = find_row(params.material_table, params.material_pairs, 2u, vec2u(min(a, b), max(a, b)));
    if !HAS_MATERIAL_PAIRS || row == NONE {
        return mixed;
    }
    let given = load_pairedmaterials(row).coefficients;
    return select(mixed, given, given >= vec3f());
}
