// Reports the agents that have arrived, crossed a line or touched a body in this step.

import package::core::buffers::bodies;
import package::core::math::ZERO;
import package::core::motion::position_of;
import package::events::report;
import package::generated::geometry::{load_crowdtables, load_lineentry};
import package::particles::particle::{centre_of, cross2, family_of, walks};
import package::particles::stored::{agents, identity_of, load_particle};
import package::particles::work::entry_place;

@group(0) @binding(6) var<storage, read> body_contacts: array<BodyContact>;

// A position's x and z, rounded in the same way whatever its anchor, so that one step starts where the last ended.
fn across_floor(position: vec3i, anchor: vec3i) -> vec2f {
    let ticks = position - (anchor << vec3u(24u));
    return (vec3f(anchor + (ticks >> vec3u(24u))) + vec3f(ticks & vec3i(0xffffff)) / TICKS).xz;
}

fn report_agent(index: u32, kind: u32, part: u32, own: u32) {
    report(RawEvent(ZERO, 0.0, ZERO, kind, identity_of(index).serial, load_particle(index).family, part, own, ZERO, 0.0));
}

fn report_agents(index: u32) {
    let particle = load_particle(index);
    let family = family_of(particle);
    if agents[index].reached != 0u {
        report_agent(index, EVENT_ARRIVE, agents[index].reached - 1u, agents[index].arrivals - 1u);
    }
    let tables = load_crowdtables(params.chart);
    for (var number = 0u; number < flag(walks(family), tables.line_count); number++) {
        let line = load_lineentry(tables.lines + 2u * number);
        let feet = centre_of(particle, identity_of(index)).y - family.stretch - particle.radius;
        let start = across_floor(bitcast<vec3i>(entry_place(index)), identity_of(index).anchor) - line.start;
        let end = across_floor(particle.position, identity_of(index).anchor) - line.start;
        let along = line.end - line.start;
        let before = cross2(along, start);
        let after = cross2(along, end);
        if (before > 0.0) != (after > 0.0) && feet >= line.low && feet < line.high {
            let share = dot(mix(start, end, before / (before - after)), along) / dot(along, along);
            if share >= 0.0 && share <= 1.0 {
                report_agent(index, EVENT_CROSS, number, u32(after > 0.0));
            }
        }
    }
}

fn report_touches(place: u32) {
    let contact = body_contacts[place];
    // An agent's `rolling_arm` holds its normal impulse over the step.
    let is_near = contact.rolling_arm > 0.0 || has(contact.flags, BODY_CONTACT_CLOSE);
    if contact.particle == NONE || !has(contact.flags, BODY_CONTACT_WALKS) || !has(contact.flags, BODY_CONTACT_USED) || !is_near {
        return;
    }
    let particle = load_particle(contact.particle);
    let body = bodies[contact.slot];
    let is_watched = has(family_of(particle).layers | body.layers, params.event_layers);
    if is_watched && !has(particle.state, ARRIVED) && !(has(body.flags, FIXED) && contact.normal.y > GROUND) {
        let serial = identity_of(contact.particle).serial;
        report(RawEvent(position_of(body) + contact.arm, contact.rolling_arm, contact.normal, EVENT_TOUCH, serial, particle.family, contact.slot, contact.part, ZERO, 0.0));
    }
}
