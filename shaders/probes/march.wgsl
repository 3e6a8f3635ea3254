// Finds the bodies whose boxes a probe meets: the fixed ones in their tree, the moving ones in the grid.

import package::collide::piece::Piece;
import package::core::buffers::{buckets, counters, grid};
import package::core::grid::{ENTRY_ASLEEP, MISPLACED, TOP_LEVEL, bucket_of, cell_at, cells_per_metre, key_of};
import package::core::math::{absolute, most3};
import package::core::terrain::{GroundSearch, search_ground};
import package::core::tree::TreeSearch;
import package::generated::geometry::{load_node, load_terrain};

// A box that moves along a line.
struct Path {
    origin: vec3f,
    // Metres of the path per metre along each axis.
    slowness: vec3f,
    half: vec3f,
}

// Each level of the grid is crossed in slabs of cells, across the axis that the probe moves most along.
struct March {
    // Those yet to be searched, and the one in hand.
    levels: u32,
    level: u32,
    // The stretch of the path that lies among the moving bodies.
    stretch: vec2f,
    slab: i32,
    slabs_left: i32,
    // The slab's cells, and how many of them have been opened.
    first: vec3i,
    size: vec3u,
    opened: u32,
    // The entries left in the bucket, of which those with this key under the mask count.
    at: u32,
    end: u32,
    key: u32,
    key_mask: u32,
    // One more than the next entry that is not in its cell, or zero.
    misplaced: u32,
}

var<private> march: March;
// How far along the path anything still matters.
var<private> reach: f32;

// `to_tree` turns world axes into those of the boxes.
fn path_of(piece: Piece, to_tree: mat3x3f, origin: vec3f, direction: vec3f) -> Path {
    let along = to_tree * direction;
    let slowness = 1.0 / select(along, vec3f(1e-12), abs(along) < vec3f(1e-12));
    return Path(to_tree * origin, slowness, absolute(to_tree * piece.map) * vec3f(1.0) + piece.radius);
}

// How far a box is widened for the path of the moving one's centre.
fn pad_of(path: Path, low: vec3f, high: vec3f) -> vec3f {
    return path.half + 4.0 * ROUNDING * most3(abs(path.origin) + max(abs(low), abs(high)));
}

// Where the path enters a box, and where it leaves.
fn stretch_in(path: Path, low: vec3f, high: vec3f) -> vec2f {
    let pad = pad_of(path, low, high);
    let a = (low - pad - path.origin) * path.slowness;
    let b = (high + pad - path.origin) * path.slowness;
    return vec2f(max(most3(min(a, b)), 0.0), min(-most3(-max(a, b)), reach));
}

fn meets(path: Path, low: vec3f, high: vec3f) -> bool {
    if high.x >= HUGE {
        return true;
    }
    let stretch = stretch_in(path, low, high);
    return stretch.x <= stretch.y;
}

// The next item of a tree whose box the path meets, or NONE.
fn next_on_path(path: Path, search: ptr<function, TreeSearch>) -> u32 {
    var item = NONE;
    while item == NONE && (*search).row < (*search).end {
        let node = load_node((*search).row);
        let met = meets(path, node.low, node.high);
        (*search).row += select(node.span, 1u, met) * NODE_ROWS;
        item = select(NONE, node.item, met);
    }
    return item;
}

// A path over a height field is taken in legs of about a quad, so a triangle may come more than once. After the last leg,
// the search's `row` is NONE.
fn search_leg(path: Path, row: u32, leg: u32) -> GroundSearch {
    let terrain = load_terrain(row);
    let stretch = stretch_in(path, terrain.low, terrain.high);
    let pad = pad_of(path, terrain.low, terrain.high);
    let lengths = max(terrain.spacing, 2.0 * pad.xz) * abs(path.slowness.xz);
    let start = stretch.x + f32(leg) * min(lengths.x, lengths.y);
    let a = path.origin + start / path.slowness;
    let b = path.origin + min(stretch.y, start + min(lengths.x, lengths.y)) / path.slowness;
    var search = GroundSearch();
    search.row = NONE;
    if start <= stretch.y && leg <= terrain.count.x + terrain.count.y {
        search = search_ground(row, min(a, b) - pad, max(a, b) + pad);
    }
    return search;
}

fn span_at(first: u32) -> vec3f {
    let words = vec3u(atomicLoad(&counters.span[first]), atomicLoad(&counters.span[first + 1u]), atomicLoad(&counters.span[first + 2u]));
    return vec3f(vec3i(words) - SPAN_BIAS);
}

fn begin_march(path: Path) {
    march = March();
    march.stretch = stretch_in(path, -span_at(0u), span_at(3u));
    march.levels = flag(march.stretch.x <= march.stretch.y, plan.levels);
    march.misplaced = atomicLoad(&counters.misplaced);
}

fn major_axis(path: Path) -> u32 {
    let slowness = abs(path.slowness);
    return select(select(2u, 1u, slowness.y <= slowness.z), 0u, slowness.x <= min(slowness.y, slowness.z));
}

// In cells: how far from the path the centre of a body that it meets may lie.
fn spread_of(path: Path) -> vec3f {
    let rounding = 8.0 * ROUNDING * (most3(abs(path.origin)) + march.stretch.y);
    return (path.half + rounding) * cells_per_metre(march.level) + (0.5 + GRID_PLAY);
}

fn in_cells(path: Path, flown: f32) -> vec3f {
    return (path.origin + flown / path.slowness) * cells_per_metre(march.level);
}

fn open_level(path: Path) {
    march.level = firstLeadingBit(march.levels);
    march.levels &= ~(1u << march.level);
    let axis = major_axis(path);
    let spread = spread_of(path);
    let ahead = spread * sign(path.slowness);
    let start = (in_cells(path, march.stretch.x) - ahead)[axis];
    let stop = (in_cells(path, march.stretch.y) + ahead)[axis];
    let width = 2.0 * most3(spread) + 2.0;
    if march.level == TOP_LEVEL || max(abs(start), abs(stop)) > 1e6 || abs(stop - start) * width * width > f32(buckets[capacities.buckets]) {
        // There are fewer bodies than cells to look at.
        march.at = 0u;
        march.end = buckets[capacities.buckets];
        march.key = march.level << 27u;
        march.key_mask = TOP_LEVEL << 27u;
    } else {
        march.slab = i32(floor(start));
        march.slabs_left = abs(i32(floor(stop)) - march.slab) + 1;
    }
}

fn open_slab(path: Path) {
    let axis = major_axis(path);
    let spread = spread_of(path);
    let sides = vec2f(f32(march.slab) - spread[axis], f32(march.slab + 1) + spread[axis]);
    let passes = (sides / cells_per_metre(march.level) - path.origin[axis]) * path.slowness[axis];
    let enters = min(passes.x, passes.y);
    let last = min(march.stretch.y, reach);
    let start = in_cells(path, clamp(enters, march.stretch.x, march.stretch.y));
    let stop = in_cells(path, clamp(max(passes.x, passes.y), march.stretch.x, march.stretch.y));
    let is_major = vec3u(axis) == vec3u(0u, 1u, 2u);
    march.first = select(cell_at(min(start, stop) - spread), vec3i(march.slab), is_major);
    march.size = select(vec3u(cell_at(max(start, stop) + spread) - march.first + 1), vec3u(1u), is_major);
    march.opened = 0u;
    march.slab += i32(sign(path.slowness[axis]));
    march.slabs_left = select(march.slabs_left - 1, 0, enters > last);
}

fn open_cell() {
    let n = march.opened;
    let size = march.size;
    let cell = march.first + vec3i(vec3u(n % size.x, n / size.x % size.y, n / (size.x * size.y)));
    let bucket = bucket_of(cell, march.level);
    march.opened++;
    march.at = buckets[bucket];
    march.end = buckets[bucket + 1u];
    march.key = key_of(cell, march.level);
    march.key_mask = NONE;
}

// The slot of the next moving body, or NONE. On a long path one may come twice.
fn next_moving(path: Path) -> u32 {
    var slot = NONE;
    while slot == NONE {
        if march.at < march.end {
            let entry = grid[march.at];
            march.at++;
            if (entry.key & march.key_mask) == march.key && meets(path, entry.low, entry.high) {
                slot = entry.index & ~ENTRY_ASLEEP;
            }
        } else if march.opened < march.size.x * march.size.y * march.size.z {
            open_cell();
        } else if march.slabs_left > 0 {
            open_slab(path);
        } else if march.levels != 0u {
            open_level(path);
        } else if march.misplaced != 0u {
            march.at = march.misplaced - 1u;
            march.end = march.misplaced;
            march.key = 0u;
            march.key_mask = 0u;
            march.misplaced = grid[march.at].key & ~MISPLACED;
        } else {
            break;
        }
    }
    return slot;
}
