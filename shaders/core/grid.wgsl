// The hashed grid. Each level's cells are twice as wide as the last's, and a body is in the one cell that holds its
// centre, on the finest level whose cells are as wide as its bounds. The top level is a single endless cell.

import package::core::math::hash;

const TOP_LEVEL = 31u;
// Set beside the slot in an entry's `index`.
const ENTRY_ASLEEP = 0x80000000u;
// For probes: the key of an entry that is not in its cell. The bits below hold one more than the next such entry, or zero.
const MISPLACED = 0xfc000000u;

fn cells_per_metre(level: u32) -> f32 {
    return select(1.0 / (params.finest_cell * f32(1u << level)), 0.0, level == TOP_LEVEL);
}

fn level_for(width: f32) -> u32 {
    return u32(clamp(ceil(log2(width / params.finest_cell) + 0.01), 0.0, f32(TOP_LEVEL)));
}

fn cell_at(in_cells: vec3f) -> vec3i {
    return vec3i(floor(clamp(in_cells, vec3f(-1e9), vec3f(1e9))));
}

// Tells apart the nearby cells that share a bucket, so that no pair is found twice.
fn key_of(cell: vec3i, level: u32) -> u32 {
    let bits = bitcast<vec3u>(cell) & vec3u(511u);
    return (level << 27u) | (bits.z << 18u) | (bits.y << 9u) | bits.x;
}

// A block of 8 × 8 × 8 cells gets consecutive buckets in Morton order, from a start that is hashed. So the grid's
// order is a spatial one, and the buckets fill evenly whatever the scene's shape.
fn bucket_of(cell: vec3i, level: u32) -> u32 {
    let block = bitcast<vec3u>(cell) >> vec3u(3u);
    let within = bitcast<vec3u>(cell) & vec3u(7u);
    // Moves bits 0, 1 and 2 to bits 0, 3 and 6.
    let spread = (within | (within << vec3u(2u)) | (within << vec3u(4u))) & vec3u(0x49u);
    let start = hash(block.x * 0xc2b2ae35u + block.y * 0x9e3779b9u + block.z * 0x85ebca6bu + level);
    return (start + (spread.x | (spread.y << 1u) | (spread.z << 2u))) & (capacities.buckets - 1u);
}
