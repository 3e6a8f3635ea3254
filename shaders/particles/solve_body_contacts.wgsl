// A substep of the contacts between particles and bodies. `src/cpu/particles/solve_body_contacts.rs` gives the
// reasoning.

import package::core::gauge_sums::add_to_gauge;
import package::core::math::{
    UP, Words, ZERO, chord, free_axes, from_words, is_finite, rotate, rotation_by, shortened, to_words, unit_or, with_y,
};
import package::particles::packed::{pack_particle, unpacked};
import package::particles::particle::{
    between, finished, in_ticks, least_bounce, settling_friction, still_speed, touches_of, wanted_velocity, with_touches,
};
import package::particles::work::is_due;
import package::solve::state::{
    belt_velocity, change_free_velocity, solver_indices, solver_poses, solver_velocities, world_inverse_inertia,
};

@group(0) @binding(4) var<storage, read> particles_before: array<PackedParticle>;
@group(0) @binding(5) var<storage, read_write> particles_after: array<PackedParticle>;
@group(0) @binding(6) var<storage, read_write> body_contacts: array<BodyContact>;
@group(0) @binding(7) var<storage, read_write> impulse_sums: array<AtomicImpulseSum>;

// A body, as a body contact sees it.
struct BodySide {
    arm: vec3f,
    normal: vec3f,
    is_dynamic: bool,
    shares: f32,
    inverse_mass: vec3f,
    inverse_inertia: mat3x3f,
    // At the contact.
    velocity: vec3f,
    spin: vec3f,
}

// A body contact's plane as it is now.
struct Plane {
    arm: vec3f,
    normal: vec3f,
    gap: f32,
    // How far the body has carried the point of contact in this step.
    moved: vec3f,
}

var<private> held: Particle;
var<private> held_mass: f32;
var<private> held_walks: bool;
// An agent's legs have pushed in this substep.
var<private> has_strode: bool;
// The least limit on rolling torque per unit of normal force, in metres.
var<private> settling_arm: f32;
// The most speed that its other body contacts are taken to leave it slipping with.
var<private> creep: f32;

// One thread per particle: the thread of its first body contact solves all of them, and the others return.
fn solve_body_contacts(first: u32) {
    let index = body_contacts[first].particle;
    if index == NONE || (first > 0u && body_contacts[first - 1u].particle == index) || !is_due(index) {
        return;
    }
    // Of the particle's level, all that matters here is whether it is calmed.
    let level = flag(has(body_contacts[first].flags, BODY_CONTACT_WALKS | BODY_CONTACT_LOOSE), LOOSE);
    held = unpacked(particles_after[index], body_contacts[first].radius, level);
    held_mass = body_contacts[first].mass;
    held_walks = has(body_contacts[first].flags, BODY_CONTACT_WALKS);
    has_strode = false;
    let before = unpacked(particles_before[index], held.radius, level);
    settling_arm = settling_friction(before) * held.radius;
    var end = first;
    var used = 0u;
    for (; end < plan.body_contacts && body_contacts[end].particle == index; end++) {
        used += u32(has(body_contacts[end].flags, BODY_CONTACT_USED));
        if body_contacts[end].normal_impulse != 0.0 {
            held.velocity += push_direction(plane_now(body_contacts[end]).normal) * (body_contacts[end].normal_impulse / held_mass);
        }
    }
    creep = select(0.0, still_speed(held), used > 1u);
    var touches = 0u;
    for (var n = 0u; n < min(used, 2u) * (end - first); n++) {
        let place = first + n % (end - first);
        if has(body_contacts[place].flags, BODY_CONTACT_USED) {
            touches += u32(solve_body_contact(place, n < end - first));
        }
    }
    held.state = with_touches(held.state, touches_of(held) + touches);
    let particle = finished(held, before);
    for (var place = first; place < end; place++) {
        if has(body_contacts[place].flags, BODY_CONTACT_BOUNCED) {
            body_contacts[place].flags &= ~BODY_CONTACT_BOUNCED;
            body_contacts[place].normal_impulse = 0.0;
        }
        body_contacts[place].rolling_arm += f32(held_walks) * body_contacts[place].normal_impulse;
        let moved = between(particle, before);
        body_contacts[place].gap += dot(body_contacts[place].normal, moved);
        body_contacts[place].offset += moved;
        let rolled = cross(body_contacts[place].normal, particle.spin) * (particle.radius * params.h);
        body_contacts[place].grip += select(ZERO, moved + rolled, goes_on());
    }
    particles_after[index] = pack_particle(particle);
}

// Whether another substep follows in this step. Do not branch on it: lavapipe would compile the kernel again for each substep.
fn goes_on() -> bool {
    return pass_index + 1u < params.substeps;
}

// The ground bears an agent straight up, so that it does not slide down a slope.
fn push_direction(normal: vec3f) -> vec3f {
    return select(normal, UP, held_walks && normal.y > GROUND);
}

fn plane_now(body_contact: BodyContact) -> Plane {
    let body = body_contact.body;
    let shift = solver_poses[body].shift;
    let turning = solver_poses[body].delta_rotation;
    if !has(body_contact.flags, BODY_CONTACT_TURNS) {
        let moved = shift + cross(turning, body_contact.arm);
        return Plane(body_contact.arm, body_contact.normal, body_contact.gap - dot(body_contact.normal, moved), moved);
    }
    let turn = rotation_by(turning);
    let moved = shift + chord(turn, body_contact.arm);
    let to_particle = body_contact.offset - moved;
    let normal = rotate(turn, body_contact.normal);
    let height = dot(normal, to_particle);
    // Half way through the substep, the face's velocity points along the chord of the arc that it takes.
    let ahead = (particles_before[body_contact.particle].velocity - solver_velocities[body].linear) * (params.h / 2.0);
    let arm = rotate(turn, body_contact.arm) + (to_particle - normal * height) + ahead;
    return Plane(arm, normal, body_contact.gap + (height - dot(body_contact.normal, body_contact.offset)), moved);
}

// The speed of the body's share at the contact, per unit of impulse along `direction`.
fn mobility_of(side: BodySide, direction: vec3f) -> f32 {
    let lever = cross(side.arm, direction);
    return side.shares * (dot(direction, side.inverse_mass * direction) + dot(lever, side.inverse_inertia * lever));
}

// Returns whether it may push in the next substep.
fn solve_body_contact(place: u32, first: bool) -> bool {
    let body_contact = body_contacts[place];
    let body = solver_velocities[body_contact.body];
    let pose = solver_poses[body_contact.body];
    let is_dynamic = has(body.flags, DYNAMIC);
    if !first && (is_dynamic || has(body_contact.flags, BODY_CONTACT_BOUNCED)) {
        return false;
    }
    if !is_finite(body.linear) || !is_finite(body.angular) {
        return false;
    }
    let plane = plane_now(body_contact);
    let along_surface = belt_velocity(body_contact.body, body.flags);
    let belt = along_surface - plane.normal * dot(plane.normal, along_surface);
    let side = BodySide(
        plane.arm,
        plane.normal,
        is_dynamic,
        f32(max(atomicLoad(&impulse_sums[body_contact.slot].shares), 1u)),
        free_axes(body.flags) * body.inverse_mass,
        world_inverse_inertia(pose),
        body.linear + cross(body.angular, plane.arm) + belt,
        body.angular,
    );
    let gap = plane.gap;
    // The impulse and the angular impulse on the particle.
    var given = mat2x3f();
    if held_walks && side.normal.y > GROUND && gap < FOOTING && !has_strode {
        has_strode = true;
        given[0] = stride(side);
    }
    let along = push_direction(plane.normal);
    let own = dot(side.normal, along) / held_mass;
    // As it would be without this body contact.
    let closing = dot(side.normal, side.velocity - held.velocity) + body_contact.normal_impulse * own;
    let near = first && gap < PARTICLE_TOUCH * held.radius + 2.0 * max(closing, 0.0) * params.h;
    if near && is_dynamic {
        atomicAdd(&impulse_sums[body_contact.slot].next_shares, 1u);
    }
    let softness = f32(is_dynamic) * YIELD * body_contact.normal_impulse * own;
    let least = select(min(-gap * PUSH / params.h - softness, BODY_CONTACT_PUSH_SPEED), -gap / params.h, gap > 0.0);
    let is_impact = first && !held_walks && touches_of(held) == 0u && body_contact.normal_impulse == 0.0 && closing + least > 0.0;
    let bounces = is_impact && body_contact.restitution * closing > least_bounce();
    let push = max(closing + select(least, body_contact.restitution * closing, bounces), 0.0) / (own + mobility_of(side, along));
    held.velocity += along * ((push - body_contact.normal_impulse) / held_mass);
    body_contacts[place].normal_impulse = push;
    given[0] += along * (push - select(body_contact.normal_impulse, 0.0, first));
    if first {
        body_contacts[place].grip = select(ZERO, plane.moved - belt * params.h, goes_on());
    }
    if push != 0.0 {
        // However slowly it goes, a kinematic body carries what lies on it.
        held.state &= ~flag(has(body.flags, KINEMATIC) && any(side.velocity != ZERO), PARTICLE_ASLEEP);
        if bounces {
            body_contacts[place].flags |= BODY_CONTACT_BOUNCED;
            held.position += in_ticks(side.normal * (-(1.0 + body_contact.restitution) * max(gap, 0.0)));
        }
        if first && !held_walks {
            given += rub(place, side, push, body_contact.grip - plane.moved);
        }
    }
    recoil(body_contact, side, -given[0], -(cross(side.arm, given[0]) + given[1]));
    return near;
}

// Gives a body an impulse, and its moment about the body's centre.
fn recoil(body_contact: BodyContact, side: BodySide, impulse: vec3f, moment: vec3f) {
    if side.is_dynamic && any(impulse != ZERO) {
        add_impulse_sum(body_contact.slot, 0u, side.inverse_mass * impulse);
        add_impulse_sum(body_contact.slot, 6u, side.inverse_inertia * moment);
    }
    if HAS_GAUGES {
        add_to_gauge((body_contact.flags >> BODY_CONTACT_GAUGE_SHIFT) - 1u, FROM_PARTICLES, impulse, moment);
    }
}

// Applies the push of an agent's legs against the ground, and returns its impulse.
fn stride(side: BodySide) -> vec3f {
    let short = with_y(wanted_velocity(held) + side.velocity - held.velocity, 0.0);
    let change = shortened(short * min(params.h / STRIDE_TIME, 1.0), STRIDE_PUSH * params.h);
    let impulse = change / (1.0 / held_mass + mobility_of(side, unit_or(change, ZERO)));
    held.velocity += impulse / held_mass;
    return impulse;
}

// Applies friction and rolling friction, and returns their impulse and angular impulse on the particle.
fn rub(place: u32, side: BodySide, push: f32, slipped: vec3f) -> mat2x3f {
    let body_contact = body_contacts[place];
    let arm = -side.normal * held.radius;
    let inertia = 0.4 * held_mass * held.radius * held.radius;
    let limit = body_contact.friction * push;
    let sliding = held.velocity - side.velocity - side.normal * dot(side.normal, held.velocity - side.velocity);
    let grip = slipped - side.normal * dot(side.normal, slipped);
    let pull = shortened(grip * (PUSH / params.h), limit * mobility_of(side, unit_or(grip, ZERO)) + min(creep, limit * 3.5 / held_mass));
    body_contacts[place].grip += pull * (params.h / PUSH);

    let stop = shortened(-held_mass * (sliding + cross(side.spin, arm) + pull), limit);
    let give = 1.0 + inertia * side.shares * (side.inverse_inertia[0].x + side.inverse_inertia[1].y + side.inverse_inertia[2].z);
    let torque = shortened(((side.spin - held.spin) * inertia - cross(arm, stop)) / give, max(body_contact.rolling_arm, settling_arm) * push);
    held.spin += torque / inertia;

    let slip = sliding + cross(held.spin, arm);
    let yielding = mobility_of(side, unit_or(slip + pull, ZERO));
    let friction = shortened(-(slip + pull) / (3.5 / held_mass + yielding), limit);
    held.velocity += friction / held_mass;
    held.spin += cross(arm, friction) / inertia;
    return mat2x3f(friction, torque);
}

fn add_impulse_sum(slot: u32, first: u32, value: vec3f) {
    let words = to_words(value);
    for (var axis = 0u; axis < 3u; axis++) {
        if words.high[axis] != 0 {
            atomicAdd(&impulse_sums[slot].sums[first + axis], words.high[axis]);
        }
        atomicAdd(&impulse_sums[slot].sums[first + 3u + axis], words.low[axis]);
    }
}

fn take_words(slot: u32, first: u32) -> vec3i {
    let x = atomicExchange(&impulse_sums[slot].sums[first], 0);
    let y = atomicExchange(&impulse_sums[slot].sums[first + 1u], 0);
    return vec3i(x, y, atomicExchange(&impulse_sums[slot].sums[first + 2u], 0));
}

fn take_impulse_sum(slot: u32, first: u32) -> vec3f {
    return from_words(Words(take_words(slot, first), take_words(slot, first + 3u)));
}

fn gather_impulse_sums(slot: u32) {
    let body = solver_indices[slot];
    if !has(solver_velocities[body].flags, DYNAMIC) {
        return;
    }
    let linear = take_impulse_sum(slot, 0u);
    let angular = take_impulse_sum(slot, 6u);
    solver_velocities[body].linear += linear;
    solver_velocities[body].angular += angular;
    change_free_velocity(body, linear, angular);
    atomicStore(&impulse_sums[slot].shares, atomicExchange(&impulse_sums[slot].next_shares, 0u));
}
