// What the kernels of particles share.

import package::core::math::{PI, ZERO, hash, is_finite, shortened, with_y};
import package::generated::geometry::load_family;

// From b's centre to a's.
fn between(a: Particle, b: Particle) -> vec3f {
    return vec3f(a.position - b.position) / TICKS;
}

// From its tag's anchor.
fn offset_of(particle: Particle, tag: Tag) -> vec3f {
    return vec3f(particle.position - (tag.anchor << vec3u(24u))) / TICKS;
}

fn in_ticks(shift: vec3f) -> vec3i {
    return vec3i(shift * TICKS + select(vec3f(0.5), vec3f(-0.5), shift < ZERO));
}

fn level_of(particle: Particle) -> u32 {
    return (particle.state & PARTICLE_KEY) >> LEVEL_SHIFT;
}

fn touches_of(particle: Particle) -> u32 {
    return (particle.state >> TOUCHES_SHIFT) & 255u;
}

fn with_touches(state: u32, count: u32) -> u32 {
    return insertBits(state, min(count, 255u), TOUCHES_SHIFT, 8u);
}

fn family_of(particle: Particle) -> Family {
    return load_family(params.family_table + particle.family * FAMILY_ROWS);
}

fn mass_of(particle: Particle, family: Family) -> f32 {
    return family.mass + family.mass_per_cube * particle.radius * particle.radius * particle.radius;
}

fn walks(family: Family) -> bool {
    return family.stretch > 0.0;
}

// An agent never turns, so its `spin` holds the level velocity that it wants, and the speed at which it walks when
// nothing is in its way.
fn agent_spin(wanted: vec3f, speed: f32) -> vec3f {
    return with_y(wanted, speed);
}

fn wanted_velocity(agent: Particle) -> vec3f {
    return with_y(agent.spin, 0.0);
}

fn free_speed(agent: Particle) -> f32 {
    return agent.spin.y;
}

// As much of a vector as counts between a particle and others: agents meet only across the floor.
fn counted(particle: Particle, v: vec3f) -> vec3f {
    return select(v, with_y(v, 0.0), level_of(particle) == AGENTS);
}

fn lives(particle: Particle, tag: Tag, family: Family) -> bool {
    return tag.serial - family.first_alive < family.alive && !has(particle.state, ARRIVED);
}

// The edge of a level's cells.
fn cell_size(level: u32) -> f32 {
    return select(params.particle_cell * f32(1u << level), AGENT_CELL, level == AGENTS);
}

fn particle_cell(point: vec3f, level: u32) -> vec3i {
    return vec3i(floor(point / cell_size(level))) * vec3i(1, i32(level != AGENTS), 1);
}

// The finest level whose cells are as wide as a particle with its thickest skin.
fn level_to_fit(particle: Particle, family: Family) -> u32 {
    var level = flag(walks(family), AGENTS);
    while level < AGENTS - 1u && cell_size(level) < 1.999 * (1.0 + MOST_SKIN) * particle.radius {
        level++;
    }
    return level;
}

// Where it will be half way through the step.
fn midway(particle: Particle, tag: Tag) -> vec3f {
    return vec3f(tag.anchor) + (offset_of(particle, tag) + particle.velocity * (params.dt / 2.0));
}

// Cells in a row along x get neighbouring buckets, and the same key.
fn particle_bucket(cell: vec3i, level: u32) -> u32 {
    let bits = bitcast<vec3u>(cell);
    return (hash(bits.y * 0x9e3779b9u + bits.z * 0x85ebca6bu + level) + bits.x) & (plan.particle_buckets - 1u);
}

fn row_key(cell: vec3i, level: u32) -> u32 {
    let bits = bitcast<vec3u>(cell) & vec3u(63u);
    return (level << LEVEL_SHIFT) | (bits.z << 6u) | bits.y;
}

// Uniform in 0..1.
fn chance(seed: u32) -> f32 {
    return f32(hash(seed) >> 8u) / TICKS;
}

// Uniform in the cube from -1 to 1.
fn in_cube(seed: u32) -> vec3f {
    let first = hash(seed);
    return vec3f(chance(first), chance(first + 1u), chance(first + 2u)) * 2.0 - 1.0;
}

// Differs from round to round.
fn round_seed() -> u32 {
    return hash(params.step * 64u + params.round);
}

// A neighbour's memory as four shares from -1 to 1.
fn unpack_memory(memory: array<u32, 2>) -> vec4f {
    let words = bitcast<vec4i>(vec4u(memory[0] << 16u, memory[0], memory[1] << 16u, memory[1]));
    return vec4f(words >> vec4u(16u)) / 32767.0;
}

// Rounds down after adding `dither`. If that is random in 0..1, changes too small for 16 bits still add up.
fn pack_memory(shares: vec4f, dither: f32) -> array<u32, 2> {
    let steps = clamp(shares, vec4f(-1.0), vec4f(1.0)) * 32767.0 + (32768.0 + clamp(dither, 0.01, 0.99));
    let halves = vec4u(steps) ^ vec4u(0x8000u);
    return array(halves.x | (halves.y << 16u), halves.z | (halves.w << 16u));
}

// As a body, for the code that bodies and particles share.
fn particle_body(particle: Particle, tag: Tag, family: Family) -> Body {
    var body = Body();
    body.tile = tag.anchor;
    body.offset = offset_of(particle, tag);
    body.rotation = vec4f(ZERO, 1.0);
    body.flags = DYNAMIC;
    body.kind = select(SPHERE, CAPSULE, walks(family));
    body.half.y = family.stretch;
    body.radius = particle.radius;
    body.inner = particle.radius;
    body.outer = particle.radius + family.stretch;
    body.width = 2.0 * particle.radius;
    body.volume = PI * particle.radius * particle.radius * (4.0 / 3.0 * particle.radius + 2.0 * family.stretch);
    body.mass = mass_of(particle, family);
    body.inertia_diagonal = vec3f(0.4 * particle.radius * particle.radius);
    body.max_speed = TOP_PARTICLE_SPEED;
    body.drag = family.drag;
    body.layers = family.layers;
    body.mask = family.mask;
    return body;
}

fn calmed(now: vec3f, was: vec3f, calm: f32) -> vec3f {
    return now * (1.0 - min(calm * distance(now, was) / max(length(now), 1e-20), 1.0));
}

// Ends a substep: stops a particle that has overflowed, calms a slow one in a pile, and moves it.
// `was` is how it began the substep.
fn finished(now: Particle, was: Particle) -> Particle {
    var particle = now;
    if !is_finite(particle.velocity) || !is_finite(particle.spin) {
        particle.velocity = ZERO;
        particle.spin = ZERO;
    }
    if touches_of(particle) >= 2u && level_of(particle) < AGENTS {
        let slow = CALM_SPEED * sqrt(length(params.gravity) * particle.radius);
        let calm = CALM * saturate((slow - length(particle.velocity)) * 2.0 / max(slow, 1e-20));
        particle.velocity = calmed(particle.velocity, was.velocity, calm);
        particle.spin = calmed(particle.spin, was.spin, calm);
    }
    particle.velocity = shortened(particle.velocity, min(TOP_PARTICLE_SPEED, TOP_PARTICLE_TRAVEL / params.dt));
    particle.position += in_ticks(particle.velocity * params.h);
    return particle;
}

// Anything that closes slower than this does not bounce, since its hop would be over within a step or two.
fn least_bounce() -> f32 {
    return 2.0 * length(params.gravity) * params.dt;
}
