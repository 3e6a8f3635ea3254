// What is done to particles between steps, when the old buffers hold them.

import package::core::math::{UP, ZERO, hash, precedes, unit_or};
import package::particles::packed::{kind_of, pack_particle};
import package::particles::particle::{agent_spin, chance, in_cube, in_ticks, offset_of};
import package::particles::stored::{block_of, lane_of, load_old_particle, old_agents, old_identity, old_particles, old_tags};

@group(0) @binding(4) var<storage, read> particle_spawn: ParticleSpawn;
@group(0) @binding(5) var<storage, read> edits: array<Edit>;
@group(0) @binding(10) var<storage, read> placements: array<Placement>;
@group(0) @binding(11) var<storage, read> agent_edits: array<AgentEdit>;

// Adds the command's particle of this index.
fn add_particle(index: u32, particle: Particle, identity: Identity, delay: u32) {
    let at = plan.old_particles + index;
    old_particles[at] = pack_particle(particle);
    old_tags[block_of(at)].traits[lane_of(at)] = Traits(particle.radius, kind_of(particle), NO_INDEX, NO_INDEX);
    old_tags[block_of(at)].identities[lane_of(at)] = identity;
    if at < capacities.agents * capacities.particles {
        old_agents[at] = Agent();
        old_agents[at].delay = delay;
    }
}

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
    add_particle(index, Particle(position, bin.y + (bin.z - bin.y) * chance(seed + 2u), velocity, 0u, ZERO, particle_spawn.family), Identity(anchor, serial), 0u);
}

fn place_particles(index: u32) {
    let born = placements[index];
    let position = (born.anchor << vec3u(24u)) + in_ticks(born.offset);
    add_particle(index, Particle(position, born.radius, born.velocity, 0u, born.spin, born.family), Identity(born.anchor, born.serial), born.delay);
}

fn edit_particles(index: u32) {
    for (var i = 0u; i < capacities.items; i++) {
        edit_particle(index, edits[i]);
    }
}

// An impulse's `speed` and `radius` are the family's `mass` and `mass_per_cube`. A blast by area has those and the
// family's `stretch` for its `centre`.
fn edit_particle(index: u32, edit: Edit) {
    var particle = load_old_particle(index);
    if edit.slot != NONE && edit.slot != particle.family {
        return;
    }
    let away = vec3f(old_identity(index).anchor - edit.tile) + (offset_of(particle, old_identity(index)) - edit.value);
    switch edit.kind {
        case EDIT_VELOCITY { particle.velocity = edit.value; }
        case EDIT_IMPULSE { particle.velocity += edit.value / (edit.speed + edit.radius * particle.radius * particle.radius * particle.radius); }
        default {
            let mass = edit.centre.x + edit.centre.y * particle.radius * particle.radius * particle.radius;
            let area = particle.radius * (radians(180.0) * particle.radius + 4.0 * edit.centre.z);
            let speed = edit.speed * select(1.0, area / max(mass, 1e-30), edit.kind == EDIT_BLAST_BY_AREA);
            particle.velocity += unit_or(away, UP) * speed * max(1.0 - length(away) / edit.radius, 0.0);
        }
    }
    particle.state &= ~flag(any(particle.velocity != ZERO), PARTICLE_ASLEEP);
    old_particles[index] = pack_particle(particle);
}

fn edit_agents(index: u32) {
    var particle = load_old_particle(index);
    let name = vec2u(particle.family, old_identity(index).serial);
    // A binary search for the last edit that does not come after its own.
    var first = 0u;
    for (var count = capacities.items; count > 1u; count -= count / 2u) {
        let middle = agent_edits[first + count / 2u];
        first += flag(!precedes(name, vec2u(middle.family, middle.serial)), count / 2u);
    }
    let edit = agent_edits[first];
    if any(vec2u(edit.family, edit.serial) != name) {
        return;
    }
    old_agents[index].pace = 0.0;
    if has(edit.sets, SETS_FIELD) {
        old_agents[index].own_field = edit.own_field;
    }
    if has(edit.sets, SETS_SPEED) {
        particle.spin = agent_spin(particle.spin, edit.speed);
    }
    if has(edit.sets, SETS_POSITION) {
        old_tags[block_of(index)].identities[lane_of(index)].anchor = edit.anchor;
        particle.position = (edit.anchor << vec3u(24u)) + in_ticks(edit.offset);
    }
    old_particles[index] = pack_particle(particle);
}
