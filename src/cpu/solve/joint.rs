//! Solves one bond, or one joint that no tree holds, with all its rows at once. It is soft, as a contact is.
//!
//! Unlike a contact's, its arms turn from substep to substep. So each push first moves the impulse that the bodies
//! are given again to where it now acts, and aims along the chord of each anchor's arc. That is SHAKE (Ryckaert
//! et al. 1977), which keeps a pendulum's energy and a taut chain steady.

use glam::{Mat3A, Quat, Vec3, Vec3A};

use super::change::{Change, Pass, reciprocal};
use crate::{
    dynamics::{
        SolverBody,
        freedom::Drive,
        joint::{Directions, Rows},
    },
    geometry::math::wide_tangents,
    layout::*,
    portable::{Cross, Rotate},
};

/// One body, as a joint sees it.
struct End {
    arm: Vec3A,
    axes: Quat,
    inverse_mass: Vec3A,
    inverse_inertia: Mat3A,
    linear: Vec3A,
    angular: Vec3A,
    change: Change,
}

impl End {
    fn new(body: &SolverBody, arm: Vec3, axes: Quat, split: bool) -> Self {
        let (turned, shares) = (body.rotation(), if split { body.shares } else { 1.0 });
        Self {
            arm: turned.rotate(arm.to_vec3a()),
            axes: turned * axes,
            inverse_mass: body.inverse_masses() * shares,
            inverse_inertia: body.inverse_inertia() * shares,
            linear: body.linear.into(),
            angular: body.angular.into(),
            change: Change::default(),
        }
    }

    fn give(&mut self, impulse: Vec3A, moment: Vec3A) {
        let (linear, angular) = (self.inverse_mass * impulse, self.inverse_inertia * moment);
        (self.linear, self.angular) = (self.linear + linear, self.angular + angular);
        self.change.linear += linear;
        self.change.angular += angular;
    }

    /// The anchor's mean velocity over the coming `time`. It is taken to circle no faster than `most`, since on a
    /// long arm a spin that this solve is about to cancel would bend its path wildly.
    fn velocity(&self, time: f32, most: f32) -> Vec3A {
        let circling = self.angular.portable_cross(self.arm);
        let excess = (circling.length_squared() / (most * most).max(1e-12)).max(1.0);
        let fade = excess + 4.0 * self.angular.length_squared() * time * time;
        self.linear + circling + self.angular.portable_cross(circling) * (time / 2.0 / fade)
    }

    /// The moment about the centre of a unit impulse along each column.
    fn levers(&self, rows: Mat3A) -> Mat3A {
        Mat3A::from_cols(
            self.arm.portable_cross(rows.x_axis),
            self.arm.portable_cross(rows.y_axis),
            self.arm.portable_cross(rows.z_axis),
        )
    }
}

struct JointPose<'a> {
    joint: &'a mut Joint,
    a: End,
    b: End,
    /// From `b`'s anchor to `a`'s.
    gap: Vec3A,
    directions: Directions,
    pushing: bool,
    h: f32,
}

/// For a joint to the world, `b` stands still.
pub fn solve(joint: &mut Joint, [a, b]: [&SolverBody; 2], split: bool, pass: Pass, params: &Params) -> [Change; 2] {
    let (mut end_a, mut end_b) = (
        End::new(a, joint.world_anchor_a, joint.axes_a, split),
        End::new(b, joint.world_anchor_b, joint.axes_b, split),
    );
    let gap = joint.gap([end_a.arm, end_b.arm], a, b);
    [end_a.arm, end_b.arm] = joint.arms([end_a.arm, end_b.arm], gap);
    let (axes, pushing) = ([end_a.axes, end_b.axes], pass == Pass::Push);
    let directions = joint.directions(axes, gap);
    if pass != Pass::Warm {
        joint.measure(axes, gap, directions.line, if pushing { 0.0 } else { params.h });
    }
    let mut joint_pose = JointPose { joint, a: end_a, b: end_b, gap, directions, pushing, h: params.h };
    if pass != Pass::Relax {
        joint_pose.rebase();
    }
    match (pass, joint_pose.joint.kind, joint_pose.joint.holds()) {
        (Pass::Warm, ..) => {}
        // A broken bond's faces press on each other until the next step gives them a contact.
        (_, JOINT_DISTANCE, true) | (_, JOINT_BOND, false) => joint_pose.solve_line(),
        (_, JOINT_SLIDER | JOINT_WHEEL, true) => {
            joint_pose.solve_line();
            joint_pose.solve_block();
        }
        (_, _, true) => joint_pose.solve_block(),
        _ => {}
    }
    if pass == Pass::Relax && joint_pose.joint.holds() {
        joint_pose.judge();
    }
    [joint_pose.a.change, joint_pose.b.change]
}

impl JointPose<'_> {
    fn total(&self) -> (Vec3A, Vec3A) {
        self.joint.total(&self.directions)
    }

    fn give(&mut self, impulse: Vec3A, about_a: Vec3A, about_b: Vec3A) {
        self.a.give(impulse, about_a);
        self.b.give(-impulse, -about_b);
        self.joint.add_given(impulse, [about_a, about_b]);
    }

    fn apply(&mut self, impulse: Vec3A, moment: Vec3A) {
        self.give(impulse, self.a.arm.portable_cross(impulse) + moment, self.b.arm.portable_cross(impulse) + moment);
    }

    fn rebase(&mut self) {
        let ((impulse, moment), [given, given_a, given_b]) = (self.total(), self.joint.given());
        self.give(
            impulse - given,
            self.a.arm.portable_cross(impulse) + moment - given_a,
            self.b.arm.portable_cross(impulse) + moment - given_b,
        );
    }

    /// Of `a`'s anchor against `b`'s.
    fn velocity(&self) -> Vec3A {
        let time = if self.pushing { self.h } else { 0.0 };
        let most = self.a.linear.distance(self.b.linear);
        self.a.velocity(time, most) - self.b.velocity(time, most)
    }

    /// How fast an error is closed, and the share of its impulse that a row lets go.
    fn softness(&self) -> (Drive, f32) {
        let (rate, softness) = if self.pushing { (PUSH / self.h, YIELD) } else { (0.0, 0.0) };
        (Drive { rate, h: self.h }, softness)
    }

    fn solve_line(&mut self) {
        let (line, velocity, (drive, softness)) = (self.directions.line, self.velocity(), self.softness());
        let mobility = |end: &End| {
            line.dot(end.inverse_mass * line)
                + end.arm.portable_cross(line).dot(end.inverse_inertia * end.arm.portable_cross(line))
        };
        let mut speed = line.dot(velocity);
        if self.pushing && self.joint.kind == JOINT_DISTANCE {
            let across = velocity.portable_cross(line).length();
            speed += across * (across * self.h / (2.0 * self.joint.travel.measure).max(1e-20)).min(1.0);
        }
        let (mobility, dropped) = (mobility(&self.a) + mobility(&self.b), self.joint.travel.impulse() * softness);
        let change = self.joint.travel.solve(mobility, speed, -dropped * mobility, softness, drive);
        self.apply(line * (change - dropped), Vec3A::ZERO);
    }

    /// The rows at the anchor are eliminated first, which leaves those of turning their true mobility.
    fn solve_block(&mut self) {
        let ((drive, softness), Self { a, b, joint, .. }) = (self.softness(), &*self);
        let Directions { line, turning: axes, .. } = self.directions;
        // With a row along the longer arm, a long pendulum loses nothing to rounding.
        let along = if a.arm.length_squared() > b.arm.length_squared() { a.arm } else { b.arm }.normalize_or(Vec3A::X);
        let (first, (second, third)) =
            if joint.slides() { (Vec3A::ZERO, wide_tangents(line)) } else { (along, wide_tangents(along)) };
        let rows = Mat3A::from_cols(first, second, third);
        let (levers_a, levers_b, masses) =
            (a.levers(rows), b.levers(rows), a.inverse_mass + b.inverse_mass + joint.give);
        let (spins_a, spins_b) = (a.inverse_inertia * levers_a, b.inverse_inertia * levers_b);
        let mobility = rows.transpose() * Mat3A::from_diagonal(masses.into()) * rows
            + levers_a.transpose() * spins_a
            + levers_b.transpose() * spins_b;
        let inverse = Rows::new(mobility, 1e-5 * mobility.diagonal() + 1e-8 * masses.max_element()).inverse();
        let closing = (joint.held(self.gap, line) * drive.rate).clamp_length_max(MAX_JOINT_SPEED);
        let (short, coupling) =
            (rows.transpose() * (-closing - self.velocity()), axes.transpose() * (spins_a + spins_b));

        let turning =
            axes.transpose() * (a.inverse_inertia + b.inverse_inertia) * axes + Mat3A::IDENTITY * joint.turning_give;
        let floor = 1e-6 * turning.diagonal() + 1e-8 * turning.diagonal().max_element();
        let turning = turning - coupling * inverse * coupling.transpose();
        // With the spin that the anchor's rows would add.
        let spin = axes.transpose() * (a.angular - b.angular) + coupling * (inverse * short);
        // What it lets go of, and the spin that this adds.
        let (held, dropped) = (joint.held(joint.impulse.into(), line), self.total().1 * softness);
        let slip_of = |end: &End| end.inverse_inertia * (end.arm.portable_cross(held) * softness + dropped);
        let slip = -(axes.transpose() * (slip_of(a) + slip_of(b)));
        self.joint.moment *= 1.0 - softness;
        let moment = match self.joint.kind {
            JOINT_BALL => self.solve_cone(turning, floor, spin, slip),
            _ => self.solve_axes(turning, floor, spin, slip.z),
        };
        let impulse = rows * (inverse * (short - coupling.transpose() * moment)) - held * softness;
        self.joint.impulse = (held + impulse).into();
        self.apply(impulse, axes * moment - dropped);
    }

    /// The change of angular impulse that holds all turning, or all but that about its axis. It is in the axes of
    /// turning, as are `mobility` and `spin`.
    fn solve_axes(&mut self, mobility: Mat3A, floor: Vec3A, spin: Vec3A, slip: f32) -> Vec3A {
        let (twist, rows, (drive, softness)) =
            (self.b.axes.inverse() * self.a.axes, Rows::new(mobility, floor), self.softness());
        let is_hinged = self.joint.is_hinged();
        let error = if is_hinged {
            Vec3A::Z.portable_cross(twist.rotate(Vec3A::Z))
        } else {
            twist.xyz().to_vec3a() * 2.0_f32.copysign(twist.w)
        };
        let short = rows.columns.transpose() * (-(error * drive.rate).clamp_length_max(MAX_JOINT_SPEED) - spin);
        let mut changes = short * rows.masses;
        if is_hinged {
            changes.z = self.joint.turn.solve(reciprocal(rows.masses.z), -short.z, slip, softness, drive);
        }
        let moment = rows.columns * changes;
        self.joint.moment += if is_hinged { moment.with_z(0.0) } else { moment }.to_vec3();
        moment
    }

    /// The same for a ball joint's friction, and then its limits of swing and twist.
    fn solve_cone(&mut self, mobility: Mat3A, floor: Vec3A, spin: Vec3A, slip: Vec3A) -> Vec3A {
        let ((drive, softness), joint) = (self.softness(), &mut *self.joint);
        let mut change = Vec3A::ZERO;
        if joint.friction > 0.0 {
            let to_axes = self.directions.turning.transpose() * self.directions.frame;
            let (old, give) = (to_axes * joint.moment.to_vec3a(), joint.friction_give(spin + slip, drive.h));
            let masses = Rows::new(mobility + Mat3A::IDENTITY * give, floor).inverse();
            let friction = (old - masses * (spin + slip + old * give)).clamp_length_max(joint.friction * drive.h);
            (joint.moment, change) = ((to_axes.transpose() * friction).into(), friction - old);
        }
        for (axis, freedom) in [(1, &mut joint.travel), (2, &mut joint.turn)] {
            let own = mobility.col(axis)[axis];
            let speed = (spin + mobility * change)[axis];
            change[axis] += freedom.solve(if own > floor[axis] { own } else { 0.0 }, speed, 0.0, softness, drive);
        }
        change
    }

    /// Breaks it if it is overloaded, and takes back what it passed on beyond its strength.
    fn judge(&mut self) {
        let overload = self.joint.overload(&self.directions, self.h);
        if overload > 1.0 {
            let ((impulse, moment), excess) = (self.total(), 1.0 / overload - 1.0);
            self.apply(impulse * excess, moment * excess);
            self.joint.set_broken();
        }
    }
}
