// Searches the grid for the moving bodies whose bounds overlap a box. Their order varies from run to run.

import package::core::buffers::{buckets, grid};
import package::core::grid::{TOP_LEVEL, bucket_of, cell_at, cells_per_metre, key_of};
import package::core::tree::boxes_overlap;

struct GridSearch {
    low: vec3f,
    high: vec3f,
    // The levels not yet done. Of the lowest: the cells taken, the entries left in the last, and that cell's key.
    levels: u32,
    taken: u32,
    entry: u32,
    end: u32,
    key: u32,
    key_mask: u32,
}

fn search_grid(low: vec3f, high: vec3f) -> GridSearch {
    return GridSearch(low, high, plan.levels, 0u, 0u, 0u, 0u, 0u);
}

// The next entry of the grid, or NONE.
fn next_entry(search: ptr<function, GridSearch>) -> u32 {
    var found = NONE;
    while found == NONE && ((*search).entry < (*search).end || (*search).levels != 0u) {
        if (*search).entry < (*search).end {
            let near = grid[(*search).entry];
            let is_here = !has(near.key ^ (*search).key, (*search).key_mask);
            found = select(NONE, (*search).entry, is_here && boxes_overlap((*search).low, (*search).high, near.low, near.high));
            (*search).entry++;
        } else {
            open_cell(search);
        }
    }
    return found;
}

fn open_cell(search: ptr<function, GridSearch>) {
    let level = firstTrailingBit((*search).levels);
    let first = cell_at((*search).low * cells_per_metre(level) - 0.5);
    let span = vec3u(cell_at((*search).high * cells_per_metre(level) + 0.5) - first + 1);
    // With fewer bodies than cells to look at, it looks at them all.
    let whole = f32(span.x) * f32(span.y) * f32(span.z) > f32(buckets[capacities.buckets]);
    let n = (*search).taken;
    let cell = first + vec3i(vec3u(n % span.x, n / span.x % span.y, n / max(span.x * span.y, 1u)));
    let bucket = bucket_of(cell, level);
    (*search).entry = select(buckets[bucket], 0u, whole);
    (*search).end = buckets[select(bucket + 1u, capacities.buckets, whole)];
    (*search).key = key_of(cell, level);
    (*search).key_mask = select(NONE, TOP_LEVEL << 27u, whole);
    (*search).taken = flag(!whole && n + 1u < span.x * span.y * span.z, n + 1u);
    if (*search).taken == 0u {
        (*search).levels &= (*search).levels - 1u;
    }
}
