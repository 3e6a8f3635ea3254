//! Eliminates one joint of a tree into its parent.
//!
//! With J the joint's rows and W its ends' mobilities, K = Σ J W Jᵀ, and the impulse is K⁻¹ × the velocity wanted.
//! The parent is left with the mobility W - W Jᵀ K⁻¹ J W. K is inverted by blocks: the anchor's rows, then turning.

use std::ops::{Add, Mul, Sub};

use glam::{Mat3, Vec3};

use super::{body::Moving, rows::JointRows};
use crate::{dynamics::joint::Rows, geometry::math::diagonal};

/// A velocity and a spin, or an impulse and an angular impulse.
#[derive(Clone, Copy, Default)]
pub struct Spatial {
    pub linear: Vec3,
    pub angular: Vec3,
}

impl Spatial {
    /// A velocity of a centre, at the end of `arm`.
    pub fn at(self, arm: Vec3) -> Self {
        Self { linear: self.linear + self.angular.cross(arm), ..self }
    }

    /// An impulse at the end of `arm`, about the centre.
    pub fn about(self, arm: Vec3) -> Self {
        Self { angular: self.angular + arm.cross(self.linear), ..self }
    }

    pub fn dot(self, other: Self) -> f32 {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }
}

impl Add for Spatial {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl Sub for Spatial {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { linear: self.linear - other.linear, angular: self.angular - other.angular }
    }
}

impl Mul<f32> for Spatial {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }
}

/// Takes an impulse about a body's centre to its change of velocity. `coupling` gives the spin from the linear part.
#[derive(Clone, Copy)]
pub struct Mobility {
    pub linear: Mat3,
    pub coupling: Mat3,
    pub angular: Mat3,
}

impl Default for Mobility {
    fn default() -> Self {
        Self { linear: Mat3::ZERO, coupling: Mat3::ZERO, angular: Mat3::ZERO }
    }
}

/// The velocities and spins that a unit impulse on each of three rows gives a body.
#[derive(Clone, Copy)]
struct Response {
    linear: Mat3,
    angular: Mat3,
}

#[derive(Default)]
pub struct Eliminated {
    /// Its impulse on `a` if no later joint acts on its parent.
    change: Spatial,
    /// What the linear and the angular part of a later impulse add to that impulse's linear part, and to its angular.
    gain: [Mat3; 4],
}

impl Eliminated {
    /// `parent` is which of `ends` stays, and `left` is where it is kept.
    pub fn new(rows: &JointRows, arms: [Vec3; 2], ends: &[Moving; 2], parent: usize, left: &mut Moving) -> Self {
        let JointRows { linear, angular, give, short, least, borne, .. } = *rows;
        let (mut anchor, mut coupling, mut turning) = (Mat3::from_diagonal(give.linear), Mat3::ZERO, Mat3::ZERO);
        let (mut anchor_floor, mut turning_floor) = (Vec3::ZERO, 0.0);
        let responses = [0, 1].map(|side| {
            let (Moving { mobility: w, rounding, .. }, arm) = (ends[side], arms[side]);
            let levers = Mat3::from_cols(arm.cross(linear.x_axis), arm.cross(linear.y_axis), arm.cross(linear.z_axis));
            let pushed = Response {
                linear: w.linear * linear + w.coupling.transpose() * levers,
                angular: w.coupling * linear + w.angular * levers,
            };
            let turned = Response { linear: w.coupling.transpose() * angular, angular: w.angular * angular };
            anchor += linear.transpose() * pushed.linear + levers.transpose() * pushed.angular;
            coupling += angular.transpose() * pushed.angular;
            turning += angular.transpose() * turned.angular;
            anchor_floor += rounding.x + rounding.y * diagonal(levers.transpose() * levers);
            anchor_floor += 1e-8 * diagonal(w.linear).max_element();
            turning_floor += rounding.y;
            (pushed, turned)
        });
        let (anchor_rows, anchor_give) = Rows::softened(anchor, 1e-5 * diagonal(anchor) + anchor_floor, least.x);
        let anchor_masses = anchor_rows.inverse();
        // The impulse with which the anchor's rows answer a unit one on each row of turning.
        let answer = anchor_masses * coupling.transpose();
        let floor = 1e-6 * diagonal(turning) + 1e-8 * diagonal(turning).max_element() + turning_floor;
        turning += Mat3::from_diagonal(give.angular);
        let (turning_rows, turning_give) = Rows::softened(turning - coupling * answer, floor, least.y);
        let turning_masses = turning_rows.inverse();

        let (pushed, turned) = responses[parent];
        let turned = Response {
            linear: turned.linear - pushed.linear * answer,
            angular: turned.angular - pushed.angular * answer,
        };
        let short_linear = linear.transpose() * short.linear - anchor_give * (linear.transpose() * borne.linear);
        let short_angular = angular.transpose() * short.angular - turning_give * (angular.transpose() * borne.angular);
        let push = anchor_masses * short_linear;
        let moment = turning_masses * (short_angular - answer.transpose() * short_linear);
        let sign = if parent == 0 { 1.0 } else { -1.0 };
        left.velocity.linear += (pushed.linear * push + turned.linear * moment) * sign;
        left.velocity.angular += (pushed.angular * push + turned.angular * moment) * sign;

        let [push_linear, push_angular] = [pushed.linear, pushed.angular].map(|by| anchor_masses * by.transpose());
        let [turn_linear, turn_angular] = [turned.linear, turned.angular].map(|by| turning_masses * by.transpose());
        left.mobility.linear -= pushed.linear * push_linear + turned.linear * turn_linear;
        left.mobility.coupling -= pushed.angular * push_linear + turned.angular * turn_linear;
        left.mobility.angular -= pushed.angular * push_angular + turned.angular * turn_angular;
        let gain = [
            linear * (push_linear - answer * turn_linear),
            linear * (push_angular - answer * turn_angular),
            angular * turn_linear,
            angular * turn_angular,
        ];
        let change = Spatial { linear: linear * (push - answer * moment), angular: angular * moment };
        Self { change, gain: gain.map(|gain| gain * -sign) }
    }

    /// Its impulse on `a`, if later joints give its parent `later`.
    pub fn impulse(&self, later: Spatial) -> Spatial {
        let [linear, angular] = [0, 2].map(|at| self.gain[at] * later.linear + self.gain[at + 1] * later.angular);
        self.change + Spatial { linear, angular }
    }
}
