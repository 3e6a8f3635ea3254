// Bodies and statics, and their shadows.

struct SolidFragment {
    @builtin(position) clip: vec4f,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) color: vec3f,
}

// A corner that has no vertex buffer, and is found from its number.
struct BareVertex {
    @builtin(vertex_index) corner: u32,
    @location(3) slot: u32,
    @location(4) style: u32,
}

struct FacetCorner {
    position: vec3f,
    normal: u32,
}

@group(0) @binding(4) var<storage, read> facets: array<FacetCorner>;

// Two numbers from -1 to 1 that look random.
fn scatter(slot: u32) -> vec2f {
    var bits = slot * 0x9e3779b9u;
    bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
    return unpack2x16snorm(bits ^ (bits >> 13u));
}

fn varied(color: vec3f, seed: u32, variation: f32) -> vec3f {
    let stray = scatter(seed) * variation;
    return color * (1.0 + stray.x) * (1.0 + stray.y * vec3f(0.25, 0.0, -0.35));
}

fn solid_color(slot: u32, style: Style) -> vec3f {
    let own = varied(style.color, slot, style.variation);
    return select(own, probed_color(slot, style, own), style.moves != 0u);
}

fn solid_corner(vertex: Vertex) -> SolidFragment {
    let pose = blended_pose(vertex.slot);
    let point = world_point(vertex, pose);
    let color = solid_color(vertex.slot, styles[vertex.style]);
    return SolidFragment(project(view.to_clip, point, pose), point, rotate(pose.rotation, vertex.normal), color);
}

fn shadow_corner(vertex: Vertex) -> vec4f {
    let pose = blended_pose(vertex.slot);
    return project(view.to_shadow, world_point(vertex, pose), pose);
}

// A call may draw more corners than a hull has. Those repeat its last, and make triangles of no area.
fn hull_corner(hull: BareVertex) -> Vertex {
    let corners = styles[hull.style].corners;
    let corner = facets[min(corners.x + hull.corner, corners.y - 1u)];
    return Vertex(corner.position, unpack4x8snorm(corner.normal).xyz, 0.0, hull.slot, hull.style);
}

@vertex
fn solid_vertex(vertex: Vertex) -> SolidFragment {
    return solid_corner(vertex);
}

@vertex
fn hull_vertex(hull: BareVertex) -> SolidFragment {
    return solid_corner(hull_corner(hull));
}

fn solid_pixel(in: SolidFragment, front: bool) -> vec4f {
    return vec4f(shade(in.color, in.point, normalize(select(-in.normal, in.normal, front)), 0.07), 1.0);
}

@fragment
fn solid_fragment(in: SolidFragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return solid_pixel(in, front);
}

// Apart from the other, since a shader that may discard loses the early depth test.
@fragment
fn sliced_fragment(in: SolidFragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let color = solid_pixel(in, front);
    if !is_in_slice(in.point.y) {
        discard;
    }
    return color;
}

@vertex
fn shadow_vertex(vertex: Vertex) -> @builtin(position) vec4f {
    return shadow_corner(vertex);
}

@vertex
fn hull_shadow_vertex(hull: BareVertex) -> @builtin(position) vec4f {
    return shadow_corner(hull_corner(hull));
}
