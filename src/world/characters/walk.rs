//! A walker: across the ground, up steps, and through the air.

use glam::{DVec3, Vec3};

use super::{
    State,
    footing::{Footing, Legs},
    forces::Forces,
    sweep::{CharacterSweep, SLIDES, clip},
};

/// The most strides that a step's motion is cut into. Beyond that they grow longer, and still pass no wall.
const MOST_STRIDES: f32 = 64.0;

pub struct Stride {
    pub footing: Option<Footing>,
    /// The normals of what turned it aside.
    pub walls: Vec<Vec3>,
    /// Where it was before it came down to the ground.
    pub aloft: DVec3,
}

pub fn walk(sweep: &mut CharacterSweep, state: &mut State, forces: &Forces) {
    let up = forces.up;
    let (mut velocity, shift) = forces.act_on(state.velocity);
    // Drag holds back the legs as it would a shove, against the same grip.
    let pace = state.drive * (state.grip / (state.grip + forces.drag));
    let across = (pace * forces.dt + shift).reject_from_normalized(up);
    if shift.dot(up) > 0.0 {
        state.footing = None;
    }
    let strides = sweep.strides(across.length());
    let (motion, mut rise) = (across / strides, shift.dot(up) / strides);
    for _ in 0..strides as u32 {
        let legs = Legs::new(state, up, motion);
        let walls = if legs.footing.is_some() {
            let stride = sweep.stride(&legs, motion);
            state.footing = stride.footing;
            stride.walls
        } else {
            let walls = sweep.go_across(&legs, motion);
            if rise > 0.0 {
                let kept = clip(up, &sweep.slide(up * rise)).dot(up);
                (rise, velocity) = (rise * kept, velocity - up * (velocity.dot(up).max(0.0) * (1.0 - kept)));
            } else {
                state.footing = sweep.descend(&legs, -rise, -rise);
            }
            walls
        };
        velocity = up * velocity.dot(up) + clip(legs.across(velocity), &upright(&walls, &legs, up));
    }
    if state.footing.is_some() {
        velocity = velocity.reject_from_normalized(up) * libm::expf(-state.grip * forces.dt);
    }
    state.velocity = if velocity.length() < 1e-6 { Vec3::ZERO } else { velocity };
}

/// Walls as they bear on motion across `up`, for one who keeps to a slope with this normal.
pub fn upright(walls: &[Vec3], legs: &Legs, slope: Vec3) -> Vec<Vec3> {
    let fall_line = legs.across(slope) / slope.dot(legs.up).max(1e-3);
    walls.iter().map(|&wall| (legs.across(wall) - fall_line * wall.dot(legs.up)).normalize_or_zero()).collect()
}

impl CharacterSweep<'_> {
    /// How many strides a distance takes. Short ones make steps and slopes the same at any speed.
    pub fn strides(&self, distance: f32) -> f32 {
        (2.0 * distance / self.capsule.radius).ceil().clamp(1.0, MOST_STRIDES)
    }

    /// Makes a motion across `up`, rising with slopes and turning along walls. Returns the walls' normals.
    fn go_across(&mut self, legs: &Legs, mut motion: Vec3) -> Vec<Vec3> {
        let (mut walls, mut slope) = (Vec::new(), legs.up);
        for _ in 0..SLIDES {
            let way = clip(motion, &upright(&walls, legs, slope));
            let rise = -way.dot(slope) / slope.dot(legs.up).max(1e-3);
            let Some(contact) = self.advance(way + legs.up * rise) else { break };
            motion *= 1.0 - contact.share;
            if self.is_slope(legs, &contact) { slope = contact.normal } else { walls.push(contact.normal) }
        }
        walls
    }

    /// Makes a motion from its footing, over a step if that takes it further, and comes down to the ground.
    pub fn stride(&mut self, legs: &Legs, motion: Vec3) -> Stride {
        let (start, length, skin) = (self.at, motion.length(), self.skin());
        let falls_away = length.min(self.capsule.radius) * legs.gradient();
        let (snap, slip) = (legs.step_height.max(falls_away) + falls_away + 2.0 * skin, 2.0 * (length + skin));
        let walls = self.go_across(legs, motion);
        let aloft = self.at;
        if !walls.is_empty() {
            let is_further = |at: DVec3| (at - aloft).as_vec3().dot(motion) > 0.01 * length * length;
            self.at = start;
            let toe = self.heel(legs.up) + ((motion / length - legs.up) * self.capsule.radius).as_dvec3();
            self.advance(legs.up * (legs.headroom(self, toe) + skin).max(0.0));
            let (raised, walls) = ((self.at - start).length() as f32, self.go_across(legs, motion));
            if is_further(self.at)
                && let footing @ Some(_) = self.descend(legs, raised + snap, slip)
                && is_further(self.at)
            {
                return Stride { footing, walls, aloft: self.at };
            }
            self.at = aloft;
        }
        let footing = self.descend(legs, snap, slip);
        if footing.is_none() {
            self.at = aloft;
        }
        Stride { footing, walls, aloft }
    }
}
