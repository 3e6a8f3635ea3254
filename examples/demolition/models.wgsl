// Draws each body as its model. `DrawList::WGSL` goes before this.

struct Frame {
    view: mat4x4f,
    blend: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage, read> bodies: array<BodyInstance>;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

fn turned(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

@vertex
fn place(
    @builtin(instance_index) instance: u32,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec3f,
) -> Corner {
    let it = bodies[instance];
    // A quaternion and its negative are one rotation, and the blend must take the short way.
    let before = it.previous_rotation * select(1.0, -1.0, dot(it.previous_rotation, it.rotation) < 0.0);
    let rotation = normalize(mix(before, it.rotation, frame.blend));
    let centre = mix(it.previous_position, it.position, frame.blend);
    let light = 0.55 + 0.45 * dot(turned(rotation, normal), normalize(vec3f(0.3, 0.8, 0.5)));
    return Corner(frame.view * vec4f(centre + turned(rotation, point), 1.0), color * light);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f {
    return vec4f(corner.color, 1.0);
}
