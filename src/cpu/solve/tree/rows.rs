//! What one joint of a tree holds, as up to three rows at its anchor and three of turning.

use glam::{Mat3, Quat, Vec2, Vec3};

use super::{Attempt, body::Moving, elimination::Spatial};
use crate::{
    cpu::solve::constraint::Pass,
    dynamics::{SolverBody, joint::least_speed},
    geometry::math::{chord, tangents},
    layout::*,
};

/// Where a joint is, in world axes. Each pair of values is of `a` and of `b`.
pub struct JointPose {
    /// From each centre to where the impulse acts. That is one point for both, which keeps angular momentum.
    pub arms: [Vec3; 2],
    /// From `a`'s centre to its own anchor.
    anchor: Vec3,
    axes: [Quat; 2],
    /// From `b`'s anchor to `a`'s.
    pub gap: Vec3,
}

impl JointPose {
    pub fn new(joint: &Joint, a: &SolverBody, b: &SolverBody) -> Self {
        let (turn_a, turn_b) = (a.rotation(), b.rotation());
        let (anchor, arm_b) = (turn_a * joint.world_anchor_a, turn_b * joint.world_anchor_b);
        let gap = joint.between + (anchor - arm_b) + (a.shift - b.shift);
        // A joint that has been pulled far apart would act on a lever that is not there.
        let most = if joint.kind == JOINT_DISTANCE { 0.0 } else { 0.1 * anchor.length() };
        let axes = [turn_a * joint.axes_a, turn_b * joint.axes_b];
        Self { arms: [anchor - gap.clamp_length_max(most), arm_b], anchor, axes, gap }
    }

    pub fn frame(&self) -> Mat3 {
        Mat3::from_quat(self.axes[1])
    }
}

/// The inertia with which a loaded distance joint resists a change in how its ends move across it.
#[derive(Clone, Copy)]
pub struct Sway {
    /// The inverse of its mass.
    pub give: f32,
    /// How much it counts beside the ends' own masses, and how much of it is new; each from 0 to 1.
    pub share: f32,
    pub new: f32,
    /// The impulse that it has given `a` so far.
    pub given: Vec3,
}

pub struct JointRows {
    /// Each column is a row's direction, or zero for a row that there is not.
    pub linear: Mat3,
    pub angular: Mat3,
    /// Added to the mobility of each of the anchor's rows.
    pub give: Vec3,
    /// The change wanted in the velocity of `a` against `b`, in world axes.
    pub short: Spatial,
    /// The least mobility of a row at the anchor and of one of turning, and the impulse that a spring would let go.
    pub least: Vec2,
    pub borne: Spatial,
    /// The least and the most impulse of the row that a limit or a motor drives.
    bounds: Vec2,
}

impl Default for JointRows {
    fn default() -> Self {
        let (give, short, least, borne, bounds) = Default::default();
        Self { linear: Mat3::ZERO, angular: Mat3::ZERO, give, short, least, borne, bounds }
    }
}

/// The rotation that `a`'s axes have from `b`'s, of those that the joint holds.
fn bend(joint: &Joint, [a, b]: [Quat; 2]) -> Vec3 {
    let turn = a * b.inverse();
    if joint.kind == JOINT_HINGE { (b * Vec3::Z).cross(a * Vec3::Z) } else { turn.xyz() * 2.0_f32.copysign(turn.w) }
}

impl JointRows {
    pub fn new(
        joint: &mut Joint,
        pose: &JointPose,
        [a, b]: &[Moving; 2],
        sway: Option<Sway>,
        attempt: Attempt,
    ) -> Self {
        let Attempt { pass, is_first, h, .. } = attempt;
        let relative = |of: fn(&Moving) -> Spatial| of(a).at(pose.arms[0]) - of(b).at(pose.arms[1]);
        let (velocity, expected) = (relative(|end| end.velocity), relative(|end| end.expected));
        let (pushing, frame) = (pass == Pass::Push, pose.frame());
        let rate = if pushing { TREE_PUSH / h } else { 0.0 };
        // How far the anchors are expected to part in the substep.
        let mut parting =
            (a.expected.linear - b.expected.linear) * h + chord(a.turn, pose.anchor) - chord(b.turn, pose.arms[1]);
        let span = attempt.span + pose.arms[0].length() + pose.arms[1].length();
        let (linear, angular) = if pushing { joint.total(frame, pose.gap) } else { Default::default() };
        let least = Vec2::new(1.0, 1.0 / (span * span)) * (TREE_GIVE / attempt.mass);
        let mut rows = Self { least, borne: Spatial { linear, angular }, ..Self::default() };

        if joint.kind == JOINT_DISTANCE {
            let (line, length) = (joint.line(frame, pose.gap), pose.gap.length());
            if let Some(Sway { give, share, new, given }) = sway {
                let wanted = relative(|end| end.before).linear * (1.0 - new) - given * give;
                (rows.linear.x_axis, rows.linear.y_axis) = tangents(line);
                (rows.give, rows.short.linear) =
                    (Vec3::new(give, give, 0.0), (wanted - velocity.linear).reject_from_normalized(line));
                parting -= parting.reject_from_normalized(line) * if attempt.is_informed { 0.0 } else { share * new };
            }
            let growth = parting.dot(2.0 * pose.gap + parting) / ((pose.gap + parting).length() + length).max(1e-20);
            let speed = line.dot(velocity.linear) + if pushing { growth / h - line.dot(expected.linear) } else { 0.0 };
            joint.measure = length;
            let is_taut = is_first && pushing && length > (1.0 - TAUT) * joint.high;
            if let Some(wanted) = rows.drive(joint, speed, is_taut, rate, h) {
                (rows.linear.z_axis, rows.short.linear) = (line, rows.short.linear + line * (wanted - speed));
            }
            return rows;
        }

        // With a row along the longer arm, a long pendulum loses nothing to rounding.
        let [arm_a, arm_b] = pose.arms;
        let along = if arm_a.length_squared() > arm_b.length_squared() { arm_a } else { arm_b }.normalize_or(Vec3::X);
        rows.linear = Mat3::from_cols(along, tangents(along).0, tangents(along).1);
        rows.short = velocity * -1.0;
        if pushing {
            let closing = |error: Vec3| (error * rate).clamp_length_max(MAX_JOINT_SPEED);
            let (bent, will_bend) =
                (bend(joint, pose.axes), bend(joint, [a.turn * pose.axes[0], b.turn * pose.axes[1]]));
            rows.short.linear += expected.linear - parting / h - closing(pose.gap);
            rows.short.angular += expected.angular - (will_bend - bent) / h - closing(bent);
        }
        if joint.kind != JOINT_BALL {
            rows.angular = frame;
        }
        if joint.kind == JOINT_HINGE {
            let (axis, speed) = (frame.z_axis, frame.z_axis.dot(velocity.angular));
            joint.measure = joint.hinge_angle(pose.axes[1].inverse() * pose.axes[0]);
            match rows.drive(joint, speed, false, rate, h) {
                Some(wanted) => rows.short.angular += axis * (wanted - speed - axis.dot(rows.short.angular)),
                None => rows.angular.z_axis = Vec3::ZERO,
            }
        }
        rows
    }

    /// The speed that the limits or the motor hold the joint's measure to, if any, with the bounds of their impulse.
    ///
    /// As that impulse rises, it holds the upper limit, then the motor's speed, then the lower limit. Between those the
    /// motor gives all that it has, and the speed is free.
    fn drive(&mut self, joint: &Joint, speed: f32, is_taut: bool, rate: f32, h: f32) -> Option<f32> {
        let Joint { low, high, measure, motor_impulse: motor, limit_impulse: limit, .. } = *joint;
        let (least, most) = (least_speed(measure - low, rate, h), -least_speed(high - measure, rate, h));
        let (strength, driven) = (joint.motor_torque * h, joint.motor_speed.max(least).min(most));
        let (is_full, is_reversed) = (motor >= strength, motor <= -strength);
        let (wanted, bounds) = if low >= high {
            (((low - measure) * rate).clamp(-MAX_JOINT_SPEED, MAX_JOINT_SPEED), [-HUGE, HUGE])
        } else if limit > 0.0 || limit == 0.0 && is_full && speed < least {
            (least, [strength, HUGE])
        } else if limit < 0.0 || is_reversed && (speed > most || is_taut) {
            (most, [-HUGE, -strength])
        } else if (!is_full || speed > driven) && (!is_reversed || speed < driven) {
            (driven, [-strength, strength])
        } else {
            self.bounds = Vec2::splat(motor);
            return None;
        };
        self.bounds = bounds.into();
        Some(wanted)
    }

    /// Adds to the joint's impulses as much of `change` as its bounds allow. Returns that, and whether it is less.
    pub fn keep(&self, joint: &mut Joint, pose: &JointPose, mut change: Spatial, h: f32) -> (Spatial, bool) {
        let axis = Spatial {
            linear: if joint.kind == JOINT_DISTANCE { self.linear.z_axis } else { Vec3::ZERO },
            angular: if joint.kind == JOINT_HINGE { self.angular.z_axis } else { Vec3::ZERO },
        };
        let (driven, mut is_cut) = (axis.dot(change), false);
        if joint.kind != JOINT_DISTANCE {
            joint.impulse += change.linear;
            joint.moment +=
                pose.axes[1].inverse() * change.angular * Vec3::new(1.0, 1.0, (joint.kind != JOINT_HINGE).into());
        }
        if driven != 0.0 {
            let (wanted, strength) = (joint.motor_impulse + joint.limit_impulse + driven, joint.motor_torque * h);
            let allowed = wanted.max(self.bounds.x).min(self.bounds.y);
            joint.motor_impulse = allowed.clamp(-strength, strength);
            joint.limit_impulse = allowed - joint.motor_impulse;
            (change, is_cut) = (change + axis * (allowed - wanted), allowed != wanted);
        }
        (change, is_cut)
    }
}
