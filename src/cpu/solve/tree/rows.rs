//! What one joint of a tree holds, as up to three rows at its anchor and three of turning.

use glam::{Mat3A, Quat, Vec2, Vec3A};

use super::{Attempt, body::Moving, elimination::Spatial};
use crate::{
    cpu::solve::change::Pass,
    dynamics::{
        SolverBody,
        freedom::{Drive, Engaging, Row},
        joint::Directions,
    },
    geometry::math::{chord, wide_tangents},
    layout::*,
    portable::{Cross, Rotate, Unit},
};

/// Where a joint is, in world axes. Each pair of values is of `a` and of `b`.
pub struct JointPose {
    /// From each centre to where the impulse acts. That is one point for both, which keeps angular momentum.
    pub arms: [Vec3A; 2],
    /// From each centre to its own anchor.
    anchors: [Vec3A; 2],
    pub axes: [Quat; 2],
    /// From `b`'s anchor to `a`'s.
    pub gap: Vec3A,
    pub directions: Directions,
}

impl JointPose {
    #[inline]
    pub fn new(joint: &Joint, a: &SolverBody, b: &SolverBody) -> Self {
        let (turn_a, turn_b) = (a.rotation(), b.rotation());
        let anchors = [turn_a.rotate(joint.world_anchor_a.to_vec3a()), turn_b.rotate(joint.world_anchor_b.to_vec3a())];
        let gap = joint.gap(anchors, a, b);
        // A joint that has been pulled far apart would act on a lever that is not there.
        let most = if joint.kind == JOINT_DISTANCE || joint.slides() { 0.0 } else { 0.1 * anchors[0].length() };
        let ([arm_a, arm_b], axes) = (joint.arms(anchors, gap), [turn_a * joint.axes_a, turn_b * joint.axes_b]);
        Self {
            arms: [arm_a - gap.clamp_length_max(most), arm_b],
            anchors,
            axes,
            gap,
            directions: joint.directions(axes, gap),
        }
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
    pub given: Vec3A,
}

pub struct JointRows {
    /// Each column is a row's direction, or zero for a row that there is not.
    pub linear: Mat3A,
    pub angular: Mat3A,
    /// Added to the mobility of each row.
    pub give: Spatial,
    /// The change wanted in the velocity of `a` against `b`, in world axes.
    pub short: Spatial,
    /// The least mobility of a row at the anchor and of one of turning, and the impulse that a spring would let go.
    pub least: Vec2,
    pub borne: Spatial,
    turn: Row,
    travel: Row,
}

impl Default for JointRows {
    fn default() -> Self {
        let (give, short, least, borne, turn, travel) = Default::default();
        Self { linear: Mat3A::ZERO, angular: Mat3A::ZERO, give, short, least, borne, turn, travel }
    }
}

/// The rotation that `a`'s axes have from `b`'s, of those that the joint holds.
fn bend(joint: &Joint, [a, b]: [Quat; 2]) -> Vec3A {
    let turn = a * b.inverse();
    if joint.is_hinged() {
        (b.rotate(Vec3A::Z)).portable_cross(a.rotate(Vec3A::Z))
    } else {
        turn.xyz().to_vec3a() * 2.0_f32.copysign(turn.w)
    }
}

/// Puts a freedom's row along `direction`, in place of whatever `short` wanted there. Returns its column and give.
fn set_row(short: &mut Vec3A, direction: Vec3A, row: &Row, speed: f32) -> (Vec3A, f32) {
    let direction = direction * f32::from(row.acts());
    *short += direction * (row.wanted - speed - direction.dot(*short));
    (direction, row.give)
}

/// How a joint's ends move, in one attempt.
struct Movement<'a> {
    pose: &'a JointPose,
    ends: [&'a Moving; 2],
    /// Of `a` against `b`: as it is, and as it was expected to be.
    velocity: Spatial,
    expected: Spatial,
    attempt: Attempt,
    drive: Drive,
}

impl Movement<'_> {
    fn is_pushing(&self) -> bool {
        self.attempt.pass == Pass::Push
    }

    fn engaging(&self) -> Engaging {
        if self.attempt.number < TREE_ENGAGING_TRIES { Engaging::BySpeed } else { Engaging::Never }
    }

    /// How far the anchors are expected to part in the substep.
    fn parting(&self) -> Vec3A {
        let ([a, b], [anchor_a, anchor_b]) = (self.ends, self.pose.anchors);
        (a.expected.linear - b.expected.linear) * self.drive.h + chord(a.turn, anchor_a) - chord(b.turn, anchor_b)
    }

    fn closing(&self, error: Vec3A) -> Vec3A {
        (error * self.drive.rate).clamp_length_max(MAX_JOINT_SPEED)
    }
}

impl JointRows {
    pub fn set(&mut self, joint: &Joint, pose: &JointPose, ends: [&Moving; 2], sway: Option<Sway>, attempt: Attempt) {
        let (pushing, h) = (attempt.pass == Pass::Push, attempt.h);
        let relative = |of: fn(&Moving) -> Spatial| of(ends[0]).at(pose.arms[0]) - of(ends[1]).at(pose.arms[1]);
        let (velocity, expected) = (relative(|end| end.velocity), relative(|end| end.expected));
        let drive = Drive { rate: if pushing { TREE_PUSH / h } else { 0.0 }, h };
        let movement = Movement { pose, ends, velocity, expected, attempt, drive };
        let span = attempt.span + pose.arms[0].length() + pose.arms[1].length();
        let (linear, angular) = if pushing { joint.total(&pose.directions) } else { Default::default() };
        let least = Vec2::new(1.0, 1.0 / (span * span)) * (TREE_GIVE / attempt.mass);
        *self = Self { least, borne: Spatial { linear, angular }, ..Self::default() };
        if joint.kind == JOINT_DISTANCE {
            self.hold_length(joint, &movement, sway.map(|sway| (sway, relative(|end| end.before).linear)));
            return;
        }
        self.hold_anchor(joint, &movement);
        if joint.kind == JOINT_BALL {
            self.hold_cone(joint, &movement);
        } else {
            self.hold_axes(joint, &movement);
        }
    }

    /// `sway` comes with the velocity that the ends had against each other before.
    fn hold_length(&mut self, joint: &Joint, movement: &Movement, sway: Option<(Sway, Vec3A)>) {
        let Movement { pose: &JointPose { gap, directions, .. }, velocity, expected, attempt, drive, .. } = *movement;
        let (line, length, mut parting) = (directions.line, gap.length(), movement.parting());
        if let Some((Sway { give, share, new, given }, before)) = sway {
            (self.linear.x_axis, self.linear.y_axis) = wide_tangents(line);
            self.give.linear = Vec3A::new(give, give, 0.0);
            self.short.linear = (before * (1.0 - new) - given * give - velocity.linear).reject_from_normalized(line);
            parting -= parting.reject_from_normalized(line) * if attempt.is_informed { 0.0 } else { share * new };
        }
        let growth = parting.dot(2.0 * gap + parting) / ((gap + parting).length() + length).max(1e-20);
        let curving = if movement.is_pushing() { growth / drive.h - line.dot(expected.linear) } else { 0.0 };
        let speed = line.dot(velocity.linear) + curving;
        let is_taut = attempt.number == 0 && movement.is_pushing() && length > (1.0 - TAUT) * joint.travel.high;
        self.travel = joint.travel.row(speed, if is_taut { Engaging::Taut } else { movement.engaging() }, drive);
        (self.linear.z_axis, self.give.linear.z) = set_row(&mut self.short.linear, line, &self.travel, speed);
    }

    /// At a point, or on a rail.
    fn hold_anchor(&mut self, joint: &Joint, movement: &Movement) {
        let Movement { pose: &JointPose { arms: [arm_a, arm_b], gap, directions, .. }, ends, drive, .. } = *movement;
        let (line, mut velocity) = (directions.line, movement.velocity.linear);
        if movement.is_pushing() {
            let mut parting = movement.parting();
            if joint.slides() {
                // The gap is measured in the rail's axes, which turn.
                parting += chord(ends[joint.rail_side()].turn.inverse(), gap + parting);
            }
            velocity += parting / drive.h - movement.expected.linear;
        }
        self.short.linear = -velocity - movement.closing(joint.held(gap, line));
        if joint.slides() {
            (self.linear.x_axis, self.linear.y_axis) = wide_tangents(line);
            self.travel = joint.travel.row(line.dot(velocity), movement.engaging(), drive);
            (self.linear.z_axis, self.give.linear.z) =
                set_row(&mut self.short.linear, line, &self.travel, line.dot(velocity));
        } else {
            // With a row along the longer arm, a long pendulum loses nothing to rounding.
            let along =
                if arm_a.length_squared() > arm_b.length_squared() { arm_a } else { arm_b }.normalize_or(Vec3A::X);
            // A flat linkage makes the row along the hinge's axis redundant, so that row is eliminated last.
            let across = directions.frame.z_axis.portable_cross(along);
            let across = if across.length_squared() > 1e-2 { across.unit() } else { wide_tangents(along).0 };
            self.linear = Mat3A::from_cols(along, across, along.portable_cross(across));
        }
    }

    /// All turning, or all but that about its axis.
    fn hold_axes(&mut self, joint: &Joint, movement: &Movement) {
        let Movement { pose, ends: [a, b], velocity, expected, drive, .. } = *movement;
        (self.angular, self.short.angular) = (pose.directions.frame, -velocity.angular);
        if movement.is_pushing() {
            let (bent, will_bend) =
                (bend(joint, pose.axes), bend(joint, [a.turn * pose.axes[0], b.turn * pose.axes[1]]));
            self.short.angular += expected.angular - (will_bend - bent) / drive.h - movement.closing(bent);
        }
        if joint.is_hinged() {
            let (axis, speed) = (self.angular.z_axis, self.angular.z_axis.dot(velocity.angular));
            self.turn = joint.turn.row(speed, movement.engaging(), drive);
            (self.angular.z_axis, self.give.angular.z) = set_row(&mut self.short.angular, axis, &self.turn, speed);
        }
    }

    /// A ball joint's limits of swing and twist. Its friction has the rows that they leave.
    fn hold_cone(&mut self, joint: &Joint, movement: &Movement) {
        let (Directions { frame, turning, .. }, spin) = (movement.pose.directions, movement.velocity.angular);
        if joint.friction > 0.0 {
            let give = joint.friction_give(spin, movement.drive.h);
            (self.angular, self.give.angular) = (turning, Vec3A::splat(give));
            self.short.angular = -spin - frame * joint.moment.to_vec3a() * give;
        }
        let speeds = turning.transpose() * spin;
        self.travel = joint.travel.row(speeds.y, movement.engaging(), movement.drive);
        self.turn = joint.turn.row(speeds.z, movement.engaging(), movement.drive);
        for (column, row) in [(1, self.travel), (2, self.turn)].into_iter().filter(|(_, row)| row.acts()) {
            (*self.angular.col_mut(column), self.give.angular[column]) =
                set_row(&mut self.short.angular, turning.col(column), &row, speeds[column]);
        }
    }

    /// Adds to the joint's impulses as much of `change` as its bounds allow. Returns that, and whether it is less.
    pub fn keep(&self, joint: &mut Joint, pose: &JointPose, change: Spatial, h: f32) -> (Spatial, bool) {
        let Directions { frame, line, turning } = pose.directions;
        if joint.kind != JOINT_DISTANCE {
            joint.impulse = joint.held(joint.impulse.to_vec3a() + change.linear, line).into();
        }
        let mut excess = Spatial::default();
        if joint.kind == JOINT_BALL {
            // A limit that holds takes over the friction about its axis.
            let mut friction = turning.transpose() * (frame * joint.moment.to_vec3a() + change.angular);
            let limited = Vec3A::new(0.0, self.travel.acts().into(), self.turn.acts().into()) * friction;
            let cut = Vec3A::new(
                0.0,
                joint.travel.keep(&self.travel, limited.y, h),
                joint.turn.keep(&self.turn, limited.z, h),
            );
            friction = (friction - limited) * f32::from(joint.friction > 0.0);
            let is_slipping = friction.length() > (1.0 + FRICTION_EXCESS) * joint.friction * h;
            let kept = if is_slipping { friction.clamp_length_max(joint.friction * h) } else { friction };
            (joint.moment, excess.angular) =
                ((frame.transpose() * (turning * kept)).into(), turning * (cut + (friction - kept)));
        } else {
            let moment = frame.transpose() * change.angular;
            joint.moment += if joint.is_hinged() { moment.with_z(0.0) } else { moment }.to_vec3();
            excess.linear = line * joint.travel.keep(&self.travel, line.dot(change.linear), h);
            excess.angular = frame.z_axis * joint.turn.keep(&self.turn, moment.z, h);
        }
        (change - excess, excess.dot(excess) > 0.0)
    }
}
