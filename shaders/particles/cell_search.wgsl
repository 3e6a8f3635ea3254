// The grid of particles, and a search for those near a point.

import package::core::buffers::cells;
import package::core::math::{hash, most3, square};
import package::particles::particle::cell_size;
import package::particles::work::entry_place;

const CELL_STEPS = f32(1u << CELL_BITS);
const LAST_IN_TILE = i32(TILE_CELLS - 1u);
// The bits of an entry's first two words that tell its level, its row of cells, and its tile along that row.
const RUN_KEY = vec2u(0xfc00c000u, 0x0007fc00u);

// A point in whole steps of a level's cells.
fn in_steps(point: vec3f, level: u32) -> vec3i {
    let scaled = vec3f(point.x, select(point.y, point.y / AGENT_CELL_HEIGHT + 0.5, level == AGENTS), point.z);
    return vec3i(floor(scaled * (CELL_STEPS / cell_size(level))));
}

// The first two words of an entry, without its radius.
fn entry_words(steps: vec3i, level: u32) -> vec2u {
    let low = bitcast<vec3u>(steps) & vec3u(0xffffu);
    return vec2u(low.x | (low.y << 16u), low.z | (level << 16u));
}

// The cells of a tile lie together from a hashed place, and those of its rows along x follow each other.
fn particle_bucket(cell: vec3i, level: u32) -> u32 {
    let within = bitcast<vec3u>(cell & vec3i(LAST_IN_TILE));
    let tile = bitcast<vec3u>(cell) / TILE_CELLS;
    let first = hash(tile.x * 0x9e3779b9u + tile.y * 0x85ebca6bu + tile.z * 0xc2b2ae35u + level);
    return ((first + TILE_CELLS * (within.z + TILE_CELLS * within.y)) & (plan.particle_buckets - 1u)) + within.x;
}

struct CellSearch {
    // In steps.
    centre: vec3i,
    reach: f32,
    // The corners of the block of cells, and the first cell of the next run.
    low: vec3i,
    high: vec3i,
    cell: vec3i,
    level: u32,
    // The lowest index that is wanted.
    least: u32,
    // The particles left in this run, and its key.
    first: u32,
    end: u32,
    key: vec2u,
}

// Finds at least the particles of a level whose skins come within `reach` of a point, among the centres within `span`.
fn search_cells(centre: vec3f, reach: f32, span: f32, level: u32, least: u32) -> CellSearch {
    let pad = 4.0 * ROUNDING * most3(abs(centre));
    let extent = vec3f(span + pad, select(span + pad, AGENT_REACH, level == AGENTS), span + pad);
    let low = in_steps(centre - extent, level) >> vec3u(CELL_BITS);
    let high = in_steps(centre + extent, level) >> vec3u(CELL_BITS);
    let steps = (reach + 2.0 * pad) * (CELL_STEPS / cell_size(level)) + 3.0;
    return CellSearch(in_steps(centre, level), steps, low, high, low, level, least, 0u, 0u, vec2u());
}

// The next particle, or NONE.
fn next_near(search: ptr<function, CellSearch>) -> u32 {
    var found = NONE;
    while found == NONE && ((*search).first < (*search).end || (*search).cell.z <= (*search).high.z) {
        if (*search).first < (*search).end {
            let words = entry_place((*search).first).xy;
            let apart = bitcast<vec3i>(vec3u(words.x, words.x >> 16u, words.y)) - (*search).centre;
            let counted = vec3i(apart.x, select(apart.y, 0, (*search).level == AGENTS), apart.z);
            let limit = (*search).reach + f32(words.y >> 19u);
            let is_near = square(vec3f((counted << vec3u(16u)) >> vec3u(16u))) < limit * limit;
            found = select(NONE, (*search).first, is_near && all((words & RUN_KEY) == (*search).key));
            (*search).first++;
        } else {
            open_run(search);
        }
    }
    return found;
}

// A run is the part of a row of cells that lies in one tile.
fn open_run(search: ptr<function, CellSearch>) {
    var cell = (*search).cell;
    let last = min(cell.x | LAST_IN_TILE, (*search).high.x);
    let bucket = particle_bucket(cell, (*search).level);
    (*search).first = max(cells[bucket], (*search).least);
    (*search).end = cells[bucket + u32(last - cell.x) + 1u];
    (*search).key = entry_words(cell << vec3u(CELL_BITS), (*search).level) & RUN_KEY;
    cell.x = last + 1;
    if cell.x > (*search).high.x {
        cell = vec3i((*search).low.x, cell.y + 1, cell.z);
    }
    if cell.y > (*search).high.y {
        cell = vec3i(cell.x, (*search).low.y, cell.z + 1);
    }
    (*search).cell = cell;
}

// Positions wrap, so a particle far away may seem near.
fn is_truly_near(identity: Identity, other: Identity) -> bool {
    return all(abs(identity.anchor - other.anchor) < vec3i(127));
}
