// The sums of the gauged bodies and joints. `src/layout/gauge.rs` describes them.

import package::core::math::is_finite;
import package::generated::geometry::load_gauged;

@group(0) @binding(24) var<storage, read_write> gauge_sums: array<AtomicGaugeSum>;

// The index among the gauged of a slot, or of JOINT_PART and a joint's index; or NONE.
fn gauged_index(key: u32) -> u32 {
    var low = 0u;
    var high = flag(key != NONE, params.gauged);
    while low < high {
        let middle = (low + high) / 2u;
        let found = load_gauged(params.gauge_table + middle).key;
        if found == key {
            return middle;
        }
        low = select(low, middle + 1u, found < key);
        high = select(middle, high, found < key);
    }
    return NONE;
}

fn add_to_gauge(gauged: u32, source: u32, impulse: vec3f, moment: vec3f) {
    for (var axis = 0u; axis < flag(gauged != NONE && is_finite(impulse) && is_finite(moment), 6u); axis++) {
        add_exactly(2u * gauged + source, axis, select(impulse, moment, axis >= 3u)[axis % 3u]);
    }
}

// Adds a float's mantissa at the place that its exponent gives, and carries by what each word held before.
fn add_exactly(sum: u32, number: u32, value: f32) {
    let bits = bitcast<u32>(value);
    let place = i32(extractBits(bits, 23u, 8u)) - 150 + SUM_FRACTION_BITS;
    let mantissa = flag(place >= 0, extractBits(bits, 0u, 23u) | (1u << 23u));
    let shift = u32(max(place, 0));
    var amount = mantissa << (shift % 32u);
    var above = (mantissa >> 1u) >> (31u - shift % 32u);
    for (var word = shift / 32u; word < SUM_WORDS && (amount | above) != 0u; word++) {
        let old = atomicAdd(&gauge_sums[sum].words[number * SUM_WORDS + word], select(amount, 0u - amount, value < 0.0));
        amount = above + u32(select(old + amount < old, old < amount, value < 0.0));
        above = 0u;
    }
}

fn number_of(sum: u32, number: u32) -> f32 {
    let sign_word = bitcast<u32>(bitcast<i32>(atomicLoad(&gauge_sums[sum].words[number * SUM_WORDS + SUM_WORDS - 1u])) >> 31u);
    var size = 0.0;
    var unit = bitcast<f32>(u32(127 - SUM_FRACTION_BITS) << 23u);
    for (var word = 0u; word < SUM_WORDS; word++) {
        size += f32(atomicLoad(&gauge_sums[sum].words[number * SUM_WORDS + word]) ^ sign_word) * unit;
        unit *= 4294967296.0;
    }
    return select(size, -size, sign_word != 0u);
}
