// What the kernels of particles share.

import package::core::math::{PI, ZERO, hash, is_finite, shortened, square, with_y};
import package::generated::geometry::load_family;

// From b's centre to a's.
fn between(a: Particle, b: Particle) -> vec3f {
    return vec3f(a.position - b.position) / TICKS;
}

// From its anchor.
fn offset_of(particle: Particle, identity: Identity) -> vec3f {
    return vec3f(particle.position - (identity.anchor << vec3u(24u))) / TICKS;
}

fn in_ticks(shift: vec3f) -> vec3i {
    return vec3i(shift * TICKS + select(vec3f(0.5), vec3f(-0.5), shift < ZERO));
}

fn level_of(particle: Particle) -> u32 {
    return particle.state & LEVEL_MASK;
}

fn touches_of(particle: Particle) -> u32 {
    return (particle.state >> TOUCHES_SHIFT) & MOST_TOUCHES;
}

fn with_touches(state: u32, count: u32) -> u32 {
    return insertBits(state, min(count, MOST_TOUCHES), TOUCHES_SHIFT, 4u);
}

fn is_asleep(particle: Particle) -> bool {
    return HAS_SLEEP && has(particle.state, PARTICLE_ASLEEP);
}

fn still_beats(particle: Particle) -> u32 {
    return (particle.state >> STILL_SHIFT) & SETTLED;
}

// A supported particle is still below this many m/s.
fn still_speed(particle: Particle) -> f32 {
    return SLEEP_SPEED * sqrt(particle.radius);
}

// The rolling friction that a nearly still particle in a pile has at least, in a world where things sleep.
fn settling_friction(particle: Particle) -> f32 {
    let slow = SETTLING_SPEED * SLEEP_SPEED;
    let share = 2.0 - square(particle.velocity) / (slow * slow * particle.radius);
    return select(0.0, SETTLING_FRICTION * saturate(share), HAS_SLEEP && touches_of(particle) >= 2u);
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
    return select(with_y(agent.spin, 0.0), ZERO, dot(agent.spin.xz, agent.spin.xz) < STANDING * STANDING);
}

// The share of their width that two agents take up between them, if the one that has turned more has this `turn`.
fn narrowed(turn: f32) -> f32 {
    return 1.0 - SHOULDER_TURN * min(turn, 1.0) - SQUEEZE * max(turn - 1.0, 0.0);
}

fn cross2(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

fn free_speed(agent: Particle) -> f32 {
    return agent.spin.y;
}

// As much of a vector as counts between a particle and others: agents meet only across the floor.
fn counted(particle: Particle, v: vec3f) -> vec3f {
    return select(v, with_y(v, 0.0), level_of(particle) == AGENTS);
}

// Whether a member has neither died of age nor been removed.
fn holds(family: Family, serial: u32) -> bool {
    return serial - family.first_alive < family.alive;
}

fn lives(particle: Particle, identity: Identity, family: Family) -> bool {
    return holds(family, identity.serial) && !has(particle.state, ARRIVED);
}

// From the world's origin.
fn centre_of(particle: Particle, identity: Identity) -> vec3f {
    return vec3f(identity.anchor) + offset_of(particle, identity);
}

fn is_within_fence(centre: vec3f) -> bool {
    return all(centre >= params.fence_low) && all(centre <= params.fence_high);
}

// The edge of a level's cells.
fn cell_size(level: u32) -> f32 {
    return select(params.particle_cell * f32(1u << level), AGENT_CELL, level == AGENTS);
}

// The finest level whose cells are as wide as a particle with its thickest skin.
fn level_to_fit(particle: Particle, family: Family) -> u32 {
    var level = flag(walks(family), AGENTS);
    while level < AGENTS - 1u && cell_size(level) < 1.999 * (1.0 + MOST_SKIN) * particle.radius {
        level++;
    }
    return level;
}

// A particle's radius with its skin, which is thicker the faster it goes.
fn skinned(particle: Particle) -> f32 {
    return min((1.0 + LEAST_SKIN) * particle.radius + length(particle.velocity) * params.dt / 2.0, (1.0 + MOST_SKIN) * particle.radius);
}

// Where it will be half way through the step.
fn midway(particle: Particle, identity: Identity) -> vec3f {
    return vec3f(identity.anchor) + (offset_of(particle, identity) + particle.velocity * (params.dt / 2.0));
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

// As a body, for the code that bodies and particles share.
fn particle_body(particle: Particle, identity: Identity, family: Family) -> Body {
    var body = Body();
    body.tile = identity.anchor;
    body.offset = offset_of(particle, identity);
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

// Whether a particle sleeps on, with a substep's forces applied. `src/cpu/particles/sleep.rs` describes sleep.
fn sleeps_on(particle: Particle) -> bool {
    let weight = select(0.0, length(params.gravity), touches_of(particle) > 0u);
    let noise = select(0.0, min(MEMORY_NOISE * particle.radius / params.h, 0.5 * weight * params.h), params.gauged == 0u);
    let limit = (UNBALANCED * weight + BALANCED * still_speed(particle)) * params.h + noise;
    return is_asleep(particle) && max(length(particle.velocity), 0.4 * particle.radius * length(particle.spin)) <= limit;
}

// Ends a substep: leaves a sleeper be or wakes it, stops a particle that has overflowed, calms a slow one in a pile, and
// moves it. `was` is how it began the substep.
fn finished(now: Particle, was: Particle) -> Particle {
    if sleeps_on(now) {
        return was;
    }
    var particle = now;
    particle.state &= ~PARTICLE_ASLEEP;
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
