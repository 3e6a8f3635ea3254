//! Changes a stage's inputs by about as much as a GPU's arithmetic may differ from a CPU's.

use glam::{Quat, Vec4};

use crate::{backend::State, layout::TICKS, scene::random::Random};

/// As a share of each value's scale: some tens of roundings of an `f32`.
const NUDGE: f32 = 4e-6;

/// With no seed, an exact copy.
pub fn nudged(state: &State, seed: Option<u64>) -> State {
    let Some(seed) = seed else { return state.clone() };
    let (mut state, mut random) = (state.clone(), Random::new(seed, 0));
    for (body, motion) in state.bodies.iter_mut().zip(&mut state.motions) {
        body.offset += random.in_cube() * NUDGE * body.outer.clamp(0.1, 4.0);
        body.rotation = (Quat::from_scaled_axis(random.in_cube() * NUDGE) * body.rotation).normalize();
        for vector in [&mut motion.linear, &mut motion.angular, &mut motion.shift, &mut motion.delta_rotation] {
            *vector += random.in_cube() * NUDGE * vector.length();
        }
    }
    for particle in state.particles.particles.iter_mut().chain(&mut state.particles.old_particles) {
        particle.shift(random.in_cube() * (10.0 * NUDGE * particle.radius).max(2.0 / TICKS));
        particle.velocity += random.in_cube() * NUDGE * particle.velocity.length();
    }
    for axis in &mut state.axes {
        axis.separation += random.signed() * NUDGE * axis.point.length();
    }
    for manifold in state.manifolds.iter_mut().chain(&mut state.old_manifolds) {
        let mut noise = || Vec4::from((random.in_cube(), random.signed())) * NUDGE;
        manifold.separations += noise() * manifold.anchor_a.length() * 0.1;
        manifold.impulses *= 1.0 + noise();
    }
    state
}
