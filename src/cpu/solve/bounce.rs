//! Restitution, as a whole collision of two bodies at the instant that they meet.
//!
//! The impulse is not carried to later substeps, and the bodies' positions are set as if it came at that
//! instant. One such collision never gains energy, so neither does any sequence of them.

use glam::{Mat3A, Vec2, Vec4};

use super::constraint::{Constraint, reciprocal};
use crate::layout::*;

impl Constraint<'_> {
    /// Returns whether the bodies bounced.
    pub fn bounce(&mut self, mobility: Mat3A, gaps: Vec4, params: &Params) -> bool {
        let (parting, gaps) = (self.parting(), gaps.max(Vec4::ZERO));
        let closing = -self.at_points(parting);
        let hits = gaps.cmplt(closing * params.h);
        let least = Vec4::select(hits, Vec4::ZERO, Vec4::splat(-UNUSED));
        let stop = self.push_of(self.settle(mobility, Vec4::ZERO, least, BOUNCE_SWEEPS));
        if stop.x <= 0.0 {
            return false;
        }
        let delay = Vec4::select(hits, gaps / closing, Vec4::splat(params.h)).min_element();
        let speed = -stop.dot(parting) / stop.x;

        // A substep's velocity is the true one at its middle. So with b = acceleration × (h/2 - delay), the
        // energy per unit mass is speed²/2 - b × speed before, and rebound²/2 + b × rebound after.
        let b = self.manifold.closing_acceleration * (params.h / 2.0 - delay);
        let kept = self.manifold.restitution.powi(2) * (speed * speed - 2.0 * b * speed);
        let rebound = (b * b + kept.max(0.0)).sqrt() - b;
        // A hop that would be over within the step is no bounce.
        if kept <= 0.0 || rebound <= params.gravity.length() * params.dt / 2.0 {
            return false;
        }

        let push = stop * ((speed + rebound) * stop.x * reciprocal(stop.dot(mobility * stop)));
        self.apply_push(push);
        self.slide(Vec2::ZERO, Vec2::ZERO, 0.0, self.manifold.friction * push.x);
        self.manifold.total_impulse += push.x;
        for end in &mut self.ends {
            end.change.bounce = Some((end.change.linear, end.change.angular, delay));
        }
        true
    }
}
