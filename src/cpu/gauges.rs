//! Sums what contacts and joints do to the gauged bodies in each substep, and what the gauged joints do.
//!
//! Sleepers count like the rest: their contacts and joints keep the impulses of their last substep.

use glam::{DVec3, Quat, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::tasks::{Gathering, MIN_TASK, Tasks};
use crate::{
    backend::State,
    dynamics::SolverBody,
    geometry::math::tangents,
    layout::*,
    portable::{Cross, Dot, Rotate},
};

pub fn add([linear, angular]: &mut [DVec3; 2], impulse: Vec3, moment: Vec3) {
    if impulse.is_finite() && moment.is_finite() {
        (*linear, *angular) = (*linear + impulse.as_dvec3(), *angular + moment.as_dvec3());
    }
}

/// A contact that matters to a gauge.
#[derive(Clone, Copy, Default)]
struct Watched {
    at: usize,
    joint: Option<u32>,
    /// The indices among the gauged of its bodies, and of its joint.
    ends: [Option<usize>; 2],
    own: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Gauging {
    lists: Gathering<Watched>,
    watched: Vec<Watched>,
}

/// Clears the sums, and finds the contacts to watch.
pub fn prepare(state: &mut State, params: &Params) {
    state.gauge_sums.clear();
    state.gauge_sums.resize(2 * params.gauged as usize, [DVec3::ZERO; 2]);
    let index = |key: u32| state.geometry.gauged_index(key, params);
    let pairs = if params.gauged > 0 && params.has(WITH_BODIES) { &state.pairs[..] } else { &[] };
    let Gauging { lists, watched } = &mut state.work.gauging;
    lists.gather(watched, pairs.len(), 8 * MIN_TASK, |number, list| {
        let pair = &pairs[number];
        // The world is no body, so a joint to it loads no body's gauge.
        let ends = [pair.a, pair.b].map(|slot| index(slot).filter(|_| pair.a != pair.b));
        let own = pair.joint().and_then(|joint| index(JOINT_PART | joint));
        if pair.manifold != NONE && (ends != [None; 2] || own.is_some()) {
            list.push(Watched { at: pair.manifold as usize, joint: pair.joint(), ends, own });
        }
    });
}

/// Takes what the bounces of a push have left. Every contact is rid of that, watched or not.
pub fn add_bounces(state: &mut State, params: &Params) {
    let has_bounced = |manifold: &Manifold| manifold.impulses == Vec4::ZERO && manifold.friction_impulse.z > 0.0;
    for watched in &state.work.gauging.watched {
        let manifold = state.manifolds[watched.at];
        if has_bounced(&manifold) {
            let (friction, push) = (manifold.friction_impulse, manifold.grip.truncate());
            let push = Vec3::new(friction.z, push.x, push.y);
            watched.add_contact(&mut state.gauge_sums, &manifold, push, friction.with_z(0.0), Vec3::ZERO);
        }
    }
    if params.gauged > 0 {
        let bounced = state.manifolds.par_iter_mut().tasks(16 * MIN_TASK).filter(|manifold| has_bounced(manifold));
        bounced.for_each(|manifold| manifold.friction_impulse = Vec3::ZERO);
    }
}

/// Takes the impulses of a substep that has ended.
pub fn add_substep(state: &mut State, params: &Params) {
    let State { manifolds, joints, solver_bodies, gauge_sums, geometry, work, .. } = state;
    for watched in &work.gauging.watched {
        if let Some(joint) = watched.joint {
            watched.add_joint(gauge_sums, &joints[joint as usize], solver_bodies, geometry.gauged(params));
            continue;
        }
        let manifold @ Manifold { impulses, u, v, .. } = &manifolds[watched.at];
        let push = Vec3::new(impulses.element_sum(), impulses.portable_dot(*u), impulses.portable_dot(*v));
        watched.add_contact(gauge_sums, manifold, push, manifold.friction_impulse, manifold.rolling_impulse);
    }
}

impl Watched {
    /// `push` is the normal impulse and its two moments, and `friction` is as a manifold's.
    fn add_contact(&self, sums: &mut [[DVec3; 2]], manifold: &Manifold, push: Vec3, friction: Vec3, rolling: Vec3) {
        let (normal, (first, second)) = (manifold.normal, tangents(manifold.normal));
        let impulse = normal * push.x + first * friction.x + second * friction.y;
        let moment = first * push.z - second * push.y + normal * friction.z + rolling;
        self.add_to_ends(sums, [manifold.anchor_a, manifold.anchor_b], impulse, moment);
    }

    fn add_joint(&self, sums: &mut [[DVec3; 2]], joint: &Joint, bodies: &[SolverBody], gauged: &[Gauged]) {
        let still = SolverBody::default();
        let (a, b) = (&bodies[joint.a as usize], if joint.a == joint.b { &still } else { &bodies[joint.b as usize] });
        let turns: [Quat; 2] = [a, b].map(|body| body.motion().rotation());
        let anchors =
            [turns[0].rotate(Vec3A::from(joint.world_anchor_a)), turns[1].rotate(Vec3A::from(joint.world_anchor_b))];
        let gap = joint.gap(anchors, a, b);
        let (impulse, moment) = joint.total(&joint.directions([turns[0] * joint.axes_a, turns[1] * joint.axes_b], gap));
        let arms = joint.arms(anchors, gap);
        self.add_to_ends(sums, arms.map(Vec3::from), impulse.into(), moment.into());
        if let Some(own) = self.own {
            let side = gauged[own].side as usize;
            let (sign, moment) = ([1.0, -1.0][side], (arms[side] - anchors[side]).portable_cross(impulse) + moment);
            add(&mut sums[2 * own], (impulse * sign).into(), (moment * sign).into());
        }
    }

    /// Of an impulse and an angular impulse on `a`, where `arms` lead from each centre.
    fn add_to_ends(&self, sums: &mut [[DVec3; 2]], arms: [Vec3; 2], impulse: Vec3, moment: Vec3) {
        for ((end, arm), sign) in self.ends.into_iter().zip(arms).zip([1.0, -1.0]) {
            if let Some(end) = end {
                add(&mut sums[2 * end], impulse * sign, (arm.cross(impulse) + moment) * sign);
            }
        }
    }
}

/// An event for each sum. Particles that rest have not been summed, and do what they did in the step before.
pub fn events<'a>(state: &'a State, params: &'a Params) -> impl Iterator<Item = RawEvent> + 'a {
    let event = |(index, [linear, angular]): (usize, &[DVec3; 2])| {
        let (Gauged { key, side, .. }, part) = (state.geometry.gauged(params)[index / 2], index as u32 % 2);
        let point = match key.checked_sub(JOINT_PART).map(|index| &state.joints[index as usize]) {
            None => state.bodies[key as usize].position(),
            Some(joint) => {
                let (slot, anchor) = [(joint.a, joint.anchor_a), (joint.b, joint.anchor_b)][side as usize];
                state.bodies[slot as usize].position() + state.bodies[slot as usize].rotation.rotate(anchor)
            }
        };
        let (normal, moment) = (linear.as_vec3(), angular.as_vec3());
        RawEvent { kind: EVENT_GAUGE, a: key, part, point, normal, moment, impulse: params.dt, ..RawEvent::default() }
    };
    state.gauge_sums.iter().enumerate().map(event).filter(|event| event.part == FROM_BODIES || !state.particles.rest)
}
