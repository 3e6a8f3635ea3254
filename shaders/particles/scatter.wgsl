// Spreads the particles of an impossibly crowded cell over the room that they need, and then keeps every particle from
// crossing a fixed or kinematic face.

import package::core::math::{ZERO, hash};
import package::core::paths::{Path, stop_path};
import package::particles::particle::{
    between, cell_size, family_of, in_cube, in_ticks, level_to_fit, particle_body, round_seed, walks,
};

@group(0) @binding(4) var<storage, read> tags: array<Tag>;
@group(0) @binding(5) var<storage, read_write> particles: array<Particle>;

fn scatter(index: u32) {
    let particle = particles[index];
    let tag = tags[index];
    var start = particle;
    start.position = tag.start;
    let crowd = particle.state >> CROWD_SHIFT;
    let moved = between(particle, start);
    if crowd == 0u && length(moved) <= tag.clearance {
        return;
    }
    let family = family_of(particle);
    let cells = select(0.6 * exp2(f32(crowd) / 3.0), 0.0, crowd == 0u);
    let spread = min(cells * cell_size(level_to_fit(particle, family)), TOP_PARTICLE_TRAVEL);
    let end = moved + in_cube(round_seed() ^ hash(hash(tag.serial) + particle.family)) * spread * vec3f(1.0, f32(!walks(family)), 1.0);
    let stop = stop_path(particle_body(start, tag, family), NONE, Path(ZERO, end, particle.radius), KINEMATIC).end;
    // Stopping all that are scattered at the face would crowd them there.
    particles[index].position += in_ticks(select(stop, stop / 2.0, crowd != 0u && any(stop != end) && tag.clearance >= 0.0) - moved);
}
