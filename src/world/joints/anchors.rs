//! Bonds the pieces of an anchored fracture to the statics that they lie on.

use std::sync::Arc;

use glam::{DVec3, Mat3, Quat, Vec3};

use super::joint_table::JointTable;
use crate::{BodyId, Result, Scenery, backend::Engine, bake, layout::*, scene::fracture::resting_on};

/// How many of a body's pieces its overhang is judged by.
const SAMPLED: usize = 256;

/// A piece that has just been added.
#[derive(Clone)]
pub struct Anchoring {
    pub id: BodyId,
    /// From the world's origin.
    pub centre: DVec3,
    pub rotation: Quat,
    pub outer: f32,
    /// In Pa.
    pub strength: f32,
    /// The first piece of the body that it was cut from; and that body's height and its pieces' width, in m.
    pub whole: (BodyId, [f32; 2]),
}

impl JointTable {
    /// Each piece gets a bond to each static that it lies on. Returns each body's overhang, height and pieces' width.
    pub fn anchor_pieces(&mut self, scenery: Scenery, engine: &mut Engine) -> Result<Vec<[f32; 3]>> {
        let (pieces, up) = (std::mem::take(&mut self.to_anchor), scenery.context.settings.gravity.normalize_or_zero());
        let measured = |pieces: &[Anchoring]| {
            let (held, [height, width]) = (self.anchor(pieces, scenery, engine)?, pieces[0].whole.1);
            let level = |arm: DVec3| arm.as_vec3().reject_from_normalized(up).length();
            let reach = |piece: &Anchoring| held.iter().map(|&at| level(piece.centre - at)).reduce(f32::min);
            let sample = pieces.iter().step_by(pieces.len().div_ceil(SAMPLED));
            Ok([sample.filter_map(reach).fold(0.0, f32::max) + width, height, width])
        };
        pieces.chunk_by(|a, b| a.whole.0 == b.whole.0).map(measured).collect()
    }

    /// Returns the centres of those that get a bond.
    fn anchor(&mut self, pieces: &[Anchoring], scenery: Scenery, engine: &mut Engine) -> Result<Vec<DVec3>> {
        let mut held = Vec::new();
        for &Anchoring { id, centre, rotation, outer, strength, .. } in pieces {
            let ((slot, piece), half) = (scenery.bodies.registry.body(id)?, Vec3::splat(1.1 * outer));
            let to_own = Mat3::from_quat(rotation).transpose();
            for solid in scenery.solids(centre, half, 0.0).filter(|solid| solid.body.is(FIXED)) {
                let faces = solid.pieces(scenery.geometry, centre, half).map(|mut other| {
                    (other.position, other.map) = (to_own * other.position, to_own * other.map);
                    other
                });
                let Some(face) = resting_on(&piece.shape, faces) else { continue };
                self.reserve(1, engine)?;
                let bond =
                    bake::joints::bond(&face, (centre, rotation), strength, [piece.kilograms(), piece.shape.volume()]);
                self.add_record(Joint { a: slot, b: solid.slot, ..bond }, Arc::clone(&piece.name), [outer, HUGE]);
                held.push(centre);
            }
        }
        Ok(held)
    }
}
