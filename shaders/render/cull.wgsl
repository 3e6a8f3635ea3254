// Lists what the shadow pass and the opaque pass can each see, and draws as points what is smaller than a pixel.

// In pixels: the least radius that is drawn as more than a point.
const SPECK = 0.6;

// It starts with the arguments of an indirect draw.
struct Draw {
    corners: atomic<u32>,
    instances: atomic<u32>,
    zeros: array<u32, 3>,
    // Where its instances are listed.
    first: u32,
    // What is smaller goes to the draw after the next.
    least_pixels: f32,
}

struct SpeckFragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) point: vec3f,
    @location(1) @interpolate(flat) color: vec3f,
}

// One more than each slot's style, or zero.
@group(0) @binding(13) var<storage, read> slot_styles: array<u32>;
@group(0) @binding(14) var<storage, read_write> draws: array<Draw>;
@group(0) @binding(15) var<storage, read_write> visible: array<vec2u>;

// A ball's radius in texels of the shadow map, and in pixels of the picture. Each is negative if it lies outside.
fn apparent_radii(centre: vec3f, radius: f32) -> vec2f {
    let lit = view.to_shadow * vec4f(centre, 1.0);
    let per_metre = length(vec3f(view.to_shadow[0].x, view.to_shadow[1].x, view.to_shadow[2].x));
    let is_lit = all(abs(lit.xy) <= vec2f(1.0 + radius * per_metre));

    let clip = view.to_clip * vec4f(centre, 1.0);
    // The tangents of half the field of view, across and up.
    let spread = vec2f(length(view.to_ray[0].xyz), length(view.to_ray[1].xyz));
    let pixel = max(clip.w, view.near) * spread.y * 2.0 / view.pixels.y;
    let is_seen = all((abs(clip.xy) - clip.w) * spread <= (radius + pixel) * sqrt(1.0 + spread * spread));
    return select(vec2f(-1.0), vec2f(radius / view.shadow_texel, radius / pixel), vec2(is_lit, is_seen));
}

@compute @workgroup_size(THREADS)
fn cull_bodies(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var slot = thread.x; slot < arrayLength(&slot_styles); slot += THREADS * groups.x) {
        let index = slot_styles[slot];
        if index == 0u || styles[index - 1u].moves == 0u {
            continue;
        }
        let pose = blended_pose(slot);
        let radii = apparent_radii(pose.position, styles[index - 1u].reach);
        for (var side = 0u; side < 2u; side++) {
            if pose.alive && radii[side] >= 0.0 {
                var draw = side + select(0u, styles[index - 1u].first_draw, radii[side] >= SPECK);
                while radii[side] < draws[draw].least_pixels {
                    draw += 2u;
                }
                visible[draws[draw].first + atomicAdd(&draws[draw].instances, 1u)] = vec2u(slot, index - 1u);
            }
        }
    }
}

fn speck_corner(matrix: mat4x4f, ball: Ball) -> vec4f {
    return select(NOWHERE, matrix * vec4f(ball.centre, 1.0), is_drawn(ball));
}

// It lies on the side of the ball that faces the eye, so that its own shadow does not darken it.
fn speck_of(ball: Ball, color: vec3f) -> SpeckFragment {
    return SpeckFragment(speck_corner(view.to_clip, ball), ball.centre + speck_normal(ball.centre) * ball.radius, color);
}

// Of the part that shows, in a heap or a cloud.
fn speck_normal(point: vec3f) -> vec3f {
    return normalize(normalize(view.eye - point) + vec3f(0.0, 0.3, 0.0));
}

fn body_speck(body: BareVertex) -> Ball {
    return Ball(blended_pose(body.slot).position, styles[body.style].reach, true, 0.0);
}

@vertex
fn speck_vertex(body: BareVertex) -> SpeckFragment {
    return speck_of(body_speck(body), solid_color(body.slot, styles[body.style]));
}

@vertex
fn speck_shadow_vertex(body: BareVertex) -> @builtin(position) vec4f {
    return speck_corner(view.to_shadow, body_speck(body));
}

@fragment
fn speck_fragment(in: SpeckFragment) -> @location(0) vec4f {
    return vec4f(shade(in.color, in.point, speck_normal(in.point), 0.0), 1.0);
}
