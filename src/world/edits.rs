//! Changes to bodies. They are gathered, and sent with the next step or before the next read.

use glam::{DVec3, Quat, Vec3};

use super::World;
use crate::{
    Action, BodyId, Result, Settings,
    bake::{self, Section},
    dynamics,
    layout::*,
    scene::{Motion, limits},
};

impl World {
    /// Hands the backend the new bodies, their edits, the new joints and their edits, in that order.
    pub(super) fn send(&mut self) -> Result<()> {
        if !self.births.births.is_empty() {
            self.engine.run_errand(Errand::Births(std::mem::take(&mut self.births)))?;
        }
        if !self.edits.is_empty() {
            self.engine.run_errand(Errand::Edits(std::mem::take(&mut self.edits)))?;
        }
        for joints in [std::mem::take(&mut self.ties.new), std::mem::take(&mut self.ties.edits).into_values().collect()]
        {
            if !joints.is_empty() {
                self.engine.run_errand(Errand::Joints(joints))?;
            }
        }
        Ok(())
    }

    /// Queues an edit of one slot.
    pub(super) fn queue(&mut self, edit: Edit) {
        self.kinematics.edit(&edit, self.steps, &self.settings);
        if matches!(edit.kind, EDIT_POSITION | EDIT_ROTATION | EDIT_REMOVE) {
            self.characters.displaced(&edit);
        }
        self.edits.push(edit);
    }

    /// Sends an edit of all dynamic bodies at once, so that it spares those added after it.
    fn broadcast(&mut self, edit: Edit) -> Result<()> {
        self.edits.push(Edit { slot: NONE, ..edit });
        self.send()
    }

    /// Queues an edit with a vector, for a body that is dynamic, or with `kinematic_too`, moving at all.
    fn push_edit(
        &mut self,
        id: BodyId,
        kind: u32,
        (key, value, limit): (&str, Vec3, f64),
        kinematic_too: bool,
    ) -> Result<()> {
        let (slot, body) = self.registry.body(id)?;
        body.check().vector(key, value, limit)?;
        if self.characters.take_edit(slot, kind, value)? {
            return Ok(());
        }
        let (allowed, needs) = match kinematic_too {
            true => (body.motion != Motion::Fixed, "needs a dynamic or kinematic body"),
            false => (body.motion == Motion::Dynamic, "needs a dynamic body"),
        };
        body.check().that(allowed, key, needs)?;
        self.queue(Edit { kind, slot, value, ..Edit::default() });
        Ok(())
    }

    /// Sets the velocity of a dynamic or kinematic body, in m/s.
    pub fn set_velocity(&mut self, id: BodyId, velocity: impl Into<Vec3>) -> Result<()> {
        self.push_edit(id, EDIT_VELOCITY, ("velocity", velocity.into(), limits::SPEED), true)
    }

    /// Sets the angular velocity of a dynamic or kinematic body, in rad/s.
    pub fn set_angular_velocity(&mut self, id: BodyId, velocity: impl Into<Vec3>) -> Result<()> {
        self.push_edit(id, EDIT_ANGULAR_VELOCITY, ("angular_velocity", velocity.into(), limits::SPEED), true)
    }

    /// Gives a dynamic body an impulse at its centre of mass, in N·s.
    pub fn apply_impulse(&mut self, id: BodyId, impulse: impl Into<Vec3>) -> Result<()> {
        self.push_edit(id, EDIT_IMPULSE, ("impulse", impulse.into(), limits::FORCE), false)
    }

    /// Gives a dynamic body an impulse at a point of the world, in N·s, which also sets it turning.
    pub fn apply_impulse_at(&mut self, id: BodyId, impulse: impl Into<Vec3>, point: impl Into<DVec3>) -> Result<()> {
        let point = point.into();
        self.registry.body(id)?.1.check().vector("point", point, limits::COORDINATE)?;
        let queued = self.edits.len();
        self.push_edit(id, EDIT_IMPULSE_AT, ("impulse", impulse.into(), limits::FORCE), false)?;
        if let Some(edit) = self.edits.get_mut(queued) {
            (edit.tile, edit.centre) = bake::split(point - self.origin);
        }
        Ok(())
    }

    /// Gives a dynamic body an angular impulse, in N·m·s.
    pub fn apply_angular_impulse(&mut self, id: BodyId, impulse: impl Into<Vec3>) -> Result<()> {
        self.push_edit(id, EDIT_ANGULAR_IMPULSE, ("angular_impulse", impulse.into(), limits::FORCE), false)
    }

    /// Replaces the constant force on a dynamic body, in N.
    pub fn set_force(&mut self, id: BodyId, force: impl Into<Vec3>) -> Result<()> {
        self.push_edit(id, EDIT_FORCE, ("force", force.into(), limits::FORCE), false)
    }

    /// Replaces the constant torque on a dynamic body, in N·m about the world's axes.
    pub fn set_torque(&mut self, id: BodyId, torque: impl Into<Vec3>) -> Result<()> {
        self.push_edit(id, EDIT_TORQUE, ("torque", torque.into(), limits::FORCE), false)
    }

    /// Replaces the cap on a dynamic or kinematic body's speed, in m/s; `None` lifts it.
    pub fn set_max_speed(&mut self, id: BodyId, max_speed: Option<f32>) -> Result<()> {
        let (slot, body) = self.registry.body(id)?;
        body.check().within("max_speed", max_speed.unwrap_or(0.0), 0.0..=limits::SPEED)?;
        body.check().that(body.motion != Motion::Fixed, "max_speed", "needs a dynamic or kinematic body")?;
        self.queue(Edit {
            kind: EDIT_MAX_SPEED,
            slot,
            speed: max_speed.unwrap_or(limits::TOP_SPEED),
            ..Edit::default()
        });
        Ok(())
    }

    /// Replaces a body's [`drive`](crate::Body::drive); `None` lets it move freely.
    pub fn set_drive(&mut self, id: BodyId, drive: Option<Vec3>) -> Result<()> {
        let kind = if drive.is_some() { EDIT_DRIVE } else { EDIT_RELEASE_DRIVE };
        self.push_edit(id, kind, ("drive", drive.unwrap_or_default(), limits::SPEED), true)
    }

    /// Puts the origin of any body's shape at `position`. It keeps its rotation and velocity, and hits nothing on the way.
    pub fn teleport(&mut self, id: BodyId, position: impl Into<DVec3>) -> Result<()> {
        let (position, (slot, body)) = (position.into(), self.registry.body(id)?);
        body.check().vector("position", position, limits::COORDINATE)?;
        let (tile, value) = bake::split(position - self.origin);
        let centre = body.shape.centre().as_vec3();
        self.fasten_joints()?;
        self.displace(Edit { kind: EDIT_POSITION, slot, tile, value, centre, ..Edit::default() });
        Ok(())
    }

    /// Turns any body to `rotation` about the origin of its shape, at once.
    pub fn set_rotation(&mut self, id: BodyId, rotation: Quat) -> Result<()> {
        let (slot, body) = self.registry.body(id)?;
        body.check().rotation("rotation", rotation)?;
        let centre = body.shape.centre().as_vec3();
        self.fasten_joints()?;
        self.displace(Edit { kind: EDIT_ROTATION, slot, rotation: rotation.normalize(), centre, ..Edit::default() });
        Ok(())
    }

    /// New joints must take hold before their bodies are moved.
    fn fasten_joints(&mut self) -> Result<()> {
        if self.ties.new.is_empty() { Ok(()) } else { self.send() }
    }

    /// Queues an edit that moves something, and keeps the host's record of a static or zone in step with it.
    pub(super) fn displace(&mut self, edit: Edit) {
        if self.registry.occupant(edit.slot).motion() == Motion::Fixed {
            let mut record = *self.registry.record(edit.slot);
            dynamics::edits::apply(&edit, &mut record, &mut Mover::default(), &mut RenderPose::default());
            self.registry.set_record(edit.slot, record, &self.baker.geometry);
            self.baker.invalidate(if record.is(ZONE) { Section::ZoneTree } else { Section::FixedTree });
        }
        self.params.flags |= WITH_EDITS;
        self.queue(edit);
    }

    /// Changes the velocity of every dynamic body and particle away from `position`: by `speed` there, falling to zero at `radius`.
    pub fn explode(&mut self, position: impl Into<DVec3>, radius: f32, speed: f32) -> Result<()> {
        let position = position.into();
        Action::explode(0.0, position, radius, speed).validate()?;
        self.blast_characters(position, radius, speed);
        let (tile, value) = bake::split(position - self.origin);
        let blast = Edit { kind: EDIT_BLAST, slot: NONE, tile, value, radius, speed, ..Edit::default() };
        self.edit_grains(blast)?;
        self.broadcast(blast)
    }

    /// Changes gravity, and wakes every body.
    pub fn set_gravity(&mut self, gravity: impl Into<Vec3>) -> Result<()> {
        let settings = Settings { gravity: gravity.into(), ..self.settings.clone() };
        settings.validate()?;
        self.kinematics.restart(self.steps, &self.settings);
        self.settings = settings;
        // The speed of waves depends on it.
        self.baker.invalidate(Section::Effects);
        self.wake_all()
    }

    pub(super) fn wake_all(&mut self) -> Result<()> {
        self.broadcast(Edit { kind: EDIT_WAKE, ..Edit::default() })
    }
}
