//! Hulls, meshes and compounds in the geometry buffer. Each is baked once, however many bodies use it, and its rows
//! are used again once nothing holds it. No result depends on where a shape lies.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Weak},
};

use glam::Vec3;

use super::{Baker, Section, compound, holes::Holes, polytope, push_tree};
use crate::{
    Result,
    geometry::tree::Leaf,
    layout::{Body, CUBE_ROW, Geometry, Node, Point},
    memory,
    scene::{Compound, Form, Shape, hull::Hull, mesh::Mesh},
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
}

impl Source {
    /// With the address of the shape's data; `None` for a shape that takes no rows.
    fn of(shape: &Shape) -> Option<(usize, Self)> {
        match &shape.0 {
            Form::Hull(hull) => Some((Arc::as_ptr(hull).addr(), Self::Hull(Arc::downgrade(hull)))),
            Form::Mesh(mesh) => Some((Arc::as_ptr(mesh).addr(), Self::Mesh(Arc::downgrade(mesh)))),
            Form::Compound(parts) => Some((Arc::as_ptr(parts).addr(), Self::Compound(Arc::downgrade(parts)))),
            _ => None,
        }
    }

    fn shape(&self) -> Option<Shape> {
        match self {
            Self::Hull(hull) => hull.upgrade().map(Form::Hull),
            Self::Mesh(mesh) => mesh.upgrade().map(Form::Mesh),
            Self::Compound(compound) => compound.upgrade().map(Form::Compound),
        }
        .map(Shape)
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
    holes: Holes,
    /// Rows that may be baked before the next search for shapes that are gone, which spreads its cost.
    until_sweep: u32,
}

impl Shapes {
    fn sweep(&mut self) {
        let gone = self.baked.extract_if(|_, baked| baked.source.shape().is_none());
        gone.for_each(|(_, baked)| self.holes.add(baked.rows));
        let in_use: u32 = self.baked.values().map(|baked| baked.rows.len() as u32).sum();
        self.until_sweep = LEAST_BETWEEN_SWEEPS.max(in_use / 4);
    }
}

impl Baker {
    /// Checks that there is memory to bake the meshes among some shapes, each once.
    pub fn check_room<'a>(&self, shapes: impl Iterator<Item = &'a Shape>) -> Result<()> {
        let meshes = shapes.filter_map(|shape| match &shape.0 {
            Form::Mesh(mesh) => Some((Arc::as_ptr(mesh).addr(), mesh.triangles.len() as u64)),
            _ => None,
        });
        let new: HashMap<_, _> = meshes.filter(|(address, _)| !self.shapes.baked.contains_key(address)).collect();
        memory::ensure("the world's meshes", new.values().sum::<u64>() * TRIANGLE_BYTES as u64)
    }

    /// The row of a hull's polytope or a mesh's tree.
    pub(super) fn shape_row(&mut self, shape: &Shape) -> u32 {
        self.bake(shape, true)
    }

    fn bake(&mut self, shape: &Shape, may_fill_hole: bool) -> u32 {
        let Some((address, source)) = Source::of(shape) else { return CUBE_ROW };
        if let Some(baked) = self.shapes.baked.get(&address) {
            return baked.root;
        }
        if self.shapes.until_sweep == 0 {
            self.shapes.sweep();
        }
        let parts = if let Form::Compound(compound) = &shape.0 { self.parts(compound) } else { Vec::new() };
        let geometry = self.reopen(Section::FixedTree);
        let (mut start, mut root) = (geometry.end(), push(geometry, shape, &parts));
        let length = geometry.end() - start;

        // A compound comes after its parts, which is the order that a snapshot bakes them in.
        let least = parts.iter().map(|part| part.row).max().unwrap_or(0);
        if let Some(hole) = may_fill_hole.then(|| self.shapes.holes.take(length, least)).flatten() {
            let geometry = self.reopen(Section::FixedTree);
            geometry.cursor = Some(hole);
            (start, root) = (hole, push(geometry, shape, &parts));
            geometry.cursor = None;
            self.patches.push(hole..hole + length);
        }
        self.starts = [self.geometry.end(); 8];
        self.shapes.until_sweep = self.shapes.until_sweep.saturating_sub(length);
        self.shapes.baked.insert(address, Baked { source, rows: start..start + length, root });
        root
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
        let geometry = self.reopen(Section::FixedTree);
        let skipped = geometry.end()..start.max(geometry.end());
        geometry.rows.resize(skipped.end as usize, Default::default());
        self.starts = [skipped.end; 8];
        self.shapes.holes.add(skipped);
        self.bake(shape, false);
    }
}

fn push(geometry: &mut Geometry, shape: &Shape, parts: &[Body]) -> u32 {
    match &shape.0 {
        Form::Hull(hull) => polytope::push(geometry, &hull.corners, &hull.faces),
        Form::Mesh(mesh) => push_mesh(geometry, &mesh.triangles),
        Form::Compound(compound) => compound::push(geometry, compound, parts),
        _ => CUBE_ROW,
    }
}

fn push_mesh(geometry: &mut Geometry, triangles: &[[Vec3; 3]]) -> u32 {
    let leaf = |&[a, b, c]: &[Vec3; 3]| Leaf {
        low: a.min(b).min(c),
        high: a.max(b).max(c),
        item: geometry.push(&[a, b, c].map(Point::from)),
    };
    let leaves = triangles.iter().map(leaf).collect();
    push_tree(geometry, leaves)
}
