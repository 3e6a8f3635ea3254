// Lists each particle's neighbours, with what it remembers of them from the last step.

import package::core::buffers::counters;
import package::core::math::{ZERO, square};
import package::particles::particle::{
    between, cell_size, counted, family_of, level_of, midway, pack_memory, unpack_memory, walks,
};
import package::particles::rows::{block_around, is_truly_near, row_of, wrapped};

@group(0) @binding(4) var<storage, read> particles: array<Particle>;
@group(0) @binding(5) var<storage, read> old_tags: array<Tag>;
@group(0) @binding(6) var<storage, read> old_neighbours: array<Neighbour>;
@group(0) @binding(7) var<storage, read_write> tags: array<Tag>;
@group(0) @binding(8) var<storage, read_write> neighbours: array<Neighbour>;

// This many neighbours are kept in hand until there is room for them. A particle with more searches again.
const IN_HAND = 16u;

var<private> in_hand: array<u32, IN_HAND>;
var<private> fastest: f32;

// A particle's radius with its skin, which is thicker the faster it goes.
fn skinned(particle: Particle) -> f32 {
    return min((1.0 + LEAST_SKIN) * particle.radius + length(particle.velocity) * params.dt / 2.0, (1.0 + MOST_SKIN) * particle.radius);
}

fn find_neighbours(index: u32) {
    if level_of(particles[index]) == LOOSE {
        return;
    }
    var first = 0u;
    var reserved = 0u;
    var count = 0u;
    // The last search decides. A compiler may copy it and round each copy in its own way, so none trusts another's
    // count.
    loop {
        count = search_around(index, first, reserved);
        if count <= reserved {
            break;
        }
        // Where a particle's neighbours lie varies from run to run, and changes no result.
        reserved = count;
        first = atomicAdd(&counters.neighbours, count);
        if first + count > capacities.neighbours {
            return;
        }
        if count <= IN_HAND {
            break;
        }
    }
    for (var i = 0u; i < count; i++) {
        let other = select(neighbours[first + i].other, in_hand[i % IN_HAND], i < IN_HAND);
        neighbours[first + i] = Neighbour(other, recall(index, other));
    }
    tags[index].neighbours = first;
    tags[index].reach = count | (u32(min(fastest * params.dt * STIR_UNITS / particles[index].radius, 65535.0)) << 16u);
}

// Counts the neighbours. Those beyond what is kept in hand are written, as far as they fit the reserved neighbours.
fn search_around(index: u32, first: u32, reserved: u32) -> u32 {
    fastest = 0.0;
    let particle = particles[index];
    let centre = midway(particle, Tag(tags[index].anchor, 0u, 0u, 0u, 0u, 0u, vec3i(), 0.0));
    let own = skinned(particle);
    var count = 0u;
    let kin = select((1u << AGENTS) - 1u, 1u << AGENTS, level_of(particle) == AGENTS);
    for (var levels = plan.particle_levels & kin; levels != 0u; levels &= levels - 1u) {
        let level = firstTrailingBit(levels);
        let block = block_around(centre, own + 0.501 * cell_size(level), level);
        for (var n = 0u; n < block.span.y * block.span.z; n++) {
            let row = row_of(block, n);
            for (var i = row.first; i < row.end; i++) {
                let other = wrapped(i);
                if (particles[other].state & PARTICLE_KEY) == row.key && meet(index, particle, own, other) {
                    if count < IN_HAND {
                        in_hand[count] = other;
                    } else if count < reserved {
                        neighbours[first + count].other = other;
                    }
                    count++;
                }
            }
        }
    }
    return count;
}

fn meet(index: u32, a: Particle, own: f32, other: u32) -> bool {
    let b = particles[other];
    let limit = own + skinned(b);
    if index == other || square(counted(a, between(a, b) + (a.velocity - b.velocity) * (params.dt / 2.0))) >= limit * limit {
        return false;
    }
    let is_level = !walks(family_of(a)) || abs(between(a, b).y) < family_of(a).stretch + family_of(b).stretch;
    let met = is_level && is_truly_near(tags[index].anchor, tags[other].anchor) && has(family_of(a).layers, family_of(b).mask) && has(family_of(b).layers, family_of(a).mask);
    fastest = max(fastest, select(0.0, length(b.velocity), met));
    return met;
}

fn recall(index: u32, other: u32) -> array<u32, 2> {
    let was = tags[index].was;
    let other_was = tags[other].was;
    let first = old_tags[was].neighbours;
    for (var i = first; i < first + (old_tags[was].reach & 0xffffu); i++) {
        if old_neighbours[i].other == other_was {
            let side = select(-1.0, 1.0, (was < other_was) == (index < other));
            return pack_memory(unpack_memory(old_neighbours[i].memory) * vec4f(vec3f(side), 1.0), 0.5);
        }
    }
    // An overlap that no spring built up holds no energy: it is let be, and parts slowly.
    let apart = length(counted(particles[index], between(particles[index], particles[other]))) / (particles[index].radius + particles[other].radius);
    return pack_memory(vec4f(ZERO, min(apart - 1.0, 0.0)), 0.5);
}
