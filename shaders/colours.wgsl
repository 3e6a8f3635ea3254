// Gives each contact a colour that no other contact of its dynamic bodies has, and a place among its colour.
//
// A contact keeps its colour from step to step, unless a lower one has come free. The rest bid in rounds, and one
// that has the best bid at both of its bodies takes the lowest free colour. Bids are hashes, so the outcome does not
// depend on order.

import package::core::buffers::{bodies, counters, grid};
import package::core::grid::ENTRY_ASLEEP;

@group(0) @binding(4) var<storage, read_write> pairs: array<Pair>;
@group(0) @binding(5) var<storage, read_write> marks: array<AtomicMarks>;
@group(0) @binding(6) var<storage, read_write> scratch: array<Bidder>;
@group(0) @binding(7) var<storage, read_write> split_bodies: array<SplitBody>;
@group(0) @binding(8) var<storage, read> offsets: array<u32>;
@group(0) @binding(9) var<storage, read> solver_indices: array<u32>;

// A contact with no colour.
struct Bidder {
    // NONE once it is out of the bidding.
    pair: u32,
    a: u32,
    // The same as `a` if the other body is anchored.
    b: u32,
    is_close: u32,
}

fn second_body(pair: Pair) -> u32 {
    return select(pair.b, pair.a, has(pair.flags, PAIR_ANCHORED));
}

fn take_colour(a: u32, b: u32, colour: u32) {
    atomicOr(&marks[a].colours, 1u << colour);
    atomicOr(&marks[b].colours, 1u << colour);
}

fn keep_colours(index: u32) {
    let pair = pairs[index];
    if !has(pair.flags, PAIR_CONTACT) {
        return;
    }
    if (pair.flags & PAIR_COLOUR) == OVERFLOW_COLOUR {
        scratch[atomicAdd(&counters.queued, 1u)] = Bidder(index, pair.a, second_body(pair), u32(has(pair.flags, PAIR_CLOSE)));
    } else {
        take_colour(pair.a, second_body(pair), pair.flags & PAIR_COLOUR);
    }
}

// Later rounds outbid earlier ones, and contacts about to act outbid the rest. No two pairs bid the same.
fn bid_of(bidder: Bidder, bidding: u32) -> u32 {
    const BITS = (1u << 27u) - 1u;
    var mixed = ((bidder.pair + bidding * 0x00361a7du) * 0x02c1b3c5u) & BITS;
    mixed = ((mixed ^ (mixed >> 14u)) * 0x0297a2d3u) & BITS;
    return ((bidding + 1u) << 28u) | (bidder.is_close << 27u) | (mixed ^ (mixed >> 13u));
}

fn lowest_free(a: u32, b: u32) -> u32 {
    return firstTrailingBit(~(atomicLoad(&marks[a].colours) | atomicLoad(&marks[b].colours)));
}

// Settles the round before `bidding`, and bids in that one. Only a winner reads or writes its bodies' colours.
fn bid_for_colours(place: u32, bidding: u32) {
    let bidder = scratch[place];
    if bidder.pair == NONE {
        return;
    }
    var out = false;
    if bidding == 0u {
        out = lowest_free(bidder.a, bidder.b) >= COLOURS;
    } else {
        let offer = bid_of(bidder, bidding - 1u);
        let parity = (bidding - 1u) & 1u;
        out = atomicLoad(&marks[bidder.a].bids[parity]) == offer && atomicLoad(&marks[bidder.b].bids[parity]) == offer;
        if out {
            let colour = lowest_free(bidder.a, bidder.b);
            if colour < COLOURS {
                pairs[bidder.pair].flags = (pairs[bidder.pair].flags & ~PAIR_COLOUR) | colour;
                take_colour(bidder.a, bidder.b, colour);
            }
        }
    }
    if out {
        scratch[place].pair = NONE;
    } else if bidding < COLOUR_ROUNDS {
        atomicMax(&marks[bidder.a].bids[bidding & 1u], bid_of(bidder, bidding));
        atomicMax(&marks[bidder.b].bids[bidding & 1u], bid_of(bidder, bidding));
    }
}

fn moves(slot: u32) -> bool {
    let flags = bodies[slot].flags;
    return has(flags, DYNAMIC) && (!has(flags, ASLEEP) || atomicLoad(&marks[slot].wake) > 0u);
}

// An idle contact takes no share of the body's mass, but may later.
fn count_overflow_contact(slot: u32, is_idle: bool) {
    if !moves(slot) {
        return;
    }
    atomicAdd(&marks[slot].overflow_contacts, u32(!is_idle));
    if atomicMax(&marks[slot].split_body, 1u) == 0u {
        let split_body = atomicAdd(&counters.split_bodies, 1u);
        atomicMax(&marks[slot].split_body, split_body + 1u);
        if split_body < capacities.split_bodies {
            split_bodies[split_body].body = solver_indices[slot];
        }
    }
}

var<workgroup> counts: array<atomic<u32>, DORMANT + 1u>;
var<workgroup> firsts: array<u32, DORMANT + 1u>;

// Gives a pair's contact its segment, and its rank there among those of this workgroup.
fn rank_contact(index: u32) {
    let pair = pairs[index];
    let segment = select(DORMANT, pair.flags & PAIR_COLOUR, moves(pair.a) || moves(pair.b));
    pairs[index].manifold = (segment << SEGMENT_SHIFT) | atomicAdd(&counts[segment], 1u);
    if segment < COLOURS && lowest_free(pair.a, second_body(pair)) < segment {
        // It bids again in the next step. Few contacts then have high colours, and those can share a dispatch.
        pairs[index].flags = (pair.flags & ~PAIR_COLOUR) | OVERFLOW_COLOUR;
    }
    if segment == OVERFLOW_COLOUR {
        count_overflow_contact(pair.a, has(pair.flags, PAIR_IDLE));
        if pair.b != pair.a {
            count_overflow_contact(pair.b, has(pair.flags, PAIR_IDLE));
        }
    }
}

// A thread takes the pairs of one entry of the grid, and a workgroup claims its places in each segment at once. So
// contacts lie in the order of their bodies in the solver. That order varies from run to run, and changes no result.
@compute @workgroup_size(PLACE_BLOCK)
fn place_contacts(
    @builtin(workgroup_id) block: vec3u,
    @builtin(num_workgroups) blocks: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let place = (block.y * blocks.x + block.x) * PLACE_BLOCK + thread;
    var owned = vec2u();
    if place < flag(plan.failed == 0u, plan.moving) {
        let slot = grid[place].index & ~ENTRY_ASLEEP;
        owned = vec2u(offsets[slot], offsets[slot + 1u]);
    }
    for (var index = owned.x; index < owned.y; index++) {
        if has(pairs[index].flags, PAIR_CONTACT) {
            rank_contact(index);
        }
    }
    workgroupBarrier();
    if thread <= DORMANT && atomicLoad(&counts[thread]) > 0u {
        firsts[thread] = atomicAdd(&counters.segments[thread], atomicLoad(&counts[thread]));
    }
    workgroupBarrier();
    for (var index = owned.x; index < owned.y; index++) {
        if has(pairs[index].flags, PAIR_CONTACT) {
            pairs[index].manifold += firsts[pairs[index].manifold >> SEGMENT_SHIFT];
        }
    }
}
