//! The freedoms of joints in full: springs, servos, cones and rails. A `JointRow` has only a part of one.

use glam::Vec3;

use super::stored::{columns, ensure};
use crate::{Result, layout::*, scene::limits};

columns! {
    /// The fields are as in `Freedom`.
    FreedomRow as FreedomColumns {
        low: f32, high: f32, motor_speed: f32, motor_strength: f32, motor_target: f32, stiffness: f32, damping: f32,
        rest: f32, measure: f32, speed: f32, motor_impulse: f32, limit_impulse: f32, spring_impulse: f32,
    }
    /// The fields are as in `Joint`.
    RailRow as RailColumns { rail: Vec3, steer: f32, friction: f32, }
}

/// Whether a joint has rows here. A bond needs none.
pub fn is_listed(joint: &Joint) -> bool {
    joint.flags & JOINT_ALIVE != 0 && joint.kind != JOINT_BOND
}

/// Whether it would act otherwise with its `JointRow` alone.
pub fn is_needed(joint: &Joint) -> bool {
    let has_cone =
        joint.kind == JOINT_BALL && (joint.friction > 0.0 || joint.turn.high.min(joint.travel.high) < UNUSED);
    let has_parts = [joint.turn, joint.travel].iter().any(|own| own.has_spring() || own.is_servo());
    is_listed(joint) && (joint.slides() || has_cone || has_parts)
}

impl FreedomRow {
    #[rustfmt::skip]
    pub fn new(freedom: Freedom) -> Self {
        let Freedom {
            low, high, motor_speed, motor_strength, motor_target, stiffness, damping, rest, measure, speed,
            motor_impulse, limit_impulse, spring_impulse,
        } = freedom;
        Self {
            low, high, motor_speed, motor_strength, motor_target, stiffness, damping, rest, measure, speed,
            motor_impulse, limit_impulse, spring_impulse,
        }
    }

    #[rustfmt::skip]
    pub fn record(&self) -> Result<Freedom> {
        let Self {
            low, high, motor_speed, motor_strength, motor_target, stiffness, damping, rest, measure, speed,
            motor_impulse, limit_impulse, spring_impulse,
        } = *self;
        let in_range = |force: &f32| (0.0..=limits::FORCE as f32).contains(force);
        ensure([motor_strength, stiffness, damping].iter().all(in_range), "a joint is out of range")?;
        Ok(Freedom {
            low, high, motor_speed, motor_strength, motor_target, stiffness, damping, rest, measure, speed,
            motor_impulse, limit_impulse, spring_impulse,
        })
    }
}

impl RailRow {
    pub fn new(&Joint { rail, steer, friction, .. }: &Joint) -> Self {
        Self { rail, steer, friction }
    }

    pub fn apply(&self, joint: &mut Joint) -> Result<()> {
        ensure((self.rail.length() - 1.0).abs() < 0.01 && self.friction >= 0.0, "a joint is out of range")?;
        (joint.rail, joint.steer, joint.friction) = (self.rail, self.steer, self.friction);
        Ok(())
    }
}
