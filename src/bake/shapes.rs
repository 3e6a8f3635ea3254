//! Hulls, meshes, compounds and height fields in the geometry buffer. Each is baked once, however many bodies use it, and its rows
//! are used again once nothing holds it. No result depends on where a shape lies.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Weak},
};

use super::{Baker, compound, polytope, terrain};
use crate::{
    Result,
    geometry::tree::Leaf,
    layout::{Body, CUBE_ROW, Geometry, NODE_ROWS, NONE, Node, Point},
    memory,
    scene::{Compound, Form, Heightfield, Shape, hull::Hull, mesh::Mesh, terrain::Line},
};

/// Rows that are baked before the first search for shapes that are gone.
const LEAST_BETWEEN_SWEEPS: u32 = 1 << 12;

/// Bytes to bake a triangle: its corners and two nodes, in a buffer that grows by doubling, and those nodes and its
/// leaf while the tree is built.
const TRIANGLE_BYTES: usize = size_of::<([([Point; 3], [Node; 2]); 2], [Node; 2], Leaf)>();

/// It keeps any other shape from coming to have the same address.
enum Source {
    Hull(Weak<Hull>),
    Mesh(Weak<Mesh>),
    Compound(Weak<Compound>),
    /// Its lineage, and the version that the rows now hold with its lines.
    Heightfield(Weak<()>, Weak<Heightfield>, Vec<Arc<Line>>),
}

impl Source {
    /// With the address of the shape's data; `None` for a shape that takes no rows.
    fn of(shape: &Shape) -> Option<(usize, Self)> {
        match &shape.0 {
            Form::Hull(hull) => Some((Arc::as_ptr(hull).addr(), Self::Hull(Arc::downgrade(hull)))),
            Form::Mesh(mesh) => Some((Arc::as_ptr(mesh).addr(), Self::Mesh(Arc::downgrade(mesh)))),
            Form::Compound(parts) => Some((Arc::as_ptr(parts).addr(), Self::Compound(Arc::downgrade(parts)))),
            Form::Heightfield(field) => {
                let source =
                    Self::Heightfield(Arc::downgrade(&field.lineage), Arc::downgrade(field), field.lines.clone());
                Some((Arc::as_ptr(&field.lineage).addr(), source))
            }
            _ => None,
        }
    }

    fn shape(&self) -> Option<Shape> {
        match self {
            Self::Hull(hull) => hull.upgrade().map(Form::Hull),
            Self::Mesh(mesh) => mesh.upgrade().map(Form::Mesh),
            Self::Compound(compound) => compound.upgrade().map(Form::Compound),
            Self::Heightfield(_, field, _) => field.upgrade().map(Form::Heightfield),
        }
        .map(Shape)
    }

    /// A checkpoint may hold an earlier version of a height field.
    fn is_gone(&self) -> bool {
        if let Self::Heightfield(lineage, ..) = self { lineage.strong_count() == 0 } else { self.shape().is_none() }
    }
}

struct Baked {
    source: Source,
    rows: Range<u32>,
    /// Of its polytope or its tree.
    root: u32,
}

#[derive(Default)]
pub struct Shapes {
    /// By address.
    baked: HashMap<usize, Baked>,
    /// Rows that may be baked before the next search for shapes that are gone, which spreads its cost.
    until_sweep: u32,
}

impl Baker {
    fn sweep(&mut self) {
        let gone: Vec<_> = self.shapes.baked.extract_if(|_, baked| baked.source.is_gone()).collect();
        gone.into_iter().for_each(|(_, baked)| self.release(baked.rows));
        let in_use: u32 = self.shapes.baked.values().map(|baked| baked.rows.len() as u32).sum();
        self.shapes.until_sweep = LEAST_BETWEEN_SWEEPS.max(in_use / 4).min(64 * self.shapes.baked.len() as u32);
    }

    /// Checks that there is memory to bake the meshes among some shapes, each once.
    pub fn check_room<'a>(&self, shapes: impl Iterator<Item = &'a Shape>) -> Result<()> {
        let meshes = shapes.filter_map(|shape| match &shape.0 {
            Form::Mesh(mesh) => Some((Arc::as_ptr(mesh).addr(), mesh.triangles.len() as u64)),
            _ => None,
        });
        let new: HashMap<_, _> = meshes.filter(|(address, _)| !self.shapes.baked.contains_key(address)).collect();
        memory::ensure("the world's meshes", new.values().sum::<u64>() * TRIANGLE_BYTES as u64)
    }

    /// The row of a hull's polytope, a mesh's tree or a `Terrain`. A height field's rows come to hold this version of it.
    pub fn shape_row(&mut self, shape: &Shape) -> u32 {
        self.bake(shape, 0)
    }

    fn bake(&mut self, shape: &Shape, least: u32) -> u32 {
        let Some((address, source)) = Source::of(shape) else { return CUBE_ROW };
        if let Some(baked) = self.shapes.baked.get_mut(&address) {
            let (root, earlier) = (baked.root, std::mem::replace(&mut baked.source, source));
            if let (Some(field), Source::Heightfield(.., lines)) = (shape.terrain(), earlier) {
                self.rewrite_terrain(root, field, &lines);
            }
            return root;
        }
        if self.shapes.until_sweep == 0 && least == 0 {
            self.sweep();
        }
        let parts = if let Form::Compound(compound) = &shape.0 { self.parts(compound) } else { Vec::new() };
        // A compound comes after its parts, which is the order that a snapshot bakes them in.
        let least = parts.iter().map(|part| part.row).fold(least, u32::max);
        let (rows, root) = match &shape.0 {
            Form::Mesh(mesh) => {
                let count = mesh.triangles.len() as u32;
                self.allot_rows((3 * count + (2 * count - 1) * NODE_ROWS, least), |geometry| push_mesh(geometry, mesh))
            }
            Form::Heightfield(field) => {
                let header = terrain::header(field);
                let length = header.lines + header.pitch * header.count.y;
                self.rows().rows.reserve(length as usize);
                self.allot_rows((length, least), |geometry| terrain::push(geometry, field))
            }
            _ => self.allot(least, |geometry| push(geometry, shape, &parts)),
        };
        self.shapes.until_sweep = self.shapes.until_sweep.saturating_sub(rows.len() as u32);
        self.shapes.baked.insert(address, Baked { source, rows, root });
        root
    }

    fn rewrite_terrain(&mut self, root: u32, field: &Heightfield, earlier: &[Arc<Line>]) {
        let (header, changed) = (terrain::header(field), terrain::changed_lines(field, earlier).collect::<Vec<_>>());
        if !changed.is_empty() {
            self.overwrite(root, &[header]);
        }
        changed
            .into_iter()
            .for_each(|z| self.overwrite(root + header.lines + z * header.pitch, &terrain::line(field, z)));
    }

    /// Each shape that is baked and still held, with its first row, in the order of those.
    pub fn baked(&self) -> Vec<(Shape, u32)> {
        let held = self.shapes.baked.values().filter_map(|baked| Some((baked.source.shape()?, baked.rows.start)));
        let mut shapes: Vec<_> = held.collect();
        shapes.sort_by_key(|&(_, row)| row);
        shapes
    }

    /// Bakes a shape after all the others: from row `start`, if that is not behind them.
    pub fn bake_from(&mut self, shape: &Shape, start: u32) {
        let skipped = self.geometry.end()..start.max(self.geometry.end());
        self.rows().rows.resize(skipped.end as usize, Default::default());
        self.holes.add(skipped.clone());
        self.bake(shape, skipped.end);
    }
}

fn push(geometry: &mut Geometry, shape: &Shape, parts: &[Body]) -> u32 {
    match &shape.0 {
        Form::Hull(hull) => polytope::push(geometry, &hull.corners, &hull.faces),
        Form::Compound(compound) => compound::push(geometry, compound, parts),
        _ => CUBE_ROW,
    }
}

/// Its triangles, and then their tree, whose row is returned.
fn push_mesh(geometry: &mut Geometry, mesh: &Mesh) -> u32 {
    let first = geometry.push_rows(mesh.triangles.as_flattened().iter().map(|corner| corner.extend(0.0)));
    let tree = mesh.tree();
    let row_of = |(index, row): (usize, &[u32; 4])| {
        let item = if index % 2 == 1 && row[3] != NONE { first + 3 * row[3] } else { row[3] };
        bytemuck::cast([row[0], row[1], row[2], item])
    };
    geometry.push_rows(bytemuck::cast_slice(&tree).iter().enumerate().map(row_of))
}
