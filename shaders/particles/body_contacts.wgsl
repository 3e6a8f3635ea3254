// Turns what `near_bodies.wgsl` listed into planes.

import package::collide::casts::under_foot;
import package::collide::gap::{Query, sweep};
import package::collide::piece::{is_round, piece_of, piece_seen_from};
import package::core::buffers::{bodies, motions};
import package::core::gauge_sums::gauged_index;
import package::core::math::ZERO;
import package::core::motion::{bears, max_displacement, point_relative_to, relative_to, rounded_length, sweeping_spin, swing_of, travel_of};
import package::core::surfaces::{paired, surface_of};
import package::particles::particle::{family_of, lives, particle_body, walks};
import package::particles::stored::{identity_of, load_old_particle, load_particle, old_identity, old_traits};
import package::particles::work::old_index;
import package::solve::state::solver_indices;

@group(0) @binding(7) var<storage, read> old_body_contacts: array<BodyContact>;
@group(0) @binding(8) var<storage, read_write> body_contacts: array<BodyContact>;
@group(0) @binding(9) var<storage, read_write> marks: array<AtomicMarks>;
@group(0) @binding(10) var<storage, read_write> impulse_sums: array<AtomicImpulseSum>;

fn rounding_of(radius: f32, body: Body, apart: f32) -> f32 {
    return ROUNDING * (radius + rounded_length(body, apart));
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
    let particle = load_particle(body_contact.particle);
    let family = family_of(particle);
    let own = particle_body(particle, identity_of(body_contact.particle), family);
    let body = bodies[body_contact.slot];
    let motion = motions[body_contact.slot];
    let centre = relative_to(body, own);
    body_contact.body = flag(has(body.flags, MOVING), solver_indices[body_contact.slot]);
    body_contact.flags |= (gauged_index(body_contact.slot) + 1u) << BODY_CONTACT_GAUGE_SHIFT;
    let b = piece_seen_from(body, body_contact.part, own);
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
            // A steep face is felt only once it is reached: one that lies under a floor must not bar the floor's edge.
            let is_felt = body_contact.gap < select(0.0, limit, touch.normal.y > GROUND);
            body_contact.flags |= flag(is_felt, BODY_CONTACT_USED | BODY_CONTACT_ON_FACE);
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
    if !bears(body, gap.normal, -body_contact.gap / particle.radius) {
        return;
    }
    let close = body_contact.gap < PARTICLE_TOUCH * particle.radius + max(-dot(travel, gap.normal), 0.0) + swing;
    body_contact.flags |= BODY_CONTACT_USED | flag(gap.on_face, BODY_CONTACT_ON_FACE) | flag(close, BODY_CONTACT_CLOSE);
    let spin = select(sweeping_spin(body, motion.angular), motion.angular, gap.on_face);
    let turns = !is_round(b) && length(spin) * params.dt > select(0.0, BODY_CONTACT_TURN, has(body.flags, DYNAMIC));
    body_contact.flags |= flag(turns, BODY_CONTACT_TURNS);
    let surface = surface_of(body, body_contact.slot, point_relative_to(own, gap.point, body));
    let mixed = vec3f(family.friction_root * sqrt(surface.coefficients.x), max(vec2f(family.restitution, family.rolling_friction), surface.coefficients.yz));
    let coefficients = paired(family.material, surface.material, mixed);
    body_contact.friction = coefficients.x;
    body_contact.restitution = coefficients.y;
    body_contact.rolling_arm = f32(!walks(family)) * coefficients.z * select(particle.radius, min(particle.radius, b.radius), b.radius > 0.0);
    body_contacts[place] = body_contact;
}

// An edge that lies on or under another body contact's face is a seam. `first` is its particle's first body contact.
fn is_seam(body_contact: BodyContact, first: u32) -> bool {
    let body = bodies[body_contact.slot];
    if has(body_contact.flags, BODY_CONTACT_ON_FACE) || has(body.flags, DYNAMIC) {
        return false;
    }
    let tolerance = SEAM * body_contact.radius + rounding_of(body_contact.radius, body, length(body_contact.arm + body_contact.offset));
    var hidden = false;
    for (var i = first; i < plan.body_contacts && body_contacts[i].particle == body_contact.particle; i++) {
        let is_face = has(body_contacts[i].flags, BODY_CONTACT_ON_FACE) && !has(bodies[body_contacts[i].slot].flags, DYNAMIC);
        hidden = hidden || (is_face && dot(body_contacts[i].normal, body_contacts[i].offset - body_contact.offset) < tolerance);
    }
    return hidden;
}

// One thread per particle, since its body contacts are judged by each other: the thread of the first, while the others
// return.
fn settle_body_contacts(first: u32) {
    let index = body_contacts[first].particle;
    if index == NONE || (first > 0u && body_contacts[first - 1u].particle == index) {
        return;
    }
    for (var place = first; place < plan.body_contacts && body_contacts[place].particle == index; place++) {
        settle_body_contact(place, first);
    }
}

fn settle_body_contact(place: u32, first: u32) {
    let body_contact = body_contacts[place];
    if !has(body_contact.flags, BODY_CONTACT_USED) || is_seam(body_contact, first) {
        body_contacts[place].flags &= ~BODY_CONTACT_USED;
        return;
    }
    let was = old_index(body_contact.particle);
    for (var i = old_traits(was).body_contacts & NO_INDEX; i < plan.old_body_contacts && old_body_contacts[i].particle == was; i++) {
        if old_body_contacts[i].slot == body_contact.slot && old_body_contacts[i].part == body_contact.part {
            body_contacts[place].grip = old_body_contacts[i].grip;
            body_contacts[place].normal_impulse = old_body_contacts[i].normal_impulse;
        }
    }
    let flags = bodies[body_contact.slot].flags;
    if has(body_contact.flags, BODY_CONTACT_CLOSE) && has(flags, DYNAMIC) {
        atomicAdd(&impulse_sums[body_contact.slot].shares, 1u);
        // A body sleeps only among particles that do, since it would not notice the others go.
        let is_awake = has(body_contact.flags, BODY_CONTACT_AWAKE);
        atomicOr(&marks[body_contact.slot].flags, flag(is_awake, MARK_RESTLESS) | flag(body_contacts[place].normal_impulse > 0.0, MARK_SUPPORTED));
        atomicMax(&marks[body_contact.slot].wake, u32(is_awake && has(flags, ASLEEP)));
    }
}

// Wakes the body that a particle pressed on, if the particle has died since.
fn wake_bodies_of_the_dead(place: u32) {
    let old = old_body_contacts[place];
    if old.particle != NONE && old.normal_impulse > 0.0 && has(bodies[old.slot].flags, ASLEEP) {
        let particle = load_old_particle(old.particle);
        atomicMax(&marks[old.slot].wake, u32(!lives(particle, old_identity(old.particle), family_of(particle))));
    }
}
