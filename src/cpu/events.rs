//! Compares this step's pairs with the last step's, and reports what began, what ended and what struck.

use glam::Vec3;

use super::{find_pair, narrowphase::flag, owned};
use crate::{backend::State, dynamics::motion, geometry::math::free_axes, layout::*};

pub fn run(state: &mut State, params: &Params) {
    let mut events = Vec::new();
    for index in 0..state.pairs.len() {
        let pair = state.pairs[index];
        let (a, b) = (&state.bodies[pair.a as usize], &state.bodies[pair.b as usize]);
        if let Some(joint) = pair.joint() {
            let watched = params.has(WITH_LOSS_EVENTS) && (a.layers | b.layers) & params.event_layers != 0;
            // Only a joint that held at the start of the step has a pair.
            let kind = if watched { EVENT_BREAK } else { EVENT_UNWATCHED_BREAK };
            let joint = &state.joints[joint as usize];
            events.extend((!joint.holds()).then(|| {
                let point = a.position() + a.rotation * joint.anchor_a;
                RawEvent { kind, point, impulse: joint.last_load / params.h, ..ending(&pair) }
            }));
            continue;
        }
        let was_open = pair.is(PAIR_WAS_OPEN);
        let (open, crossed) = if pair.is(PAIR_ZONE) {
            let watched = params.has(WITH_ZONE_EVENTS) && a.layers & params.event_layers != 0;
            (watched && pair.is(PAIR_INSIDE), watched && pair.is(PAIR_CROSSED))
        } else {
            let watched = params.has(WITH_CONTACT_EVENTS) && (a.layers | b.layers) & params.event_layers != 0;
            (watched && touches(state, index) && (was_open || hard_enough(state, &pair, params)), false)
        };
        if open && !was_open || crossed {
            events.push(beginning(state, &pair));
        }
        if was_open && !open || crossed {
            events.push(ending(&pair));
        }
        if params.has(WITH_IMPACT_EVENTS) && (a.layers | b.layers) & params.event_layers != 0 {
            events.extend(impact(state, &pair, params));
        }
        state.pairs[index].flags |= flag(open, PAIR_OPEN);
    }
    let lost = |old: &&Pair| old.is(PAIR_OPEN) && find_pair(&state.pairs, &state.offsets, old).is_none();
    events.extend(state.old_pairs.iter().filter(lost).map(ending));
    if params.has(WITH_SHATTER) {
        events.extend((0..state.bodies.len()).filter_map(|slot| shatter(state, slot, params)));
    }
    if params.has(WITH_AGENTS) {
        events.extend(super::particles::agent_events::run(state, params));
    }
    if params.has(WITH_PARTICLE_ZONES) {
        events.extend(super::particles::zones::changes(state, params));
    }
    events.extend(super::gauges::events(state, params));
    state.events = events;
}

/// What a body's load does not explain of its new velocity is the work of contacts and joints.
fn shatter(state: &State, slot: usize, params: &Params) -> Option<RawEvent> {
    let (body, motion, load) = (&state.bodies[slot], &state.motions[slot], &state.loads[slot]);
    let least = (motion.flags & DYNAMIC != 0).then(|| state.geometry.extras(slot as u32, params).shatter_speed)?;
    let substep = |velocity: Vec3, _| velocity * load.decay + load.kick * free_axes(body.flags);
    let speed = motion.linear.distance((0..params.substeps).fold(load.start, substep).clamp_length_max(body.max_speed));
    (speed > least).then(|| RawEvent { kind: EVENT_SHATTER, a: slot as u32, speed, ..RawEvent::default() })
}

fn impulse(state: &State, pair: &Pair) -> f32 {
    if pair.is(PAIR_CONTACT) { state.manifolds[pair.manifold as usize].total_impulse } else { 0.0 }
}

/// A touch lasts until a clear gap opens, so that a body at rest does not flicker.
fn touches(state: &State, index: usize) -> bool {
    let pair = &state.pairs[index];
    let size = motion::pair_size(&state.bodies[pair.a as usize], &state.bodies[pair.b as usize]);
    let within = if pair.is(PAIR_WAS_OPEN) { MARGIN / 2.0 * size } else { 0.0 };
    pair.is(PAIR_CONTACT) && (impulse(state, pair) > 0.0 || state.axes[index].separation < within)
}

/// The triangles of a mesh count together.
fn hard_enough(state: &State, pair: &Pair, params: &Params) -> bool {
    let siblings = state.pairs[owned(&state.offsets, pair.a)].iter().filter(|other| other.b == pair.b);
    params.min_impulse == 0.0 || siblings.map(|other| impulse(state, other)).sum::<f32>() >= params.min_impulse
}

fn impact(state: &State, pair: &Pair, params: &Params) -> Option<RawEvent> {
    let is_solved = pair.is(PAIR_CONTACT) && (pair.manifold as usize) < state.segments[DORMANT as usize].start;
    let speed = is_solved.then(|| state.manifolds[pair.manifold as usize].impact_speed)?;
    let least =
        IMPACT_SPEED * motion::sleep_speed(&state.bodies[pair.a as usize]) + 2.0 * params.gravity.length() * params.h;
    (speed > least && hard_enough(state, pair, params)).then(|| RawEvent {
        kind: EVENT_IMPACT,
        speed,
        ..beginning(state, pair)
    })
}

fn beginning(state: &State, pair: &Pair) -> RawEvent {
    let event = RawEvent { kind: EVENT_ENTER, ..ending(pair) };
    if pair.is(PAIR_ZONE) {
        return event;
    }
    let manifold = &state.manifolds[pair.manifold as usize];
    let point = state.bodies[pair.b as usize].position() + manifold.anchor_b;
    RawEvent { kind: EVENT_BEGIN, point, normal: manifold.normal, impulse: manifold.total_impulse, ..event }
}

fn ending(pair: &Pair) -> RawEvent {
    let kind = if pair.is(PAIR_ZONE) { EVENT_EXIT } else { EVENT_END };
    RawEvent { kind, a: pair.a, b: pair.b, part: pair.part, own: pair.own(), ..RawEvent::default() }
}
