//! What the host and the CPU backend both need to know of a pair of particles.

use crate::layout::*;

/// How far two particles overlap, and how far their spring is pressed, which is that and its rest offset. In metres.
pub fn overlap_and_depth(a: &Particle, b: &Particle, neighbour: &Neighbour) -> (f32, f32) {
    let size = a.radius + b.radius;
    let overlap = size - a.counted(a.relative_to(b)).length();
    (overlap, overlap + (neighbour.shares().z * size).max((-overlap).min(0.0)))
}

/// The mass that a force between two masses acts on.
#[inline]
pub fn reduced_mass(a: f32, b: f32) -> f32 {
    a * (b / (a + b))
}

/// The rolling friction that a nearly still particle in a pile has at least, in a world where things sleep.
#[inline]
pub fn settling_friction(particle: &Particle, params: &Params) -> f32 {
    let slow = SETTLING_SPEED * SLEEP_SPEED;
    let share = 2.0 - particle.velocity.length_squared() / (slow * slow * particle.radius);
    if params.has(WITH_SLEEP) && particle.touches() >= 2 { SETTLING_FRICTION * share.clamp(0.0, 1.0) } else { 0.0 }
}

/// A supported particle is still below this many m/s.
#[inline]
pub fn sleep_speed(particle: &Particle) -> f32 {
    SLEEP_SPEED * particle.radius.sqrt()
}
