// Height fields, and their shadows. `src/render/terrain.rs` chooses the blocks, and `src/layout/terrain.rs` gives the lines.

// What each type of ground does to the terrain's own colour, in turn.
const GROUND_TINTS = array(vec3f(1.0), vec3f(0.55, 0.95, 0.4), vec3f(1.25, 1.2, 1.2), vec3f(1.2, 0.85, 0.5), vec3f(0.3, 0.55, 0.3), vec3f(0.6, 0.65, 0.8));
// A band's colours span values from the top over this, up to the top.
const BAND_RANGE = 100.0;

struct Terrain {
    // Of the first sample at zero height, from the world's origin.
    corner: vec3f,
    // The word of a hazard cell that colours it; if past those, none does.
    band: u32,
    color: vec3f,
    // The band's value that gets the last colour.
    top: f32,
    spacing: vec2f,
    count: vec2u,
    pitch: u32,
    // Its least height.
    bottom: f32,
}

struct TerrainFragment {
    @builtin(position) clip: vec4f,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
    // In quads from the first sample.
    @location(2) place: vec2f,
    // Above zero all over a triangle that has a corner in a hole.
    @location(3) hole: f32,
}

@group(0) @binding(9) var<uniform> terrain: Terrain;
@group(0) @binding(10) var<storage, read> terrain_lines: array<u32>;
@group(0) @binding(11) var<storage, read> hazard_cells: array<vec4u>;
@group(0) @binding(12) var<storage, read> terrain_blocks: array<vec4u>;

fn terrain_sample(at: vec2i) -> vec2u {
    return vec2u(clamp(at, vec2i(), vec2i(terrain.count) - 1));
}

fn terrain_height(at: vec2u) -> f32 {
    return bitcast<f32>(terrain_lines[4u * at.y * terrain.pitch + at.x]);
}

// The rise for each metre along `way`, between the samples on either side that are in no hole.
fn terrain_slope(at: vec2u, way: vec2i) -> f32 {
    var before = terrain_sample(vec2i(at) - way);
    var after = terrain_sample(vec2i(at) + way);
    before = select(at, before, terrain_height(before) >= terrain.bottom);
    after = select(at, after, terrain_height(after) >= terrain.bottom);
    return (terrain_height(after) - terrain_height(before)) / max(dot(vec2f(after - before), terrain.spacing), 1e-9);
}

fn terrain_corner(matrix: mat4x4f, corner: u32, block: vec4u) -> TerrainFragment {
    let ringed = vec2i(vec2u(corner % (TERRAIN_BLOCK + 3u), corner / (TERRAIN_BLOCK + 3u))) - 1;
    let within = clamp(ringed, vec2i(), vec2i(vec2u(TERRAIN_BLOCK)));
    let stride = i32(block.z);
    let at = terrain_sample(vec2i(block.xy) + within * stride);
    let height = terrain_height(at);
    let slope = vec2f(terrain_slope(at, vec2i(stride, 0)), terrain_slope(at, vec2i(0, stride)));
    let hang = f32(any(ringed != within)) * f32(stride) * max(terrain.spacing.x, terrain.spacing.y) * (1.0 + min(length(slope), 10.0));
    let point = terrain.corner + vec3f(f32(at.x) * terrain.spacing.x, max(height, terrain.bottom) - hang, f32(at.y) * terrain.spacing.y);
    return TerrainFragment(matrix * vec4f(point, 1.0), point, vec3f(-slope.x, 1.0, -slope.y), vec2f(at), f32(height < terrain.bottom));
}

@vertex
fn terrain_vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) block: u32) -> TerrainFragment {
    return terrain_corner(view.to_clip, corner, terrain_blocks[block]);
}

@vertex
fn terrain_shadow_vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) block: u32) -> TerrainFragment {
    return terrain_corner(view.to_shadow, corner, terrain_blocks[block]);
}

fn terrain_color(cell: vec2u) -> vec3f {
    let codes = terrain_lines[4u * (cell.y * terrain.pitch + (terrain.count.x + 3u) / 4u) + cell.x / 4u];
    var tints = GROUND_TINTS;
    let own = terrain.color * tints[((codes >> (8u * (cell.x % 4u))) & 127u) % 6u];
    if terrain.band >= 4u {
        return own;
    }
    let word = hazard_cells[cell.x + cell.y * terrain.count.x][terrain.band];
    let value = select(f32(word), bitcast<f32>(word), terrain.band == 1u || terrain.band == 2u);
    return select(own, heat(log2(1.0 + BAND_RANGE * value / terrain.top) / log2(1.0 + BAND_RANGE)), word != 0u);
}

@fragment
fn terrain_fragment(in: TerrainFragment) -> @location(0) vec4f {
    let color = shade(terrain_color(terrain_sample(vec2i(round(in.place)))), in.point, normalize(in.normal), 0.0);
    if in.hole > 0.0 || !is_in_slice(in.point.y) {
        discard;
    }
    return vec4f(color, 1.0);
}

@fragment
fn terrain_shadow_fragment(in: TerrainFragment) {
    if in.hole > 0.0 {
        discard;
    }
}
