// Finds what a crowd should walk round: settled bodies, and its own jams; and where its goals that move are.

import package::core::buffers::{bodies, motions};
import package::core::math::{ZERO, hash};
import package::core::motion::position_of;
import package::particles::particle::{centre_of, family_of, free_speed, lives, walks};
import package::particles::stored::{load_old_particle, old_agents, old_identity};
import package::probes::{probes, report_hit};

fn find_rubble(slot: u32) {
    let body = bodies[slot];
    let weighs = has(body.flags, KINEMATIC) || (has(body.flags, DYNAMIC) && body.mass > RUBBLE_MASS);
    if weighs && length(motions[slot].linear) < RUBBLE_SPEED {
        report_hit(RawHit(ZERO, 0.0, ZERO, 0u, position_of(body), slot, body.rotation, ZERO, 0u));
    }
}

fn find_jams(index: u32) {
    let agent = load_old_particle(index);
    let identity = old_identity(index);
    let family = family_of(agent);
    let jam = 1.0 - length(agent.velocity) / max(JAMMED * free_speed(agent) * old_agents[index].pace, 1e-6);
    let is_held_up = jam > 0.0 && any(old_agents[index].way != ZERO) && old_agents[index].stays_by == 0u;
    if walks(family) && lives(agent, identity, family) && is_held_up && hash(identity.serial) % probes[0].ignore == 0u {
        report_hit(RawHit(ZERO, jam, ZERO, agent.family, centre_of(agent, identity), NONE, vec4f(), ZERO, identity.serial));
    }
}

fn find_targets(index: u32) {
    let probe = probes[index];
    report_hit(RawHit(ZERO, 0.0, ZERO, probe.mask, position_of(bodies[probe.ignore]), probe.ignore, vec4f(), ZERO, 0u));
}
