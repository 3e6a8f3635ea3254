//! Changing bodies.

use glam::{DVec3, Quat, Vec3};

use crate::{BodyId, Bounce, Change, Force, Homing, Result, Settings, World, bake::Section, layout::*, scene::Motion};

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

    /// Takes a kinematic body to a pose in the next step, pushing and carrying what it meets, and stops it there.
    pub fn move_to(&mut self, id: BodyId, position: impl Into<DVec3>, rotation: Quat) -> Result<()> {
        self.bodies.move_to(id, position.into(), rotation, &self.context)
    }

    /// Makes a change to each of some bodies, in order. `change` is given each index into `ids`. If one is invalid, none is made.
    pub fn change_all(&mut self, ids: &[BodyId], change: impl Fn(usize) -> Change + Sync) -> Result<()> {
        let (edits, are_plain) = self.pooled(|world| world.bodies.edits_for(ids, &change, world.context.origin))?;
        let displaces = |edit: &Edit| matches!(edit.kind, EDIT_POSITION | EDIT_ROTATION);
        if are_plain && self.joints.new.is_empty() {
            self.bodies.edited |= edits.iter().any(displaces);
            self.bodies.queue_for_dynamic(edits);
            return Ok(());
        }
        edits.into_iter().try_for_each(|edit| if displaces(&edit) { self.displace(edit) } else { self.edit(edit) })
    }

    /// Wakes a body.
    pub fn wake(&mut self, id: BodyId) -> Result<()> {
        self.bodies.wake(&[self.bodies.registry.body(id)?.0], &self.context);
        Ok(())
    }

    /// Stops a dynamic body and puts it to sleep where it is, even in the air, until something wakes it.
    pub fn put_to_sleep(&mut self, id: BodyId) -> Result<()> {
        let (slot, body) = self.bodies.registry.body(id)?;
        let may = body.motion == Motion::Dynamic && body.can_sleep && self.context.settings.sleep;
        body.check().that(may, "sleep", "needs a dynamic body that may sleep, in a world that lets it")?;
        self.bodies.queue(Edit { kind: EDIT_SLEEP, slot, ..Edit::default() }, &self.context);
        Ok(())
    }

    /// Lets two bodies pass through each other whatever their layers, or no longer. It lasts until one is removed.
    pub fn set_ignored(&mut self, a: BodyId, b: BodyId, is_ignored: bool) -> Result<()> {
        let ((first, body), (second, _)) = (self.bodies.registry.body(a)?, self.bodies.registry.body(b)?);
        body.check().that(a != b, "b", "must be another body than `a`")?;
        if self.bodies.set_ignored([first, second], is_ignored, &mut self.baker) {
            self.bodies.wake(&[first, second], &self.context);
        }
        Ok(())
    }

    /// Sets or removes the world's force of your own, from the next step on. Snapshots do not hold it.
    pub fn set_own_force(&mut self, force: Option<Force>) -> Result<()> {
        self.engine.set_force(force.as_ref())?;
        self.own_force = force;
        Ok(())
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
        if !self.characters.take_edit(edit.slot, edit.kind, edit.value) {
            self.bodies.stop_moving(edit.slot, &self.context);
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
