//! Changing bodies.

use glam::{DVec3, Quat, Vec3};

use crate::{
    Action, BodyId, Bounce, Homing, Result, Settings, World,
    bake::{self, Section},
    layout::*,
};

impl World {
    /// Sets the velocity of a dynamic or kinematic body, in m/s.
    pub fn set_velocity(&mut self, id: BodyId, velocity: impl Into<Vec3>) -> Result<()> {
        self.edit(self.bodies.vector_edit(id, EDIT_VELOCITY, velocity.into())?)
    }

    /// Sets the angular velocity of a dynamic or kinematic body, in rad/s.
    pub fn set_angular_velocity(&mut self, id: BodyId, velocity: impl Into<Vec3>) -> Result<()> {
        self.edit(self.bodies.vector_edit(id, EDIT_ANGULAR_VELOCITY, velocity.into())?)
    }

    /// Gives a dynamic body an impulse at its centre of mass, in N·s.
    pub fn apply_impulse(&mut self, id: BodyId, impulse: impl Into<Vec3>) -> Result<()> {
        self.edit(self.bodies.vector_edit(id, EDIT_IMPULSE, impulse.into())?)
    }

    /// Gives a dynamic body an impulse at a point of the world, in N·s, which also sets it turning.
    pub fn apply_impulse_at(&mut self, id: BodyId, impulse: impl Into<Vec3>, point: impl Into<DVec3>) -> Result<()> {
        self.edit(self.bodies.impulse_at_edit(id, impulse.into(), point.into(), self.context.origin)?)
    }

    /// Gives a dynamic body an angular impulse, in N·m·s.
    pub fn apply_angular_impulse(&mut self, id: BodyId, impulse: impl Into<Vec3>) -> Result<()> {
        self.edit(self.bodies.vector_edit(id, EDIT_ANGULAR_IMPULSE, impulse.into())?)
    }

    /// Replaces the constant force on a dynamic body, in N.
    pub fn set_force(&mut self, id: BodyId, force: impl Into<Vec3>) -> Result<()> {
        self.edit(self.bodies.vector_edit(id, EDIT_FORCE, force.into())?)
    }

    /// Replaces the constant torque on a dynamic body, in N·m about the world's axes.
    pub fn set_torque(&mut self, id: BodyId, torque: impl Into<Vec3>) -> Result<()> {
        self.edit(self.bodies.vector_edit(id, EDIT_TORQUE, torque.into())?)
    }

    /// Replaces the cap on a dynamic or kinematic body's speed, in m/s; `None` lifts it.
    pub fn set_max_speed(&mut self, id: BodyId, max_speed: Option<f32>) -> Result<()> {
        self.bodies.queue(self.bodies.max_speed_edit(id, max_speed)?, &self.context);
        Ok(())
    }

    /// Replaces a body's [`drive`](crate::Body::drive); `None` lets it move freely.
    pub fn set_drive(&mut self, id: BodyId, drive: Option<Vec3>) -> Result<()> {
        let kind = if drive.is_some() { EDIT_DRIVE } else { EDIT_RELEASE_DRIVE };
        self.edit(self.bodies.vector_edit(id, kind, drive.unwrap_or_default())?)
    }

    /// Makes a dynamic body fly at a target, or with `None`, stop doing so.
    pub fn set_homing(&mut self, id: BodyId, homing: Option<Homing>) -> Result<()> {
        self.bodies.set_homing(id, homing, &self.context)
    }

    /// Makes a dynamic body bounce by the arcade rule, or with `None`, by its material.
    pub fn set_bounce(&mut self, id: BodyId, bounce: Option<Bounce>) -> Result<()> {
        self.bodies.set_bounce(id, bounce, &self.context)
    }

    /// Puts the origin of any body's shape at `position`. It keeps its rotation and velocity, and hits nothing on the way.
    pub fn teleport(&mut self, id: BodyId, position: impl Into<DVec3>) -> Result<()> {
        self.displace(self.bodies.position_edit(id, position.into(), self.context.origin)?)
    }

    /// Turns any body to `rotation` about the origin of its shape, at once.
    pub fn set_rotation(&mut self, id: BodyId, rotation: Quat) -> Result<()> {
        self.displace(self.bodies.rotation_edit(id, rotation)?)
    }

    /// Changes the velocity of every dynamic body and particle away from `position`: by `speed` there, falling to zero at `radius`.
    pub fn explode(&mut self, position: impl Into<DVec3>, radius: f32, speed: f32) -> Result<()> {
        let position = position.into();
        Action::explode(0.0, position, radius, speed).validate()?;
        self.characters.blast(position, radius, speed, &self.bodies, &self.context);
        let (tile, value) = bake::split(position - self.context.origin);
        let blast = Edit { kind: EDIT_BLAST, slot: NONE, tile, value, radius, speed, ..Edit::default() };
        self.particles.edit(blast, &mut self.engine)?;
        self.broadcast(blast)
    }

    /// Changes gravity, and wakes every body.
    pub fn set_gravity(&mut self, gravity: impl Into<Vec3>) -> Result<()> {
        let settings = Settings { gravity: gravity.into(), ..self.context.settings.clone() };
        settings.validate()?;
        self.bodies.kinematics.restart(self.context.steps, &self.context.settings);
        self.context.settings = settings;
        // The speed of waves depends on it.
        self.baker.invalidate(Section::Effects);
        self.bodies.edited = true;
        self.broadcast(Edit { kind: EDIT_WAKE, ..Edit::default() })
    }

    /// Gives a vector edit to the slot's character, if it has one, or else to its body.
    fn edit(&mut self, edit: Edit) -> Result<()> {
        if !self.characters.take_edit(edit.slot, edit.kind, edit.value)? {
            self.bodies.queue(edit, &self.context);
        }
        Ok(())
    }

    /// Moves or turns a body.
    fn displace(&mut self, edit: Edit) -> Result<()> {
        // New joints must take hold before their bodies are moved.
        if !self.joints.new.is_empty() {
            self.send()?;
        }
        self.characters.displaced(&edit);
        self.bodies.displace(edit, &self.context, &mut self.baker);
        Ok(())
    }

    /// Sends an edit of all dynamic bodies at once, so that it spares those added after it.
    pub(super) fn broadcast(&mut self, edit: Edit) -> Result<()> {
        self.bodies.queue(Edit { slot: NONE, ..edit }, &self.context);
        self.send()
    }
}
