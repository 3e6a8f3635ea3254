// Gives each contact its final index, and lists it for the solver: by that index, and by body and colour.

import package::core::adjacency::adjacency_index;
import package::core::buffers::counters;

@group(0) @binding(4) var<storage, read> solver_indices: array<u32>;
@group(0) @binding(5) var<storage, read_write> pairs: array<Pair>;
@group(0) @binding(6) var<storage, read_write> contact_entries: array<ContactEntry>;
@group(0) @binding(7) var<storage, read_write> adjacency: array<u32>;
@group(0) @binding(8) var<storage, read_write> tracked_pairs: array<Tracked>;

fn list_contacts(index: u32) {
    let pair = pairs[index];
    if !has(pair.flags, PAIR_CONTACT) {
        return;
    }
    let segment = pair.manifold >> SEGMENT_SHIFT;
    let at = plan.segments[segment].x + (pair.manifold & ((1u << SEGMENT_SHIFT) - 1u));
    pairs[index].manifold = at;
    let is_joint = pair.part >= JOINT_PART;
    let joint = select(NONE, pair.part & JOINT_INDEX, is_joint);
    // A joint to the world has the same slot for both bodies.
    let entry = ContactEntry(solver_indices[pair.a], select(solver_indices[pair.b], IMMOVABLE, pair.a == pair.b), index, joint);
    contact_entries[at] = entry;
    if has(pair.flags, PAIR_TRACKED) {
        tracked_pairs[atomicAdd(&counters.listed, 1u)] = Tracked(index, at);
    }

    if segment < COLOURS {
        let word = select(at << ADJACENT_SHIFT, (joint << ADJACENT_SHIFT) | ADJACENT_JOINT, is_joint);
        adjacency[adjacency_index(entry.a, segment)] = word;
        if !has(pair.flags, PAIR_ANCHORED) {
            adjacency[adjacency_index(entry.b, segment)] = word | ADJACENT_AS_B;
        }
    }
}
