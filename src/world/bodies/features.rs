//! Which of the engine's optional features a world's bodies and zones use.

use super::{Bodies, registry::Occupant};
use crate::{Shape, layout::*, scene::Form};

/// How many living things use each of `FEATURES`.
#[derive(Clone, Default)]
pub struct FeatureCounts([usize; FEATURES.len()]);

impl FeatureCounts {
    pub fn in_use(&self) -> u32 {
        FEATURES.iter().zip(self.0).filter(|&(_, count)| count > 0).map(|((_, bit), _)| bit).sum()
    }

    /// The counts of those that an occupant uses.
    pub fn of(&mut self, occupant: &Occupant) -> impl Iterator<Item = &mut usize> {
        let used = match occupant {
            Occupant::Body(body) => {
                let materials =
                    body.shape.terrain().into_iter().flat_map(|field| &field.materials).chain([&body.material]);
                let surfaces = materials.fold(0, |all, own| all | of_surface(own.restitution, own.rolling_friction));
                let extras = if body.extras() == Extras::PLAIN { 0 } else { HAS_EXTRAS };
                let conveys = if body.surface_velocity == glam::Vec3::ZERO { 0 } else { HAS_CONVEYORS };
                of_shape(&body.shape) | surfaces | extras | conveys
            }
            Occupant::Zone(zone) => {
                let unsteady = if zone.is_unsteady() { HAS_UNSTEADY_ZONES } else { 0 };
                let counting = if zone.notices_particles() || zone.notices_people() { HAS_PARTICLE_ZONES } else { 0 };
                HAS_ZONES | zone.shape.as_ref().map_or(0, of_shape) | unsteady | counting
            }
        };
        self.0.iter_mut().zip(FEATURES).filter(move |(_, (_, bit))| used & bit != 0).map(|(count, _)| count)
    }
}

impl Bodies {
    /// Those of its bodies and zones, and of its pairs of materials.
    pub fn features(&self) -> u32 {
        self.material_pairs.iter().fold(self.registry.features.in_use(), |all, pair| {
            let surface = of_surface(pair.restitution.unwrap_or(0.0), pair.rolling_friction.unwrap_or(0.0));
            all | surface | HAS_MATERIAL_PAIRS | HAS_EXTRAS
        })
    }
}

fn of_surface(restitution: f32, rolling_friction: f32) -> u32 {
    (if restitution > 0.0 { HAS_RESTITUTION } else { 0 })
        | if rolling_friction > 0.0 { HAS_ROLLING_FRICTION } else { 0 }
}

fn of_shape(shape: &Shape) -> u32 {
    match &shape.0 {
        Form::Cylinder { .. } => HAS_CYLINDERS,
        Form::Hull(_) | Form::Mesh(_) => HAS_HULLS,
        Form::Heightfield(_) => HAS_HULLS | HAS_TERRAIN,
        Form::Compound(compound) => {
            compound.parts.iter().fold(HAS_HULLS | HAS_ROUND_SHAPES, |all, part| all | of_shape(&part.shape))
        }
        _ if shape.primitive().is_some_and(|primitive| primitive.is_round()) => HAS_ROUND_SHAPES,
        _ => 0,
    }
}
