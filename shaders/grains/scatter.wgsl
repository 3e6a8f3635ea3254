// Spreads the grains of an impossibly crowded cell over the room that they need, short of any fixed face.

@group(0) @binding(4) var<storage, read> bodies: array<Body>;
@group(0) @binding(5) var<storage, read> geometry: array<vec4u>;
@group(0) @binding(6) var<storage, read> tags: array<Tag>;
@group(0) @binding(7) var<storage, read_write> grains: array<Grain>;

fn scatter(index: u32) {
    if plan.crowded == 0u || (grains[index].state >> CROWD_SHIFT) == 0u {
        return;
    }
    let grain = grains[index];
    let tag = tags[index];
    let spread = min(0.6 * exp2(f32(grain.state >> CROWD_SHIFT) / 3.0) * cell_size(level_to_fit(grain, family_of(grain))), TOP_GRAIN_TRAVEL);
    let shift = in_cube(round_seed() ^ hash(hash(tag.serial) + grain.family)) * spread * vec3f(1.0, f32(!walks(family_of(grain))), 1.0);
    let share = allowed_share(grain_body(grain, tag, family_of(grain)), shift);
    // Stopping all that are blocked at the face would crowd them there.
    grains[index].position += in_ticks(shift * select(1.0, share / 2.0, share < 1.0));
}
