//! Changing what a live body is. It keeps its id, its joints, its pose and its velocity.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use crate::{
    Body, BodyId, Lock, Material, Result, Shape, World,
    blocking::block_on,
    layout::{self, BodyMotion},
    scene::{Motion, limits},
    world::Occupant,
};

impl World {
    /// Sets a dynamic body's mass in kg, or with `None`, lets it follow from its density and volume.
    pub fn set_mass(&mut self, id: BodyId, mass: Option<f32>) -> Result<()> {
        self.redefine(id, |body| Body { mass, ..body })
    }

    /// Sets what a body is made of. Its mass follows, unless it has been given one, as a piece has.
    pub fn set_material(&mut self, id: BodyId, material: Material) -> Result<()> {
        self.redefine(id, |body| body.material(material))
    }

    /// Sets the layers that a body is on, and those that it collides with.
    pub fn set_layers(&mut self, id: BodyId, layers: u32, mask: u32) -> Result<()> {
        self.redefine(id, |body| body.layers(layers).mask(mask))
    }

    /// Sets a body's [`drag`](Body::drag) and [`angular_drag`](Body::angular_drag).
    pub fn set_drag(&mut self, id: BodyId, drag: f32, angular_drag: f32) -> Result<()> {
        self.redefine(id, |body| body.drag(drag).angular_drag(angular_drag))
    }

    /// Replaces a body's locks.
    pub fn set_locks(&mut self, id: BodyId, locks: impl IntoIterator<Item = Lock>) -> Result<()> {
        self.redefine(id, |body| Body { locks: 0, ..body }.lock(locks))
    }

    /// Sets what gravity is multiplied by for a body.
    pub fn set_gravity_scale(&mut self, id: BodyId, scale: f32) -> Result<()> {
        self.redefine(id, |body| body.gravity_scale(scale))
    }

    /// Sets whether a body may sleep.
    pub fn set_can_sleep(&mut self, id: BodyId, can_sleep: bool) -> Result<()> {
        self.redefine(id, |body| body.can_sleep(can_sleep))
    }

    /// Sets whether a body is [`one_way`](Body::one_way).
    pub fn set_one_way(&mut self, id: BodyId, one_way: bool) -> Result<()> {
        self.redefine(id, |body| body.one_way(one_way))
    }

    /// Sets a kinematic body's [`surface_velocity`](Body::surface_velocity).
    pub fn set_surface_velocity(&mut self, id: BodyId, velocity: impl Into<Vec3>) -> Result<()> {
        self.redefine(id, |body| body.surface_velocity(velocity))
    }

    /// Gives a body another shape, whose origin takes the place of the old one's. Its mass follows, unless it has been given one.
    pub fn set_shape(&mut self, id: BodyId, shape: Shape) -> Result<()> {
        self.baker.check_room([&shape].into_iter())?;
        let (slot, old) = self.bodies.registry.body(id)?;
        let is_turned = old.motion == Motion::Fixed && self.bodies.registry.record(slot).rotation.xyz() != Vec3::ZERO;
        old.check().that(!is_turned || shape.terrain().is_none(), "rotation", "cannot turn a height field")?;
        let shape = shape.terrain().map_or(shape.clone(), |field| Shape::heightfield(field.fork()));
        self.redefine(id, |body| match (body.shatter.clone(), Body { shape, ..body }) {
            (Some(old), body) => body.shatter(old.pieces, old.speed),
            (None, body) => body,
        })
    }

    /// Makes a dynamic body kinematic, or a kinematic one dynamic. It loses its homing, bounce and keyframes, and a joint does
    /// nothing while neither of its bodies is dynamic.
    ///
    /// The host keeps the pose of a kinematic body, so making one waits for the GPU.
    /// [`set_kinematic_at`](Self::set_kinematic_at) does not.
    pub fn set_kinematic(&mut self, id: BodyId, is_kinematic: bool) -> Result<()> {
        block_on(self.set_kinematic_async(id, is_kinematic))
    }

    /// The [twin](crate#in-a-browser) of [`set_kinematic`](Self::set_kinematic).
    pub async fn set_kinematic_async(&mut self, id: BodyId, is_kinematic: bool) -> Result<()> {
        let Some((slot, body)) = self.switched(id, is_kinematic)? else { return Ok(()) };
        if is_kinematic {
            self.wait_async().await?;
            let records = (self.engine.read(slot, 1).await?[0], self.engine.read(slot, 1).await?[0]);
            return self.switch(id, body, Some(records));
        }
        self.switch(id, body, None)
    }

    /// Makes a body kinematic, and puts it at rest in a pose, such as one from the watch list. It never waits.
    pub fn set_kinematic_at(&mut self, id: BodyId, position: impl Into<DVec3>, rotation: Quat) -> Result<()> {
        let position = position.into();
        self.bodies.position_edit(id, position, self.context.origin).and(self.bodies.rotation_edit(id, rotation))?;
        if let Some((_, body)) = self.switched(id, true)? {
            let (max_speed, records) = (
                body.max_speed,
                (layout::Body { rotation: Quat::IDENTITY, ..Default::default() }, BodyMotion::default()),
            );
            self.switch(id, body, Some(records))?;
            self.set_max_speed(id, max_speed)?;
        }
        self.set_drive(id, None)?;
        self.set_rotation(id, rotation)?;
        self.teleport(id, position)?;
        self.set_velocity(id, Vec3::ZERO)?;
        self.set_angular_velocity(id, Vec3::ZERO)
    }

    /// Removes a body after this many seconds from now, or with `None`, never.
    pub fn set_lifetime(&mut self, id: BodyId, seconds: Option<f64>) -> Result<()> {
        self.bodies.registry.body(id)?.1.check().within("lifetime", seconds.unwrap_or(0.0), limits::TIME)?;
        self.timeline.ends.remove(&id);
        seconds
            .into_iter()
            .for_each(|seconds| self.timeline.expire(self.context.steps_after(seconds), [id].into_iter()));
        Ok(())
    }

    /// Sets a body's [`model`](Body::model) number. It wakes nothing.
    pub fn set_model(&mut self, id: BodyId, model: u32) -> Result<()> {
        self.relabel(id, |body| body.model(model))
    }

    /// Sets a body's [`user_data`](Body::user_data). It wakes nothing.
    pub fn set_user_data(&mut self, id: BodyId, user_data: u64) -> Result<()> {
        self.relabel(id, |body| body.user_data(user_data))
    }

    /// A body's slot, and its definition with a change, if that is valid.
    fn changed(&self, id: BodyId, change: impl FnOnce(Body) -> Body) -> Result<(u32, Body)> {
        let (slot, old) = self.bodies.registry.body(id)?;
        let new = change(Body::clone(old));
        new.validate().map(|()| (slot, new))
    }

    /// A change that the body's record does not hold.
    fn relabel(&mut self, id: BodyId, change: impl FnOnce(Body) -> Body) -> Result<()> {
        let (slot, body) = self.changed(id, change)?;
        self.bodies.registry.replace(slot, Occupant::Body(Arc::new(body)));
        self.baker.note_slot(slot);
        Ok(())
    }

    fn redefine(&mut self, id: BodyId, change: impl FnOnce(Body) -> Body) -> Result<()> {
        let old = self.bodies.registry.body(id)?.1;
        old.check().that(!old.is_character, "id", "is a character's, which `tune_character` changes")?;
        let (centre, (slot, body)) = (old.shape.centre(), self.changed(id, change)?);
        let shift = (body.shape.centre() - centre).as_vec3();
        self.put_definition(slot, body, shift)
    }

    /// Gives a slot a valid definition, and moves its centre by `shift` in its own axes.
    pub(super) fn put_definition(&mut self, slot: u32, body: Body, shift: Vec3) -> Result<()> {
        let has_joints = self.joints.holding(slot, 0).next().is_some();
        // Each edit of a joint is made to its bodies as they were then.
        if has_joints {
            self.send()?;
        }
        self.engine.release_geometry();
        self.bodies.redefine(slot, Arc::new(body), shift, &self.context, &mut self.baker);
        self.characters.sightings.forget(slot);
        self.joints.refit(slot, shift, &self.bodies, &mut self.baker);
        if has_joints { self.send() } else { Ok(()) }
    }

    /// As `changed`; `None` if the body moves in that way already.
    fn switched(&self, id: BodyId, is_kinematic: bool) -> Result<Option<(u32, Body)>> {
        let (old, motion) =
            (self.bodies.registry.body(id)?.1, if is_kinematic { Motion::Kinematic } else { Motion::Dynamic });
        old.check().that(
            old.motion != Motion::Fixed && !old.is_character,
            "kinematic",
            "is not for a static or a character",
        )?;
        let change = |body| Body { motion, guidance: Default::default(), keyframes: None, ..body };
        (old.motion != motion).then(|| self.changed(id, change)).transpose()
    }

    /// A body that becomes kinematic has the `records` that the host is to take it to have.
    fn switch(&mut self, id: BodyId, body: Body, records: Option<(layout::Body, BodyMotion)>) -> Result<()> {
        let slot = self.bodies.registry.body(id)?.0;
        self.bodies.forget_path(slot);
        if let Some(records) = records {
            self.bodies.set_homing(id, None, &self.context)?;
            self.bodies.set_bounce(id, None, &self.context)?;
            let flags = records.0.flags & !(layout::BOUNCY | layout::HOMING);
            self.bodies.kinematics.insert(slot, (layout::Body { flags, ..records.0 }, records.1), self.context.steps);
        }
        self.put_definition(slot, body, Vec3::ZERO)
    }
}
