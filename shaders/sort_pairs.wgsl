// Puts the pairs in their one repeatable order, and hands each what it had in the last step.

import package::core::math::precedes;

@group(0) @binding(4) var<storage, read> offsets: array<u32>;
@group(0) @binding(5) var<storage, read> old_offsets: array<u32>;
@group(0) @binding(6) var<storage, read> old_pairs: array<Pair>;
@group(0) @binding(7) var<storage, read_write> pairs: array<Pair>;
// Each pair's a, b, part and flags, grouped by owner.
@group(0) @binding(8) var<storage, read_write> scratch: array<vec4u>;

fn group_pairs(index: u32) {
    let pair = pairs[index];
    scratch[offsets[pair.a] + pair.manifold] = vec4u(pair.a, pair.b, pair.part, pair.flags);
}

// The order of one owner's pairs, each given as its b, part and flags.
fn comes_before(first: vec3u, second: vec3u) -> bool {
    return precedes(first.xy, second.xy) || (all(first.xy == second.xy) && (first.z >> OWN_SHIFT) < (second.z >> OWN_SHIFT));
}

fn order_of(pair: Pair) -> vec3u {
    return vec3u(pair.b, pair.part, pair.flags);
}

fn rank_pairs(index: u32) {
    let found = scratch[index];
    var place = offsets[found.x];
    let end = offsets[found.x + 1u];
    for (var i = place; i < end; i++) {
        place += u32(comes_before(scratch[i].yzw, found.yzw));
    }
    pairs[place] = inherit(Pair(found.x, found.y, found.z, found.w | OVERFLOW_COLOUR, NONE, NONE));
}

fn inherit(fresh: Pair) -> Pair {
    var low = old_offsets[fresh.a];
    let end = old_offsets[fresh.a + 1u];
    for (var high = end; low < high;) {
        let middle = (low + high) / 2u;
        let before = comes_before(order_of(old_pairs[middle]), order_of(fresh));
        low = select(low, middle + 1u, before);
        high = select(middle, high, before);
    }
    if low >= end || comes_before(order_of(fresh), order_of(old_pairs[low])) {
        return fresh;
    }
    let old = old_pairs[low];
    // A colour was not won at a body that was not dynamic then.
    let kept = flag(old.manifold != NONE && !has(old.flags ^ fresh.flags, PAIR_ANCHORED), PAIR_COLOUR | PAIR_FACING);
    let was = flag(has(old.flags, PAIR_INSIDE), PAIR_WAS_INSIDE) | flag(has(old.flags, PAIR_OPEN), PAIR_WAS_OPEN);
    return Pair(fresh.a, fresh.b, fresh.part, (fresh.flags & ~kept) | (old.flags & kept) | was, old.manifold, NONE);
}
