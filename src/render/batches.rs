//! What to draw: a world's occupants, grouped so that each geometry takes one instanced call.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    sync::Arc,
};

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::{
    facets::{self, Facets},
    geometry::{Geometry, WAVE_CELLS},
    insight::Typical,
    palette::Palette,
    pipelines::{Painter, Pipelines},
    style::Style,
    targets::upload,
};
use crate::{
    Gpu, Result, Shape, World,
    scene::{Form, Motion},
    world::Occupant,
};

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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum GeometryKey {
    Round {
        rings: u32,
    },
    Cylinder {
        rings: u32,
    },
    Cube {
        cells: u32,
    },
    Square,
    Mesh {
        address: usize,
    },
    /// The shader makes the corners from their numbers.
    Bare {
        corners: u32,
    },
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Instance {
    slot: u32,
    style: u32,
}

#[derive(Clone)]
struct Uploaded {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    /// Held so that no other mesh can come to have this one's address.
    _shape: Shape,
}

/// What carries over from one revision of a world to the next.
#[derive(Default)]
struct Kept {
    geometries: HashMap<GeometryKey, Uploaded>,
    facets: Facets,
    palette: Palette,
}

pub struct Batches {
    pub styles: wgpu::Buffer,
    pub facets: wgpu::Buffer,
    pub typical: Typical,
    instances: wgpu::Buffer,
    calls: Vec<(Look, GeometryKey, Range<u32>)>,
    kept: Kept,
}

impl Batches {
    pub fn new(gpu: &Gpu, world: &World, earlier: Option<Self>) -> Result<Self> {
        let Kept { geometries: known, facets, mut palette } = earlier.map(|earlier| earlier.kept).unwrap_or_default();
        let (mut facets, mut styles, mut groups) = (facets.tidied(), Vec::new(), BTreeMap::new());
        let occupants: Vec<_> = world.occupants().collect();
        let runs = || occupants.chunk_by(|(_, a), (_, b)| same_definition(a, b));
        let rings = rings(world.body_count());
        for copies in runs() {
            let occupant = copies[0].1;
            let Some((look, shape, mut style)) = appearance(occupant, world, &mut palette) else { continue };
            // A few large things among many small ones stay smooth.
            let rings = if copies.len() < 50 && styles.len() < 200 { FINEST_RINGS } else { rings };
            let key = match (&shape.0, occupant) {
                _ if look == Look::Ball => GeometryKey::Bare { corners: 6 },
                (Form::Box { .. }, Occupant::Zone(zone)) if zone.water.iter().any(|water| water.waves.is_some()) => {
                    GeometryKey::Cube { cells: WAVE_CELLS }
                }
                (Form::Box { .. }, _) => GeometryKey::Cube { cells: 1 },
                (Form::Plane, _) => GeometryKey::Square,
                (Form::Mesh(mesh), _) => GeometryKey::Mesh { address: Arc::as_ptr(mesh).addr() },
                (Form::Compound(compound), _) => GeometryKey::Mesh { address: Arc::as_ptr(compound).addr() },
                (Form::Hull(hull), _) => {
                    let corners = facets.place(hull);
                    style.corners = [corners.start, corners.end];
                    GeometryKey::Bare { corners: facets::class(corners.end - corners.start) }
                }
                // A rim shows its corners more than a ball does.
                (Form::Cylinder { .. }, _) => GeometryKey::Cylinder { rings: rings + 2 },
                _ => GeometryKey::Round { rings },
            };
            let (_, members) = groups.entry((look, key)).or_insert((shape, Vec::new()));
            members.extend(copies.iter().map(|&(slot, _)| Instance { slot, style: styles.len() as u32 }));
            styles.push(style);
        }

        let (mut instances, mut calls, mut geometries) = (Vec::new(), Vec::new(), HashMap::new());
        for ((look, key), (shape, members)) in groups {
            if !matches!(key, GeometryKey::Bare { .. }) {
                let known = known.get(&key).or(geometries.get(&key)).cloned();
                geometries.insert(key, known.map_or_else(|| upload_geometry(gpu, key, shape), Ok)?);
            }
            calls.push((look, key, instances.len() as u32..(instances.len() + members.len()) as u32));
            instances.extend(members);
        }
        Ok(Self {
            styles: upload(gpu, "styles", &styles, BufferUsages::STORAGE)?,
            facets: facets.buffer(gpu)?,
            typical: typical(world, runs()),
            instances: upload(gpu, "instances", &instances, BufferUsages::VERTEX)?,
            calls,
            kept: Kept { geometries, facets, palette },
        })
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, look: Look, pipelines: &mut Pipelines, painter: Painter) {
        pass.set_vertex_buffer(0, self.instances.slice(..));
        for (_, key, instances) in self.calls.iter().filter(|(own, ..)| *own == look) {
            pass.set_pipeline(pipelines.get(painter));
            if let GeometryKey::Bare { corners } = *key {
                pass.draw(0..corners, instances.clone());
            } else {
                let Uploaded { vertices, indices, .. } = &self.kept.geometries[key];
                pass.set_vertex_buffer(1, vertices.slice(..));
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..(indices.size() / 4) as u32, 0, instances.clone());
            }
        }
    }
}

/// Particles count only where there are no dynamic bodies.
fn typical<'a>(world: &'a World, runs: impl Iterator<Item = &'a [(u32, &'a Occupant)]>) -> Typical {
    let dynamic = runs.filter_map(|copies| match copies[0].1 {
        Occupant::Body(body) if body.motion == Motion::Dynamic => Some((&**body, copies.len())),
        _ => None,
    });
    let mut kinds: Vec<_> = dynamic.collect();
    if kinds.is_empty() {
        kinds.extend(world.particle_kinds().map(|body| (body, 1)));
    }
    Typical::of(kinds.into_iter().map(|(body, copies)| (body.shape.volume(), body.kilograms(), copies)))
}

fn same_definition(a: &Occupant, b: &Occupant) -> bool {
    matches!((a, b), (Occupant::Body(a), Occupant::Body(b)) if Arc::ptr_eq(a, b))
}

/// `None` for a zone that is everywhere, and for a height field, which is drawn apart.
fn appearance<'a>(occupant: &'a Occupant, world: &World, palette: &mut Palette) -> Option<(Look, &'a Shape, Style)> {
    match occupant {
        Occupant::Body(body) => {
            let look = match body.shape.0 {
                Form::Plane => Look::Plane,
                Form::Heightfield(_) => return None,
                Form::Mesh(_) => Look::TwoSided,
                Form::Hull(_) => Look::Hull,
                // An impostor vanishes when the eye is near its surface, as it may be on a large static.
                Form::Sphere { .. } if body.motion == Motion::Dynamic => Look::Ball,
                _ => Look::Solid,
            };
            Some((look, &body.shape, Style::body(body, palette)))
        }
        Occupant::Zone(zone) => {
            let shape = zone.shape.as_ref()?;
            let look = if zone.water.is_some() || zone.lift.is_some() { Look::Water } else { Look::Zone };
            Some((look, shape, Style::zone(zone, shape, world.settings().gravity)))
        }
    }
}

const FINEST_RINGS: u32 = 10;

/// For round shapes. The more bodies there are, the smaller each is on the screen.
fn rings(bodies: usize) -> u32 {
    match bodies {
        ..200 => FINEST_RINGS,
        200..2_000 => 5,
        2_000..100_000 => 3,
        _ => 2,
    }
}

fn upload_geometry(gpu: &Gpu, key: GeometryKey, shape: &Shape) -> Result<Uploaded> {
    let geometry = match (key, &shape.0) {
        (GeometryKey::Round { rings }, _) => Geometry::round(rings),
        (GeometryKey::Cylinder { rings }, _) => Geometry::cylinder(rings),
        (GeometryKey::Cube { cells }, _) => Geometry::cube(cells),
        (_, Form::Mesh(mesh)) => Geometry::faceted(mesh.triangles.iter().copied()),
        (_, Form::Compound(compound)) => Geometry::compound(compound),
        _ => Geometry::square(),
    };
    Ok(Uploaded {
        vertices: upload(gpu, "vertices", &geometry.vertices, BufferUsages::VERTEX)?,
        indices: upload(gpu, "indices", &geometry.indices, BufferUsages::INDEX)?,
        _shape: shape.clone(),
    })
}
