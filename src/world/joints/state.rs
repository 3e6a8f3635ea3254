//! What can be read of a joint.

use crate::layout::*;

/// A joint in the last step. What its type does not have is zero.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct JointState {
    /// A broken joint does nothing, and keeps its id until it or one of its bodies is removed.
    pub broken: bool,
    /// The size of the force that it bears, its motor's and spring's included, in N.
    pub force: f32,
    /// The size of the torque that it bears, its motor's and spring's included, in N·m.
    pub torque: f32,
    /// The angle of a hinge or a wheel in degrees, or a slider's travel or a distance joint's length in metres.
    pub position: f32,
    /// How fast `position` changes, a second.
    pub speed: f32,
    /// A wheel's travel along its suspension, in metres.
    pub suspension: f32,
    /// How far a ball joint's axis leans, in degrees.
    pub swing: f32,
    /// A ball joint's turn about its axis, in degrees.
    pub twist: f32,
}

impl JointState {
    /// A record's impulses are those of one substep, and there are `per_second` of those.
    pub(crate) fn new(joint: &Joint, per_second: f32) -> Self {
        let Joint { kind, turn, travel, .. } = *joint;
        let [position, speed] = match kind {
            JOINT_HINGE | JOINT_WHEEL => [turn.measure, turn.speed].map(f32::to_degrees),
            JOINT_DISTANCE | JOINT_SLIDER => [travel.measure, travel.speed],
            _ => [0.0; 2],
        };
        let [swing, twist] =
            if kind == JOINT_BALL { [travel.measure, turn.measure].map(f32::to_degrees) } else { [0.0; 2] };
        let suspension = if kind == JOINT_WHEEL { travel.measure } else { 0.0 };
        let [force, torque] = if joint.holds() { joint.load() * per_second } else { Default::default() }.into();
        Self { broken: !joint.holds(), force, torque, position, speed, suspension, swing, twist }
    }
}
