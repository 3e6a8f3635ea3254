// Drops the dead grains, and sorts the rest into hashed buckets by counting.

@group(0) @binding(4) var<storage, read> geometry: array<vec4u>;
@group(0) @binding(5) var<storage, read> old_tags: array<Tag>;
@group(0) @binding(6) var<storage, read_write> old_grains: array<Grain>;
@group(0) @binding(7) var<storage, read_write> grains: array<Grain>;
@group(0) @binding(8) var<storage, read_write> tags: array<Tag>;
@group(0) @binding(9) var<storage, read_write> cells: array<atomic<u32>>;
// For each old grain: its bucket, or NONE, and its place there.
@group(0) @binding(10) var<storage, read_write> seats: array<vec2u>;
// The old grains by bucket, in no particular order within each.
@group(0) @binding(11) var<storage, read_write> members: array<u32>;
@group(0) @binding(12) var<storage, read_write> tally: AtomicTally;

fn clear_cells(bucket: u32) {
    atomicStore(&cells[bucket], 0u);
}

fn seat_grains(was: u32) {
    let grain = old_grains[was];
    let tag = old_tags[was];
    let family = family_of(grain);
    let position = vec3f(tag.anchor) + offset_of(grain, tag);
    if !lives(grain, tag, family) || any(position < params.fence_low) || any(position > params.fence_high) {
        seats[was].x = NONE;
        return;
    }
    var bucket = plan.grain_buckets;
    var key = LOOSE << LEVEL_SHIFT;
    let centre = midway(grain, tag);
    if family.collides != 0u && most3(abs(centre)) < FARTHEST_CELL * select(params.grain_cell, AGENT_CELL, walks(family)) {
        let level = level_to_fit(grain, family);
        let cell = grain_cell(centre, level);
        bucket = grain_bucket(cell, level);
        key = row_key(cell, level);
        if !has(atomicLoad(&tally.grain_levels), 1u << level) {
            atomicOr(&tally.grain_levels, 1u << level);
        }
    }
    old_grains[was].state = with_touches(key, touches_of(grain));
    seats[was] = vec2u(bucket, atomicAdd(&cells[bucket], 1u));
}

fn group_grains(was: u32) {
    let seat = seats[was];
    if seat.x != NONE {
        members[atomicLoad(&cells[seat.x]) + seat.y] = was;
    }
}

// Within a bucket, grains go by family and serial. The order of loose ones varies from run to run, and changes no result.
fn rank_grains(listed: u32) {
    let was = members[listed];
    var grain = old_grains[was];
    let tag = old_tags[was];
    var index = listed;
    if level_of(grain) != LOOSE {
        let first = atomicLoad(&cells[seats[was].x]);
        let end = atomicLoad(&cells[seats[was].x + 1u]);
        var crowd = end - first;
        var volume = HUGE;
        if crowd <= OVERFULL {
            index = first;
            crowd = 0u;
            // Summed in whole numbers, so that the order does not matter.
            var filled = 0u;
            for (var i = first; i < end; i++) {
                let other = old_grains[members[i]];
                index += u32(precedes(vec2u(other.family, old_tags[members[i]].serial), vec2u(grain.family, tag.serial)));
                if ((other.state ^ grain.state) & GRAIN_KEY) == 0u {
                    let share = other.radius / cell_size(level_of(grain));
                    filled += u32(4.19 * 65536.0 * share * share * share);
                    crowd++;
                }
            }
            volume = f32(filled) / 65536.0;
        }
        if volume > CROWDED {
            grain.state = with_touches((LOOSE << LEVEL_SHIFT) | (firstLeadingBit(crowd) << CROWD_SHIFT), touches_of(grain));
            atomicAdd(&tally.crowded, 1u);
        }
    }
    let anchor = tag.anchor + ((grain.position - (tag.anchor << vec3u(24u))) >> vec3u(24u));
    grains[index] = grain;
    tags[index] = Tag(clamp(anchor, vec3i(-FARTHEST_TILE), vec3i(FARTHEST_TILE)), tag.serial, 0u, 0u, NONE, was);
}
