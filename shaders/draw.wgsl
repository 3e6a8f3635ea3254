// Lists the bodies on some layers for a caller's renderer. `capacities.items` is its vertex count and
// `capacities.first` its layers.

import package::core::buffers::bodies;

@group(0) @binding(4) var<storage, read> poses: array<RenderPose>;
@group(0) @binding(5) var<storage, read_write> instances: array<Instance>;
@group(0) @binding(6) var<storage, read_write> arguments: array<atomic<u32>, 5>;

struct Instance {
    pose: RenderPose,
    half: vec3f,
    slot: u32,
}

// While a step has failed, the list stays as it was.
@compute @workgroup_size(1)
fn clear_instances() {
    if plan.failed == 0u {
        atomicStore(&arguments[0], capacities.items);
        atomicStore(&arguments[1], 0u);
    }
}

fn list_instances(slot: u32) {
    if has(bodies[slot].flags, MOVING | FIXED) && has(bodies[slot].layers, capacities.first) {
        instances[atomicAdd(&arguments[1], 1u)] = Instance(poses[slot], bodies[slot].half + bodies[slot].radius, slot);
    }
}
