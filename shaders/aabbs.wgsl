// A box around everything that each body may touch in this step, and a counting sort of the boxes into the grid.

import package::core::buffers::{bodies, counters, motions};
import package::core::grid::{ENTRY_ASLEEP, MISPLACED, bucket_of, cell_at, cells_per_metre, key_of, level_for};
import package::core::math::{ZERO, axes_of, most3, turned_box};
import package::core::motion::{position_of, slack_of, travel_of};
import package::core::tree::parts_of;
import package::generated::geometry::{load_node, load_point, load_polytope};

@group(0) @binding(4) var<storage, read_write> aabbs: array<Aabb>;
@group(0) @binding(5) var<storage, read_write> marks: array<Marks>;
@group(0) @binding(6) var<storage, read_write> buckets: array<atomic<u32>>;
@group(0) @binding(7) var<storage, read_write> grid: array<Aabb>;
@group(0) @binding(8) var<storage, read_write> offsets: array<u32>;
@group(0) @binding(9) var<storage, read_write> solver_indices: array<u32>;

fn clear_buckets(i: u32) {
    if i <= capacities.buckets {
        atomicStore(&buckets[i], 0u);
    }
    if i <= params.slots {
        offsets[i] = 0u;
    }
}

// The lowest and highest corner of the box around a body's core, from its centre.
fn core_box(body: Body) -> mat2x3f {
    if parts_of(body) != NONE {
        let root = load_node(parts_of(body));
        return turned_box(axes_of(body.rotation), root.low, root.high);
    }
    if HAS_CYLINDERS && body.kind == CYLINDER {
        let axes = axes_of(body.rotation);
        let reach = abs(axes[1]) * body.half.y + sqrt(axes[0] * axes[0] + axes[2] * axes[2]) * body.half.x;
        return mat2x3f(-reach, reach);
    }
    if body.kind != HULL {
        return turned_box(axes_of(body.rotation), -body.half, body.half);
    }
    let hull = load_polytope(body.row);
    let axes = axes_of(body.rotation);
    var corners = mat2x3f();
    for (var i = 0u; i < hull.corner_count; i++) {
        let corner = axes * load_point(hull.corners + i).at;
        corners = mat2x3f(min(corners[0], corner), max(corners[1], corner));
    }
    return corners;
}

fn find_aabbs(slot: u32) {
    marks[slot] = Marks();
    let body = bodies[slot];
    if !has(body.flags, MOVING) {
        return;
    }
    let motion = motions[slot];
    let core = core_box(body);
    let position = position_of(body);
    let travel = travel_of(body, motion);
    let pad = body.radius + ROUNDING * (abs(position) + body.outer) + MARGIN * body.inner + slack_of(body, motion);
    var entry = Aabb(position + core[0] + min(travel, ZERO) - pad, 0u, position + core[1] + max(travel, ZERO) + pad, 0u);

    if has(body.flags, flag(has(params.flags, WITHOUT_GRID), INDEPENDENT)) {
        // With no scan, filling the last bucket numbers them all from zero.
        entry.index = capacities.buckets - 1u;
        aabbs[slot] = entry;
        return;
    }

    // Like bodies share a level however they are turned.
    let level = level_for(max(most3(entry.high - entry.low), 2.0 * body.outer));
    // The bucket is stored, since another kernel could round the same sum to another cell.
    let cell = cell_at((entry.low + entry.high) * (0.5 * cells_per_metre(level)));
    entry.key = key_of(cell, level);
    entry.index = bucket_of(cell, level);
    aabbs[slot] = entry;
    atomicAdd(&buckets[entry.index + 1u], 1u);

    // Read first: nearly every thread finds its bit set, and a read does not queue behind the others.
    let bit = 1u << level;
    if !has(atomicLoad(&counters.levels), bit) {
        atomicOr(&counters.levels, bit);
    }
    if !has(body.flags, ASLEEP) && !has(atomicLoad(&counters.awake_levels), bit) {
        atomicOr(&counters.awake_levels, bit);
    }
}

// The scan has left each bucket's start in the next one's word. Filling the bucket moves it on to that one's start.
fn fill_grid(slot: u32) {
    let flags = bodies[slot].flags;
    var index = IMMOVABLE;
    if has(flags, MOVING) {
        let entry = aabbs[slot];
        let place = atomicAdd(&buckets[entry.index + 1u], 1u);
        grid[place] = Aabb(entry.low, entry.key, entry.high, slot | flag(has(flags, ASLEEP), ENTRY_ASLEEP));
        index = place + 1u;
    }
    solver_indices[slot] = index;
}

// Readies the last step's grid for probes: an entry takes the box of its body as it stands. One that has gone too far from
// its cell, or is new, joins a list that every probe goes through.
fn refit_grid(slot: u32) {
    let body = bodies[slot];
    if !has(body.flags, MOVING) {
        return;
    }
    let core = core_box(body);
    let pad = body.radius + ROUNDING * (abs(position_of(body)) + body.outer);
    let low = position_of(body) + core[0] - pad;
    let high = position_of(body) + core[1] + pad;
    let was = aabbs[slot];
    let beyond = most3(max(was.low - low, high - was.high)) * cells_per_metre(was.key >> 27u);
    var place = solver_indices[slot] - 1u;
    let is_listed = place < plan.moving && (grid[flag(place < plan.moving, place)].index & ~ENTRY_ASLEEP) == slot;
    if !is_listed {
        place = plan.moving + atomicAdd(&counters.added_entries, 1u);
        grid[place].index = slot;
    }
    grid[place].low = low;
    grid[place].high = high;
    grid[place].key = was.key;
    if !is_listed || beyond > GRID_PLAY {
        grid[place].key = MISPLACED | atomicExchange(&counters.misplaced, place + 1u);
    }
    let ends = mat2x3f(-low, high);
    for (var i = 0u; i < 6u; i++) {
        let word = u32(i32(clamp(ceil(ends[i / 3u][i % 3u]), -1e9, 1e9)) + SPAN_BIAS);
        if word > atomicLoad(&counters.span[i]) {
            atomicMax(&counters.span[i], word);
        }
    }
}
