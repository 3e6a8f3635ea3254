//! A piece's faces, edges and reach, eight at a time. Spare lanes repeat the last face or edge.

use glam::Mat3;

use super::Piece;
use crate::{geometry::lanes::*, layout::*};

/// Edges as they are stored, not yet in place.
#[derive(Clone, Copy)]
pub struct Edges<S: Simd> {
    pub tail: Vectors<S>,
    /// From tail to head.
    pub along: Vectors<S>,
    /// The areas of the face that has it as a side, and of the face that has it backward.
    pub left: Vectors<S>,
    pub right: Vectors<S>,
}

impl Piece<'_> {
    /// Takes a stored face's area to the world's axes.
    #[inline(always)]
    pub fn cofactors(&self) -> Mat3 {
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = self.map;
        Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
    }

    /// As `reach`.
    #[inline(always)]
    pub fn reaches<S: Simd>(&self, simd: S, directions: Vectors<S>) -> Reals<S> {
        let local = directions.mapped(self.map.transpose());
        let core = match self.kind {
            ..=BOX => local.x.abs() + local.y.abs() + local.z.abs(),
            CYLINDER => (local.x * local.x + local.z * local.z).sqrt() + local.y.abs(),
            _ => {
                let mut most = Reals::splat(simd, -HUGE);
                for corner in self.corners() {
                    most = most.at_least(local.dot(Vectors::splat(simd, corner.at)));
                }
                most
            }
        };
        core + directions.dot(Vectors::splat(simd, self.position)) + self.radius
    }

    /// The unit normals of the faces from `first` on, in place.
    #[inline(always)]
    pub fn normals<S: Simd>(&self, simd: S, first: usize) -> Vectors<S> {
        self.stored_areas(simd, first).mapped(self.cofactors()).normalized()
    }

    #[inline(always)]
    pub fn stored_areas<S: Simd>(&self, simd: S, first: usize) -> Vectors<S> {
        let faces = self.faces();
        Vectors::split(read_columns(simd, &each_lane!(lane => &faces[(first + lane).min(faces.len() - 1)]), 0)).0
    }

    /// A corner of each of the same faces, in place.
    #[inline(always)]
    pub fn face_corners<S: Simd>(&self, simd: S, first: usize) -> Vectors<S> {
        self.stored_face_corners(simd, first).mapped(self.map) + Vectors::splat(simd, self.position)
    }

    #[inline(always)]
    pub fn stored_face_corners<S: Simd>(&self, simd: S, first: usize) -> Vectors<S> {
        let (faces, corners) = (self.faces(), self.corners());
        let corners = each_lane!(lane => &corners[faces[(first + lane).min(faces.len() - 1)].outline as usize >> 24]);
        Vectors::split(read_columns(simd, &corners, 0)).0
    }

    /// The edges from `first` on.
    #[inline(always)]
    pub fn wide_edges<S: Simd>(&self, simd: S, first: usize) -> Edges<S> {
        let (faces, corners, edges) = (self.faces(), self.corners(), self.packed_edges());
        let edges = each_lane!(lane => edges[(first + lane).min(edges.len() - 1)]);
        macro_rules! read {
            ($list:ident, $byte:literal) => {
                Vectors::split(read_columns(simd, &each_lane!(lane => &$list[usize::from(edges[lane][$byte])]), 0)).0
            };
        }
        let tail = read!(corners, 0);
        Edges { tail, along: read!(corners, 1) - tail, left: read!(faces, 2), right: read!(faces, 3) }
    }
}

/// The highest of the scores so far, if it beats the one that it started with. Ties go to the earlier.
pub struct Best {
    pub score: f32,
}

impl Best {
    /// The lane that is now the best, if one is.
    #[inline(always)]
    pub fn improve<S: Simd>(&mut self, scores: Reals<S>) -> Option<usize> {
        let is_better = scores.simd_gt(self.score);
        if !is_better.any_true() {
            return None;
        }
        self.score = is_better.select(scores, Reals::splat(scores.simd, self.score)).reduce_max();
        set_lanes(scores.simd_eq(self.score)).next()
    }
}
