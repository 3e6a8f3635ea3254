// Lists each pair of particles that may touch, once, with what it remembers from the last step. The pairs that a
// particle owns lie together, and those that it does not own are linked to each other.

import package::core::buffers::counters;
import package::core::math::{ZERO, square, unit_or};
import package::particles::cell_search::{is_truly_near, next_near, search_cells};
import package::particles::packed::{next_owned, other_end, shares_of, with_shares};
import package::particles::particle::{between, cell_size, counted, family_of, level_of, midway, narrowed, skinned, still_beats, walks, wanted_velocity};
import package::particles::stored::{block_of, identity_of, lane_of, load_particle, particles, tags};
import package::particles::work::{entry_place, first_incoming, link, next_incoming, old_index, work};

@group(0) @binding(4) var<storage, read> old_neighbours: array<PackedPair>;
@group(0) @binding(5) var<storage, read_write> neighbours: array<PackedPair>;

// This many neighbours are kept in hand until there is room for them. A particle with more searches again.
const IN_HAND = 12u;

var<private> in_hand: array<u32, IN_HAND>;

fn find_neighbours(index: u32) {
    if level_of(load_particle(index)) == LOOSE {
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
        // Where a particle's pairs lie varies from run to run, and changes no result.
        reserved = count;
        first = atomicAdd(&counters.neighbours, count);
        if first + count > capacities.neighbours {
            return;
        }
        if count <= IN_HAND {
            break;
        }
    }
    var fastest = 0.0;
    for (var i = 0u; i < count; i++) {
        var other = in_hand[i % IN_HAND];
        if i >= IN_HAND {
            other = neighbours[first + i].ends;
        }
        link(first + i, atomicExchange(&work[block_of(other)].incoming[lane_of(other)], first + i));
        neighbours[first + i] = with_shares(PackedPair((index ^ other) | flag(i + 1u == count, LAST_PAIR), 0u), recall(index, other), 0.5);
        fastest = max(fastest, length(particles[other].velocity));
    }
    tags[block_of(index)].traits[lane_of(index)].neighbours = select(NO_INDEX, first, count > 0u);
    tags[block_of(index)].traits[lane_of(index)].body_contacts = bitcast<u32>(fastest);
}

// Counts the pairs that a particle owns. Those beyond what is kept in hand are written, as far as they fit the reserved ones.
fn search_around(index: u32, first: u32, reserved: u32) -> u32 {
    let particle = load_particle(index);
    let centre = midway(particle, identity_of(index));
    let own = skinned(particle);
    var count = 0u;
    let kin = select((2u << level_of(particle)) - 1u, 1u << AGENTS, level_of(particle) == AGENTS);
    for (var levels = plan.particle_levels & kin; levels != 0u; levels &= levels - 1u) {
        let level = firstTrailingBit(levels);
        var search = search_cells(centre, own, own + 0.501 * cell_size(level), level, flag(level == level_of(particle), index + 1u));
        for (var other = next_near(&search); other != NONE; other = next_near(&search)) {
            if meet(particle, own, load_particle(other)) && is_truly_near(identity_of(index), identity_of(other)) {
                if count < IN_HAND {
                    in_hand[count] = other;
                } else if count < reserved {
                    neighbours[first + count].ends = other;
                }
                count++;
            }
        }
    }
    return count;
}

fn meet(a: Particle, own: f32, b: Particle) -> bool {
    // Agents that have turned their shoulders meet only when closer. By then they overlap, which is let be.
    var turn = f32(flag(level_of(a) == AGENTS, max(still_beats(a), still_beats(b)))) / TURN_STEPS;
    if turn > 1.0 && dot(unit_or(wanted_velocity(a), ZERO), unit_or(wanted_velocity(b), ZERO)) > ALIGNED {
        turn = 1.0;
    }
    let limit = (own + skinned(b)) * narrowed(turn);
    let is_near = square(counted(a, between(a, b) + (a.velocity - b.velocity) * (params.dt / 2.0))) < limit * limit;
    let is_level = !walks(family_of(a)) || abs(between(a, b).y) < family_of(a).stretch + family_of(b).stretch;
    return is_near && is_level && has(family_of(a).layers, family_of(b).mask) && has(family_of(b).layers, family_of(a).mask);
}

fn recall(index: u32, other: u32) -> vec3f {
    var place = entry_place(index).z;
    // Either may have owned it. Turning the normal round turns the grip and the first tangent, and not the second.
    var side = 1.0;
    while place != NO_INDEX || side > 0.0 {
        if place == NO_INDEX {
            place = entry_place(other).z;
            side = -1.0;
        } else if other_end(old_neighbours[place].ends, old_index(index)) == old_index(other) {
            return shares_of(old_neighbours[place]) * vec3f(1.0, side, 1.0);
        } else {
            place = next_owned(old_neighbours[place], place);
        }
    }
    // An overlap that no spring built up holds no energy: it is let be, and parts slowly.
    let a = load_particle(index);
    let b = load_particle(other);
    return vec3f(0.0, 0.0, min(length(counted(a, between(a, b))) / (a.radius + b.radius) - 1.0, 0.0));
}

// Puts the pairs that a particle does not own in the order of their owners, and notes where it starts and how far it
// must look for bodies.
fn order_pairs(index: u32) {
    let particle = load_particle(index);
    let traits = &tags[block_of(index)].traits[lane_of(index)];
    var fastest = max(length(particle.velocity), bitcast<f32>((*traits).body_contacts));
    var sorted = NO_INDEX;
    var place = first_incoming(index);
    while place != NO_INDEX {
        let owner = other_end(neighbours[place].ends, index);
        fastest = max(fastest, length(particles[owner].velocity));
        var before = NO_INDEX;
        var after = sorted;
        while after != NO_INDEX && other_end(neighbours[after].ends, index) < owner {
            before = after;
            after = next_incoming(after);
        }
        let unsorted = next_incoming(place);
        link(place, after);
        if before == NO_INDEX {
            sorted = place;
        } else {
            link(before, place);
        }
        place = unsorted;
    }
    // It may be knocked in any direction, as fast as it or its fastest neighbour moves.
    let reach = BODY_CONTACT_MARGIN * particle.radius + (fastest + length(params.gravity) * params.dt) * params.dt;
    (*traits).body_contacts = bitcast<u32>(reach);
    atomicStore(&work[block_of(index)].incoming[lane_of(index)], sorted);
    atomicOr(&work[block_of(index)].due[lane_of(index)], bitcast<u32>(reach) & REACH_MASK);
    work[block_of(index)].entries[lane_of(index)].place = bitcast<vec3u>(particle.position);
}
