// The particles of this step, once they are sorted; and the old ones, which are those between steps.

import package::particles::packed::{TagBlock, unpacked};

@group(0) @binding(14) var<storage, read_write> particles: array<PackedParticle>;
@group(0) @binding(15) var<storage, read_write> tags: array<TagBlock>;
@group(0) @binding(16) var<storage, read_write> old_particles: array<PackedParticle>;
@group(0) @binding(17) var<storage, read_write> old_tags: array<TagBlock>;
// These two are as long as the others only in a world with a crowd.
@group(0) @binding(37) var<storage, read_write> agents: array<Agent>;
@group(0) @binding(38) var<storage, read_write> old_agents: array<Agent>;

fn block_of(index: u32) -> u32 {
    return index / PARTICLE_BLOCK;
}

fn lane_of(index: u32) -> u32 {
    return index % PARTICLE_BLOCK;
}

fn load_particle(index: u32) -> Particle {
    let traits = &tags[block_of(index)].traits[lane_of(index)];
    return unpacked(particles[index], (*traits).radius, (*traits).kind);
}

fn identity_of(index: u32) -> Identity {
    return tags[block_of(index)].identities[lane_of(index)];
}

fn old_traits(index: u32) -> Traits {
    return old_tags[block_of(index)].traits[lane_of(index)];
}

fn load_old_particle(index: u32) -> Particle {
    return unpacked(old_particles[index], old_traits(index).radius, old_traits(index).kind);
}

fn old_identity(index: u32) -> Identity {
    return old_tags[block_of(index)].identities[lane_of(index)];
}
