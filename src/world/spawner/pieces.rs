//! Adding a body that comes in pieces.

use std::sync::Arc;

use glam::{DVec3, UVec3};

use super::Spawner;
use crate::{
    Body, BodyId, Grid, Result,
    bake::{self, body::Spread},
    layout::HUGE,
    portable::{Rotate, Unit},
    scene::{
        Form,
        fracture::{Cut, Pieces},
        mesh,
        random::Random,
    },
    world::joints::Anchoring,
};

impl Spawner<'_> {
    /// Cuts a definition up, if it comes in pieces, and checks them. It is the `index`th of those being added.
    pub(super) fn cut(&self, whole: &Body, index: u64) -> Result<Option<Arc<Cut>>> {
        let seed = Random::new(self.context.settings.seed, self.context.definitions + index).bits();
        let cut = whole.pieces.as_ref().map(|pieces| pieces.make(&whole.shape, seed)).transpose()?;
        let least = cut.iter().flat_map(|cut| &cut.pieces).map(|piece| piece.volume()).reduce(f32::min);
        let mass = least.map_or(1.0, |volume| volume * density(whole, cut.as_deref()));
        whole
            .check()
            .within("fracture.pieces", mass, crate::scene::limits::MASS)
            .map_err(|_| whole.check().fault("fracture.pieces", "makes pieces too light to simulate"))?;
        Ok(cut)
    }

    /// Adds the pieces of each copy and their bonds, for all of which there is room.
    pub(super) fn add_pieces(&mut self, whole: &Body, cut: &Cut) -> Result<Vec<BodyId>> {
        let (random, density) =
            (Random::new(self.context.settings.seed, self.context.definitions), density(whole, Some(cut)));
        let volume: f32 = cut.pieces.iter().map(|piece| piece.volume()).sum();
        let centre = cut.pieces.iter().map(|piece| piece.centre() * f64::from(piece.volume() / volume)).sum::<DVec3>();
        let (across, mut height) = (libm::cbrtf(volume / cut.pieces.len() as f32), HUGE);
        if !cut.faces.is_empty() {
            let corners = cut.pieces.iter().flat_map(|piece| match &piece.0 {
                Form::Hull(hull) => hull.corners.iter().map(|corner| corner.as_dvec3() + hull.centre).collect(),
                _ => Vec::new(),
            });
            let (low, high) = mesh::extent(corners);
            let (size, up) = ((high - low).as_vec3(), self.context.settings.gravity.normalize_or_zero());
            height = whole
                .rotation
                .map_or(size.max_element(), |rotation| (rotation.unit().inverse().rotate(up)).abs().dot(size));
            self.context.scale.add_bonded(height, size.min_element(), across);
        }
        let mut ids = Vec::new();
        for spawn in bake::body::spawns(whole, Spread::of(whole), self.context.origin, random).collect::<Vec<_>>() {
            let turned = spawn.rotation.as_dquat().normalize();
            let place = spawn.tile.as_dvec3() + spawn.offset.as_dvec3() - turned * whole.shape.centre();
            let mut added = Vec::new();
            for (index, shape) in cut.pieces.iter().enumerate() {
                let (share, arm) = (shape.volume() / volume, (turned * (shape.centre() - centre)).as_vec3());
                let piece = Body {
                    shape: shape.clone(),
                    name: if let Some(Pieces::Given(named, _)) = &whole.pieces { &named[index].0 } else { &whole.name }
                        .clone(),
                    whole: Some(whole.name.clone()),
                    pieces: None,
                    model: whole.model_of_piece(index),
                    position: self.context.origin + place,
                    rotation: Some(spawn.rotation),
                    grid: Grid::new(UVec3::ONE, DVec3::ZERO),
                    velocity: spawn.linear + spawn.angular.cross(arm),
                    velocity_jitter: 0.0,
                    mass: Some(shape.volume() * density),
                    force: whole.force * share,
                    torque: whole.torque * share,
                    ..whole.clone()
                };
                let (first, outer) = self.add_at(
                    &Arc::new(piece),
                    Spread { position: self.context.origin + place, count: 1, jitter: glam::Vec3::ZERO },
                )?;
                added.push((self.bodies.registry.body(first)?.0, outer));
                ids.push(first);
                if let Some(pieces) = whole.pieces.as_ref().filter(|pieces| pieces.is_anchored()) {
                    let (centre, strength) = (place + turned * shape.centre(), pieces.strength().unwrap_or_default());
                    self.joints.to_anchor.push(Anchoring {
                        id: first,
                        centre,
                        rotation: spawn.rotation,
                        outer,
                        strength,
                        whole: (ids[ids.len() - 1 - index], [height, across]),
                    });
                }
            }
            for face in &cut.faces {
                let [(a, rank_a), (b, rank_b)] = [face.a, face.b].map(|index| added[index as usize]);
                let mean = (cut.pieces[face.a as usize].volume() + cut.pieces[face.b as usize].volume()) / 2.0;
                let strength = whole.pieces.as_ref().and_then(Pieces::strength).unwrap_or_default();
                let bond = bake::joints::bond(face, (place, spawn.rotation), strength, [mean * density, mean]);
                self.joints.add_record(crate::layout::Joint { a, b, ..bond }, whole.name.clone(), [rank_a, rank_b]);
            }
        }
        Ok(ids)
    }
}

/// With a `mass`, whatever makes the pieces add up to it.
fn density(whole: &Body, cut: Option<&Cut>) -> f32 {
    let volume = || cut.iter().flat_map(|cut| &cut.pieces).map(|piece| f64::from(piece.volume())).sum::<f64>() as f32;
    whole.mass.map_or(whole.material.density, |mass| mass / volume())
}
