//! Adding the loose pieces of a live body, whose pose only the backend knows.

use std::sync::Arc;

use glam::{DVec3, UVec3, Vec3};

use super::Spawner;
use crate::{Body, BodyId, Grid, Result, Shape, bake, layout::BodySpawn};

impl Spawner<'_> {
    /// The pieces move as the body does, and apart at this root-mean-square `speed`. Each goes straight out from the centre,
    /// the faster the farther out it lies, which adds no momentum and no angular momentum. The body must have been sent.
    pub fn add_shards(&mut self, (slot, whole): (u32, &Body), shapes: &[Shape], speed: f32) -> Result<Vec<BodyId>> {
        self.make_room(shapes.len() as u64)?;
        let volume: f32 = shapes.iter().map(Shape::volume).sum();
        let share = |shape: &Shape| shape.volume() / volume;
        let centre: DVec3 = shapes.iter().map(|shape| shape.centre() * f64::from(share(shape))).sum();
        let arm = |shape: &Shape| (shape.centre() - centre).as_vec3();
        let spread = shapes.iter().map(|shape| arm(shape).length_squared() * share(shape)).sum::<f32>().sqrt();
        let per_metre = if shapes.len() > 1 { speed / spread } else { 0.0 };
        let mut ids = Vec::new();
        for (index, shape) in shapes.iter().enumerate() {
            let piece = Body {
                shape: shape.clone(),
                grid: Grid::new(UVec3::ONE, DVec3::ZERO),
                mass: Some(whole.kilograms() * share(shape)),
                force: whole.force * share(shape),
                torque: Vec3::ZERO,
                model: whole.model_of_piece(index),
                guidance: Default::default(),
                drive: None,
                inertia: None,
                lifetime: None,
                shatter: None,
                ..whole.clone()
            };
            let (tile, offset) = bake::split(arm(shape).as_dvec3());
            let spawn =
                BodySpawn { tile, offset, linear: arm(shape) * per_metre, parent: slot + 1, ..BodySpawn::default() };
            ids.push(self.add_spawns(&Arc::new(piece), 1, [spawn].into_iter())?.0);
        }
        Ok(ids)
    }
}
