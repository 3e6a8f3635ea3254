// Lists particles or people for a renderer. `capacities.items` is its vertex count.

import package::core::math::{unit_or, with_y};
import package::particles::particle::{family_of, lives, offset_of, walks};
import package::particles::stored::{load_old_particle, old_identity};

@group(0) @binding(8) var<storage, read_write> instances: array<ParticlePose>;
@group(0) @binding(9) var<storage, read_write> arguments: array<atomic<u32>, 5>;
@group(0) @binding(10) var<storage, read_write> people: array<PersonPose>;

fn listed_position(particle: Particle, identity: Identity) -> vec3f {
    return vec3f(identity.anchor - params.list_tile) + (offset_of(particle, identity) - params.list_offset);
}

fn pose_particles(index: u32) {
    let particle = load_old_particle(index);
    let family = family_of(particle);
    let radius = select(0.0, particle.radius, lives(particle, old_identity(index), family));
    instances[index] = ParticlePose(listed_position(particle, old_identity(index)), radius, particle.velocity, family.color);
}

@compute @workgroup_size(1)
fn count_poses() {
    if plan.failed == 0u {
        atomicStore(&arguments[0], capacities.items);
        atomicStore(&arguments[1], plan.old_particles);
    }
}

fn pose_people(index: u32) {
    let agent = load_old_particle(index);
    let identity = old_identity(index);
    let family = family_of(agent);
    if walks(family) && lives(agent, identity, family) {
        let low = family.first_id.x + identity.serial;
        let id = vec2u(low, family.first_id.y + u32(low < identity.serial));
        let facing = unit_or(with_y(agent.spin, 0.0), vec3f(1.0, 0.0, 0.0)).xz;
        let height = 2.0 * (family.stretch + agent.radius);
        people[atomicAdd(&arguments[1], 1u)] = PersonPose(listed_position(agent, identity), agent.radius, agent.velocity, family.color, facing, id, family.group, height, 0u, 0u);
    }
}
