//! Changes to bodies. They are gathered, and sent with the next step or before the next read.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::{Bodies, registry::Occupant};
use crate::{
    BodyId, Result, ZoneId,
    bake::{self, Baker, Section},
    dynamics,
    layout::*,
    portable::Unit,
    scene::{self, Motion, check::Check, limits},
    world::context::Context,
};

/// These check what a caller asks for, and make the edit that does it.
impl Bodies {
    /// An edit of a kind that carries just a vector.
    #[inline(always)]
    pub fn vector_edit(&self, id: BodyId, kind: u32, value: Vec3) -> Result<Edit> {
        let (key, limit, kinematic_too) = match kind {
            EDIT_VELOCITY => ("velocity", limits::SPEED, true),
            EDIT_ANGULAR_VELOCITY => ("angular_velocity", limits::SPEED, true),
            EDIT_DRIVE | EDIT_RELEASE_DRIVE => ("drive", limits::SPEED, true),
            EDIT_IMPULSE | EDIT_IMPULSE_AT => ("impulse", limits::FORCE, false),
            EDIT_ANGULAR_IMPULSE => ("angular_impulse", limits::FORCE, false),
            EDIT_FORCE => ("force", limits::FORCE, false),
            EDIT_TORQUE => ("torque", limits::FORCE, false),
            _ => unreachable!("an edit of kind {kind} is not just a vector"),
        };
        let (slot, body) = self.registry.body(id)?;
        body.check().vector(key, value, limit)?;
        let (allowed, needs) = match kinematic_too {
            true => (body.motion != Motion::Fixed, "needs a dynamic or kinematic body"),
            false => (body.motion == Motion::Dynamic, "needs a dynamic body"),
        };
        if body.is_character {
            let is_taken = !matches!(kind, EDIT_FORCE | EDIT_TORQUE | EDIT_ANGULAR_IMPULSE | EDIT_ANGULAR_VELOCITY);
            Check::new("character", "").that(is_taken, key, "needs a body")?;
        } else {
            body.check().that(allowed, key, needs)?;
        }
        Ok(Edit { kind, slot, value, ..Edit::default() })
    }

    pub fn impulse_at_edit(&self, id: BodyId, impulse: Vec3, point: DVec3, origin: DVec3) -> Result<Edit> {
        self.registry.body(id)?.1.check().vector("point", point, limits::COORDINATE)?;
        let (tile, centre) = bake::split(point - origin);
        Ok(Edit { tile, centre, ..self.vector_edit(id, EDIT_IMPULSE_AT, impulse)? })
    }

    pub fn max_speed_edit(&self, id: BodyId, max_speed: Option<f32>) -> Result<Edit> {
        let (slot, body) = self.registry.body(id)?;
        body.check().within("max_speed", max_speed.unwrap_or(0.0), 0.0..=limits::SPEED)?;
        body.check().that(body.motion != Motion::Fixed, "max_speed", "needs a dynamic or kinematic body")?;
        Ok(Edit { kind: EDIT_MAX_SPEED, slot, speed: max_speed.unwrap_or(limits::TOP_SPEED), ..Edit::default() })
    }

    pub fn position_edit(&self, id: BodyId, position: DVec3, origin: DVec3) -> Result<Edit> {
        let (slot, body) = self.registry.body(id)?;
        body.check().vector("position", position, limits::COORDINATE)?;
        let ((tile, value), centre) = (bake::split(position - origin), body.shape.centre().as_vec3());
        Ok(Edit { kind: EDIT_POSITION, slot, tile, value, centre, ..Edit::default() })
    }

    pub fn rotation_edit(&self, id: BodyId, rotation: Quat) -> Result<Edit> {
        let (slot, body) = self.registry.body(id)?;
        body.check().rotation("rotation", rotation)?;
        let stays_level = body.shape.terrain().is_none() || rotation.xyz() == Vec3::ZERO;
        body.check().that(stays_level, "rotation", "cannot turn a height field")?;
        let centre = body.shape.centre().as_vec3();
        Ok(Edit { kind: EDIT_ROTATION, slot, rotation: rotation.unit(), centre, ..Edit::default() })
    }

    pub fn zone_position_edit(&self, id: ZoneId, position: DVec3, origin: DVec3) -> Result<Edit> {
        let (slot, zone) = self.registry.zone(id)?;
        Check::new("zone", &zone.name).vector("position", position, limits::COORDINATE)?;
        let (tile, value) = bake::split(position - origin);
        Ok(Edit { kind: EDIT_POSITION, slot, tile, value, ..Edit::default() })
    }
}

/// These queue edits, and keep the host's own records true to them.
impl Bodies {
    /// Queues an edit of one slot, or with `NONE` of every dynamic body.
    pub fn queue(&mut self, edit: Edit, context: &Context) {
        self.kinematics.edit(&edit, &self.templates, context.steps, &context.settings);
        self.edits.push(edit);
    }

    /// Queues edits of dynamic bodies, of which the host keeps no record.
    pub fn queue_for_dynamic(&mut self, mut edits: Vec<Edit>) {
        if self.edits.is_empty() { self.edits = edits } else { self.edits.append(&mut edits) }
    }

    pub fn wake(&mut self, slots: &[u32], context: &Context) {
        slots.iter().for_each(|&slot| self.queue(Edit { kind: EDIT_WAKE, slot, ..Edit::default() }, context));
    }

    /// Queues an edit that moves or turns something.
    pub fn displace(&mut self, edit: Edit, context: &Context, baker: &mut Baker) {
        if self.registry.occupant(edit.slot).motion() == Motion::Fixed {
            let mut record = *self.registry.record(edit.slot);
            dynamics::edits::apply(
                &edit,
                &self.templates,
                &mut record,
                &mut BodyMotion::default(),
                &mut RenderPose::default(),
            );
            let leaf = self.registry.set_record(edit.slot, record, &baker.geometry);
            if record.is(ZONE) { baker.invalidate(Section::ZoneTree) } else { baker.move_static(edit.slot, Some(leaf)) }
        }
        self.edited = true;
        self.queue(edit, context);
    }

    /// Gives the body in a slot a valid definition, and moves its centre by `shift` in its own axes. If it becomes kinematic,
    /// it must have been given a track.
    pub fn redefine(&mut self, slot: u32, body: Arc<scene::Body>, shift: Vec3, context: &Context, baker: &mut Baker) {
        let template = baker.template(&body);
        self.registry.replace(slot, Occupant::Body(body));
        self.registry.set_size(slot, &template);
        baker.note_slot(slot);
        self.templates.push(template);
        let steering = self.templates.len() as u32 - 1;
        self.displace(Edit { kind: EDIT_REDEFINE, slot, steering, centre: shift, ..Edit::default() }, context, baker);
    }

    /// Gives the height field in a slot a later version, and wakes what is in a box from its centre.
    pub fn patch_terrain(&mut self, slot: u32, body: Arc<scene::Body>, [low, high]: [Vec3; 2], baker: &mut Baker) {
        baker.shape_row(&body.shape);
        self.registry.replace(slot, Occupant::Body(body));
        let record = *self.registry.record(slot);
        let leaf = self.registry.set_record(slot, record, &baker.geometry);
        baker.move_static(slot, Some(leaf));
        let (tile, value, centre) = (record.tile, record.offset + low.midpoint(high), (high - low) / 2.0);
        self.edits.push(Edit { kind: EDIT_DISTURB, slot: NONE, tile, value, centre, ..Edit::default() });
        self.edited = true;
    }

    /// Returns whether that is a change.
    pub fn set_ignored(&mut self, [a, b]: [u32; 2], is_ignored: bool, baker: &mut Baker) -> bool {
        let set = |pair| if is_ignored { self.ignored.insert(pair) } else { self.ignored.remove(&pair) };
        let has_changed = [[a, b], [b, a]].map(set)[0];
        if has_changed {
            baker.invalidate(Section::IgnoredPairs);
        }
        has_changed
    }

    /// Removes the body or zone in a slot, and returns the edit that was queued for it.
    pub fn remove(&mut self, slot: u32, context: &Context, baker: &mut Baker) -> Edit {
        match self.registry.occupant(slot) {
            Occupant::Zone(_) => baker.invalidate(Section::ZoneTree),
            Occupant::Body(body) if body.motion == Motion::Fixed => baker.move_static(slot, None),
            Occupant::Body(_) => {}
        }
        self.registry.remove(slot, context.steps);
        self.guides.release(slot);
        self.forget_path(slot);
        for [_, other] in self.ignored.range([slot, 0]..=[slot, NONE]).copied().collect::<Vec<_>>() {
            self.set_ignored([slot, other], false, baker);
        }
        self.edited = true;
        let edit = Edit { kind: EDIT_REMOVE, slot, ..Edit::default() };
        self.queue(edit, context);
        edit
    }
}
