//! Restitution, as a whole collision of two bodies at the instant that they meet.
//!
//! The impulse is not carried to later substeps, and the bodies' positions are set as if it came at that
//! instant. One such collision never gains energy, so neither does any sequence of them. That holds only of true
//! velocities: other contacts may yet take back their warm starts, so a bounce is worked out without them.

use glam::{Mat3A, Vec2, Vec3A, Vec3Swizzles, Vec4};

use super::constraint::{Change, Constraint, reciprocal};
use crate::layout::*;

impl Constraint<'_> {
    /// Whether the bodies have been in contact since an earlier step, and overlap more than their approach explains.
    /// Pushes are then driving a wedged body from side to side, and bounces would keep the speed that those give.
    #[inline(never)]
    pub fn is_jammed(&self, gaps: Vec4, params: &Params) -> bool {
        let explained = self.at_points(self.parting()).min(Vec4::ZERO) * (1.5 * params.h);
        self.manifold.age > 1.5 * params.dt
            && (gaps - explained).min_element() < -SLOP * self.manifold.anchor_a.length()
    }

    /// Returns whether the bodies bounced.
    #[inline(never)]
    pub fn bounce(&mut self, mobility: Mat3A, gaps: Vec4, loads: &[Load], params: &Params) -> bool {
        let weight = self.manifold.normal.dot(params.gravity).abs();
        // Warm starts count where they slow the approach, and where they only undo a substep's fall.
        let held = (self.parting().x - self.free_parting().x).max(-weight * params.h);
        let mut to_free = self.ends.each_ref().map(|end| {
            let body = end.body;
            (Vec3A::from(body.free_linear - body.linear), Vec3A::from(body.free_angular - body.angular))
        });
        to_free[0].0 += self.normal * held;
        for (end, free) in self.ends.iter_mut().zip(to_free) {
            (end.change.linear, end.change.angular) = free;
        }
        let [fall_a, fall_b] = [self.manifold.a, self.manifold.b].map(|slot| loads[slot as usize].fall);
        let delay = self.collide(mobility, gaps, self.manifold.normal.dot(fall_b - fall_a), weight, params);
        for (end, free) in self.ends.iter_mut().zip(to_free) {
            let (linear, angular) = (end.change.linear - free.0, end.change.angular - free.1);
            let bounced = |delay: f32| Change { linear, angular, bounce: Some((linear, angular, delay)) };
            end.change = delay.map(bounced).unwrap_or_default();
        }
        delay.is_some()
    }

    /// Applies a collision, if there is one, and returns the seconds into the substep at which it comes.
    /// `acceleration` is that of the bodies toward each other, and `weight` is gravity along the normal.
    fn collide(&mut self, mobility: Mat3A, gaps: Vec4, acceleration: f32, weight: f32, params: &Params) -> Option<f32> {
        let (parting, gaps) = (self.parting(), gaps.max(Vec4::ZERO));
        let closing = -self.at_points(parting);
        let hits = gaps.cmplt(closing * params.h);
        let least = Vec4::select(hits, Vec4::ZERO, Vec4::splat(-UNUSED));
        let stop = self.push_of(self.settle(mobility, Vec4::ZERO, least, BOUNCE_SWEEPS));
        if stop.x <= 0.0 {
            return None;
        }
        let delay = Vec4::select(hits, gaps / closing, Vec4::splat(params.h)).min_element();
        let speed = -stop.dot(parting) / stop.x;

        // A substep's velocity is the true one at its middle. So with b = acceleration × (h/2 - delay), the
        // energy per unit mass is speed²/2 - b × speed before, and rebound²/2 + b × rebound after.
        let b = acceleration * (params.h / 2.0 - delay);
        let kept = self.manifold.restitution.powi(2) * (speed * speed - 2.0 * b * speed);
        let rebound = (b * b + kept.max(0.0)).sqrt() - b;
        // A hop that would be over within the step is no bounce.
        if kept <= 0.0 || rebound <= LEAST_BOUNCE.max(weight.max(acceleration) * params.dt / 2.0) {
            return None;
        }

        let push = stop * ((speed + rebound) * stop.x * reciprocal(stop.dot(mobility * stop)));
        self.apply_push(push);
        let (friction, _) = self.slide(Vec2::ZERO, Vec2::ZERO, 0.0, self.manifold.friction * push.x);
        if params.gauged > 0 {
            (self.manifold.friction_impulse, self.manifold.grip) = (friction.extend(push.x), push.yzx().into());
        }
        self.manifold.total_impulse += push.x;
        if params.has(WITH_IMPACT_EVENTS) {
            self.manifold.impact_speed = self.manifold.impact_speed.max(speed);
        }
        Some(delay)
    }
}
