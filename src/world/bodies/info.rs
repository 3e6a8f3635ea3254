//! What a body was given, which is known without asking the backend.

use glam::Vec3;

use crate::{Body, Lock, Material, Shape, scene::Motion};

/// A live body's definition, with the edits so far. Each method gives what the [`Body`] method of its name sets.
#[derive(Debug, Clone, Copy)]
pub struct BodyInfo<'a> {
    pub(in crate::world) body: &'a Body,
    pub(in crate::world) lifetime: Option<f64>,
}

impl<'a> BodyInfo<'a> {
    /// Whether forces and contacts move it.
    pub fn is_dynamic(&self) -> bool {
        self.body.motion == Motion::Dynamic
    }

    /// Whether it is kinematic, as a character's capsule is too.
    pub fn is_kinematic(&self) -> bool {
        self.body.motion == Motion::Kinematic
    }

    /// Its shape.
    pub fn shape(&self) -> &'a Shape {
        &self.body.shape
    }

    /// What it is made of.
    pub fn material(&self) -> Material {
        self.body.material
    }

    /// In kg; zero unless it is dynamic.
    pub fn mass(&self) -> f32 {
        self.body.kilograms()
    }

    /// The layers that it is on.
    pub fn layers(&self) -> u32 {
        self.body.layers
    }

    /// The layers that it collides with.
    pub fn mask(&self) -> u32 {
        self.body.mask
    }

    /// In 1/s.
    pub fn drag(&self) -> f32 {
        self.body.drag
    }

    /// In 1/s.
    pub fn angular_drag(&self) -> f32 {
        self.body.angular_drag
    }

    /// What gravity is multiplied by.
    pub fn gravity_scale(&self) -> f32 {
        self.body.gravity_scale
    }

    /// Whether it may sleep.
    pub fn can_sleep(&self) -> bool {
        self.body.can_sleep
    }

    /// Whether it is solid only from its own +y.
    pub fn one_way(&self) -> bool {
        self.body.one_way
    }

    /// In its own axes, in m/s.
    pub fn surface_velocity(&self) -> Vec3 {
        self.body.surface_velocity
    }

    /// The seconds that it has left, if it has a lifetime.
    pub fn lifetime(&self) -> Option<f64> {
        self.lifetime
    }

    /// In sRGB, if it was given one.
    pub fn color(&self) -> Option<[f32; 3]> {
        self.body.color
    }

    /// The number of its model.
    pub fn model(&self) -> u32 {
        self.body.model.unwrap_or(0)
    }

    /// Your own number.
    pub fn user_data(&self) -> u64 {
        self.body.user_data
    }

    /// Whether it has a lock.
    pub fn is_locked(&self, lock: Lock) -> bool {
        self.body.locks >> lock as u32 & 1 == 1
    }
}
