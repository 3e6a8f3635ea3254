// What zones do to each particle: the same as to a sphere.

import package::collide::gap::{Query, find_gap};
import package::collide::piece::piece_of;
import package::core::buffers::bodies;
import package::core::math::{PI, ZERO, decay_under_drag, gain_under_drag, unrotate};
import package::core::motion::{effects_index, position_of, relative_to};
import package::core::tree::{next_item, search_tree};
import package::forces::zones::{Near, Pull, Subject, feel_zones, pull};
import package::particles::particle::{family_of, particle_body, walks};
import package::particles::stored::{identity_of, load_particle};

@group(0) @binding(6) var<storage, read_write> external_forces: array<ExternalForce>;

fn find_external_forces(index: u32) {
    let particle = load_particle(index);
    var body = particle_body(particle, identity_of(index), family_of(particle));
    var spin = particle.spin;
    if walks(family_of(particle)) {
        // A person fills only part of the capsule.
        body.radius *= min(sqrt(body.mass / (PERSON_DENSITY * body.volume)), 1.0);
        body.half.y = body.outer - body.radius;
        body.volume = PI * body.radius * body.radius * (2.0 * body.outer - 2.0 / 3.0 * body.radius);
        body.inner = body.radius;
        body.flags |= LOCKS & ~7u;
        spin = ZERO;
    }
    pull = Pull(params.gravity, body.drag, ZERO, 0.0, false);
    feel_zones(Subject(index, body, piece_of(body, 0u, ZERO), particle.velocity, spin));
    let kick = pull.acceleration * gain_under_drag(pull.drag, params.h);
    external_forces[index] = ExternalForce(kick, decay_under_drag(pull.drag, params.h), ZERO, decay_under_drag(pull.angular_drag, params.h));
}

// A cursor is the least slot that is wanted.
fn zone_from(subject: Subject, cursor: u32) -> Near {
    let body = subject.body;
    let travel = subject.velocity * params.dt;
    let pad = (1.0 + MARGIN) * body.radius + body.half + ROUNDING * abs(position_of(body)) + 0.65 * length(params.gravity) * params.dt * params.dt;
    var zones = search_tree(params.zone_tree, position_of(body) + min(travel, ZERO) - pad, position_of(body) + max(travel, ZERO) + pad);
    var least = NONE;
    for (var slot = next_item(&zones); slot != NONE; slot = next_item(&zones)) {
        if slot >= cursor && effects_index(bodies[slot]) != NONE && has(bodies[slot].mask, body.layers) {
            least = min(least, slot);
        }
    }
    if least == NONE {
        return Near(NONE, false, 0u);
    }
    let zone = bodies[least];
    var inside = length(max(abs(unrotate(zone.rotation, relative_to(body, zone))) - zone.half, ZERO)) < zone.radius + body.outer;
    if inside && body.kind != SPHERE && zone.kind != EVERYWHERE {
        inside = find_gap(subject.piece, piece_of(zone, 0u, relative_to(zone, body)), Query(0.0, SLOP * body.inner, 0u)).separation < 0.0;
    }
    return Near(least, inside || zone.kind == EVERYWHERE, least + 1u);
}
