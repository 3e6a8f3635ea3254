// Compares this step's pairs with the last step's, and reports what began, what ended and what struck.
// It may be run again on the same step if the events did not fit.

import package::core::buffers::{bodies, counters, motions};
import package::core::math::{free_axes, rotate, shortened};
import package::core::motion::{pair_size, position_of, sleep_speed};
import package::generated::geometry::load_extras;
import package::generated::manifolds::load_manifold;

@group(0) @binding(4) var<storage, read> axes: array<Axis>;
@group(0) @binding(5) var<storage, read> offsets: array<u32>;
@group(0) @binding(6) var<storage, read> old_pairs: array<Pair>;
@group(0) @binding(7) var<storage, read_write> pairs: array<Pair>;
@group(0) @binding(8) var<storage, read_write> events: array<RawEvent>;
@group(0) @binding(9) var<storage, read> joints: array<Joint>;
@group(0) @binding(10) var<storage, read> loads: array<Load>;

fn report(event: RawEvent) {
    let index = atomicAdd(&counters.events, 1u);
    if index < capacities.events {
        events[index] = event;
    }
}

fn event_of(pair: Pair, kind: u32) -> RawEvent {
    var event = RawEvent();
    event.kind = kind;
    event.a = pair.a;
    event.b = pair.b;
    event.part = pair.part;
    event.own = pair.flags >> OWN_SHIFT;
    return event;
}

fn ending(pair: Pair) -> RawEvent {
    return event_of(pair, select(EVENT_END, EVENT_EXIT, has(pair.flags, PAIR_ZONE)));
}

fn beginning(pair: Pair) -> RawEvent {
    if has(pair.flags, PAIR_ZONE) {
        return event_of(pair, EVENT_ENTER);
    }
    let manifold = load_manifold(pair.manifold);
    var event = event_of(pair, EVENT_BEGIN);
    event.point = position_of(bodies[pair.b]) + manifold.anchor_b;
    event.impulse = manifold.total_impulse;
    event.normal = manifold.normal;
    return event;
}

fn report_impact(pair: Pair) {
    let speed = load_manifold(pair.manifold).impact_speed;
    if speed > IMPACT_SPEED * sleep_speed(bodies[pair.a]) + 2.0 * length(params.gravity) * params.h && is_hard_enough(pair) {
        var event = beginning(pair);
        event.kind = EVENT_IMPACT;
        event.speed = speed;
        report(event);
    }
}

fn impulse_of(index: u32) -> f32 {
    if pairs[index].manifold == NONE {
        return 0.0;
    }
    return load_manifold(pairs[index].manifold).total_impulse;
}

// A touch lasts until a clear gap opens, so that a body at rest does not flicker.
fn touches(index: u32, pair: Pair) -> bool {
    let within = select(0.0, MARGIN / 2.0 * pair_size(bodies[pair.a], bodies[pair.b]), has(pair.flags, PAIR_WAS_OPEN));
    return has(pair.flags, PAIR_CONTACT) && (impulse_of(index) > 0.0 || axes[index].separation < within);
}

// The triangles of a mesh count together.
fn is_hard_enough(pair: Pair) -> bool {
    var impulse = 0.0;
    for (var i = offsets[pair.a]; i < offsets[pair.a + 1u] && impulse < params.min_impulse; i++) {
        if pairs[i].b == pair.b {
            impulse += impulse_of(i);
        }
    }
    return impulse >= params.min_impulse;
}

fn report_pairs(index: u32) {
    let pair = pairs[index];
    if pair.part >= JOINT_PART {
        let watched = has(params.flags, WITH_LOSS_EVENTS) && has(bodies[pair.a].layers | bodies[pair.b].layers, params.event_layers);
        // Only a joint that held at the start of the step has a pair.
        if has(joints[pair.part & JOINT_INDEX].flags, JOINT_BROKEN) {
            var event = event_of(pair, select(EVENT_UNWATCHED_BREAK, EVENT_BREAK, watched));
            event.point = position_of(bodies[pair.a]) + rotate(bodies[pair.a].rotation, joints[pair.part & JOINT_INDEX].anchor_a);
            event.impulse = joints[pair.part & JOINT_INDEX].last_load / params.h;
            report(event);
        }
        return;
    }
    let was_open = has(pair.flags, PAIR_WAS_OPEN);
    var open = false;
    var crossed = false;
    if has(pair.flags, PAIR_ZONE) {
        let watched = has(params.flags, WITH_ZONE_EVENTS) && has(bodies[pair.a].layers, params.event_layers);
        open = watched && has(pair.flags, PAIR_INSIDE);
        crossed = watched && has(pair.flags, PAIR_CROSSED);
    } else if has(params.flags, WITH_CONTACT_EVENTS) && has(bodies[pair.a].layers | bodies[pair.b].layers, params.event_layers) {
        open = touches(index, pair) && (was_open || is_hard_enough(pair));
    }
    if (open && !was_open) || crossed {
        report(beginning(pair));
    }
    if (was_open && !open) || crossed {
        report(ending(pair));
    }
    let is_solved = has(pair.flags, PAIR_CONTACT) && pair.manifold < plan.segments[DORMANT].x;
    if is_solved && has(params.flags, WITH_IMPACT_EVENTS) && has(bodies[pair.a].layers | bodies[pair.b].layers, params.event_layers) {
        report_impact(pair);
    }
    if open {
        pairs[index].flags = pair.flags | PAIR_OPEN;
    }
}

fn report_lost(index: u32) {
    let old = old_pairs[index];
    var lost = has(old.flags, PAIR_OPEN);
    for (var i = offsets[old.a]; lost && i < offsets[old.a + 1u]; i++) {
        lost = pairs[i].b != old.b || pairs[i].part != old.part || ((pairs[i].flags ^ old.flags) >> OWN_SHIFT) != 0u;
    }
    if lost {
        report(ending(old));
    }
}

// What a body's load does not explain of its new velocity is the work of contacts and joints.
fn report_shatters(slot: u32) {
    let least = load_extras(params.extras_table + slot).shatter_speed;
    if least < HUGE && has(motions[slot].flags, DYNAMIC) {
        var unhindered = loads[slot].start;
        for (var substep = 0u; substep < params.substeps; substep++) {
            unhindered = unhindered * loads[slot].decay + loads[slot].kick * free_axes(bodies[slot].flags);
        }
        var event = RawEvent();
        event.kind = EVENT_SHATTER;
        event.a = slot;
        event.speed = distance(motions[slot].linear, shortened(unhindered, bodies[slot].max_speed));
        if event.speed > least {
            report(event);
        }
    }
}
