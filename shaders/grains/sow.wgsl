// What is done to grains between steps, when the old buffers hold them.

@group(0) @binding(4) var<storage, read> sowing: Sowing;
@group(0) @binding(5) var<storage, read> edits: array<Edit>;
@group(0) @binding(6) var<storage, read> geometry: array<vec4u>;
@group(0) @binding(7) var<storage, read_write> old_grains: array<Grain>;
@group(0) @binding(8) var<storage, read_write> old_tags: array<Tag>;
@group(0) @binding(9) var<storage, read_write> instances: array<GrainPose>;
@group(0) @binding(10) var<storage, read_write> arguments: array<u32, 5>;
@group(0) @binding(11) var<storage, read> newcomers: array<Newcomer>;

fn sow(index: u32) {
    let serial = sowing.first_serial + index;
    let seed = hash(sowing.seed ^ hash(serial));
    let cell = vec3u(index, index / sowing.grid.x, index / sowing.grid.x / sowing.grid.y) % sowing.grid;
    let at = sowing.offset + vec3f(cell) * sowing.spacing + in_cube(seed) * sowing.jitter;
    var chosen = 0u;
    while chosen < RADIUS_BINS - 1u && sowing.bins[chosen].x <= chance(seed + 1u) {
        chosen++;
    }
    let bin = sowing.bins[chosen];
    let anchor = sowing.tile + vec3i(floor(at));
    let position = (anchor << vec3u(24u)) + in_ticks(at - floor(at));
    let velocity = sowing.velocity + in_cube(seed + 3u) * sowing.velocity_jitter;
    old_grains[plan.old_grains + index] = Grain(position, bin.y + (bin.z - bin.y) * chance(seed + 2u), velocity, 0u, ZERO, sowing.family);
    old_tags[plan.old_grains + index] = Tag(anchor, serial, 0u, 0u, NONE, 0u);
}

fn welcome(index: u32) {
    let born = newcomers[index];
    let position = (born.anchor << vec3u(24u)) + in_ticks(born.offset);
    old_grains[plan.old_grains + index] = Grain(position, born.radius, ZERO, 0u, born.spin, born.family);
    old_tags[plan.old_grains + index] = Tag(born.anchor, born.serial, 0u, 0u, NONE, 0u);
}

fn edit_grains(index: u32) {
    for (var i = 0u; i < room.items; i++) {
        edit_grain(index, edits[i]);
    }
}

// An impulse's `speed` and `radius` are the family's `mass` and `mass_per_cube`.
fn edit_grain(index: u32, edit: Edit) {
    let grain = old_grains[index];
    if edit.slot != NONE && edit.slot != grain.family {
        return;
    }
    let away = vec3f(old_tags[index].anchor - edit.tile) + (offset_of(grain, old_tags[index]) - edit.value);
    switch edit.kind {
        case EDIT_VELOCITY { old_grains[index].velocity = edit.value; }
        case EDIT_IMPULSE { old_grains[index].velocity += edit.value / (edit.speed + edit.radius * grain.radius * grain.radius * grain.radius); }
        default { old_grains[index].velocity += unit_or(away, UP) * edit.speed * max(1.0 - length(away) / edit.radius, 0.0); }
    }
}

fn pose_grains(index: u32) {
    let grain = old_grains[index];
    let tag = old_tags[index];
    let family = family_of(grain);
    let radius = select(0.0, grain.radius, lives(grain, tag, family));
    instances[index] = GrainPose(vec3f(tag.anchor) + offset_of(grain, tag), radius, grain.velocity, family.color);
}

@compute @workgroup_size(1)
fn count_poses() {
    if plan.failed == 0u {
        arguments = array(room.items, plan.old_grains, 0u, 0u, 0u);
    }
}
