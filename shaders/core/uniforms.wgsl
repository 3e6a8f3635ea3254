// What every shader may use without importing it, beside the records, constants and features of `src/layout`.
// A stage's own bindings start at 4.
//
// Beware of an `if` on these alone. Mesa 22's software driver then compiles some kernels again for every dispatch, and
// leaks each copy, which `cargo bench --bench soak -- gpu` shows.

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<uniform> capacities: Capacities;
@group(0) @binding(2) var<uniform> plan: Plan;
// Which colour, round or depth this dispatch is for.
@group(0) @binding(3) var<uniform> pass_index: u32;

fn has(flags: u32, any_of: u32) -> bool {
    return (flags & any_of) != 0u;
}

fn flag(on: bool, flags: u32) -> u32 {
    return select(0u, flags, on);
}

