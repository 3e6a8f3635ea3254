//! Keeps the forces of contacts and joints as they are when the length of a substep changes by a ratio.

use super::particles;
use crate::{backend::State, layout::*};

pub fn run(state: &mut State, ratio: f32) {
    for manifold in &mut state.old_manifolds {
        manifold.impulses *= ratio;
        manifold.friction_impulse *= ratio;
        manifold.rolling_impulse *= ratio;
        // A contact's stiffness goes as 1 / h².
        manifold.rest_offset *= ratio * ratio;
    }
    for Joint { impulse, moment, turn, travel, .. } in &mut state.joints {
        (*impulse, *moment) = (*impulse * ratio, *moment * ratio);
        for Freedom { motor_impulse, limit_impulse, spring_impulse, .. } in [turn, travel] {
            [motor_impulse, limit_impulse, spring_impulse].into_iter().for_each(|impulse| *impulse *= ratio);
        }
    }
    particles::load::rescale(state, ratio);
}
