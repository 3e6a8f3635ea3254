// Reads and searches a height field. Points are from its body's centre. `src/layout/terrain.rs` gives the layout.

import package::core::math::most3;
import package::generated::geometry::{geometry, load_terrain};

// The triangles of some quads, numbered from `first` with x running fastest.
struct GroundSearch {
    // The height field's.
    row: u32,
    next: u32,
    end: u32,
    width: u32,
    first: vec2u,
    // The corners of a box, in quads, and its least y.
    low: vec2f,
    high: vec2f,
    bottom: f32,
}

// A triangle, and its height at some place.
struct GroundPoint {
    quad: vec2u,
    half: u32,
    // NO_HEIGHT in a hole or past the edge.
    height: f32,
}

fn is_terrain(body: Body) -> bool {
    return HAS_TERRAIN && body.kind == HEIGHTFIELD;
}

// Its `lines` is the row of the first line.
fn terrain_at(row: u32) -> Terrain {
    var terrain = load_terrain(row);
    terrain.lines += row;
    return terrain;
}

fn height_at(terrain: Terrain, at: vec2u) -> f32 {
    return bitcast<f32>(geometry[terrain.lines + at.y * terrain.pitch + at.x / 4u][at.x % 4u]);
}

fn code_at(terrain: Terrain, at: vec2u) -> u32 {
    let row = terrain.lines + at.y * terrain.pitch + (terrain.count.x + 3u) / 4u + at.x / 16u;
    return (geometry[row][at.x / 4u % 4u] >> (8u * (at.x % 4u))) & 255u;
}

// In quads from the first sample.
fn place_on(terrain: Terrain, point: vec3f) -> vec2f {
    return point.xz / terrain.spacing + vec2f(terrain.count / 2u);
}

// Rounds down, to within zero and `most`.
fn index_within(place: vec2f, most: vec2u) -> vec2u {
    return vec2u(clamp(place, vec2f(), vec2f(most)));
}

// Of a triangle: the height at its right angle, at the next sample along z, and at the next along x.
fn heights_of(terrain: Terrain, quad: vec2u, half: u32) -> vec3f {
    return vec3f(height_at(terrain, quad + half), height_at(terrain, quad + vec2u(half, 1u - half)), height_at(terrain, quad + vec2u(1u - half, half)));
}

fn ground_at(terrain: Terrain, place: vec2f) -> GroundPoint {
    let quad = index_within(place, terrain.count - 2u);
    let within = place - vec2f(quad);
    let half = u32(within.x + within.y > 1.0);
    let heights = heights_of(terrain, quad, half);
    let way = abs(within - f32(half));
    let is_there = all(within == saturate(within)) && all(heights > vec3f(NO_HEIGHT));
    return GroundPoint(quad, half, select(NO_HEIGHT, heights.x + way.y * (heights.y - heights.x) + way.x * (heights.z - heights.x), is_there));
}

// Searches for the triangles that may reach into a box, or lie above it.
fn search_ground(row: u32, low: vec3f, high: vec3f) -> GroundSearch {
    let terrain = terrain_at(row);
    let ends = mat2x2f(place_on(terrain, low), place_on(terrain, high));
    let first = index_within(ends[0], terrain.count - 1u);
    let size = max(index_within(ends[1] + 1.0, terrain.count - 1u), first) - first;
    return GroundSearch(row, 0u, 2u * size.x * size.y, max(size.x, 1u), first, ends[0], ends[1], low.y);
}

// What has its `centre` inside a height field meets only the triangle above that, or the others would hold it under.
fn search_ground_around(row: u32, low: vec3f, high: vec3f, centre: vec3f) -> GroundSearch {
    let terrain = terrain_at(row);
    let above = ground_at(terrain, place_on(terrain, centre));
    if centre.y < above.height && centre.y > above.height - SOLID_DEPTH {
        return GroundSearch(row, above.half, above.half + 1u, 1u, above.quad, vec2f(above.quad), vec2f(above.quad + 1u), NO_HEIGHT);
    }
    return search_ground(row, low, high);
}

// The next triangle's part number, or NONE.
fn next_triangle(search: ptr<function, GroundSearch>) -> u32 {
    var part = NONE;
    while part == NONE && (*search).next < (*search).end {
        let terrain = terrain_at((*search).row);
        let half = (*search).next % 2u;
        let quad = (*search).first + vec2u((*search).next / 2u % (*search).width, (*search).next / 2u / (*search).width);
        (*search).next++;
        let heights = heights_of(terrain, quad, half);
        // The box within the quad, from the triangle's right angle.
        let low = abs(saturate((*search).low - vec2f(quad)) - f32(half));
        let high = abs(saturate((*search).high - vec2f(quad)) - f32(half));
        let rise = max((heights.zy - heights.x) * low, (heights.zy - heights.x) * high);
        let top = min(heights.x + (rise.x + rise.y), most3(heights));
        let reaches = all(heights > vec3f(NO_HEIGHT)) && min(low.x, high.x) + min(low.y, high.y) <= 1.0 && top >= (*search).bottom;
        part = select(NONE, 1u + half + 2u * (quad.x + quad.y * terrain.count.x), reaches);
    }
    return part;
}
