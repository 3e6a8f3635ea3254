// Spreads the particles of an impossibly crowded cell over the room that they need, and then keeps every particle from
// crossing a fixed or kinematic face. Last, it puts those that have been still to sleep.

import package::core::math::{ZERO, hash};
import package::core::paths::{Path, stop_path};
import package::particles::packed::{kind_of, pack_particle};
import package::particles::particle::{
    between, cell_size, family_of, in_cube, in_ticks, is_asleep, level_to_fit, particle_body, round_seed, still_beats,
    still_speed, touches_of, walks,
};
import package::particles::stored::{block_of, identity_of, lane_of, load_particle, particles, tags};
import package::particles::work::{due_word, entry_place};

fn scatter(index: u32) {
    var particle = load_particle(index);
    var start = particle;
    start.position = bitcast<vec3i>(entry_place(index));
    let traits = tags[block_of(index)].traits[lane_of(index)];
    let crowd = traits.neighbours >> CROWD_SHIFT;
    var clearance = select(bitcast<f32>(due_word(index) & REACH_MASK), GUARDED_SHIFT * particle.radius, has(traits.body_contacts, NEAR_FIXED));
    clearance = select(clearance, -1.0, has(traits.body_contacts, NEAR_KINEMATIC));
    let family = family_of(particle);
    let moved = between(particle, start);
    if crowd != 0u || length(moved) > clearance {
        let cells = select(0.6 * exp2(f32(crowd) / 3.0), 0.0, crowd == 0u);
        let spread = min(cells * cell_size(level_to_fit(particle, family)), TOP_PARTICLE_TRAVEL);
        let end = moved + in_cube(round_seed() ^ hash(hash(identity_of(index).serial) + particle.family)) * spread * vec3f(1.0, f32(!walks(family)), 1.0);
        let stop = stop_path(particle_body(start, identity_of(index), family), NONE, Path(ZERO, end, particle.radius), KINEMATIC).end;
        // Stopping all that are scattered at the face would crowd them there.
        particle.position += in_ticks(select(stop, stop / 2.0, crowd != 0u && any(stop != end) && clearance >= 0.0) - moved);
        particle.state &= ~flag(any(particle.position != start.position), PARTICLE_ASLEEP);
        particles[index] = pack_particle(particle);
    }
    if HAS_SLEEP && !walks(family) {
        count_stillness(index, particle, between(particle, start));
    }
}

fn count_stillness(index: u32, now: Particle, moved: vec3f) {
    let is_supported = touches_of(now) > 0u && any(params.gravity != ZERO);
    let speed = max(length(now.velocity), length(moved) / params.dt) + now.radius * length(now.spin);
    let is_still = speed < still_speed(now) * select(ADRIFT, 1.0, is_supported);
    // One that was woken and has not stirred sleeps again at the next beat.
    let counted = select(SLEEP_BEATS - 1u, still_beats(now) + u32(has(params.flags, WITH_BEAT)), still_beats(now) < SLEEP_BEATS);
    let beats = select(flag(is_still, counted), SETTLED, is_asleep(now));
    var particle = now;
    particle.state = insertBits(now.state, beats, STILL_SHIFT, 3u);
    if beats != still_beats(now) {
        tags[block_of(index)].traits[lane_of(index)].kind = kind_of(particle);
    }
    if beats == SLEEP_BEATS {
        particles[index] = pack_particle(Particle(now.position, now.radius, ZERO, now.state | PARTICLE_ASLEEP, ZERO, now.family));
    }
}
