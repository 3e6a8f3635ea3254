// Sums of what many threads do to one body. They are whole numbers, so their order does not matter.

import package::core::math::{Words, from_words, to_words};

@group(0) @binding(24) var<storage, read_write> renewal_sums: array<AtomicImpulseSum>;

// Adds to the change of a body's velocity, with `first` 0, or of its spin, with 6.
fn add_to_renewal(body: u32, first: u32, value: vec3f) {
    let words = to_words(value);
    for (var axis = 0u; axis < 3u; axis++) {
        atomicAdd(&renewal_sums[body].sums[first + axis], words.high[axis]);
        atomicAdd(&renewal_sums[body].sums[first + 3u + axis], words.low[axis]);
    }
}

fn take_renewal_words(body: u32, first: u32) -> vec3i {
    let x = atomicExchange(&renewal_sums[body].sums[first], 0);
    let y = atomicExchange(&renewal_sums[body].sums[first + 1u], 0);
    return vec3i(x, y, atomicExchange(&renewal_sums[body].sums[first + 2u], 0));
}

fn take_renewal(body: u32, first: u32) -> vec3f {
    return from_words(Words(take_renewal_words(body, first), take_renewal_words(body, first + 3u)));
}
