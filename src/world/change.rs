//! One of many edits that are made together.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use glam::{DVec3, Quat, Vec3};
use rayon::prelude::*;

use super::bodies::Bodies;
use crate::{BodyId, Result, layout::*, scene::Motion};

/// Changes are checked on several threads only if each gets this many.
const TASK: usize = 8192;

/// What [`World::change_all`](crate::World::change_all) does to a body. Each is as the method that it names.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Change {
    /// [`teleport`](crate::World::teleport)
    Position(DVec3),
    /// [`set_rotation`](crate::World::set_rotation)
    Rotation(Quat),
    /// [`set_velocity`](crate::World::set_velocity)
    Velocity(Vec3),
    /// [`set_angular_velocity`](crate::World::set_angular_velocity)
    AngularVelocity(Vec3),
    /// [`apply_impulse`](crate::World::apply_impulse)
    Impulse(Vec3),
    /// [`apply_angular_impulse`](crate::World::apply_angular_impulse)
    AngularImpulse(Vec3),
    /// [`set_force`](crate::World::set_force)
    Force(Vec3),
    /// [`set_torque`](crate::World::set_torque)
    Torque(Vec3),
    /// [`set_drive`](crate::World::set_drive)
    Drive(Vec3),
}

impl Bodies {
    /// Checks changes. Returns their edits, and whether all are of dynamic bodies.
    pub fn edits_for(
        &self,
        ids: &[BodyId],
        change: impl Fn(usize) -> Change + Sync,
        origin: DVec3,
    ) -> Result<(Vec<Edit>, bool)> {
        let (first_wrong, are_dynamic) = (AtomicUsize::new(usize::MAX), AtomicBool::new(true));
        let edit = |(index, &id): (usize, &BodyId)| {
            let Ok(edit) = self.edit_for(id, change(index), origin) else {
                first_wrong.fetch_min(index, Relaxed);
                return Edit::default();
            };
            if self.registry.occupant(edit.slot).motion() != Motion::Dynamic {
                are_dynamic.store(false, Relaxed);
            }
            edit
        };
        let edits = ids.par_iter().enumerate().with_min_len(TASK).map(edit).collect();
        let index = first_wrong.into_inner();
        ids.get(index).map(|&id| self.edit_for(id, change(index), origin)).transpose()?;
        Ok((edits, are_dynamic.into_inner()))
    }

    #[inline(always)]
    fn edit_for(&self, id: BodyId, change: Change, origin: DVec3) -> Result<Edit> {
        let (kind, value) = match change {
            Change::Position(position) => return self.position_edit(id, position, origin),
            Change::Rotation(rotation) => return self.rotation_edit(id, rotation),
            Change::Velocity(value) => (EDIT_VELOCITY, value),
            Change::AngularVelocity(value) => (EDIT_ANGULAR_VELOCITY, value),
            Change::Impulse(value) => (EDIT_IMPULSE, value),
            Change::AngularImpulse(value) => (EDIT_ANGULAR_IMPULSE, value),
            Change::Force(value) => (EDIT_FORCE, value),
            Change::Torque(value) => (EDIT_TORQUE, value),
            Change::Drive(value) => (EDIT_DRIVE, value),
        };
        self.vector_edit(id, kind, value)
    }
}
