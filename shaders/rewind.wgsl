// Puts back what a checkpoint holds. It is done by kernels and not by copies, so that it waits while a step has failed.

@group(0) @binding(4) var<storage, read> saved: array<u32>;
@group(0) @binding(5) var<storage, read_write> restored: array<u32>;
@group(0) @binding(6) var<storage, read> saved_plan: Plan;
@group(0) @binding(7) var<storage, read_write> next_plan: Plan;

// `capacities.first` words were saved. The rest become zeros, as in a buffer that has just grown.
fn restore_words(index: u32) {
    restored[index] = flag(index < capacities.first, saved[flag(index < capacities.first, index)]);
}

@compute @workgroup_size(1)
fn restore_plan() {
    if next_plan.failed == 0u {
        let steps = next_plan.steps;
        next_plan = saved_plan;
        next_plan.steps = steps;
        next_plan.resting = 0u;
    }
}
