//! A skater: it walks with the ground's normal for up, and its momentum for a drive.

use glam::Vec3;

use super::{
    State,
    footing::Legs,
    forces::Forces,
    step::Stage,
    sweep::{CharacterSweep, SLIDES, clip},
    walk::upright,
};
use crate::{
    geometry::{collide::Piece, math::gain_under_drag},
    layout::*,
    portable::Rotate,
    world::scenery::solid::Solid,
};

/// In m/s per √m of radius: it leaves ground that falls away faster. On Earth that is a hop of a tenth of its radius.
const TAKE_OFF: f32 = 1.4;
/// It looks for its landing along this many chords, of this many seconds each.
const CHORDS: u32 = 24;
const CHORD_TIME: f32 = 0.125;

/// The speed away from the ground at which a skater of this radius leaves it.
pub fn take_off_speed(radius: f32) -> f32 {
    TAKE_OFF * radius.sqrt()
}

pub fn skate(sweep: &mut CharacterSweep, state: &mut State, forces: &Forces) {
    let strides = sweep.strides(state.velocity.length() * forces.dt);
    for _ in 0..strides as u32 {
        match state.footing {
            Some(footing) => roll(sweep, state, forces, footing.normal, forces.dt / strides),
            None => fly(sweep, state, forces, forces.dt / strides),
        }
    }
}

/// The velocity after some time, and the mean on the way.
fn accelerate(velocity: Vec3, forces: &Forces, time: f32) -> (Vec3, Vec3) {
    let after = velocity + (forces.acceleration - velocity * forces.drag) * gain_under_drag(forces.drag, time);
    let after = after.clamp_length_max(forces.max_speed);
    (after, (velocity + after) / 2.0)
}

fn roll(sweep: &mut CharacterSweep, state: &mut State, forces: &Forces, normal: Vec3, time: f32) {
    let standing = Legs::new(state, forces.up, Vec3::ZERO);
    let is_gentle = standing.can_stand_on(normal) || forces.up == Vec3::ZERO;
    let mut velocity = state.velocity.reject_from_normalized(normal);
    if is_gentle && let Some(way) = standing.across(state.drive).reject_from_normalized(normal).try_normalize() {
        // The drive steers it and brings it up to speed, and takes nothing from a speed that is higher.
        let wanted = way * standing.across(state.drive).length().max(velocity.dot(way));
        velocity += (wanted - velocity).clamp_length_max(state.acceleration * time);
    }
    let (after, mean) = accelerate(velocity, forces, time);
    let legs = Legs::new(state, normal, mean);
    let (start, planned) = (sweep.at, legs.across(mean) * time);
    let stride = sweep.stride(&legs, planned);
    state.velocity = clip(legs.across(after), &upright(&stride.walls, &legs, normal));

    let has_met_floor = !is_gentle && stride.walls.iter().any(|&wall| standing.can_stand_on(wall));
    let limit = take_off_speed(sweep.capsule.radius);
    state.footing = stride.footing.filter(|footing| {
        state.lift = (state.lift + state.velocity.dot(footing.normal) + after.dot(normal)).max(0.0);
        state.lift.max(state.velocity.dot(footing.touch)) <= limit && !has_met_floor
    });
    match state.footing {
        Some(footing) => {
            let way = state.velocity.reject_from_normalized(footing.normal).normalize_or_zero();
            // The work of any rise or fall that the old slope did not foretell, or a half-pipe would pump it up.
            let work = forces.acceleration.dot(normal) * (sweep.at - start).as_vec3().dot(normal);
            let is_smooth = stride.walls.is_empty() && footing.normal != normal;
            state.velocity =
                way * (state.velocity.length_squared() + if is_smooth { 2.0 * work } else { 0.0 }).max(0.0).sqrt();
        }
        None => (sweep.at, state.lift) = (stride.aloft, 0.0),
    }
}

fn fly(sweep: &mut CharacterSweep, state: &mut State, forces: &Forces, time: f32) {
    let (after, mean) = accelerate(state.velocity, forces, time);
    let (mut motion, mut walls, axis) = (mean * time, Vec::new(), sweep.capsule.map.y_axis.normalize_or(forces.up));
    while walls.len() < SLIDES
        && let Some(contact) = sweep.advance(clip(motion, &walls))
    {
        motion *= 1.0 - contact.share;
        // It lands on what a walker would, and on anything short of a ceiling that it meets feet first.
        let ups = [Some(forces.up), (contact.normal.dot(forces.up) > -0.01).then_some(axis)];
        state.footing = ups.into_iter().flatten().find_map(|up| sweep.footing(&Legs::new(state, up, mean), &contact));
        if let Some(footing) = state.footing {
            state.velocity = after.reject_from_normalized(footing.normal);
            sweep.slide(motion.reject_from_normalized(footing.normal));
            return;
        }
        walls.push(contact.normal);
    }
    state.velocity = clip(after, &walls);
}

/// The normal of the ground that a skater in the air will come down on, and the seconds until it does.
pub fn landing(stage: &Stage, own: &Solid, state: &State, forces: &Forces) -> Option<(Vec3, f32)> {
    // Its lower cap, a little smaller so as to miss the ramp that it has just left.
    let ball = Body { kind: SPHERE, half: Vec3::ZERO, radius: 0.99 * own.body.radius, ..own.body };
    let ball = Piece::new(stage.geometry(), &ball, 0, Vec3::ZERO);
    let mut at = own.centre - (own.body.rotation.rotate(own.body.half)).as_dvec3();
    let mut velocity = state.velocity + state.carried;
    for chord in 0..CHORDS {
        let (after, mean) = accelerate(velocity, forces, CHORD_TIME);
        let (motion, from) = (mean * CHORD_TIME, f64::from(chord as f32 * CHORD_TIME));
        if let Some(hit) = stage.scenery.first_in_path(own, &ball, at, motion, [from, CHORD_TIME.into()]) {
            let normal = (hit.normal * state.free()).normalize_or_zero();
            let is_ground = normal.dot(forces.up) > 0.01 || forces.up == Vec3::ZERO;
            return is_ground.then_some((normal, (chord as f32 + hit.share) * CHORD_TIME));
        }
        (at, velocity) = (at + motion.as_dvec3(), after);
    }
    None
}
