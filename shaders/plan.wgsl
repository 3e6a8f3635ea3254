// Single threads that check a count against the room for it, and pass it on to later kernels.

import package::core::buffers::{buckets, cells};

@group(0) @binding(4) var<storage, read_write> next_plan: Plan;
@group(0) @binding(5) var<storage, read_write> counters: Counters;

@compute @workgroup_size(1)
fn open_step() {
    if next_plan.failed == 0u {
        counters = Counters();
        next_plan.particles = 0u;
        next_plan.body_contacts = 0u;
        next_plan.resting = flag(has(params.flags, WITH_REST), next_plan.resting);
        // It follows from the count alone, and not from the room, since it decides the order of the particles.
        next_plan.particle_buckets = 1u << firstLeadingBit(max(next_plan.old_particles, 512u) - 1u);
    }
}

@compute @workgroup_size(1)
fn plan_grid() {
    next_plan.moving = buckets[capacities.buckets];
    next_plan.levels = counters.levels;
    next_plan.awake_levels = counters.awake_levels;
}

@compute @workgroup_size(1)
fn plan_pairs() {
    if next_plan.failed == 0u {
        next_plan.pairs = counters.pairs;
        next_plan.failed = flag(counters.pairs > capacities.pairs, FAILED_STEP);
    }
}

@compute @workgroup_size(1)
fn plan_contacts() {
    if next_plan.failed != 0u {
        return;
    }
    var end = 0u;
    var busy = 0u;
    var fits = counters.split_bodies <= capacities.split_bodies && (counters.segments[OVERFLOW_COLOUR] == 0u || capacities.overflow != 0u);
    fits = fits && (counters.tracked == 0u || capacities.tracking != 0u);
    for (var segment = 0u; segment <= DORMANT; segment++) {
        let count = counters.segments[segment];
        next_plan.segments[segment] = vec4u(end, end + count, 0u, 0u);
        end += count;
        busy |= flag(count > 0u && segment < COLOURS, 1u << segment);
        fits = fits && (count <= LONGEST_NARROW_COLOUR || segment < capacities.wide_colours || segment >= COLOURS);
    }
    next_plan.split_bodies = counters.split_bodies;
    next_plan.tracked = counters.tracked;
    next_plan.busy_colours = busy;
    next_plan.failed = flag(!fits || end > capacities.manifolds, FAILED_STEP);
}

@compute @workgroup_size(1)
fn close_step() {
    if next_plan.failed != 0u {
        return;
    }
    if counters.events > capacities.events {
        next_plan.failed = FAILED_EVENTS;
        return;
    }
    next_plan.old_pairs = next_plan.pairs;
    if next_plan.resting == 0u {
        next_plan.old_particles = next_plan.particles;
        next_plan.old_neighbours = counters.neighbours;
        next_plan.old_body_contacts = next_plan.body_contacts;
        next_plan.old_members = flag(has(params.flags, WITH_PARTICLE_ZONES), next_plan.particles);
    }
    counters.sleepers = select(next_plan.old_particles, counters.sleepers, next_plan.resting == 0u);
    counters.unrest = u32(next_plan.resting == 0u);
    counters.neighbours = next_plan.old_neighbours;
    counters.body_contacts = next_plan.old_body_contacts;
    next_plan.steps += 1u;
}

@compute @workgroup_size(1)
fn close_query_batch() {
    if next_plan.failed == 0u && counters.hits > capacities.hits {
        next_plan.failed = FAILED_STEP;
    }
}

@compute @workgroup_size(1)
fn close_spawn() {
    next_plan.old_particles += flag(next_plan.failed == 0u, capacities.items);
}

@compute @workgroup_size(1)
fn plan_rest() {
    if next_plan.failed == 0u {
        next_plan.resting = flag(counters.unrest == 0u, min(next_plan.resting + 1u, STILL_RESTING));
    }
}

@compute @workgroup_size(1)
fn plan_particles() {
    if next_plan.failed == 0u {
        next_plan.particles = flag(next_plan.resting == 0u, cells[next_plan.particle_buckets + TILE_CELLS]);
        next_plan.particle_levels = counters.particle_levels;
    }
}

@compute @workgroup_size(1)
fn plan_body_contacts() {
    if next_plan.failed == 0u {
        next_plan.body_contacts = counters.body_contacts;
        next_plan.crowded = counters.crowded;
        next_plan.failed = flag(counters.neighbours > capacities.neighbours || counters.body_contacts > capacities.body_contacts, FAILED_STEP);
    }
}
