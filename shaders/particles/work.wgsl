// What is kept for each particle and each pair during a step.

import package::particles::stored::{block_of, lane_of};

struct WorkBlock {
    entries: array<CellEntry, PARTICLE_BLOCK>,
    // The first of the pairs that a particle is in and does not own.
    incoming: array<atomic<u32>, PARTICLE_BLOCK>,
    // The lowest byte is the substep from which its forces are needed, beside the first. The high half is its reach.
    due: array<atomic<u32>, PARTICLE_BLOCK>,
    // By pair: the next that the particle which does not own this one is in and does not own.
    links: array<u32, BLOCK_PAIRS>,
}

@group(0) @binding(18) var<storage, read_write> work: array<WorkBlock>;

// Its index in the last step.
fn old_index(index: u32) -> u32 {
    return work[block_of(index)].entries[lane_of(index)].was;
}

fn entry_place(index: u32) -> vec3u {
    return work[block_of(index)].entries[lane_of(index)].place;
}

fn first_incoming(index: u32) -> u32 {
    return atomicLoad(&work[block_of(index)].incoming[lane_of(index)]);
}

fn next_incoming(place: u32) -> u32 {
    return work[place / BLOCK_PAIRS].links[place % BLOCK_PAIRS];
}

fn link(place: u32, next: u32) {
    work[place / BLOCK_PAIRS].links[place % BLOCK_PAIRS] = next;
}

fn due_word(index: u32) -> u32 {
    return atomicLoad(&work[block_of(index)].due[lane_of(index)]);
}

// Whether the substep `pass_index` needs a particle's forces.
fn is_due(index: u32) -> bool {
    return !HAS_SLEEP || flag(pass_index > 0u, due_word(index) & NEVER_DUE) <= pass_index;
}

// A substep only ever names the next, so what it reads does not depend on the order of threads.
fn make_due(index: u32, substep: u32) {
    let word = due_word(index);
    if (word & NEVER_DUE) > substep {
        atomicMin(&work[block_of(index)].due[lane_of(index)], (word & ~NEVER_DUE) | substep);
    }
}
