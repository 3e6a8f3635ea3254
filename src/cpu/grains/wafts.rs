//! What zones do to each grain: the same as to a sphere. With no zones there are no wafts.

use rayon::prelude::*;

use super::families;
use crate::{
    backend::State,
    cpu::GRAIN,
    dynamics::{
        forces::{Pull, zones_around},
        motion,
    },
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    let (geometry, all) = (&*state.geometry, &mut state.grains);
    let waft = |(grain, tag): (&Grain, &Tag)| {
        let family = &families(geometry, params)[grain.family as usize];
        let (mut body, mut angular) = (grain.body(tag, family), grain.spin);
        if family.walks() {
            // A person fills only part of the capsule.
            body.radius *= (body.mass / (PERSON_DENSITY * body.volume)).sqrt().min(1.0);
            body.half.y = body.outer - body.radius;
            body.volume = std::f32::consts::PI * body.radius.powi(2) * (2.0 * body.outer - 2.0 / 3.0 * body.radius);
            (body.inner, body.flags, angular) = (body.radius, body.flags | LOCKS & !7, glam::Vec3::ZERO);
        }
        let mover = Mover { linear: grain.velocity, angular, ..Mover::default() };
        let bounds = motion::swept_bounds(&body, &mover, geometry, params);
        let zones = zones_around(&body, &bounds, |slot| &state.bodies[slot as usize], geometry, params);
        let load = Pull::on(&body, &mover, zones.iter().copied(), geometry, params).load(params);
        Waft { kick: load.kick, decay: load.decay, spin_decay: load.angular_decay, ..Waft::default() }
    };
    all.wafts.clear();
    if params.zone_tree != NONE {
        all.grains.par_iter().zip(&all.tags).with_min_len(GRAIN).map(waft).collect_into_vec(&mut all.wafts);
    }
}
