// What every drawing shader shares: the bindings, and placing a vertex by its body's pose.

const TAU = 6.2831853;
// A point off the screen, for the corners of what is not to be drawn.
const NOWHERE = vec4f(2.0, 2.0, 2.0, 1.0);

struct View {
    to_clip: mat4x4f,
    to_shadow: mat4x4f,
    // From a point of the screen, (x, y, 1) in clip units, to the ray through it, one metre deep.
    to_ray: mat4x4f,
    eye: vec3f,
    // From the previous pose, at 0, to the current one, at 1.
    blend: f32,
    focus: vec3f,
    // Metres from the eye to the focus: the scale of the picture.
    distance: f32,
    // Toward the sun.
    sun: vec3f,
    time: f32,
    forward: vec3f,
    near: f32,
    // In metres.
    shadow_texel: f32,
    // In metres: the scale of the haze.
    horizon: f32,
    // The picture's width and height.
    pixels: vec2f,
    // The heights between which things are drawn.
    slice: vec2f,
}

struct RenderPose {
    position: vec3f,
    flags: u32,
    rotation: vec4f,
    previous_position: vec3f,
    speed: f32,
    previous_rotation: vec4f,
}

struct Style {
    scale: vec3f,
    // Half the length of a capsule's tube.
    stretch: f32,
    // Linear.
    color: vec3f,
    // How far each copy's colour may stray.
    variation: f32,
    crests_per_metre: vec2f,
    wave_amplitude: f32,
    wave_frequency: f32,
    material_color: vec3f,
    // Whether it is a dynamic or kinematic body.
    moves: u32,
    // For a hull: its first corner among the facets, and one past its last.
    corners: vec2u,
    // For a moving body: the radius of a ball around it, and the first of the draws that culling may give it to.
    reach: f32,
    first_draw: u32,
}

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // The end of a capsule that it belongs to: 1 or -1.
    @location(2) cap: f32,
    @location(3) slot: u32,
    @location(4) style: u32,
}

struct Pose {
    position: vec3f,
    rotation: vec4f,
    alive: bool,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read> poses: array<RenderPose>;
@group(0) @binding(2) var<storage, read> styles: array<Style>;

fn is_in_slice(height: f32) -> bool {
    return height >= view.slice.x && height <= view.slice.y;
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

fn unrotate(q: vec4f, v: vec3f) -> vec3f {
    return rotate(vec4f(-q.xyz, q.w), v);
}

// The six corners of two anticlockwise triangles that make a square from -1 to 1.
fn square_corner(corner: u32) -> vec2f {
    return vec2f((vec2u(0x16u, 0x34u) >> vec2u(corner)) & vec2u(1u)) * 2.0 - 1.0;
}

fn blended_pose(slot: u32) -> Pose {
    let pose = poses[slot];
    // q and -q are one rotation: blend the short way round.
    let before = select(pose.previous_rotation, -pose.previous_rotation, dot(pose.previous_rotation, pose.rotation) < 0.0);
    let position = mix(pose.previous_position, pose.position, view.blend);
    return Pose(position, normalize(mix(before, pose.rotation, view.blend)), (pose.flags & ALIVE) != 0u);
}

fn local_point(vertex: Vertex) -> vec3f {
    let style = styles[vertex.style];
    return vertex.position * style.scale + vec3f(0.0, vertex.cap * style.stretch, 0.0);
}

fn world_point(vertex: Vertex, pose: Pose) -> vec3f {
    return pose.position + rotate(pose.rotation, local_point(vertex));
}

// What has been removed collapses to a point off the screen.
fn project(matrix: mat4x4f, point: vec3f, pose: Pose) -> vec4f {
    return select(NOWHERE, matrix * vec4f(point, 1.0), pose.alive);
}
