// Drops the dead particles, and sorts the rest into buckets by counting.

import package::core::buffers::counters;
import package::core::math::{most3, precedes};
import package::particles::cell_search::{CELL_STEPS, entry_words, in_steps, particle_bucket};
import package::particles::particle::{
    cell_size, centre_of, family_of, is_asleep, is_within_fence, level_to_fit, lives, midway, skinned, walks,
};
import package::particles::stored::{
    block_of, lane_of, load_old_particle, old_identity, old_particles, old_traits, particles, tags,
};
import package::particles::work::work;

@group(0) @binding(4) var<storage, read_write> cells: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> sort_items: array<SortItem>;

// The bits of an entry's first two words that tell its level and its cell.
const CELL_KEY = vec2u(0xfc00fc00u, 0x0007fc00u);
// A bucket with more is too long to search, and none of its particles meets another in this step.
const LONGEST_BUCKET = 16384u;

fn clear_cells(bucket: u32) {
    atomicStore(&cells[bucket], 0u);
}

fn count_particles(was: u32) {
    let particle = load_old_particle(was);
    let identity = old_identity(was);
    let family = family_of(particle);
    if !lives(particle, identity, family) || !is_within_fence(centre_of(particle, identity)) {
        sort_items[was].bucket = NONE;
        return;
    }
    var bucket = plan.particle_buckets + TILE_CELLS - 1u;
    var words = entry_words(vec3i(), LOOSE);
    let centre = midway(particle, identity);
    if family.collides != 0u && most3(abs(centre)) < FARTHEST_CELL * select(params.particle_cell, AGENT_CELL, walks(family)) {
        let level = level_to_fit(particle, family);
        let steps = in_steps(centre, level);
        bucket = particle_bucket(steps >> vec3u(CELL_BITS), level);
        words = entry_words(steps, level) | vec2u(0u, u32(ceil(skinned(particle) * (CELL_STEPS / cell_size(level)))) << 19u);
        if !has(atomicLoad(&counters.particle_levels), 1u << level) {
            atomicOr(&counters.particle_levels, 1u << level);
        }
    }
    sort_items[was].place = array(words.x, words.y);
    sort_items[was].bucket = bucket;
    atomicAdd(&cells[bucket + 1u], 1u);
}

// The scan has left each bucket's start in the next one's word. Filling the bucket moves it on to that one's start.
fn group_particles(was: u32) {
    let bucket = sort_items[was].bucket;
    if bucket != NONE {
        sort_items[atomicAdd(&cells[bucket + 1u], 1u)].member = was;
    }
}

fn words_of(was: u32) -> vec2u {
    return vec2u(sort_items[was].place[0], sort_items[was].place[1]);
}

fn name_of(was: u32) -> vec2u {
    return vec2u(old_traits(was).kind >> KIND_BITS, old_identity(was).serial);
}

fn is_in_cell(was: u32, words: vec2u) -> bool {
    return all(((words_of(was) ^ words) & CELL_KEY) == vec2u());
}

// The place in a bucket that has `rank` places of the same cell before it.
fn place_in_cell(first: u32, end: u32, words: vec2u, rank: u32) -> u32 {
    var place = first;
    for (var passed = 0u; place < end && passed <= rank; place++) {
        passed += u32(is_in_cell(sort_items[place].member, words));
    }
    return place - 1u;
}

// Within a bucket, particles go by family and serial. The order of loose ones varies from run to run, and changes no
// result.
fn rank_particles(listed: u32) {
    let was = sort_items[listed].member;
    var words = words_of(was);
    var level = (words.y >> 16u) & LEVEL_MASK;
    var index = listed;
    var crowd_bits = 0u;
    if level != LOOSE {
        let first = atomicLoad(&cells[sort_items[was].bucket]);
        let end = atomicLoad(&cells[sort_items[was].bucket + 1u]);
        var crowd = 0u;
        // How many come before it: in its bucket, and in its cell.
        var rank = vec2u();
        // Summed in whole numbers, so that the order does not matter.
        var filled = 0u;
        for (var i = first; i < end && crowd <= OVERFULL; i++) {
            let other = sort_items[i].member;
            let is_mate = is_in_cell(other, words);
            rank += vec2u(1u, u32(is_mate)) * u32(precedes(name_of(other), name_of(was)));
            if is_mate {
                let share = old_traits(other).radius / cell_size(level);
                filled += u32(4.19 * 65536.0 * share * share * share);
                crowd++;
            }
        }
        var volume = f32(filled) / 65536.0;
        if end - first <= OVERFULL {
            index = first + rank.x;
        } else if crowd > OVERFULL {
            crowd = end - first;
            volume = HUGE;
        } else if end - first <= LONGEST_BUCKET {
            // It only shares its bucket with an overfull cell, whose particles keep their places.
            index = place_in_cell(first, end, words, rank.y);
        } else {
            level = LOOSE;
            words.y |= LOOSE << 16u;
        }
        if volume > CROWDED {
            level = LOOSE;
            words.y |= LOOSE << 16u;
            crowd_bits = firstLeadingBit(crowd) << CROWD_SHIFT;
            atomicAdd(&counters.crowded, 1u);
        }
    }
    let old = old_traits(was);
    let identity = old_identity(was);
    let anchor = identity.anchor + ((old_particles[was].position - (identity.anchor << vec3u(24u))) >> vec3u(24u));
    let block = block_of(index);
    let lane = lane_of(index);
    particles[index] = old_particles[was];
    tags[block].traits[lane] = Traits(old.radius, (old.kind & ~LEVEL_MASK) | level, NO_INDEX | crowd_bits, 0u);
    tags[block].identities[lane] = Identity(clamp(anchor, vec3i(-FARTHEST_TILE), vec3i(FARTHEST_TILE)), identity.serial);
    work[block].entries[lane] = CellEntry(vec3u(words, old.neighbours & NO_INDEX), was);
    atomicStore(&work[block].incoming[lane], NO_INDEX);
    atomicStore(&work[block].due[lane], flag(is_asleep(load_old_particle(was)), NEVER_DUE));
}
