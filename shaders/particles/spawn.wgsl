// What is done to particles between steps, when the old buffers hold them.

import package::core::math::{UP, ZERO, hash, unit_or};
import package::particles::particle::{chance, family_of, in_cube, in_ticks, lives, offset_of};

@group(0) @binding(4) var<storage, read> particle_spawn: ParticleSpawn;
@group(0) @binding(5) var<storage, read> edits: array<Edit>;
@group(0) @binding(6) var<storage, read_write> old_particles: array<Particle>;
@group(0) @binding(7) var<storage, read_write> old_tags: array<Tag>;
@group(0) @binding(8) var<storage, read_write> instances: array<ParticlePose>;
@group(0) @binding(9) var<storage, read_write> arguments: array<u32, 5>;
@group(0) @binding(10) var<storage, read> agent_spawns: array<AgentSpawn>;

fn spawn_particles(index: u32) {
    let serial = particle_spawn.first_serial + index;
    let seed = hash(particle_spawn.seed ^ hash(serial));
    let cell = vec3u(index, index / particle_spawn.grid.x, index / particle_spawn.grid.x / particle_spawn.grid.y) % particle_spawn.grid;
    let at = particle_spawn.offset + vec3f(cell) * particle_spawn.spacing + in_cube(seed) * particle_spawn.jitter;
    var chosen = 0u;
    while chosen < RADIUS_BINS - 1u && particle_spawn.bins[chosen].x <= chance(seed + 1u) {
        chosen++;
    }
    let bin = particle_spawn.bins[chosen];
    let anchor = particle_spawn.tile + vec3i(floor(at));
    let position = (anchor << vec3u(24u)) + in_ticks(at - floor(at));
    let velocity = particle_spawn.velocity + in_cube(seed + 3u) * particle_spawn.velocity_jitter;
    old_particles[plan.old_particles + index] = Particle(position, bin.y + (bin.z - bin.y) * chance(seed + 2u), velocity, 0u, ZERO, particle_spawn.family);
    old_tags[plan.old_particles + index] = Tag(anchor, serial, 0u, 0u, NONE, 0u, vec3i(), 0.0);
}

fn spawn_agents(index: u32) {
    let born = agent_spawns[index];
    let position = (born.anchor << vec3u(24u)) + in_ticks(born.offset);
    old_particles[plan.old_particles + index] = Particle(position, born.radius, ZERO, 0u, born.spin, born.family);
    old_tags[plan.old_particles + index] = Tag(born.anchor, born.serial, 0u, 0u, NONE, 0u, vec3i(), 0.0);
}

fn edit_particles(index: u32) {
    for (var i = 0u; i < capacities.items; i++) {
        edit_particle(index, edits[i]);
    }
}

// An impulse's `speed` and `radius` are the family's `mass` and `mass_per_cube`.
fn edit_particle(index: u32, edit: Edit) {
    let particle = old_particles[index];
    if edit.slot != NONE && edit.slot != particle.family {
        return;
    }
    let away = vec3f(old_tags[index].anchor - edit.tile) + (offset_of(particle, old_tags[index]) - edit.value);
    switch edit.kind {
        case EDIT_VELOCITY { old_particles[index].velocity = edit.value; }
        case EDIT_IMPULSE { old_particles[index].velocity += edit.value / (edit.speed + edit.radius * particle.radius * particle.radius * particle.radius); }
        default { old_particles[index].velocity += unit_or(away, UP) * edit.speed * max(1.0 - length(away) / edit.radius, 0.0); }
    }
}

fn pose_particles(index: u32) {
    let particle = old_particles[index];
    let tag = old_tags[index];
    let family = family_of(particle);
    let radius = select(0.0, particle.radius, lives(particle, tag, family));
    instances[index] = ParticlePose(vec3f(tag.anchor) + offset_of(particle, tag), radius, particle.velocity, family.color);
}

@compute @workgroup_size(1)
fn count_poses() {
    if plan.failed == 0u {
        arguments = array(capacities.items, plan.old_particles, 0u, 0u, 0u);
    }
}
