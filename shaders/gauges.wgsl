// Sums what contacts and joints do to the gauged bodies in each substep, and what the gauged joints do.
// Sleepers count like the rest: their contacts and joints keep the impulses of their last substep.

import package::core::buffers::bodies;
import package::core::gauge_sums::{add_to_gauge, gauge_sums, gauged_index, number_of};
import package::core::joint::{directions_of, joint_arms, joint_total};
import package::core::math::{ZERO, compose, rotate, sum4, tangents};
import package::core::motion::position_of;
import package::events::{joints, report};
import package::generated::geometry::load_gauged;
import package::generated::writable_manifolds::{load_manifold, store_impulses};
import package::solve::state::{solver_poses, solver_rotation};

@group(0) @binding(10) var<storage, read> contact_entries: array<ContactEntry>;

fn clear_gauge_sums(sum: u32) {
    for (var word = 0u; word < 6u * SUM_WORDS; word++) {
        atomicStore(&gauge_sums[sum].words[word], 0u);
    }
}

// Of an impulse and an angular impulse on the first of two slots, where `arms` lead from each centre.
fn add_to_ends(slots: vec2u, arms: mat2x3f, given: mat2x3f) {
    // The world is no body, so a joint to it loads no body's gauge.
    for (var side = 0u; side < flag(slots.x != slots.y, 2u); side++) {
        let own = given * select(1.0, -1.0, side == 1u);
        add_to_gauge(gauged_index(slots[side]), FROM_BODIES, own[0], cross(select(arms[0], arms[1], side == 1u), own[0]) + own[1]);
    }
}

// `push` is the normal impulse and its two moments, and `friction` is as a manifold's.
fn add_contact(manifold: Manifold, push: vec3f, friction: vec3f, rolling: vec3f) {
    let across = tangents(manifold.normal);
    let impulse = manifold.normal * push.x + across * friction.xy;
    let moment = across[0] * push.z - across[1] * push.y + manifold.normal * friction.z + rolling;
    add_to_ends(vec2u(manifold.a, manifold.b), mat2x3f(manifold.anchor_a, manifold.anchor_b), mat2x3f(impulse, moment));
}

// Takes what the bounces of a push have left.
fn gauge_bounces(at: u32) {
    var manifold = load_manifold(at);
    if all(manifold.impulses == vec4f()) && manifold.friction_impulse.z > 0.0 {
        add_contact(manifold, vec3f(manifold.friction_impulse.z, manifold.grip.xy), vec3f(manifold.friction_impulse.xy, 0.0), ZERO);
        manifold.friction_impulse = ZERO;
        store_impulses(at, manifold);
    }
}

// Takes the impulses of a substep that has ended.
fn gauge_contacts(at: u32) {
    if contact_entries[at].joint != NONE {
        gauge_joint(contact_entries[at]);
        return;
    }
    let manifold = load_manifold(at);
    if any(manifold.impulses != vec4f()) {
        let push = vec3f(sum4(manifold.impulses), dot(manifold.impulses, manifold.u), dot(manifold.impulses, manifold.v));
        add_contact(manifold, push, manifold.friction_impulse, manifold.rolling_impulse);
    }
}

fn gauge_joint(entry: ContactEntry) {
    let own = joints[entry.joint];
    let turn_a = solver_rotation(entry.a);
    let turn_b = solver_rotation(entry.b);
    let anchors = mat2x3f(rotate(turn_a, own.world_anchor_a), rotate(turn_b, own.world_anchor_b));
    let gap = own.between + (anchors[0] - anchors[1]) + (solver_poses[entry.a].shift - solver_poses[entry.b].shift);
    let given = joint_total(own, directions_of(own, compose(turn_a, own.axes_a), compose(turn_b, own.axes_b), gap));
    let arms = joint_arms(own, anchors, gap);
    add_to_ends(vec2u(own.a, own.b), arms, given);
    let gauged = gauged_index(JOINT_PART | entry.joint);
    if gauged != NONE {
        let is_b = load_gauged(params.gauge_table + gauged).side == 1u;
        let moment = cross(select(arms[0] - anchors[0], arms[1] - anchors[1], is_b), given[0]) + given[1];
        add_to_gauge(gauged, FROM_BODIES, select(given[0], -given[0], is_b), select(moment, -moment, is_b));
    }
}

// Particles that rest have not been summed, and do what they did in the step before.
fn report_gauges(sum: u32) {
    if sum % 2u == FROM_PARTICLES && plan.resting != 0u {
        return;
    }
    let gauged = load_gauged(params.gauge_table + sum / 2u);
    var slot = gauged.key;
    var anchor = ZERO;
    if gauged.key >= JOINT_PART {
        let index = gauged.key & JOINT_INDEX;
        slot = select(joints[index].a, joints[index].b, gauged.side == 1u);
        anchor = select(joints[index].anchor_a, joints[index].anchor_b, gauged.side == 1u);
    }
    let impulse = vec3f(number_of(sum, 0u), number_of(sum, 1u), number_of(sum, 2u));
    let moment = vec3f(number_of(sum, 3u), number_of(sum, 4u), number_of(sum, 5u));
    report(RawEvent(position_of(bodies[slot]) + rotate(bodies[slot].rotation, anchor), params.dt, impulse, EVENT_GAUGE, gauged.key, 0u, sum % 2u, 0u, moment, 0.0));
}
