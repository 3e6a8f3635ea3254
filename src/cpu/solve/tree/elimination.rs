//! Eliminates one joint of a tree into its parent.
//!
//! With J the joint's rows and W its ends' mobilities, K = Σ J W Jᵀ, and the impulse is K⁻¹ × the velocity wanted.
//! The parent is left with the mobility W - W Jᵀ K⁻¹ J W. K is inverted by blocks: the anchor's rows, then turning.

use std::ops::{Add, Mul, Sub};

use glam::{Mat3A, Vec3, Vec3A};

use super::{body::Moving, rows::JointRows};
use crate::{dynamics::joint::Rows, portable::Cross};

/// A velocity and a spin, or an impulse and an angular impulse.
#[derive(Clone, Copy, Default)]
pub struct Spatial {
    pub linear: Vec3A,
    pub angular: Vec3A,
}

impl Spatial {
    pub fn new(linear: Vec3, angular: Vec3) -> Self {
        Self { linear: linear.into(), angular: angular.into() }
    }

    /// A velocity of a centre, at the end of `arm`.
    pub fn at(self, arm: Vec3A) -> Self {
        Self { linear: self.linear + self.angular.portable_cross(arm), ..self }
    }

    /// An impulse at the end of `arm`, about the centre.
    pub fn about(self, arm: Vec3A) -> Self {
        Self { angular: self.angular + arm.portable_cross(self.linear), ..self }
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
    pub linear: Mat3A,
    pub coupling: Mat3A,
    pub angular: Mat3A,
}

impl Default for Mobility {
    fn default() -> Self {
        Self { linear: Mat3A::ZERO, coupling: Mat3A::ZERO, angular: Mat3A::ZERO }
    }
}

/// The velocities and spins that a unit impulse on each of three rows gives a body.
#[derive(Clone, Copy, Default)]
struct Response {
    linear: Mat3A,
    angular: Mat3A,
}

impl Response {
    fn of(&self, impulses: Vec3A) -> Spatial {
        Spatial { linear: self.linear * impulses, angular: self.angular * impulses }
    }

    /// The reverse: the impulses on rows of these `masses` that undo what an impulse on the body does to them.
    #[inline(always)]
    fn weighed(&self, masses: Mat3A) -> Self {
        Self { linear: masses * self.linear.transpose(), angular: masses * self.angular.transpose() }
    }

    fn sum(&self, impulse: Spatial) -> Vec3A {
        self.linear * impulse.linear + self.angular * impulse.angular
    }
}

#[derive(Default)]
pub struct Eliminated {
    /// Its impulse on `a` if no later joint acts on its parent.
    change: Spatial,
    /// These take a later impulse on its parent to what the rows at the anchor give up, and those of turning.
    pushes: Response,
    turns: Response,
    /// The impulse with which the anchor's rows answer a unit one on each row of turning.
    answer: Mat3A,
    /// 1 if its parent is `a`, and else -1.
    sign: f32,
}

/// The squared length of each column.
fn squares(matrix: Mat3A) -> Vec3A {
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = matrix.transpose();
    x * x + y * y + z * z
}

impl Eliminated {
    /// `parent` is which of `ends` stays. Returns the mobility and the velocity that it is left with.
    pub fn set(
        &mut self,
        rows: &JointRows,
        arms: &[Vec3A; 2],
        ends: [&Moving; 2],
        parent: usize,
    ) -> (Mobility, Spatial) {
        let JointRows { linear, angular, give, short, least, borne, .. } = *rows;
        let (mut anchor, mut coupling, mut turning) =
            (Mat3A::from_diagonal(give.linear.into()), Mat3A::ZERO, Mat3A::ZERO);
        let (mut anchor_floor, mut turning_floor) = (Vec3A::ZERO, 0.0);
        let (mut pushed, mut turned): (Response, Response) = Default::default();
        // The parent is last, so its responses are kept.
        for side in [1 - parent, parent] {
            let (Moving { mobility: w, rounding, .. }, arm) = (ends[side], arms[side]);
            let levers = Mat3A::from_cols(
                arm.portable_cross(linear.x_axis),
                arm.portable_cross(linear.y_axis),
                arm.portable_cross(linear.z_axis),
            );
            pushed = Response {
                linear: w.linear * linear + w.coupling.transpose() * levers,
                angular: w.coupling * linear + w.angular * levers,
            };
            turned = Response { linear: w.coupling.transpose() * angular, angular: w.angular * angular };
            anchor += linear.transpose() * pushed.linear + levers.transpose() * pushed.angular;
            coupling += angular.transpose() * pushed.angular;
            turning += angular.transpose() * turned.angular;
            anchor_floor += rounding.x + rounding.y * squares(levers);
            anchor_floor += 1e-8 * w.linear.diagonal().max_element();
            turning_floor += rounding.y;
        }
        let (anchor_rows, anchor_give) = Rows::softened(anchor, 1e-5 * anchor.diagonal() + anchor_floor, least.x);
        let anchor_masses = anchor_rows.inverse();
        let answer = anchor_masses * coupling.transpose();
        let floor = 1e-6 * turning.diagonal() + 1e-8 * turning.diagonal().max_element() + turning_floor;
        turning += Mat3A::from_diagonal(give.angular.into());
        let (turning_rows, turning_give) = Rows::softened(turning - coupling * answer, floor, least.y);
        let turning_masses = turning_rows.inverse();

        let turned = Response {
            linear: turned.linear - pushed.linear * answer,
            angular: turned.angular - pushed.angular * answer,
        };
        let short_linear = linear.transpose() * short.linear - anchor_give * (linear.transpose() * borne.linear);
        let short_angular = angular.transpose() * short.angular - turning_give * (angular.transpose() * borne.angular);
        let push = anchor_masses * short_linear;
        let moment = turning_masses * (short_angular - answer.transpose() * short_linear);
        let sign = if parent == 0 { 1.0 } else { -1.0 };
        let Moving { mobility: w, velocity, .. } = ends[parent];
        let velocity = *velocity + (pushed.of(push) + turned.of(moment)) * sign;

        let (pushes, turns) = (pushed.weighed(anchor_masses), turned.weighed(turning_masses));
        let mobility = Mobility {
            linear: w.linear - (pushed.linear * pushes.linear + turned.linear * turns.linear),
            coupling: w.coupling - (pushed.angular * pushes.linear + turned.angular * turns.linear),
            angular: w.angular - (pushed.angular * pushes.angular + turned.angular * turns.angular),
        };
        let change = Spatial { linear: linear * (push - answer * moment), angular: angular * moment };
        *self = Self { change, pushes, turns, answer, sign };
        (mobility, velocity)
    }

    /// Its impulse on `a`, if later joints give its parent `later`.
    pub fn impulse(&self, rows: &JointRows, later: Spatial) -> Spatial {
        let (push, moment) = (self.pushes.sum(later), self.turns.sum(later));
        self.change
            - Spatial { linear: rows.linear * (push - self.answer * moment), angular: rows.angular * moment }
                * self.sign
    }
}
