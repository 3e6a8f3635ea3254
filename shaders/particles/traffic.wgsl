// Finds what a crowd should walk round: settled bodies, and its own jams.

import package::core::buffers::{bodies, motions};
import package::core::math::{ZERO, hash};
import package::core::motion::position_of;
import package::particles::particle::{family_of, free_speed, lives, offset_of, walks};
import package::probes::{probes, report_hit};

@group(0) @binding(12) var<storage, read> old_particles: array<Particle>;
@group(0) @binding(13) var<storage, read> old_tags: array<Tag>;

fn find_rubble(slot: u32) {
    let body = bodies[slot];
    let weighs = has(body.flags, KINEMATIC) || (has(body.flags, DYNAMIC) && body.mass > RUBBLE_MASS);
    if weighs && length(motions[slot].linear) < RUBBLE_SPEED {
        report_hit(RawHit(ZERO, 0.0, ZERO, 0u, position_of(body), slot, body.rotation, ZERO, 0u));
    }
}

fn find_jams(index: u32) {
    let agent = old_particles[index];
    let tag = old_tags[index];
    let family = family_of(agent);
    let jam = 1.0 - length(agent.velocity) / max(JAMMED * free_speed(agent), 1e-6);
    if walks(family) && lives(agent, tag, family) && jam > 0.0 && hash(tag.serial) % probes[0].ignore == 0u {
        report_hit(RawHit(ZERO, jam, ZERO, agent.family, vec3f(tag.anchor) + offset_of(agent, tag), NONE, vec4f(), ZERO, tag.serial));
    }
}
