// Goes through the particles near a point, a row of cells at a time.

import package::core::buffers::cells;
import package::particles::particle::{particle_bucket, particle_cell, row_key};

struct Block {
    low: vec3i,
    span: vec3u,
    level: u32,
}

// The particles from `first` to `end` that have this key. Past the last that is seated, they go on from the first.
struct Row {
    first: u32,
    end: u32,
    key: u32,
}

// The cells of a level that come within `reach` of a point.
fn block_around(centre: vec3f, reach: f32, level: u32) -> Block {
    let pad = reach + 2.0 * ROUNDING * abs(centre);
    let low = particle_cell(centre - pad, level);
    return Block(low, vec3u(particle_cell(centre + pad, level) - low + 1), level);
}

fn row_of(block: Block, n: u32) -> Row {
    let cell = block.low + vec3i(vec3u(0u, n % block.span.y, n / block.span.y));
    let start = particle_bucket(cell, block.level);
    let stop = (start + block.span.x) & (plan.particle_buckets - 1u);
    return Row(cells[start], cells[stop] + flag(stop < start, cells[plan.particle_buckets]), row_key(cell, block.level));
}

fn wrapped(cell_entry: u32) -> u32 {
    let in_cells = cells[plan.particle_buckets];
    return select(cell_entry, cell_entry - in_cells, cell_entry >= in_cells);
}

// Positions wrap, so a particle far away may seem near.
fn is_truly_near(anchor: vec3i, other_anchor: vec3i) -> bool {
    return all(abs(anchor - other_anchor) < vec3i(127));
}
