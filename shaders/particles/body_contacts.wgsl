// Turns what `near_bodies.wgsl` listed into planes.

import package::collide::casts::under_foot;
import package::collide::gap::{Query, sweep};
import package::collide::piece::{is_round, piece_of};
import package::core::buffers::{bodies, motions};
import package::core::math::ZERO;
import package::core::motion::{max_displacement, relative_to, sweeping_spin, swing_of, travel_of};
import package::particles::particle::{family_of, offset_of, particle_body, walks};

@group(0) @binding(4) var<storage, read> particles: array<Particle>;
@group(0) @binding(5) var<storage, read> tags: array<Tag>;
@group(0) @binding(6) var<storage, read> old_tags: array<Tag>;
@group(0) @binding(7) var<storage, read> old_body_contacts: array<BodyContact>;
@group(0) @binding(8) var<storage, read_write> body_contacts: array<BodyContact>;
@group(0) @binding(9) var<storage, read_write> marks: array<AtomicMarks>;
@group(0) @binding(10) var<storage, read_write> impulse_sums: array<AtomicImpulseSum>;

fn rounding_of(radius: f32, body: Body, apart: f32) -> f32 {
    return ROUNDING * (radius + select(apart, 0.0, body.kind == PLANE));
}

fn clear_shares(slot: u32) {
    atomicStore(&impulse_sums[slot].shares, 0u);
}

// The plane at which a particle first meets a piece; or if it does not, the one that parts them now.
fn find_planes(place: u32) {
    var body_contact = body_contacts[place];
    if body_contact.particle == NONE {
        return;
    }
    let particle = particles[body_contact.particle];
    let family = family_of(particle);
    let own = particle_body(particle, tags[body_contact.particle], family);
    let body = bodies[body_contact.slot];
    let motion = motions[body_contact.slot];
    let centre = relative_to(body, own);
    let b = piece_of(body, body_contact.part, centre);
    let limit = body_contact.gap + max_displacement(body, motion);
    let travel = particle.velocity * params.dt - travel_of(body, motion);
    let swing = swing_of(body, motion, params.dt);
    // To scenery, an agent is a capsule from the knees up, on a leg that feels for the ground.
    let on_legs = walks(family) && !has(body.flags, DYNAMIC) && !is_round(b);
    var a = piece_of(own, 0u, ZERO);
    a.position.y += f32(on_legs) * STEP_HEIGHT / 2.0;
    a.map[1].y -= f32(on_legs) * STEP_HEIGHT / 2.0;
    let rounding = rounding_of(own.outer, body, length(centre));
    let swept = sweep(a, b, travel, Query(limit, SLOP * particle.radius + rounding, 0u));
    if on_legs && (swept.first.separation >= limit || swept.first.normal.y > GROUND) {
        let touch = under_foot(b, rounding);
        if touch.distance < HUGE {
            body_contact.normal = touch.normal;
            body_contact.arm = touch.point - centre;
            body_contact.offset = -touch.point;
            body_contact.gap = (touch.distance - own.outer) * touch.normal.y;
            body_contact.flags = flag(body_contact.gap < limit, BODY_CONTACT_USED | BODY_CONTACT_ON_FACE);
            body_contacts[place] = body_contact;
            return;
        }
    }
    if swept.first.separation >= select(limit, min(limit, swing), swept.missed) {
        return;
    }
    let gap = swept.gap;
    body_contact.normal = gap.normal;
    body_contact.arm = gap.point - centre;
    body_contact.offset = -gap.point;
    body_contact.gap = gap.separation - swept.time * dot(travel, gap.normal);
    let close = body_contact.gap < PARTICLE_TOUCH * particle.radius + max(-dot(travel, gap.normal), 0.0) + swing;
    body_contact.flags = BODY_CONTACT_USED | flag(gap.on_face, BODY_CONTACT_ON_FACE) | flag(close, BODY_CONTACT_CLOSE);
    let spin = select(sweeping_spin(body, motion.angular), motion.angular, gap.on_face);
    let turns = !is_round(b) && length(spin) * params.dt > select(0.0, BODY_CONTACT_TURN, has(body.flags, DYNAMIC));
    body_contact.flags |= flag(turns, BODY_CONTACT_TURNS);
    body_contact.friction = family.friction_root * sqrt(body.friction);
    body_contact.restitution = max(family.restitution, body.restitution);
    body_contact.rolling_arm = max(family.rolling_friction, body.rolling_friction) * select(particle.radius, min(particle.radius, b.radius), b.radius > 0.0);
    body_contacts[place] = body_contact;
}

// From a body contact's particle to its body.
fn centre_from_particle(body_contact: BodyContact) -> vec3f {
    let tag = tags[body_contact.particle];
    return vec3f(bodies[body_contact.slot].tile - tag.anchor) + (bodies[body_contact.slot].offset - offset_of(particles[body_contact.particle], tag));
}

// An edge that lies on or under another body contact's face is a seam. Only edges are changed here, and only faces
// heeded.
fn is_seam(body_contact: BodyContact) -> bool {
    let body = bodies[body_contact.slot];
    if has(body_contact.flags, BODY_CONTACT_ON_FACE) || has(body.flags, DYNAMIC) {
        return false;
    }
    let radius = particles[body_contact.particle].radius;
    let tolerance = SEAM * radius + rounding_of(radius, body, length(centre_from_particle(body_contact)));
    var hidden = false;
    for (var i = tags[body_contact.particle].body_contacts; i < plan.body_contacts && body_contacts[i].particle == body_contact.particle; i++) {
        let is_face = has(body_contacts[i].flags, BODY_CONTACT_ON_FACE) && !has(bodies[body_contacts[i].slot].flags, DYNAMIC);
        hidden = hidden || (is_face && dot(body_contacts[i].normal, (body_contact.arm + centre_from_particle(body_contact)) - (body_contacts[i].arm + centre_from_particle(body_contacts[i]))) < tolerance);
    }
    return hidden;
}

// One thread per particle, since its body contacts are judged by each other: the thread of the first, while the others
// return.
fn settle_body_contacts(first: u32) {
    let index = body_contacts[first].particle;
    if index == NONE || tags[index].body_contacts != first {
        return;
    }
    for (var place = first; place < plan.body_contacts && body_contacts[place].particle == index; place++) {
        settle_body_contact(place);
    }
}

fn settle_body_contact(place: u32) {
    let body_contact = body_contacts[place];
    if body_contact.flags == 0u || is_seam(body_contact) {
        body_contacts[place].flags = 0u;
        return;
    }
    let was = tags[body_contact.particle].was;
    for (var i = old_tags[was].body_contacts; i < plan.old_body_contacts && old_body_contacts[i].particle == was; i++) {
        if old_body_contacts[i].slot == body_contact.slot && old_body_contacts[i].part == body_contact.part {
            body_contacts[place].grip = old_body_contacts[i].grip;
            body_contacts[place].normal_impulse = old_body_contacts[i].normal_impulse;
        }
    }
    // Particles never sleep, and a body that they bear or bury would not notice them go.
    let flags = bodies[body_contact.slot].flags;
    if has(body_contact.flags, BODY_CONTACT_CLOSE) && has(flags, DYNAMIC) {
        atomicAdd(&impulse_sums[body_contact.slot].shares, 1u);
        atomicOr(&marks[body_contact.slot].flags, MARK_RESTLESS);
        atomicStore(&marks[body_contact.slot].wake, flag(has(flags, ASLEEP), 1u));
    }
}
