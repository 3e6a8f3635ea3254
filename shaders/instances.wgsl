struct BodyInstance {
    position: vec3f,
    // Bit 0: the slot holds something. Bit 1: it is awake.
    flags: u32,
    // A quaternion: x, y, z, w.
    rotation: vec4f,
    previous_position: vec3f,
    speed: f32,
    previous_rotation: vec4f,
    // Half the extents of a box, sphere or capsule; 1 for a hull or compound; 0 for a mesh or plane.
    half: vec3f,
    slot: u32,
}

struct ParticleInstance {
    position: vec3f,
    // Zero if it has just been removed.
    radius: f32,
    // A step earlier it was at about position - velocity / rate.
    velocity: vec3f,
    // sRGB, for unpack4x8unorm. Alpha is 255 for a particle. An agent is an upright capsule, and its
    // caps lie (255 - alpha) / 16 radii above and below its centre.
    color: u32,
}

struct PersonInstance {
    // These four are as in a ParticleInstance.
    position: vec3f,
    radius: f32,
    velocity: vec3f,
    color: u32,
    // The x and z of the level unit vector that it faces along.
    facing: vec2f,
    // The low and the high half of its id's bits.
    id: vec2u,
    // Groups are numbered from 0, in the order that they were added.
    group: u32,
    height: f32,
}
