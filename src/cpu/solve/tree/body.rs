//! One body, as a tree of joints sees it.
//!
//! A light link under a heavy load vibrates across it faster than a substep can follow, and would blow up. So it counts
//! with more inertia against any change of its spin: h² times the stiffness that the load gives it, or as much of that
//! as it needs (after Tournier et al. 2015 and Andrews et al. 2017). That slows those vibrations, and no others.

use glam::{Mat3A, Quat, Vec2, Vec3A};

use super::{
    Attempt,
    elimination::{Mobility, Spatial},
};
use crate::{
    cpu::solve::change::Pass,
    dynamics::SolverBody,
    geometry::math::symmetric,
    layout::*,
    portable::{Inverse, Rotate, rotation_by},
};

/// What a joint needs to know of one of its ends.
#[derive(Clone, Copy, Default)]
pub struct Moving {
    /// These two take in the joints that have been eliminated.
    pub mobility: Mobility,
    pub velocity: Spatial,
    /// Its velocity without this substep's impulses, or in a relax, without the tree's.
    pub before: Spatial,
    /// The velocity that its path through the substep is worked out from, and the turn that this gives.
    pub expected: Spatial,
    pub turn: Quat,
    /// The errors that elimination may have left in its linear and its angular mobility.
    pub rounding: Vec2,
}

impl Moving {
    /// For the world, or a fixed or kinematic body.
    pub fn outside(body: &SolverBody, h: f32) -> Self {
        let velocity = Spatial::new(body.linear, body.angular);
        Self { velocity, before: velocity, expected: velocity, turn: rotation_by(body.angular * h), ..Self::default() }
    }
}

pub struct TreeBody<'a> {
    pub moving: &'a mut SolverBody,
    pub record: &'a Body,
    pub slot: u32,
    pub state: Moving,
    /// First h² times its angular stiffness; then the share of a change of spin that it takes.
    pub share: Mat3A,
    /// The trace of the part of that stiffness which is new, and the spin that the added inertia is left with.
    pub new_inertia: f32,
    added_spin: Vec3A,
    /// What the joints after the one in hand give it, about its centre.
    pub later: Spatial,
    /// The velocity and the turn that a push has found for it to move by.
    path: (Vec3A, Quat),
}

impl<'a> TreeBody<'a> {
    #[inline]
    pub fn new(moving: &'a mut SolverBody, record: &'a Body, slot: u32, pass: Pass) -> Self {
        let before = match pass {
            Pass::Relax => Spatial::new(moving.linear, moving.angular),
            _ => Spatial::new(moving.free_linear, moving.free_angular),
        };
        let (share, new_inertia, added_spin, later, path) = Default::default();
        Self {
            moving,
            record,
            slot,
            state: Moving { before, ..Moving::default() },
            share,
            new_inertia,
            added_spin,
            later,
            path,
        }
    }

    pub fn is_active(&self) -> bool {
        self.moving.flags & DYNAMIC != 0
    }

    /// A spin that it would have alone, with the added inertia.
    fn weighed(&self, spin: Vec3A) -> Vec3A {
        self.added_spin + self.share * (spin - self.added_spin)
    }

    fn velocity(&self) -> Spatial {
        Spatial { linear: self.moving.linear.into(), angular: self.weighed(self.moving.angular.into()) }
    }

    pub fn begin(&mut self, attempt: Attempt) {
        if attempt.is_informed {
            self.state.expected = self.velocity();
        }
        (self.share, self.new_inertia, self.later, self.state.rounding) =
            (Mat3A::ZERO, 0.0, Spatial::default(), Vec2::ZERO);
    }

    /// Turns its stiffness into a share, and finds its mobility and velocity with no joint.
    pub fn weigh(&mut self, attempt: Attempt) {
        let before = self.state.before;
        self.added_spin = before.angular * (1.0 - self.new_inertia / self.share.diagonal().element_sum().max(1e-30));
        // This is (ω h)² for its vibration. Enough inertia is added to bring that down to one.
        let added = self.moving.inverse_inertia() * self.share;
        let pace = added.diagonal().element_sum() / 2.0;
        self.share = if pace > 1.0 {
            (Mat3A::IDENTITY + added * (1.0 - 1.0 / pace)).portable_inverse()
        } else {
            Mat3A::IDENTITY
        };
        let linear = Mat3A::from_diagonal(self.moving.inverse_masses().into());
        self.state.mobility =
            Mobility { linear, coupling: Mat3A::ZERO, angular: self.share * self.moving.inverse_inertia() };
        self.state.velocity = self.velocity();
        if !attempt.is_informed {
            self.state.expected = Spatial { angular: self.weighed(before.angular), ..before };
        }
        if attempt.pass == Pass::Push && self.is_active() {
            self.state.turn = self.moving.free_turn(self.record, self.state.expected.angular, attempt.h);
        }
    }

    pub fn note_rounding(&mut self) {
        let angular = (self.share * self.moving.inverse_inertia()).diagonal().max_element();
        self.state.rounding = 10.0 * ROUNDING * Vec2::new(self.moving.inverse_mass, angular);
    }

    /// Whether its spin is so far from the expected one that its anchors would miss their aim.
    pub fn is_surprising(&self, h: f32) -> bool {
        let (spin, expected) = (self.velocity().angular, self.state.expected.angular);
        spin.distance(expected) * spin.length().max(expected.length()) * h * h > TREE_ERROR
    }

    /// Keeps the path that a push has found. Returns twice its kinetic energy without the substep's impulses, and with.
    pub fn aim(&mut self, h: f32) -> Vec2 {
        let (velocity, Body { mass, inertia_diagonal, inertia_products, rotation, .. }) =
            (self.velocity(), *self.record);
        self.path = (
            velocity.linear,
            rotation_by(((velocity.angular - self.state.expected.angular) * h).into()) * self.state.turn,
        );
        let energy = |Spatial { linear, angular }: Spatial| {
            let spin = (self.moving.turn * rotation).inverse().rotate(angular);
            mass * (linear.length_squared()
                + spin.dot(Mat3A::from(symmetric(inertia_diagonal, inertia_products)) * spin))
        };
        Vec2::new(energy(self.state.before), energy(velocity))
    }

    /// After a push, it also takes its turn.
    pub fn finish(&mut self, pass: Pass, h: f32) {
        if !self.is_active() {
            return;
        }
        let (spin, body) = (self.velocity().angular.to_vec3(), &mut *self.moving);
        // What the added inertia held back is not to be given again in the next substep.
        (body.free_angular, body.angular) = (body.free_angular + (spin - body.angular), spin);
        if pass == Pass::Push {
            // The drift adds the rest.
            body.shift += (self.path.0.to_vec3() - body.linear) * h;
            body.turn_by(self.record, self.path.1);
        }
    }
}
