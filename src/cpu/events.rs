//! Compares this step's pairs with the last step's, and reports what began and what ended.

use super::{find_pair, narrowphase::flag, owned};
use crate::{backend::State, dynamics::motion, layout::*};

pub fn run(state: &mut State, params: &Params) {
    let mut events = Vec::new();
    for index in 0..state.pairs.len() {
        let pair = state.pairs[index];
        let (a, b) = (&state.bodies[pair.a as usize], &state.bodies[pair.b as usize]);
        if let Some(joint) = pair.joint() {
            let watched = params.has(WITH_LOSS_EVENTS) && (a.layers | b.layers) & params.event_layers != 0;
            // Only a joint that held at the start of the step has a pair.
            let broke = watched && !state.joints[joint as usize].holds();
            events.extend(broke.then(|| RawEvent { kind: EVENT_BREAK, ..ending(&pair) }));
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
        state.pairs[index].flags |= flag(open, PAIR_OPEN);
    }
    let lost = |old: &&Pair| old.is(PAIR_OPEN) && find_pair(&state.pairs, &state.offsets, old).is_none();
    events.extend(state.old_pairs.iter().filter(lost).map(ending));
    events.extend(super::particles::steer::arrivals(state));
    state.events = events;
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
