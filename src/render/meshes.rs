//! What things share a draw call, and the triangles of each level of detail.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::{
    facets,
    geometry::{Geometry, WAVE_CELLS},
    style::Style,
    targets::upload,
};
use crate::{
    Gpu, Result, Shape,
    scene::{Form, Motion},
    world::Occupant,
};

/// Of round shapes, from the finest: the rings from equator to pole, and the least radius in pixels that gets them.
pub const LEVELS: [(u32, f32); 3] = [(10, 30.0), (4, 6.0), (2, 0.0)];

/// What decides the pipelines that draw a thing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    Solid,
    Hull,
    Ball,
    TwoSided,
    Plane,
    Water,
    Zone,
}

impl Look {
    /// `None` for a zone that is everywhere, and for a height field, which is drawn apart.
    pub fn of(occupant: &Occupant) -> Option<(Self, &Shape)> {
        match occupant {
            Occupant::Body(body) => {
                let look = match body.shape.0 {
                    Form::Plane => Self::Plane,
                    Form::Heightfield(_) => return None,
                    Form::Mesh(_) => Self::TwoSided,
                    Form::Hull(_) => Self::Hull,
                    // An impostor vanishes when the eye is near its surface, as it may be on a large static.
                    Form::Sphere { .. } if body.motion == Motion::Dynamic => Self::Ball,
                    _ => Self::Solid,
                };
                Some((look, &body.shape))
            }
            Occupant::Zone(zone) => {
                let look = if zone.water.is_some() || zone.lift.is_some() { Self::Water } else { Self::Zone };
                Some((look, zone.shape.as_ref()?))
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MeshKey {
    Round,
    Cylinder,
    Cube { cells: u32 },
    Square,
    Own { address: usize },
    Bare { corners: u32 },
}

pub enum Mesh {
    /// The shader makes this many corners from their numbers.
    Bare(u32),
    Indexed {
        vertices: wgpu::Buffer,
        indices: wgpu::Buffer,
    },
}

impl MeshKey {
    pub fn of(look: Look, shape: &Shape, occupant: &Occupant, style: &Style) -> Self {
        match (&shape.0, occupant) {
            _ if look == Look::Ball => Self::Bare { corners: 6 },
            (Form::Box { .. }, Occupant::Zone(zone)) if zone.water.iter().any(|water| water.waves.is_some()) => {
                Self::Cube { cells: WAVE_CELLS }
            }
            (Form::Box { .. }, _) => Self::Cube { cells: 1 },
            (Form::Plane, _) => Self::Square,
            (Form::Mesh(mesh), _) => Self::Own { address: Arc::as_ptr(mesh).addr() },
            (Form::Compound(compound), _) => Self::Own { address: Arc::as_ptr(compound).addr() },
            (Form::Hull(_), _) => Self::Bare { corners: facets::class(style.corners[1] - style.corners[0]) },
            (Form::Cylinder { .. }, _) => Self::Cylinder,
            _ => Self::Round,
        }
    }

    /// One for each of `LEVELS` if it is round, and else just one.
    pub fn meshes(self, gpu: &Gpu, shape: &Shape) -> Result<Vec<Mesh>> {
        let geometries = match (self, &shape.0) {
            (Self::Bare { corners }, _) => return Ok(vec![Mesh::Bare(corners)]),
            (Self::Round, _) => LEVELS.map(|(rings, _)| Geometry::round(rings)).into(),
            // A rim shows its corners more than a ball does.
            (Self::Cylinder, _) => LEVELS.map(|(rings, _)| Geometry::cylinder(rings + 2)).into(),
            (Self::Cube { cells }, _) => vec![Geometry::cube(cells)],
            (_, Form::Mesh(mesh)) => vec![Geometry::faceted(mesh.triangles.iter().copied())],
            (_, Form::Compound(compound)) => vec![Geometry::compound(compound)],
            _ => vec![Geometry::square()],
        };
        let uploaded = |geometry: Geometry| {
            Ok(Mesh::Indexed {
                vertices: upload(gpu, "vertices", &geometry.vertices, BufferUsages::VERTEX)?,
                indices: upload(gpu, "indices", &geometry.indices, BufferUsages::INDEX)?,
            })
        };
        geometries.into_iter().map(uploaded).collect()
    }
}

impl Mesh {
    pub fn corners(&self) -> u32 {
        match self {
            Self::Bare(corners) => *corners,
            Self::Indexed { indices, .. } => (indices.size() / 4) as u32,
        }
    }

    /// Returns whether it is indexed.
    pub fn bind(&self, pass: &mut wgpu::RenderPass) -> bool {
        let Self::Indexed { vertices, indices } = self else { return false };
        pass.set_vertex_buffer(1, vertices.slice(..));
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        true
    }
}
