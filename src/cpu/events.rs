//! Compares this step's pairs with the last step's, and reports what began, what ended and what struck.

use glam::Vec3;
use rayon::prelude::*;

use super::{
    find_pair,
    narrowphase::flag,
    owned,
    tasks::{MIN_TASK, Tasks},
};
use crate::{backend::State, dynamics::motion, geometry::math::free_axes, layout::*, portable::Rotate};

const TASK: usize = 8 * MIN_TASK;

pub fn run(state: &mut State, params: &Params) {
    let (mut lists, mut events) = (std::mem::take(&mut state.work.events), std::mem::take(&mut state.events));
    let mut opened = std::mem::take(&mut state.work.opened);
    let each = (0..state.pairs.len()).into_par_iter().tasks(TASK);
    each.map(|index| is_open(state, index, params)).collect_into_vec(&mut opened);
    state.pairs.par_iter_mut().zip(&opened).tasks(TASK).for_each(|(pair, &open)| pair.flags |= flag(open, PAIR_OPEN));

    let (pairs, old_pairs) = (state.pairs.len(), state.old_pairs.len());
    let slots = if params.has(WITH_SHATTER) { &state.live.slots[..] } else { &[] };
    lists.gather(&mut events, pairs + old_pairs + slots.len(), TASK, |index, events| {
        if index < pairs {
            add_events(state, &state.pairs[index], params, events);
        } else if let Some(old) = state.old_pairs.get(index - pairs) {
            let is_lost = old.is(PAIR_OPEN) && find_pair(&state.pairs, &state.offsets, old).is_none();
            events.extend(is_lost.then(|| ending(old)));
        } else {
            events.extend(shatter(state, slots[index - pairs - old_pairs] as usize, params));
        }
    });
    if params.has(WITH_AGENTS) {
        events.extend(super::particles::agent_events::run(state, params));
    }
    if params.has(WITH_PARTICLE_ZONES) {
        events.extend(super::particles::zones::changes(state, params));
    }
    events.extend(super::gauges::events(state, params));
    (state.events, state.work.events, state.work.opened) = (events, lists, opened);
}

/// Whether events of this kind are wanted of a pair. A zone's own layers do not count.
fn is_watched(state: &State, pair: &Pair, kind: u32, params: &Params) -> bool {
    let layers = |slot: u32| state.bodies[slot as usize].layers;
    let is_of_zone = kind == WITH_ZONE_EVENTS;
    params.has(kind) && (layers(pair.a) | if is_of_zone { 0 } else { layers(pair.b) }) & params.event_layers != 0
}

/// Whether a watched pair is touching, or inside its zone.
fn is_open(state: &State, index: usize, params: &Params) -> bool {
    let pair = &state.pairs[index];
    if pair.is(PAIR_ZONE) {
        return pair.is(PAIR_INSIDE) && is_watched(state, pair, WITH_ZONE_EVENTS, params);
    }
    pair.joint().is_none()
        && is_watched(state, pair, WITH_CONTACT_EVENTS, params)
        && touches(state, index)
        && (pair.is(PAIR_WAS_OPEN) || hard_enough(state, pair, params))
}

fn add_events(state: &State, pair: &Pair, params: &Params, events: &mut Vec<RawEvent>) {
    if let Some(joint) = pair.joint().map(|index| &state.joints[index as usize]) {
        // Only a joint that held at the start of the step has a pair.
        return events.extend((!joint.holds()).then(|| {
            let (a, watched) = (&state.bodies[pair.a as usize], is_watched(state, pair, WITH_LOSS_EVENTS, params));
            let kind = if watched { EVENT_BREAK } else { EVENT_UNWATCHED_BREAK };
            let point = a.position() + a.rotation.rotate(joint.anchor_a);
            RawEvent { kind, point, impulse: joint.last_load / params.h, ..ending(pair) }
        }));
    }
    let (open, was_open) = (pair.is(PAIR_OPEN), pair.is(PAIR_WAS_OPEN));
    let crossed = pair.is(PAIR_ZONE) && pair.is(PAIR_CROSSED) && is_watched(state, pair, WITH_ZONE_EVENTS, params);
    if open && !was_open || crossed {
        events.push(beginning(state, pair));
    }
    if was_open && !open || crossed {
        events.push(ending(pair));
    }
    if is_watched(state, pair, WITH_IMPACT_EVENTS, params) {
        events.extend(impact(state, pair, params));
    }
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
