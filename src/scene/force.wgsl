
// This follows the user's own source. `RockfallItem` is the twin of `ForceItem` in `src/layout`.

struct ForceInput {
    position: vec3f,
    mass: f32,
    rotation: vec4f,
    velocity: vec3f,
    layers: u32,
    angular_velocity: vec3f,
    slot: u32,
}

struct Wrench {
    force: vec3f,
    torque: vec3f,
}

struct RockfallItem {
    body: ForceInput,
    wrench: Wrench,
}

@group(0) @binding(0) var<storage, read_write> rockfall_items: array<RockfallItem>;
@group(0) @binding(1) var<storage, read> rockfall_uniforms: Uniforms;

@compute @workgroup_size(64)
fn rockfall_main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var slot = thread.x; slot < arrayLength(&rockfall_items); slot += groups.x * 64u) {
        if rockfall_items[slot].body.mass > 0.0 {
            rockfall_items[slot].wrench = force(rockfall_items[slot].body, rockfall_uniforms);
        }
    }
}
