// Decides whether a step can pass over the particles. `src/cpu/particles/sleep.rs` describes sleep and rest.

import package::core::buffers::{bodies, counters, grid, motions};
import package::core::grid::ENTRY_ASLEEP;
import package::core::grid_search::{next_entry, search_grid};
import package::core::math::ZERO;
import package::particles::particle::{centre_of, family_of, is_asleep, lives, still_beats};
import package::particles::stored::{
    block_of, lane_of, load_old_particle, load_particle, old_identity, old_particles, old_tags, particles, tags,
};

@group(0) @binding(4) var<storage, read> old_neighbours: array<PackedPair>;
@group(0) @binding(5) var<storage, read_write> neighbours: array<PackedPair>;
@group(0) @binding(6) var<storage, read> old_body_contacts: array<BodyContact>;
@group(0) @binding(7) var<storage, read_write> body_contacts: array<BodyContact>;
@group(0) @binding(8) var<storage, read> old_memberships: array<ZoneMembership>;
@group(0) @binding(9) var<storage, read_write> memberships: array<ZoneMembership>;

fn find_unrest(was: u32) {
    if atomicLoad(&counters.unrest) != 0u {
        return;
    }
    let particle = load_old_particle(was);
    var rests = is_asleep(particle) && still_beats(particle) == SETTLED && lives(particle, old_identity(was), family_of(particle));
    let centre = centre_of(particle, old_identity(was));
    let reach = (1.0 + BODY_CONTACT_MARGIN) * particle.radius + ROUNDING * abs(centre);
    var moving = search_grid(centre - reach, centre + reach);
    // A body that sleeps may be woken later in this step by one that does not.
    moving.levels = flag(rests && plan.awake_levels != 0u, moving.levels);
    for (var entry = next_entry(&moving); entry != NONE; entry = next_entry(&moving)) {
        let slot = grid[entry].index & ~ENTRY_ASLEEP;
        rests = rests && !has(bodies[slot].flags, DYNAMIC | DRIVEN) && all(motions[slot].linear == ZERO) && all(motions[slot].angular == ZERO);
    }
    if !rests {
        atomicStore(&counters.unrest, 1u);
    }
}

fn count_sleepers(run: u32) {
    var count = 0u;
    for (var index = run * PARTICLE_RUN; index < min((run + 1u) * PARTICLE_RUN, plan.particles); index++) {
        count += u32(is_asleep(load_particle(index)));
    }
    if count > 0u {
        atomicAdd(&counters.sleepers, count);
    }
}

// The halves of each double buffer swap after every step, so when a rest begins they are made the same.
fn keep_particles(index: u32) {
    particles[index] = old_particles[index];
    tags[block_of(index)].traits[lane_of(index)] = old_tags[block_of(index)].traits[lane_of(index)];
    tags[block_of(index)].identities[lane_of(index)] = old_identity(index);
    if index < plan.old_members {
        memberships[index] = old_memberships[index];
    }
}

fn keep_contacts(index: u32) {
    if index < plan.old_neighbours {
        neighbours[index] = old_neighbours[index];
    }
    if index < plan.old_body_contacts {
        body_contacts[index] = old_body_contacts[index];
    }
}
