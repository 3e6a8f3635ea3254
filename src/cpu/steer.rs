//! Homing: turns each homing body's velocity toward its quarry.

use glam::Vec3;
use rayon::prelude::*;

use super::tasks::{MIN_TASK, Tasks};
use crate::{
    backend::State,
    dynamics::motion,
    geometry::math::{free_axes, tangents},
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    // All aim before any turns, since they may be chasing each other.
    let aimed = |slot: usize| Some((slot, aim(state, slot, params)?));
    let aims: Vec<_> = state.live.slots.par_iter().tasks(8 * MIN_TASK).filter_map(aimed).collect();
    for (slot, velocity) in aims {
        let body = &mut state.bodies[slot];
        (body.flags, body.still_time, state.motions[slot].linear) = (body.flags & !ASLEEP, 0.0, velocity);
    }
}

pub fn steering<'a>(state: &'a State, body: &Body, params: &Params) -> &'a Steering {
    state.geometry.get(params.steering_table + body.steering * STEERING_ROWS)
}

/// From a body to a target that is a slot or `AT_POINT`.
pub fn way_to(state: &State, body: &Body, target: u32, point: Vec3) -> Vec3 {
    if target == AT_POINT {
        point - body.tile.as_vec3() - body.offset
    } else {
        state.bodies[target as usize].relative_to(body)
    }
}

fn aim(state: &State, slot: usize, params: &Params) -> Option<Vec3> {
    let body = &state.bodies[slot];
    let steering = body.is(HOMING).then(|| steering(state, body, params)).filter(|steering| steering.quarry != NONE)?;
    let free = free_axes(body.flags);
    let way = way_to(state, body, steering.quarry, steering.quarry_point) * free;
    let fleeing = match state.bodies.get(steering.quarry as usize) {
        None => Vec3::ZERO,
        Some(quarry) if quarry.is(HAS_INPUT) => quarry.drive * free,
        Some(quarry) => motion::start_velocity(quarry, &state.motions[steering.quarry as usize], params) * free,
    };
    let wanted = (way + fleeing * (steering.lead * time_to_meet(way, fleeing, steering.speed))).try_normalize()?;
    let heading = (state.motions[slot].linear * free).normalize_or(wanted);
    if heading.dot(wanted) >= steering.turn_cosine {
        return Some(wanted * steering.speed);
    }
    // With the quarry dead astern it turns about any axis that it may.
    let across = wanted - heading * heading.dot(wanted);
    let (first, second) = tangents(heading);
    let any = if (first * free).length_squared() >= (second * free).length_squared() { first } else { second };
    let side = if across.length_squared() > 1e-8 { across } else { any * free };
    Some((heading * steering.turn_cosine + side.normalize_or_zero() * steering.turn_sine) * steering.speed)
}

/// The least t > 0 with |way + fleeing × t| = speed × t, in the form that holds at equal speeds too.
/// If there is none, the time to fly `way`.
fn time_to_meet(way: Vec3, fleeing: Vec3, speed: f32) -> f32 {
    let (distance, receding) = (way.length(), way.normalize_or_zero().dot(fleeing));
    let discriminant = receding * receding + speed * speed - fleeing.length_squared();
    let closing = discriminant.max(0.0).sqrt() - receding;
    distance / if discriminant >= 0.0 && closing > 1e-3 * speed { closing } else { speed }
}
