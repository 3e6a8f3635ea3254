//! Solves one joint, with all its rows at once.
//!
//! Unlike a contact's, its arms turn from substep to substep. So each push first moves the impulse that the bodies
//! are given again to where it now acts, and aims along the chord of each anchor's arc. That is SHAKE (Ryckaert
//! et al. 1977), which keeps a pendulum's energy and a taut chain steady.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Quat, Vec3};

use super::constraint::{Change, Pass, reciprocal};
use crate::{
    dynamics::SolverBody,
    geometry::math::{free_axes, rotation_by, symmetric, tangents},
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
        let (turned, shares) = (rotation_by(body.delta_rotation), if split { body.shares } else { 1.0 });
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

/// A symmetric matrix, inverted one row after another. A row that locks or earlier rows leave no motion is skipped.
struct Rows {
    /// What a unit impulse on each row comes to, once the earlier rows have answered it.
    columns: Mat3,
    masses: Vec3,
}

impl Rows {
    fn new(matrix: Mat3, floor: Vec3) -> Self {
        let mass = |pivot: f32, floor: f32| if pivot > floor { reciprocal(pivot) } else { 0.0 };
        let first = mass(matrix.x_axis.x, floor.x);
        let y = Vec3::new(-matrix.x_axis.y * first, 1.0, 0.0);
        let second = mass(y.dot(matrix * y), floor.y);
        let z = Vec3::new(-matrix.x_axis.z * first, 0.0, 1.0) - y * ((matrix * y).z * second);
        Self {
            columns: Mat3::from_cols(Vec3::X, y, z),
            masses: Vec3::new(first, second, mass(z.dot(matrix * z), floor.z)),
        }
    }

    fn inverse(&self) -> Mat3 {
        self.columns * Mat3::from_diagonal(self.masses) * self.columns.transpose()
    }
}

fn diagonal(matrix: Mat3) -> Vec3 {
    Vec3::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z)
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
    fn line(&self) -> Vec3 {
        if self.joint.kind == JOINT_DISTANCE { self.gap.normalize_or(Vec3::Y) } else { self.frame.z_axis }
    }

    /// The impulse at the anchors, and the angular impulse beside it.
    fn total(&self) -> (Vec3, Vec3) {
        let Joint { kind, impulse, moment, motor_impulse, limit_impulse, .. } = *self.joint;
        match kind {
            JOINT_HINGE => (impulse, self.frame * (moment + Vec3::Z * (motor_impulse + limit_impulse))),
            _ => (impulse + self.line() * limit_impulse, self.frame * moment),
        }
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
        let least = |room: f32| if room > 0.0 { -room / self.h } else { (-room * rate).min(MAX_JOINT_SPEED) };
        let kept = old * (1.0 - softness);
        self.joint.limit_impulse =
            (kept + mass * (least(below) - speed)).max(0.0) + (kept - mass * (least(above) + speed)).min(0.0);
        self.joint.limit_impulse - old
    }

    fn solve_line(&mut self) {
        let (line, velocity) = (self.line(), self.velocity());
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
            let (mass, most, middle) = (rows.masses.z, motor_torque * self.h, (low + high) / 2.0);
            self.joint.motor_impulse = (old + mass * (motor_speed + short.z)).clamp(-most, most);
            let driven = self.joint.motor_impulse - old;
            let angle = middle + (2.0 * twist.z.atan2(twist.w) - middle + PI).rem_euclid(TAU) - PI;
            self.joint.measure = angle;
            changes.z = driven + self.limit(mass, driven * reciprocal(mass) - short.z, angle - low, high - angle);
        }
        rows.columns * changes
    }

    /// Breaks it if it is overloaded, and takes back what it passed on beyond its strength.
    fn judge(&mut self) {
        let ((impulse, moment), Joint { max_force, max_torque, .. }) = (self.total(), *self.joint);
        let (load, strength) = if self.joint.kind == JOINT_BOND {
            // Stress times area, at the rim of a disc: M / W with W = A r / 4 in bending, and A r / 2 in torsion.
            let (force, torque) = (self.frame.transpose() * impulse, self.joint.moment / self.joint.bond_radius);
            let tension = 4.0 * torque.truncate().length() - force.z;
            let shear = force.truncate().length() + 2.0 * torque.z.abs() - BOND_FRICTION * force.z.max(0.0);
            (tension.max(shear), max_force * self.h)
        } else if impulse.length() * max_torque >= moment.length() * max_force {
            (impulse.length(), max_force * self.h)
        } else {
            (moment.length(), max_torque * self.h)
        };
        if load > strength {
            let excess = strength / load - 1.0;
            self.apply(impulse * excess, moment * excess);
            let Joint { impulse, moment, motor_impulse, limit_impulse, .. } = Joint::default();
            *self.joint = Joint {
                flags: self.joint.flags | JOINT_BROKEN,
                impulse,
                moment,
                motor_impulse,
                limit_impulse,
                ..*self.joint
            };
        }
    }
}
