//! Solves one bond, or one joint that no tree holds, with all its rows at once. It is soft, as a contact is.
//!
//! Unlike a contact's, its arms turn from substep to substep. So each push first moves the impulse that the bodies
//! are given again to where it now acts, and aims along the chord of each anchor's arc. That is SHAKE (Ryckaert
//! et al. 1977), which keeps a pendulum's energy and a taut chain steady.

use glam::{Mat3, Quat, Vec3};

use super::constraint::{Change, Pass, reciprocal};
use crate::{
    dynamics::{
        SolverBody,
        joint::{Rows, least_speed},
    },
    geometry::math::{diagonal, free_axes, symmetric, tangents},
    layout::*,
};

/// One body, as a joint sees it.
struct End {
    arm: Vec3,
    axes: Quat,
    inverse_mass: Vec3,
    inverse_inertia: Mat3,
    linear: Vec3,
    angular: Vec3,
    change: Change,
}

impl End {
    fn new(body: &SolverBody, arm: Vec3, axes: Quat, split: bool) -> Self {
        let (turned, shares) = (body.rotation(), if split { body.shares } else { 1.0 });
        Self {
            arm: turned * arm,
            axes: turned * axes,
            inverse_mass: free_axes(body.flags) * (body.inverse_mass * shares),
            inverse_inertia: symmetric(body.inverse_diagonal * shares, body.inverse_products * shares),
            linear: body.linear,
            angular: body.angular,
            change: Change::default(),
        }
    }

    fn give(&mut self, impulse: Vec3, moment: Vec3) {
        let (linear, angular) = (self.inverse_mass * impulse, self.inverse_inertia * moment);
        (self.linear, self.angular) = (self.linear + linear, self.angular + angular);
        self.change.linear += glam::Vec3A::from(linear);
        self.change.angular += glam::Vec3A::from(angular);
    }

    /// The anchor's mean velocity over the coming `time`. It is taken to circle no faster than `most`, since on a
    /// long arm a spin that this solve is about to cancel would bend its path wildly.
    fn velocity(&self, time: f32, most: f32) -> Vec3 {
        let circling = self.angular.cross(self.arm);
        let excess = (circling.length_squared() / (most * most).max(1e-12)).max(1.0);
        let fade = excess + 4.0 * self.angular.length_squared() * time * time;
        self.linear + circling + self.angular.cross(circling) * (time / 2.0 / fade)
    }

    /// The moment about the centre of a unit impulse along each column.
    fn levers(&self, rows: Mat3) -> Mat3 {
        Mat3::from_cols(self.arm.cross(rows.x_axis), self.arm.cross(rows.y_axis), self.arm.cross(rows.z_axis))
    }
}

struct JointPose<'a> {
    joint: &'a mut Joint,
    a: End,
    b: End,
    /// From `b`'s anchor to `a`'s.
    gap: Vec3,
    frame: Mat3,
    pushing: bool,
    h: f32,
}

/// For a joint to the world, `b` stands still.
pub fn solve(joint: &mut Joint, [a, b]: [&SolverBody; 2], split: bool, pass: Pass, params: &Params) -> [Change; 2] {
    let (end_a, end_b) = (
        End::new(a, joint.world_anchor_a, joint.axes_a, split),
        End::new(b, joint.world_anchor_b, joint.axes_b, split),
    );
    let gap = joint.between + (end_a.arm - end_b.arm) + (a.shift - b.shift);
    let (frame, pushing) = (Mat3::from_quat(end_b.axes), pass == Pass::Push);
    let mut joint_pose = JointPose { joint, a: end_a, b: end_b, gap, frame, pushing, h: params.h };
    if pass != Pass::Relax {
        joint_pose.rebase();
    }
    match (pass, joint_pose.joint.kind, joint_pose.joint.holds()) {
        (Pass::Warm, ..) => {}
        // A broken bond's faces press on each other until the next step gives them a contact.
        (_, JOINT_DISTANCE, true) | (_, JOINT_BOND, false) => joint_pose.solve_line(),
        (_, _, true) => joint_pose.solve_block(),
        _ => {}
    }
    if pass == Pass::Relax && joint_pose.joint.holds() {
        joint_pose.judge();
    }
    [joint_pose.a.change, joint_pose.b.change]
}

impl JointPose<'_> {
    fn total(&self) -> (Vec3, Vec3) {
        self.joint.total(self.frame, self.gap)
    }

    fn give(&mut self, impulse: Vec3, about_a: Vec3, about_b: Vec3) {
        self.a.give(impulse, about_a);
        self.b.give(-impulse, -about_b);
        self.joint.given += impulse;
        self.joint.given_a += about_a;
        self.joint.given_b += about_b;
    }

    fn apply(&mut self, impulse: Vec3, moment: Vec3) {
        self.give(impulse, self.a.arm.cross(impulse) + moment, self.b.arm.cross(impulse) + moment);
    }

    fn rebase(&mut self) {
        let ((impulse, moment), Joint { given, given_a, given_b, .. }) = (self.total(), *self.joint);
        self.give(
            impulse - given,
            self.a.arm.cross(impulse) + moment - given_a,
            self.b.arm.cross(impulse) + moment - given_b,
        );
    }

    /// Of `a`'s anchor against `b`'s.
    fn velocity(&self) -> Vec3 {
        let time = if self.pushing { self.h } else { 0.0 };
        let most = self.a.linear.distance(self.b.linear);
        self.a.velocity(time, most) - self.b.velocity(time, most)
    }

    /// The speed that closes an error, and the share of its impulse that a row lets go.
    fn softness(&self) -> (f32, f32) {
        if self.pushing { (PUSH / self.h, YIELD) } else { (0.0, 0.0) }
    }

    /// The change to the limit's impulse that keeps a measure within its room `below` and `above`.
    fn limit(&mut self, mass: f32, speed: f32, below: f32, above: f32) -> f32 {
        let ((rate, softness), old) = (self.softness(), self.joint.limit_impulse);
        let least = |room: f32| least_speed(room, rate, self.h);
        let kept = old * (1.0 - softness);
        self.joint.limit_impulse =
            (kept + mass * (least(below) - speed)).max(0.0) + (kept - mass * (least(above) + speed)).min(0.0);
        self.joint.limit_impulse - old
    }

    fn solve_line(&mut self) {
        let (line, velocity) = (self.joint.line(self.frame, self.gap), self.velocity());
        let mobility = |end: &End| {
            line.dot(end.inverse_mass * line) + end.arm.cross(line).dot(end.inverse_inertia * end.arm.cross(line))
        };
        let (mass, length, mut speed) =
            (reciprocal(mobility(&self.a) + mobility(&self.b)), line.dot(self.gap), line.dot(velocity));
        if self.pushing && self.joint.kind == JOINT_DISTANCE {
            let across = velocity.cross(line).length();
            speed += across * (across * self.h / (2.0 * length).max(1e-20)).min(1.0);
        }
        self.joint.measure = length;
        let change = self.limit(mass, speed, length - self.joint.low, self.joint.high - length);
        self.apply(line * change, Vec3::ZERO);
    }

    /// The three rows at the anchor are eliminated first, which leaves those of turning their true mobility.
    fn solve_block(&mut self) {
        let ((rate, softness), Self { a, b, .. }) = (self.softness(), &*self);
        // With a row along the longer arm, a long pendulum loses nothing to rounding.
        let along = if a.arm.length_squared() > b.arm.length_squared() { a.arm } else { b.arm }.normalize_or(Vec3::X);
        let rows = Mat3::from_cols(along, tangents(along).0, tangents(along).1);
        let (levers_a, levers_b, masses) =
            (a.levers(rows), b.levers(rows), a.inverse_mass + b.inverse_mass + self.joint.give);
        let (spins_a, spins_b) = (a.inverse_inertia * levers_a, b.inverse_inertia * levers_b);
        let mobility = rows.transpose() * Mat3::from_diagonal(masses) * rows
            + levers_a.transpose() * spins_a
            + levers_b.transpose() * spins_b;
        let inverse = Rows::new(mobility, 1e-5 * diagonal(mobility) + 1e-8 * masses.max_element()).inverse();
        let short = rows.transpose() * (-(self.gap * rate).clamp_length_max(MAX_JOINT_SPEED) - self.velocity());
        let coupling = self.frame.transpose() * (spins_a + spins_b);

        let mut moment = Vec3::ZERO;
        if self.joint.kind != JOINT_BALL {
            let turning = self.frame.transpose() * (a.inverse_inertia + b.inverse_inertia) * self.frame
                + Mat3::IDENTITY * self.joint.turning_give;
            let floor = 1e-6 * diagonal(turning) + 1e-8 * diagonal(turning).max_element();
            moment = self.delta_rotation(
                &Rows::new(turning - coupling * inverse * coupling.transpose(), floor),
                coupling * (inverse * short),
            );
        }
        let impulse = rows * (inverse * (short - coupling.transpose() * moment)) - self.joint.impulse * softness;
        moment -= self.joint.moment * softness;
        self.joint.impulse += impulse;
        self.joint.moment += if self.joint.kind == JOINT_HINGE { moment.with_z(0.0) } else { moment };
        self.apply(impulse, self.frame * moment);
    }

    /// The change of angular impulse, in the joint's axes. `knock` is the spin that the anchor's rows would add.
    fn delta_rotation(&mut self, rows: &Rows, knock: Vec3) -> Vec3 {
        let twist = self.b.axes.inverse() * self.a.axes;
        let is_hinge = self.joint.kind == JOINT_HINGE;
        let error = if is_hinge { Vec3::Z.cross(twist * Vec3::Z) } else { twist.xyz() * 2.0_f32.copysign(twist.w) };
        let spin = self.frame.transpose() * (self.a.angular - self.b.angular) + knock;
        let short = rows.columns.transpose() * (-(error * self.softness().0).clamp_length_max(MAX_JOINT_SPEED) - spin);
        let mut changes = short * rows.masses;
        if is_hinge {
            let Joint { low, high, motor_speed, motor_torque, motor_impulse: old, .. } = *self.joint;
            let (mass, most) = (rows.masses.z, motor_torque * self.h);
            self.joint.motor_impulse = (old + mass * (motor_speed + short.z)).clamp(-most, most);
            let driven = self.joint.motor_impulse - old;
            let angle = self.joint.hinge_angle(twist);
            self.joint.measure = angle;
            changes.z = driven + self.limit(mass, driven * reciprocal(mass) - short.z, angle - low, high - angle);
        }
        rows.columns * changes
    }

    /// Breaks it if it is overloaded, and takes back what it passed on beyond its strength.
    fn judge(&mut self) {
        let overload = self.joint.overload(self.frame, self.gap, self.h);
        if overload > 1.0 {
            let ((impulse, moment), excess) = (self.total(), 1.0 / overload - 1.0);
            self.apply(impulse * excess, moment * excess);
            self.joint.set_broken();
        }
    }
}
