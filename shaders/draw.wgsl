// Lists bodies for a caller's renderer. While a step has failed, a list stays as it was.

import package::core::buffers::{bodies, motions};
import package::core::math::most3;
import package::generated::geometry::load_extras;

@group(0) @binding(4) var<storage, read> poses: array<RenderPose>;
@group(0) @binding(5) var<storage, read_write> instances: array<Instance>;
// Five words for each draw, of which the second counts its instances and the last is its first.
@group(0) @binding(6) var<storage, read_write> arguments: array<atomic<u32>>;
@group(0) @binding(7) var<storage, read_write> model_starts: array<u32>;

struct Instance {
    pose: RenderPose,
    half: vec3f,
    slot: u32,
}

fn instance_of(slot: u32) -> Instance {
    var pose = poses[slot];
    if any(params.list_tile != vec3i()) || any(params.list_offset != vec3f()) {
        // Far from the world's origin the two positions have lost digits, which the last round's shift still has.
        let moved = pose.position - pose.previous_position;
        let is_shift = most3(abs(moved - motions[slot].shift)) < 2.0 * ROUNDING * most3(abs(pose.position));
        pose.position = vec3f(bodies[slot].tile - params.list_tile) + (bodies[slot].offset - params.list_offset);
        pose.previous_position = pose.position - select(moved, motions[slot].shift, is_shift);
    }
    return Instance(pose, bodies[slot].half + bodies[slot].radius, slot);
}

// For a list by layers, `capacities.items` is its vertex count and `capacities.first` its layers.
@compute @workgroup_size(1)
fn clear_instances() {
    if plan.failed == 0u {
        atomicStore(&arguments[0], capacities.items);
        atomicStore(&arguments[1], 0u);
    }
}

fn list_instances(slot: u32) {
    if has(bodies[slot].flags, MOVING | FIXED) && has(bodies[slot].layers, capacities.first) {
        instances[atomicAdd(&arguments[1], 1u)] = instance_of(slot);
    }
}

// For a list by models, `capacities.items` is how many there are, and `capacities.first` is 1 if a draw may name its first
// instance. This is NONE for a slot that is not listed.
fn model_of(slot: u32) -> u32 {
    let model = flag(HAS_EXTRAS, load_extras(flag(HAS_EXTRAS, params.extras_table + slot)).model);
    return select(NONE, model, has(bodies[slot].flags, MOVING | FIXED) && model < capacities.items);
}

fn clear_models(model: u32) {
    atomicStore(&arguments[5u * model + 1u], 0u);
}

fn count_models(slot: u32) {
    if model_of(slot) != NONE {
        atomicAdd(&arguments[5u * model_of(slot) + 1u], 1u);
    }
}

var<workgroup> model_sums: array<u32, 256>;

// Turns the counts into starts, and clears them. Each thread takes a run of models.
@compute @workgroup_size(256)
fn place_models(@builtin(local_invocation_index) thread: u32) {
    let run = (capacities.items + 255u) / 256u;
    let end = flag(plan.failed == 0u, min((thread + 1u) * run, capacities.items));
    var sum = 0u;
    for (var model = thread * run; model < end; model++) {
        sum += atomicLoad(&arguments[5u * model + 1u]);
    }
    model_sums[thread] = sum;
    workgroupBarrier();
    var start = 0u;
    for (var before = 0u; before < thread; before++) {
        start += model_sums[before];
    }
    for (var model = thread * run; model < end; model++) {
        model_starts[model] = start;
        atomicStore(&arguments[5u * model + 4u], start * capacities.first);
        start += atomicExchange(&arguments[5u * model + 1u], 0u);
    }
}

fn list_models(slot: u32) {
    let model = model_of(slot);
    if model != NONE {
        instances[model_starts[model] + atomicAdd(&arguments[5u * model + 1u], 1u)] = instance_of(slot);
    }
}
