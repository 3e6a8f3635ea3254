// A substep of the forces between particles. `src/cpu/particles/pair_force.rs` gives the model. `pass_index` is the
// substep. Each particle sums its own forces, and a pair's owner alone writes what the pair remembers.

import package::core::math::{IDENTITY, ZERO, decay_under_drag, gain_under_drag, reciprocal, shortened, unit_or};
import package::core::surfaces::paired;
import package::particles::packed::{TagBlock, next_owned, other_end, pack_particle, shares_of, unpacked, with_shares};
import package::particles::particle::{
    between, chance, counted, family_of, finished, in_cube, is_asleep, least_bounce, level_of, mass_of, round_seed,
    settling_friction, still_beats, touches_of, walks, with_touches,
};
import package::particles::stored::{block_of, lane_of};
import package::particles::work::{first_incoming, is_due, make_due, next_incoming};

@group(0) @binding(4) var<storage, read> read_tags: array<TagBlock>;
@group(0) @binding(5) var<storage, read> external_forces: array<ExternalForce>;
@group(0) @binding(6) var<storage, read> particles_before: array<PackedParticle>;
@group(0) @binding(7) var<storage, read_write> particles_after: array<PackedParticle>;
@group(0) @binding(8) var<storage, read> neighbours_before: array<PackedPair>;
@group(0) @binding(9) var<storage, read_write> neighbours_after: array<PackedPair>;

// The first tangent of a pair is at right angles to this, which is no direction of any lattice.
const SKEW = vec3f(0.48, 0.6, 0.64);

// What a pair does to one of its particles.
struct PairImpulse {
    impulse: vec3f,
    // The angular impulse over its radius.
    twist: vec3f,
    // The most angular impulse against rolling in w, and that times the spin that it pulls toward.
    rolling: vec4f,
    near: u32,
    // What the pair is to remember, if this particle owns it.
    shares: vec3f,
}

// Goes through a particle's pairs: first those that it owns, and then the others.
struct PairWalk {
    place: u32,
    owns: bool,
    incoming: u32,
}

fn traits_of(index: u32) -> Traits {
    return read_tags[block_of(index)].traits[lane_of(index)];
}

fn particle_before(index: u32) -> Particle {
    return unpacked(particles_before[index], traits_of(index).radius, traits_of(index).kind);
}

fn walk_pairs(index: u32) -> PairWalk {
    return walk_from(traits_of(index).neighbours & NO_INDEX, first_incoming(index));
}

fn walk_from(owned: u32, incoming: u32) -> PairWalk {
    return PairWalk(select(owned, incoming, owned == NO_INDEX), owned != NO_INDEX, incoming);
}

fn walk_on(walk: PairWalk) -> PairWalk {
    if walk.owns {
        return walk_from(next_owned(neighbours_before[walk.place], walk.place), walk.incoming);
    }
    return PairWalk(next_incoming(walk.place), false, walk.incoming);
}

fn solve_pairs(index: u32) {
    if !is_due(index) {
        return;
    }
    let own = particle_before(index);
    var total = PairImpulse();
    var sees_sleeper = is_asleep(own);
    for (var walk = walk_pairs(index); walk.place != NO_INDEX; walk = walk_on(walk)) {
        var pair = neighbours_before[walk.place];
        let other = other_end(pair.ends, index);
        let neighbour = particle_before(other);
        let seed = (round_seed() + pass_index) ^ ((index ^ other) + (min(index, other) << 7u));
        let found = solve_pair(own, neighbour, shares_of(pair), select(-1.0, 1.0, walk.owns), seed);
        if walk.owns {
            if !is_asleep(own) || !is_asleep(neighbour) {
                pair = with_shares(pair, found.shares, chance(seed));
            }
            neighbours_after[walk.place] = pair;
        }
        total = PairImpulse(total.impulse + found.impulse, total.twist + found.twist, total.rolling + found.rolling, total.near + found.near, ZERO);
        sees_sleeper = sees_sleeper || is_asleep(neighbour);
    }
    var particle = pushed(index, own, total);
    let has_body_contacts = (traits_of(index).body_contacts & NO_INDEX) != NO_INDEX;
    if !has_body_contacts {
        particle = finished(particle, own);
    }
    particles_after[index] = pack_particle(particle);
    // Sleepers must feel it in the next substep if it is awake by then, which its body contacts may yet bring about.
    if sees_sleeper && (!is_asleep(particle) || has_body_contacts) {
        alert_neighbours(index);
    }
}

fn alert_neighbours(index: u32) {
    make_due(index, pass_index + 1u);
    for (var walk = walk_pairs(index); walk.place != NO_INDEX; walk = walk_on(walk)) {
        make_due(other_end(neighbours_before[walk.place].ends, index), pass_index + 1u);
    }
}

// A particle with a substep's forces applied, but for those of bodies.
fn pushed(index: u32, own: Particle, total: PairImpulse) -> Particle {
    let family = family_of(own);
    var external_force: ExternalForce;
    // Whether there are no zones, asked without a branch on uniforms alone: see `uniforms.wgsl`.
    if index >= flag(params.zone_tree != NONE, plan.particles) {
        external_force = ExternalForce(params.gravity * gain_under_drag(family.drag, params.h), decay_under_drag(family.drag, params.h), ZERO, 1.0);
    } else {
        external_force = external_forces[index];
    }
    let mass = mass_of(own, family);
    var particle = own;
    particle.velocity = own.velocity * external_force.decay + external_force.kick + total.impulse / mass;
    particle.spin = own.spin * external_force.spin_decay + total.twist / (0.4 * mass * own.radius);
    // Rolling friction comes last and all at once, so that it can hold a particle quite still.
    if total.rolling.w > 0.0 {
        particle.spin += shortened(total.rolling.xyz / total.rolling.w - particle.spin, total.rolling.w / (0.4 * mass * own.radius * own.radius));
    }
    particle.spin = select(particle.spin, own.spin, walks(family));
    particle.state = with_touches(particle.state, total.near);
    return particle;
}

fn shortened2(v: vec2f, most: f32) -> vec2f {
    return v * min(most * inverseSqrt(max(dot(v, v), 1e-36)), 1.0);
}

// What a pair does to a. `side` is 1 if a owns it, and -1 if b does.
fn solve_pair(a: Particle, b: Particle, memory: vec3f, side: f32, seed: u32) -> PairImpulse {
    let size = a.radius + b.radius;
    let small = min(a.radius, b.radius);
    let apart = length(counted(a, between(a, b)));
    var normal = counted(a, between(a, b)) * reciprocal(apart);
    if apart <= 1e-4 * size {
        normal = unit_or(counted(a, in_cube(seed)), IDENTITY[0]) * side;
    }
    let velocity = a.velocity - b.velocity;
    var rest = max(memory.z * size, min(apart - size, 0.0));
    let depth = size - apart + rest;
    let closing = -dot(velocity, normal);
    let gained = max(closing, 0.0) * params.h;
    if pass_index == 0u && side > 0.0 {
        rest = next_rest(a, b, rest, depth);
    }
    if depth + gained <= 0.0 {
        return PairImpulse(ZERO, ZERO, vec4f(), u32(depth + 2.0 * gained > -PARTICLE_TOUCH * small), vec3f(0.0, 0.0, rest / size));
    }

    let ours = family_of(a);
    let theirs = family_of(b);
    let mass_a = mass_of(a, ours);
    let mass_b = mass_of(b, theirs);
    let mass = mass_a * (mass_b / (mass_a + mass_b));
    let share = 1.0 / f32(max(max(touches_of(a), touches_of(b)), 1u));
    let mixed = vec3f(ours.friction_root * theirs.friction_root, max(ours.restitution, theirs.restitution), max(ours.rolling_friction, theirs.rolling_friction));
    let coefficients = paired(ours.material, theirs.material, mixed);
    let bounce = coefficients.y * closing;
    let stop = closing + select(min(depth, 0.0) / params.h, bounce, bounce > least_bounce());
    // Until the end, impulses are per unit of `mass`.
    let push = max(PARTICLE_PUSH * max(depth, 0.0) / params.h + share * stop, 0.0);

    // The grip is the owner's. Turning the normal round turns the grip and the first tangent, and not the second.
    let first = unit_or(cross(normal, SKEW), IDENTITY[0] * side);
    let second = cross(normal, first);
    let sliding = velocity + cross(normal, a.spin * a.radius + b.spin * b.radius);
    let slip = vec2f(dot(first, sliding), dot(second, sliding));
    let grip = memory.xy * vec2f(1.0, side) * (small / 2.0) + slip * params.h;
    let limit = coefficients.x * push;
    let friction = shortened2((grip * (PARTICLE_GRIP / params.h) + slip * (PARTICLE_SLIP * share)) * (-1.0 / 3.5), limit) * mass;
    let dragged = shortened2(grip, limit * params.h * (3.5 / PARTICLE_GRIP));

    let rolling_friction = max(coefficients.z, min(settling_friction(a), settling_friction(b)));
    let inertia_b = mass_b * b.radius * b.radius;
    let together = mix(a.spin, b.spin, inertia_b / (mass_a * a.radius * a.radius + inertia_b));
    let rolling = vec4f(together, 1.0) * (rolling_friction * small * push * mass);
    let impulse = normal * (push * mass) + first * friction.x + second * friction.y;
    return PairImpulse(impulse, first * friction.y - second * friction.x, rolling, 1u, vec3f(dragged / (small / 2.0), rest / size));
}

fn next_rest(a: Particle, b: Particle, rest: f32, depth: f32) -> f32 {
    let small = min(a.radius, b.radius);
    let gravity = length(params.gravity);
    let is_agent = level_of(a) == AGENTS;
    let is_deep = depth - rest > DEEP_OVERLAP * small;
    let is_rising = dot(a.velocity + b.velocity, params.up) > 2.0 * RISING * CALM_SPEED * sqrt(gravity * small);
    if !is_agent && (is_rising || (min(still_beats(a), still_beats(b)) >= STILL_BEATS && !is_deep)) {
        return rest;
    }
    let share = min(params.dt / PARTICLE_REST_TIME, 0.1);
    let ceiling = select(select(0.0, DEEP_PUSH * small, is_deep), 2.0 * AGENT_PARTING * params.h * params.h / PARTICLE_PUSH, is_agent);
    let light = 2.0 * (LIGHT_PUSH * gravity + LEAST_PUSH) * params.h * params.h / PARTICLE_PUSH;
    let parting = min(-rest * share, max(ceiling, light) - depth);
    let hardened = min(LEAST_REST * (depth - ELASTIC_OVERLAP * small), MAX_PARTICLE_REST * small);
    let hardening = select(0.0, (hardened - rest) * share, has(params.flags, WITH_SET_SUBSTEPS) && !is_agent);
    return rest + max(max(parting, hardening), 0.0) + min(MOST_REST * max(depth, 0.0) - rest, 0.0) * share;
}

// After an odd number of substeps, the particles and their pairs are in the wrong half of their double buffers.
fn copy_particles(index: u32) {
    particles_after[index] = particles_before[index];
    for (var place = traits_of(index).neighbours & NO_INDEX; place != NO_INDEX; place = next_owned(neighbours_before[place], place)) {
        neighbours_after[place] = neighbours_before[place];
    }
}
