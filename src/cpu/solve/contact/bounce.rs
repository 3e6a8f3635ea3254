//! Restitution, as a whole collision of two bodies at the instant that they meet.
//!
//! The impulse is not carried to later substeps, and the bodies' positions are set as if it came at that
//! instant. One such collision never gains energy, so neither does any sequence of them. That holds only of true
//! velocities: other contacts may yet take back their warm starts, so a bounce is worked out without them.

use std::mem::offset_of;

use super::{Contacts, Points, least, normal::Mobility};
use crate::{geometry::lanes::*, layout::*};

impl<S: Simd> Contacts<'_, S> {
    /// Whether the bodies have been in contact since an earlier step, and overlap more than their approach explains.
    /// Pushes are then driving a wedged body from side to side, and bounces would keep the speed that those give.
    #[inline(always)]
    pub fn is_jammed(&self, gaps: Points<S>, parting: Points<S>) -> Flags<S> {
        let age = read_columns(self.simd, &self.manifolds, offset_of!(Manifold, age))[0];
        let unexplained = least(points!(i => gaps[i] - parting[i].at_most(0.0) * (1.5 * self.params.h)));
        age.simd_gt(1.5 * self.params.dt) & unexplained.simd_lt(-SLOP * self.a.arm.length())
    }

    /// Bounces those of `lanes` that collide. It comes before any other change to the bodies.
    #[inline(always)]
    pub fn bounce(&mut self, lanes: Flags<S>, mobility: &Mobility<S>, gaps: Points<S>, loads: &[Load]) {
        let weight = self.normal.dot(Vectors::splat(self.simd, self.params.gravity)).abs();
        // Warm starts count where they slow the approach, and where they only undo a substep's fall.
        let held = (self.parting().x - self.free_parting().x).at_least(-weight * self.params.h);
        let (free_a, free_b) = (self.a.free_motion(), self.b.free_motion());
        let to_free_a = (free_a.0 - self.a.linear + self.normal * held, free_a.1 - self.a.angular);
        let to_free_b = (free_b.0 - self.b.linear, free_b.1 - self.b.angular);
        (self.a.change, self.b.change) = (to_free_a, to_free_b);
        let fall = |slot: u32| loads[slot as usize].fall;
        let falls = self.manifolds.map(|manifold| (fall(manifold.b) - fall(manifold.a)).extend(0.0).into());
        let acceleration = self.normal.dot(Vectors::split(into_columns(self.simd, falls)).0);
        self.collide(lanes, mobility, gaps, acceleration, weight);
        let (bounced, none) = (self.bounced, self.none());
        for (end, to_free) in [(&mut self.a, to_free_a), (&mut self.b, to_free_b)] {
            end.change.0 = Vectors::select(bounced, end.change.0 - to_free.0, none);
            end.change.1 = Vectors::select(bounced, end.change.1 - to_free.1, none);
        }
    }

    /// Applies a collision in every lane, and marks those of `lanes` that truly have one.
    /// `acceleration` is that of the bodies toward each other, and `weight` is gravity along the normal.
    #[inline(always)]
    fn collide(
        &mut self,
        lanes: Flags<S>,
        mobility: &Mobility<S>,
        gaps: Points<S>,
        acceleration: Reals<S>,
        weight: Reals<S>,
    ) {
        let (parting, params, zero) = (self.parting(), self.params, self.all(0.0));
        let (gaps, closing) = (points!(i => gaps[i].at_least(0.0)), self.at_points(-parting));
        let hits = points!(i => gaps[i].simd_lt(closing[i] * params.h));
        let short = points!(i => hits[i].select(closing[i], self.all(-UNUSED)));
        let stop = self.push_of(self.settle(mobility, [zero; 4], short, BOUNCE_SWEEPS));
        self.delay = least(points!(i => hits[i].select(gaps[i] / closing[i], self.all(params.h))));
        let speed = -stop.dot(parting) / stop.x;

        // A substep's velocity is the true one at its middle. So with b = acceleration × (h/2 - delay), the
        // energy per unit mass is speed²/2 - b × speed before, and rebound²/2 + b × rebound after.
        let b = acceleration * (params.h / 2.0 - self.delay);
        let kept = self.restitution * self.restitution * (speed * speed - 2.0 * b * speed);
        let rebound = (b * b + kept.at_least(0.0)).sqrt() - b;
        // A hop that would be over within the step is no bounce.
        let hop = (weight.at_least(acceleration) * (params.dt / 2.0)).at_least(LEAST_BOUNCE);
        let bounced = lanes & stop.x.simd_gt(0.0) & kept.simd_gt(0.0) & rebound.simd_gt(hop);

        let push = stop * ((speed + rebound) * stop.x * reciprocals(stop.dot(mobility.matrix * stop)));
        self.apply_push(push);
        let ([x, y], _) = self.slide(bounced, [zero; 2], [zero; 2], 0.0, self.friction * push.x);
        if params.gauged > 0 {
            self.friction_impulse = Vectors::select(bounced, Vectors::new(x, y, push.x), self.friction_impulse);
            self.grip = Vectors::select(bounced, Vectors::new(push.y, push.z, push.x), self.grip);
        }
        self.total_impulse += bounced.select(push.x, zero);
        if params.has(WITH_IMPACT_EVENTS) {
            self.impact_speed = bounced.select(speed, zero).at_least(self.impact_speed);
        }
        self.bounced = bounced;
    }
}
