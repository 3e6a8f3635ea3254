//! What zones do to each particle: the same as to a sphere. With no zones the list is empty.

use rayon::prelude::*;

use super::families;
use crate::{
    backend::State,
    cpu::MIN_TASK,
    dynamics::{
        forces::{Pull, zones_around},
        motion,
    },
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    let (geometry, all) = (&*state.geometry, &mut state.particles);
    let external_force = |(particle, tag): (&Particle, &Tag)| {
        let family = &families(geometry, params)[particle.family as usize];
        let (mut body, mut angular) = (particle.body(tag, family), particle.spin);
        if family.walks() {
            // A person fills only part of the capsule.
            body.radius *= (body.mass / (PERSON_DENSITY * body.volume)).sqrt().min(1.0);
            body.half.y = body.outer - body.radius;
            body.volume = std::f32::consts::PI * body.radius.powi(2) * (2.0 * body.outer - 2.0 / 3.0 * body.radius);
            (body.inner, body.flags, angular) = (body.radius, body.flags | LOCKS & !7, glam::Vec3::ZERO);
        }
        let motion = BodyMotion { linear: particle.velocity, angular, ..BodyMotion::default() };
        let bounds = motion::swept_bounds(&body, &motion, geometry, params);
        let zones = zones_around(&body, &bounds, |slot| &state.bodies[slot as usize], geometry, params);
        let load = Pull::on(&body, &motion, zones.iter().copied(), geometry, params).load(params);
        ExternalForce { kick: load.kick, decay: load.decay, spin_decay: load.angular_decay, ..ExternalForce::default() }
    };
    all.external_forces.clear();
    if params.zone_tree != NONE {
        all.particles
            .par_iter()
            .zip(&all.tags)
            .with_min_len(MIN_TASK)
            .map(external_force)
            .collect_into_vec(&mut all.external_forces);
    }
}
