// A substep of the forces between particles. `src/cpu/particles/solve_pairs.rs` gives the model. `pass_index` is the
// substep.

import package::core::math::{IDENTITY, ZERO, decay_under_drag, gain_under_drag, reciprocal, shortened, unit_or};
import package::particles::particle::{
    between, chance, counted, family_of, finished, in_cube, least_bounce, mass_of, pack_memory, round_seed, touches_of,
    unpack_memory, walks, with_touches,
};

@group(0) @binding(4) var<storage, read> tags: array<Tag>;
@group(0) @binding(5) var<storage, read> external_forces: array<ExternalForce>;
@group(0) @binding(6) var<storage, read> particles_before: array<Particle>;
@group(0) @binding(7) var<storage, read_write> particles_after: array<Particle>;
@group(0) @binding(8) var<storage, read_write> neighbours: array<Neighbour>;

struct PairImpulse {
    // On a.
    impulse: vec3f,
    // The angular impulse on each, over its radius.
    twist: vec3f,
    // The most angular impulse against rolling in w, and that times the spin that it pulls them both toward.
    rolling: vec4f,
    near: u32,
}

fn solve_pairs(index: u32) {
    let own = particles_before[index];
    let family = family_of(own);
    let first = tags[index].neighbours;
    let end = first + (tags[index].reach & 0xffffu);
    var total = PairImpulse();
    for (var place = first; place < end; place++) {
        // Both particles work it out in the same order, so that they get the same bits.
        let low = min(index, neighbours[place].other);
        let high = max(index, neighbours[place].other);
        let found = solve_pair(particles_before[low], particles_before[high], place, (round_seed() + pass_index) ^ (low * 0x9e3779b9u + high));
        total.impulse += select(-found.impulse, found.impulse, low == index);
        total.twist += found.twist;
        total.rolling += found.rolling;
        total.near += found.near;
    }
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
    if tags[index].body_contacts == NONE {
        particle = finished(particle, own);
    }
    particles_after[index] = particle;
}

fn across_of(v: vec3f, normal: vec3f) -> vec3f {
    return v - normal * dot(normal, v);
}

fn solve_pair(a: Particle, b: Particle, place: u32, seed: u32) -> PairImpulse {
    let size = a.radius + b.radius;
    let small = min(a.radius, b.radius);
    let apart = length(counted(a, between(a, b)));
    var normal = counted(a, between(a, b)) * reciprocal(apart);
    if apart <= 1e-4 * size {
        normal = unit_or(counted(a, in_cube(seed)), IDENTITY[0]);
    }
    let memory = unpack_memory(neighbours[place].memory);
    let velocity = a.velocity - b.velocity;
    var rest = max(memory.w * size, min(apart - size, 0.0));
    let depth = size - apart + rest;
    let closing = -dot(velocity, normal);
    let gained = max(closing, 0.0) * params.h;
    let wanted = clamp(rest, LEAST_REST * max(depth, 0.0), MOST_REST * max(depth, 0.0));
    rest += (min(wanted, MAX_PARTICLE_REST * small) - rest) * select(0.0, min(params.dt / PARTICLE_REST_TIME, 0.1), pass_index == 0u);
    if depth + gained <= 0.0 {
        if any(memory != vec4f()) {
            neighbours[place].memory = pack_memory(vec4f(ZERO, rest / size), chance(seed));
        }
        return PairImpulse(ZERO, ZERO, vec4f(), u32(depth + 2.0 * gained > -PARTICLE_TOUCH * small));
    }

    let ours = family_of(a);
    let theirs = family_of(b);
    let mass_a = mass_of(a, ours);
    let mass_b = mass_of(b, theirs);
    let mass = mass_a * (mass_b / (mass_a + mass_b));
    let share = 1.0 / f32(max(max(touches_of(a), touches_of(b)), 1u));
    let restitution = max(ours.restitution, theirs.restitution);
    let stop = closing + select(min(depth, 0.0) / params.h, restitution * closing, restitution * closing > least_bounce());
    let push = mass * max(PARTICLE_PUSH * max(depth, 0.0) / params.h + share * stop, 0.0);

    let limit = ours.friction_root * theirs.friction_root * push;
    let side_mass = mass / 3.5;
    let slip = across_of(velocity, normal) + cross(normal, a.spin * a.radius + b.spin * b.radius);
    let grip = across_of(memory.xyz * (small / 2.0), normal) + slip * params.h;
    let friction = shortened(-side_mass * (grip * (PARTICLE_GRIP / params.h) + slip * (PARTICLE_SLIP * share)), limit);
    let dragged = shortened(grip, limit * params.h / (PARTICLE_GRIP * side_mass));
    neighbours[place].memory = pack_memory(vec4f(dragged / (small / 2.0), rest / size), chance(seed));

    let inertia_b = mass_b * b.radius * b.radius;
    let together = mix(a.spin, b.spin, inertia_b / (mass_a * a.radius * a.radius + inertia_b));
    let rolling = vec4f(together, 1.0) * (max(ours.rolling_friction, theirs.rolling_friction) * small * push);
    return PairImpulse(normal * push + friction, cross(friction, normal), rolling, 1u);
}

// After an odd number of substeps, the particles are in the wrong twin.
fn copy_particles(index: u32) {
    particles_after[index] = particles_before[index];
}
