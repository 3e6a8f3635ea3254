//! The timeline: things that happen at set times.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::{Blast, Joint, Motion, Motor, check::Check, limits};
use crate::Result;

/// An `[[action]]` of a scene. It happens just after step round(time × rate), to everything of its target's name.
#[derive(Debug, Clone)]
pub struct Action {
    pub(crate) time: f64,
    pub(crate) kind: ActionKind,
}

#[derive(Debug, Clone)]
pub(crate) enum ActionKind {
    Remove(String),
    Impulse(String, Vec3),
    SetVelocity(String, Vec3),
    Teleport(String, DVec3),
    SetGoal(String, Vec<Arc<str>>),
    SetMotor(String, Motor),
    SetSteer(String, f32),
    Explode {
        position: DVec3,
        radius: f32,
        speed: f32,
    },
    /// One that goes by area, or spares some layers.
    Blast(Blast),
}

impl Action {
    /// Removes bodies, statics, particles, characters, emitters, joints and zones.
    pub fn remove(time: f64, target: &str) -> Self {
        Self { time, kind: ActionKind::Remove(target.into()) }
    }

    /// Gives dynamic bodies an impulse, in N·s.
    pub fn impulse(time: f64, target: &str, impulse: impl Into<Vec3>) -> Self {
        Self { time, kind: ActionKind::Impulse(target.into(), impulse.into()) }
    }

    /// Sets the velocity of dynamic and kinematic bodies.
    pub fn set_velocity(time: f64, target: &str, velocity: impl Into<Vec3>) -> Self {
        Self { time, kind: ActionKind::SetVelocity(target.into(), velocity.into()) }
    }

    /// Moves bodies, statics and zones, as [`World::teleport`](crate::World::teleport) does.
    pub fn teleport(time: f64, target: &str, position: impl Into<DVec3>) -> Self {
        Self { time, kind: ActionKind::Teleport(target.into(), position.into()) }
    }

    /// Sends a crowd's groups to other goals, as [`World::set_goal`](crate::World::set_goal) does.
    pub fn set_goal(time: f64, target: &str, goals: &[&str]) -> Self {
        Self { time, kind: ActionKind::SetGoal(target.into(), goals.iter().map(|&goal| goal.into()).collect()) }
    }

    /// Replaces the motors of joints, as [`World::set_motor`](crate::World::set_motor) does.
    pub fn set_motor(time: f64, target: &str, speed: f32, strength: f32) -> Self {
        Self { time, kind: ActionKind::SetMotor(target.into(), Motor { speed, strength, target: None }) }
    }

    /// Sends joints to an angle or travel, as [`World::set_servo`](crate::World::set_servo) does.
    pub fn set_servo(time: f64, target: &str, position: f32, speed: f32, strength: f32) -> Self {
        Self { time, kind: ActionKind::SetMotor(target.into(), Motor { speed, strength, target: Some(position) }) }
    }

    /// Steers wheels, as [`World::set_steer`](crate::World::set_steer) does.
    pub fn set_steer(time: f64, target: &str, degrees: f32) -> Self {
        Self { time, kind: ActionKind::SetSteer(target.into(), degrees) }
    }

    /// Sets off a blast, as [`World::explode`](crate::World::explode) does.
    pub fn explode(time: f64, position: impl Into<DVec3>, radius: f32, speed: f32) -> Self {
        Self { time, kind: ActionKind::Explode { position: position.into(), radius, speed } }
    }

    /// Sets off a blast, as [`World::blast`](crate::World::blast) does.
    pub fn blast(time: f64, blast: Blast) -> Self {
        Self { time, kind: ActionKind::Blast(blast) }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let check = Check::new("action", "");
        check.within("time", self.time, limits::TIME)?;
        match self.kind {
            ActionKind::Remove(_) | ActionKind::SetGoal(..) => Ok(()),
            // These are checked as the settings of their joints.
            ActionKind::SetMotor(..) | ActionKind::SetSteer(..) => Ok(()),
            ActionKind::Impulse(_, value) => check.vector("value", value, limits::FORCE),
            ActionKind::SetVelocity(_, value) => check.vector("value", value, limits::SPEED),
            ActionKind::Teleport(_, value) => check.vector("value", value, limits::COORDINATE),
            ActionKind::Explode { position, radius, speed } => Blast::by_speed(position, radius, speed).validate(),
            ActionKind::Blast(blast) => blast.validate(),
        }
    }
}

impl ActionKind {
    pub fn target(&self) -> Option<&str> {
        match self {
            Self::Remove(name)
            | Self::SetGoal(name, _)
            | Self::SetMotor(name, _)
            | Self::SetSteer(name, _)
            | Self::Impulse(name, _)
            | Self::SetVelocity(name, _)
            | Self::Teleport(name, _) => Some(name),
            Self::Explode { .. } | Self::Blast(_) => None,
        }
    }

    pub fn changes_joints(&self) -> bool {
        matches!(self, Self::SetMotor(..) | Self::SetSteer(..))
    }

    pub fn changed(&self, joint: Joint) -> Joint {
        match *self {
            Self::SetMotor(_, motor) => Joint { motor: Some(motor), ..joint },
            Self::SetSteer(_, degrees) => joint.steer(degrees),
            _ => joint,
        }
    }

    pub fn acts_on(&self, motion: Motion) -> bool {
        match self {
            Self::Remove(_) | Self::Teleport(..) => true,
            Self::SetGoal(..) | Self::SetMotor(..) | Self::SetSteer(..) => false,
            Self::SetVelocity(..) => motion != Motion::Fixed,
            Self::Impulse(..) | Self::Explode { .. } | Self::Blast(_) => motion == Motion::Dynamic,
        }
    }
}
