// Single threads that check a count against the room for it, and pass it on to later kernels.

@group(0) @binding(4) var<storage, read_write> next_plan: Plan;
@group(0) @binding(5) var<storage, read_write> tally: Tally;
@group(0) @binding(6) var<storage, read> cells: array<u32>;
@group(0) @binding(7) var<storage, read> buckets: array<u32>;

@compute @workgroup_size(1)
fn open_step() {
    if next_plan.failed == 0u {
        tally = Tally();
        next_plan.grains = 0u;
        next_plan.walls = 0u;
        // It follows from the count alone, and not from the room, since it decides the order of the grains.
        next_plan.grain_buckets = 2u << firstLeadingBit(max(next_plan.old_grains, 256u) - 1u);
    }
}

@compute @workgroup_size(1)
fn plan_grid() {
    next_plan.moving = buckets[room.buckets];
    next_plan.levels = tally.levels;
    next_plan.awake_levels = tally.awake_levels;
}

@compute @workgroup_size(1)
fn plan_pairs() {
    if next_plan.failed == 0u {
        next_plan.pairs = tally.pairs;
        next_plan.failed = flag(tally.pairs > room.pairs, FAILED_STEP);
    }
}

@compute @workgroup_size(1)
fn plan_contacts() {
    if next_plan.failed != 0u {
        return;
    }
    var end = 0u;
    var busy = 0u;
    var fits = tally.hubs <= room.hubs && (tally.segments[LEFTOVER] == 0u || room.overflow != 0u);
    for (var segment = 0u; segment <= DORMANT; segment++) {
        let count = tally.segments[segment];
        next_plan.segments[segment] = vec4u(end, end + count, 0u, 0u);
        end += count;
        busy |= flag(count > 0u && segment < COLOURS, 1u << segment);
        fits = fits && (count <= LONGEST_NARROW_COLOUR || segment < room.wide_colours || segment >= COLOURS);
    }
    next_plan.hubs = tally.hubs;
    next_plan.busy_colours = busy;
    next_plan.failed = flag(!fits || end > room.contacts, FAILED_STEP);
}

@compute @workgroup_size(1)
fn close_step() {
    if next_plan.failed != 0u {
        return;
    }
    if tally.events > room.events {
        next_plan.failed = FAILED_EVENTS;
        return;
    }
    next_plan.old_pairs = next_plan.pairs;
    next_plan.old_grains = next_plan.grains;
    next_plan.old_walls = next_plan.walls;
    next_plan.steps += 1u;
}

@compute @workgroup_size(1)
fn close_survey() {
    if next_plan.failed == 0u && tally.hits > room.hits {
        next_plan.failed = FAILED_STEP;
    }
}

@compute @workgroup_size(1)
fn close_sowing() {
    next_plan.old_grains += flag(next_plan.failed == 0u, room.items);
}

@compute @workgroup_size(1)
fn plan_grains() {
    if next_plan.failed == 0u {
        next_plan.grains = cells[next_plan.grain_buckets + 1u];
        next_plan.grain_levels = tally.grain_levels;
    }
}

@compute @workgroup_size(1)
fn plan_walls() {
    if next_plan.failed == 0u {
        next_plan.walls = tally.walls;
        next_plan.crowded = tally.crowded;
        next_plan.failed = flag(tally.links > room.links || tally.walls > room.walls, FAILED_STEP);
    }
}
