// Drops the dead particles, and sorts the rest into hashed buckets by counting.

import package::core::buffers::counters;
import package::core::math::{most3, precedes};
import package::particles::particle::{
    cell_size, family_of, level_of, level_to_fit, lives, midway, offset_of, particle_bucket, particle_cell, row_key,
    touches_of, walks, with_touches,
};

@group(0) @binding(4) var<storage, read> old_tags: array<Tag>;
@group(0) @binding(5) var<storage, read_write> old_particles: array<Particle>;
@group(0) @binding(6) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(7) var<storage, read_write> tags: array<Tag>;
@group(0) @binding(8) var<storage, read_write> cells: array<atomic<u32>>;
// For each old particle: its bucket, or NONE, and its place there.
@group(0) @binding(9) var<storage, read_write> cell_entries: array<vec2u>;
// The old particles by bucket, in no particular order within each.
@group(0) @binding(10) var<storage, read_write> members: array<u32>;

fn clear_cells(bucket: u32) {
    atomicStore(&cells[bucket], 0u);
}

fn count_particles(was: u32) {
    let particle = old_particles[was];
    let tag = old_tags[was];
    let family = family_of(particle);
    let position = vec3f(tag.anchor) + offset_of(particle, tag);
    if !lives(particle, tag, family) || any(position < params.fence_low) || any(position > params.fence_high) {
        cell_entries[was].x = NONE;
        return;
    }
    var bucket = plan.particle_buckets;
    var key = LOOSE << LEVEL_SHIFT;
    let centre = midway(particle, tag);
    if family.collides != 0u && most3(abs(centre)) < FARTHEST_CELL * select(params.particle_cell, AGENT_CELL, walks(family)) {
        let level = level_to_fit(particle, family);
        let cell = particle_cell(centre, level);
        bucket = particle_bucket(cell, level);
        key = row_key(cell, level);
        if !has(atomicLoad(&counters.particle_levels), 1u << level) {
            atomicOr(&counters.particle_levels, 1u << level);
        }
    }
    old_particles[was].state = with_touches(key, touches_of(particle));
    cell_entries[was] = vec2u(bucket, atomicAdd(&cells[bucket], 1u));
}

fn group_particles(was: u32) {
    let cell_entry = cell_entries[was];
    if cell_entry.x != NONE {
        members[atomicLoad(&cells[cell_entry.x]) + cell_entry.y] = was;
    }
}

// Within a bucket, particles go by family and serial. The order of loose ones varies from run to run, and changes no
// result.
fn rank_particles(listed: u32) {
    let was = members[listed];
    var particle = old_particles[was];
    let tag = old_tags[was];
    var index = listed;
    if level_of(particle) != LOOSE {
        let first = atomicLoad(&cells[cell_entries[was].x]);
        let end = atomicLoad(&cells[cell_entries[was].x + 1u]);
        var crowd = end - first;
        var volume = HUGE;
        if crowd <= OVERFULL {
            index = first;
            crowd = 0u;
            // Summed in whole numbers, so that the order does not matter.
            var filled = 0u;
            for (var i = first; i < end; i++) {
                let other = old_particles[members[i]];
                index += u32(precedes(vec2u(other.family, old_tags[members[i]].serial), vec2u(particle.family, tag.serial)));
                if ((other.state ^ particle.state) & PARTICLE_KEY) == 0u {
                    let share = other.radius / cell_size(level_of(particle));
                    filled += u32(4.19 * 65536.0 * share * share * share);
                    crowd++;
                }
            }
            volume = f32(filled) / 65536.0;
        }
        if volume > CROWDED {
            particle.state = with_touches((LOOSE << LEVEL_SHIFT) | (firstLeadingBit(crowd) << CROWD_SHIFT), touches_of(particle));
            atomicAdd(&counters.crowded, 1u);
        }
    }
    let anchor = tag.anchor + ((particle.position - (tag.anchor << vec3u(24u))) >> vec3u(24u));
    particles[index] = particle;
    tags[index] = Tag(clamp(anchor, vec3i(-FARTHEST_TILE), vec3i(FARTHEST_TILE)), tag.serial, 0u, 0u, NONE, was, particle.position, 0.0);
}
