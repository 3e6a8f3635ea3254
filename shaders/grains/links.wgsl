// Lists each grain's neighbours, with what it remembers of them from the last step.

@group(0) @binding(4) var<storage, read> geometry: array<vec4u>;
@group(0) @binding(5) var<storage, read> grains: array<Grain>;
@group(0) @binding(6) var<storage, read> cells: array<u32>;
@group(0) @binding(7) var<storage, read> old_tags: array<Tag>;
@group(0) @binding(8) var<storage, read> old_links: array<Link>;
@group(0) @binding(9) var<storage, read_write> tags: array<Tag>;
@group(0) @binding(10) var<storage, read_write> links: array<Link>;
@group(0) @binding(11) var<storage, read_write> tally: AtomicTally;

// This many neighbours are kept in hand until there is room for them. A grain with more searches again.
const IN_HAND = 16u;

var<private> in_hand: array<u32, IN_HAND>;
var<private> fastest: f32;

// A grain's radius with its skin, which is thicker the faster it goes.
fn skinned(grain: Grain) -> f32 {
    return min((1.0 + LEAST_SKIN) * grain.radius + length(grain.velocity) * params.dt / 2.0, (1.0 + MOST_SKIN) * grain.radius);
}

fn find_links(index: u32) {
    if level_of(grains[index]) == LOOSE {
        return;
    }
    var first = 0u;
    var reserved = 0u;
    var count = 0u;
    // The last search decides. A compiler may copy it and round each copy in its own way, so none trusts another's count.
    loop {
        count = search_around(index, first, reserved);
        if count <= reserved {
            break;
        }
        // Where a grain's links lie varies from run to run, and changes no result.
        reserved = count;
        first = atomicAdd(&tally.links, count);
        if first + count > room.links {
            return;
        }
        if count <= IN_HAND {
            break;
        }
    }
    for (var i = 0u; i < count; i++) {
        let other = select(links[first + i].other, in_hand[i % IN_HAND], i < IN_HAND);
        links[first + i] = Link(other, recall(index, other));
    }
    tags[index].links = first;
    tags[index].reach = count | (u32(min(fastest * params.dt * STIR_UNITS / grains[index].radius, 65535.0)) << 16u);
}

// Counts the neighbours. Those beyond what is kept in hand are written, as far as they fit the reserved links.
fn search_around(index: u32, first: u32, reserved: u32) -> u32 {
    fastest = 0.0;
    let grain = grains[index];
    let centre = midway(grain, Tag(tags[index].anchor, 0u, 0u, 0u, 0u, 0u));
    let own = skinned(grain);
    var count = 0u;
    let kin = select((1u << AGENTS) - 1u, 1u << AGENTS, level_of(grain) == AGENTS);
    for (var levels = plan.grain_levels & kin; levels != 0u; levels &= levels - 1u) {
        let level = firstTrailingBit(levels);
        let block = block_around(centre, own + 0.501 * cell_size(level), level);
        for (var n = 0u; n < block.span.y * block.span.z; n++) {
            let row = row_of(block, n);
            for (var i = row.first; i < row.end; i++) {
                let other = wrapped(i);
                if (grains[other].state & GRAIN_KEY) == row.key && meet(index, grain, own, other) {
                    if count < IN_HAND {
                        in_hand[count] = other;
                    } else if count < reserved {
                        links[first + count].other = other;
                    }
                    count++;
                }
            }
        }
    }
    return count;
}

fn meet(index: u32, a: Grain, own: f32, other: u32) -> bool {
    let b = grains[other];
    let limit = own + skinned(b);
    if index == other || square(counted(a, between(a, b) + (a.velocity - b.velocity) * (params.dt / 2.0))) >= limit * limit {
        return false;
    }
    let is_level = !walks(family_of(a)) || abs(between(a, b).y) < family_of(a).stretch + family_of(b).stretch;
    let met = is_level && is_truly_near(index, other) && has(family_of(a).layers, family_of(b).mask) && has(family_of(b).layers, family_of(a).mask);
    fastest = max(fastest, select(0.0, length(b.velocity), met));
    return met;
}

fn recall(index: u32, other: u32) -> array<u32, 2> {
    let was = tags[index].was;
    let other_was = tags[other].was;
    let first = old_tags[was].links;
    for (var i = first; i < first + (old_tags[was].reach & 0xffffu); i++) {
        if old_links[i].other == other_was {
            let side = select(-1.0, 1.0, (was < other_was) == (index < other));
            return pack_memory(unpack_memory(old_links[i].memory) * vec4f(vec3f(side), 1.0), 0.5);
        }
    }
    // An overlap that no spring built up holds no energy: it is let be, and parts slowly.
    let apart = length(counted(grains[index], between(grains[index], grains[other]))) / (grains[index].radius + grains[other].radius);
    return pack_memory(vec4f(ZERO, min(apart - 1.0, 0.0)), 0.5);
}
