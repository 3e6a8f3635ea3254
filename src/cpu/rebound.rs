//! Arcade bounces. The solver has bounced these bodies elastically, which placed them and pushed what they hit;
//! this replaces the velocity that they leave with.

use glam::Vec3;
use rayon::prelude::*;

use super::{
    owned, steer,
    tasks::{MIN_TASK, Tasks},
};
use crate::{backend::State, geometry::math::free_axes, layout::*};

pub fn run(state: &mut State, params: &Params) {
    // Of the pairs in which a body is `b`, it heeds the last.
    let is_foreign = |pair: &&Pair| state.bodies[pair.b as usize].is(BOUNCY) && pushed(state, pair).is_some();
    let mut foreign: Vec<_> = state.pairs.par_iter().tasks(8 * MIN_TASK).filter(is_foreign).collect();
    foreign.sort_by_key(|pair| pair.b);
    let last =
        |slot: u32| foreign[..foreign.partition_point(|pair| pair.b <= slot)].last().filter(|pair| pair.b == slot);
    let bounced = |slot: usize| Some((slot, rebound(state, slot, last(slot as u32).copied(), params)?));
    let all: Vec<_> = state.live.slots.par_iter().tasks(8 * MIN_TASK).filter_map(bounced).collect();
    for (slot, velocity) in all {
        state.motions[slot].linear = velocity;
    }
}

fn pushed<'a>(state: &'a State, pair: &Pair) -> Option<&'a Manifold> {
    pair.is(PAIR_CONTACT)
        .then(|| &state.manifolds[pair.manifold as usize])
        .filter(|manifold| manifold.total_impulse > 0.0)
}

fn rebound(state: &State, slot: usize, foreign: Option<&Pair>, params: &Params) -> Option<Vec3> {
    let (body, motion, load) = (&state.bodies[slot], &state.motions[slot], &state.loads[slot]);
    if !body.is(BOUNCY) || motion.flags & DYNAMIC == 0 {
        return None;
    }
    let (free, steering) = (free_axes(body.flags), steer::steering(state, body, params));
    let acceleration = (load.kick * free - load.start * (1.0 - load.decay)) / params.h;
    // A stored velocity is the true one half a substep earlier.
    let mut velocity = load.start + acceleration * (params.h / 2.0);
    let (mut time, mut away, mut impulse_sum) = (None, None, (Vec3::ZERO, 0.0));
    for pair in state.pairs[owned(&state.offsets, slot as u32)].iter().chain(foreign) {
        let Some(manifold) = pushed(state, pair) else { continue };
        let normal = (manifold.normal * free).normalize_or_zero() * if pair.a as usize == slot { 1.0 } else { -1.0 };
        away = Some(normal);
        let closing = -velocity.dot(normal);
        // What arrives no faster than it falls in a step is resting or rolling.
        if closing <= -acceleration.dot(normal).min(0.0) * params.dt + 1e-6 {
            continue;
        }
        if time.is_none() {
            let until = (manifold.separations.min_element() / closing).clamp(0.0, params.dt);
            (time, velocity) = (Some(until), velocity + acceleration * until);
        }
        velocity -= normal * (2.0 * velocity.dot(normal));
        if pair.is(PAIR_ANCHORED) {
            let paddle = &state.motions[pair.b as usize];
            impulse_sum = (normal, normal.dot(paddle.linear + paddle.angular.cross(manifold.anchor_b)));
        }
    }
    let away = away?;
    let Some(time) = time else {
        return Some(motion.linear.normalize_or(away) * motion.linear.length().max(steering.min_speed));
    };
    let mut direction = velocity.normalize_or(away);
    if steering.toward != NONE {
        let way = steer::way_to(state, body, steering.toward, steering.toward_point) - load.start * time;
        direction = direction.lerp((way * free).normalize_or(direction), steering.bias).normalize_or(direction);
    }
    velocity = direction * velocity.length().max(steering.min_speed);
    if impulse_sum.1 > 0.0 {
        velocity += impulse_sum.0 * (impulse_sum.1 - impulse_sum.0.dot(velocity)).max(0.0);
    }
    Some(velocity + acceleration * (params.dt - time - params.h / 2.0))
}
