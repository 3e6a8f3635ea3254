// Spreads the particles of an impossibly crowded cell over the room that they need, short of any fixed face.

import package::core::math::hash;
import package::guard::allowed_share;
import package::particles::particle::{
    cell_size, family_of, in_cube, in_ticks, level_to_fit, particle_body, round_seed, walks,
};

@group(0) @binding(4) var<storage, read> tags: array<Tag>;
@group(0) @binding(5) var<storage, read_write> particles: array<Particle>;

fn scatter(index: u32) {
    if plan.crowded == 0u || (particles[index].state >> CROWD_SHIFT) == 0u {
        return;
    }
    let particle = particles[index];
    let tag = tags[index];
    let spread = min(0.6 * exp2(f32(particle.state >> CROWD_SHIFT) / 3.0) * cell_size(level_to_fit(particle, family_of(particle))), TOP_PARTICLE_TRAVEL);
    let shift = in_cube(round_seed() ^ hash(hash(tag.serial) + particle.family)) * spread * vec3f(1.0, f32(!walks(family_of(particle))), 1.0);
    let share = allowed_share(particle_body(particle, tag, family_of(particle)), shift);
    // Stopping all that are blocked at the face would crowd them there.
    particles[index].position += in_ticks(shift * select(1.0, share / 2.0, share < 1.0));
}
