//! Takes kinematic bodies to poses: those that they are sent to, and those of their keyframes.

use glam::{DVec3, Quat};

use super::{Bodies, registry::Occupant};
use crate::{
    Body, BodyId, Result, bake,
    layout::*,
    portable::Unit,
    scene::{Motion, limits},
    world::context::Context,
};

/// The edit that takes a body to a valid pose in the coming step.
fn move_edit(slot: u32, body: &Body, (position, rotation): (DVec3, Quat), context: &Context) -> Edit {
    let ((tile, value), centre) = (bake::split(position - context.origin), body.shape.centre().as_vec3());
    let speed = context.settings.rate as f32;
    Edit { kind: EDIT_MOVE_TO, slot, tile, value, rotation: rotation.unit(), centre, speed, ..Edit::default() }
}

impl Bodies {
    pub fn move_to(&mut self, id: BodyId, position: DVec3, rotation: Quat, context: &Context) -> Result<()> {
        let (slot, body) = self.registry.body(id)?;
        let is_kinematic = body.motion == Motion::Kinematic && !body.is_character;
        body.check().that(is_kinematic, "position", "can be moved to only by a kinematic body")?;
        body.check().vector("position", position, limits::COORDINATE)?;
        body.check().rotation("rotation", rotation)?;
        self.set_off(move_edit(slot, body, (position, rotation), context), context);
        Ok(())
    }

    fn set_off(&mut self, edit: Edit, context: &Context) {
        self.arriving.insert(edit.slot, context.steps);
        self.queue(edit, context);
    }

    /// Stops a body that was sent to a pose, and leaves any other alone.
    pub fn stop_moving(&mut self, slot: u32, context: &Context) {
        if self.arriving.remove(&slot).is_some() {
            for kind in [EDIT_VELOCITY, EDIT_ANGULAR_VELOCITY] {
                self.queue(Edit { kind, slot, ..Edit::default() }, context);
            }
        }
    }

    pub fn forget_path(&mut self, slot: u32) {
        self.keyed.remove(&slot);
        self.arriving.remove(&slot);
    }

    /// Sends bodies on along their keyframes, and stops those that have arrived.
    pub fn follow_paths(&mut self, context: &Context) {
        let mut edits = Vec::new();
        self.keyed.retain(|&slot, &mut added_at| {
            let Occupant::Body(body) = self.registry.occupant(slot) else { return false };
            let [now, next] = [0, 1].map(|more| (context.steps + more - added_at) as f64 / context.settings.rate);
            let pose = body.keyed_pose(next).filter(|&pose| Some(pose) != body.keyed_pose(now));
            edits.extend(pose.map(|pose| move_edit(slot, body, pose, context)));
            body.keyframes.iter().flat_map(|keys| keys.last()).any(|last| next < last.time)
        });
        edits.into_iter().for_each(|edit| self.set_off(edit, context));
        let arrived: Vec<_> =
            self.arriving.iter().filter(|(_, since)| **since < context.steps).map(|(&slot, _)| slot).collect();
        arrived.into_iter().for_each(|slot| self.stop_moving(slot, context));
    }
}
