//! glTF 2, as text or as GLB.

mod animation;
mod data;
mod document;
mod skin;

use std::{
    cell::LazyCell,
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};

use data::{Data, Elements};
use document::{Document, Node, item, transform};
use glam::{DMat4, DQuat, DVec3};
use gltf::json::{
    self,
    mesh::{Mode, Semantic},
    validation::Checked::Valid,
};
use skin::Influences;

use super::{Parsed, Read};
use crate::scene::{limits, model::Model, text};

/// Bytes in a GLB file's header: its magic word, version and length.
const GLB_HEADER: usize = 12;

/// `read` takes a path relative to the file. `fits` says whether there is memory for a count of triangles.
pub fn parse(bytes: &[u8], read: Read, fits: &mut dyn FnMut(usize) -> bool) -> Parsed<Model> {
    let (glb, text) = open(bytes)?;
    let document = Document::parse(&text)?;
    let data = Data::new(&document, glb.as_ref().and_then(|glb| glb.bin.as_deref()), read);
    let nodes = document.placed_nodes()?;
    let nodes: Vec<_> = nodes.into_iter().filter_map(|(node, place)| Some((node, node.mesh?, place))).collect();

    // Instances let a small file stand for a vast model, so it is counted before it is made.
    let (mut meshes, mut total) = (HashMap::new(), 0_usize);
    for &(node, mesh, _) in &nodes {
        if let Entry::Vacant(entry) = meshes.entry(mesh) {
            let primitives = item(&document.meshes, mesh, "mesh")?.primitives.iter();
            let primitives = primitives.filter_map(|primitive| Primitive::new(&data, primitive).transpose());
            let primitives = primitives.collect::<Parsed<Vec<_>>>()?;
            entry.insert((primitives.iter().map(Primitive::size).fold(0, usize::saturating_add), primitives));
        }
        total = total.saturating_add(meshes[&mesh].0.max(1).saturating_mul(Instances::new(&data, node)?.count));
        if total > limits::TRIANGLES {
            return Err(format!("it holds more than {} triangles", limits::TRIANGLES));
        }
    }
    if !fits(total) {
        return Err("it does not fit in memory".into());
    }

    let mut model = Model { note: document.note.clone(), ..Model::default() };
    let mesh_names: Vec<Arc<str>> =
        document.meshes.iter().map(|mesh| mesh.name.as_deref().unwrap_or("").into()).collect();
    let (places, mut skins) = (LazyCell::new(|| document.places()), HashMap::new());
    for (node, mesh, place) in nodes {
        let joints = match node.skin.map(|skin| skins.entry(skin)) {
            Some(Entry::Occupied(known)) => Some(&*known.into_mut()),
            Some(Entry::Vacant(new)) => {
                let matrices = skin::joint_matrices(&document, &data, places.as_ref()?, *new.key())?;
                Some(&*new.insert(matrices))
            }
            None => None,
        };
        // Its joints alone place a skinned mesh.
        let (place, joints) = (if joints.is_some() { DMat4::IDENTITY } else { place }, joints.map(Vec::as_slice));
        let name = node.name.as_deref().map_or_else(|| mesh_names[mesh].clone(), Arc::from);
        let instances = Instances::new(&data, node)?;
        for place in (0..instances.count).map(|instance| place * instances.get(instance)) {
            model.objects.push((name.clone(), model.vertices.len()));
            meshes[&mesh].1.iter().try_for_each(|primitive| primitive.add_to(&mut model, place, joints))?;
        }
    }
    Ok(model)
}

/// The times and poses of a node in an animation, which `names` names in that order.
pub fn poses(bytes: &[u8], read: Read, names: [Option<&str>; 2]) -> Parsed<Vec<(f64, DVec3, DQuat)>> {
    let (glb, text) = open(bytes)?;
    let document = Document::parse(&text)?;
    animation::poses(
        &text,
        &document,
        &Data::new(&document, glb.as_ref().and_then(|glb| glb.bin.as_deref()), read),
        names,
    )
}

/// Its container if it has one, and its JSON.
fn open(bytes: &[u8]) -> Parsed<(Option<gltf::Glb<'_>>, String)> {
    let glb = bytes.starts_with(b"glTF").then(|| container(bytes)).transpose()?;
    let mut text = text::decode(glb.as_ref().map_or(bytes, |glb| &glb.json));
    text.truncate(text.trim_end_matches('\0').len());
    Ok((glb, text))
}

fn container(bytes: &[u8]) -> Parsed<gltf::Glb<'_>> {
    let header = bytes.first_chunk::<GLB_HEADER>().ok_or("it is cut short")?;
    match u32::from_le_bytes(header.as_chunks().0[2]) as usize {
        length if length > bytes.len() => {
            Err(format!("it is cut short: its header gives {length} bytes, and it has {}", bytes.len()))
        }
        length if length < GLB_HEADER => Err("its header is damaged".into()),
        length => gltf::Glb::from_slice(&bytes[..length]).map_err(|error| format!("it is not valid GLB: {error}")),
    }
}

/// A list of triangles, or of points, which only a hull uses.
struct Primitive<'a> {
    mode: Mode,
    positions: Elements<'a, 3>,
    indices: Option<Elements<'a, 1>>,
    /// An error here matters only where a node gives the mesh a skin.
    influences: Parsed<Influences<'a>>,
}

impl<'a> Primitive<'a> {
    /// `None` for one with nothing solid in it.
    fn new(data: &'a Data, primitive: &json::mesh::Primitive) -> Parsed<Option<Self>> {
        let Valid(mode) = primitive.mode else { return Err("a mesh has an unknown `mode`".into()) };
        let lines = matches!(mode, Mode::Lines | Mode::LineLoop | Mode::LineStrip);
        let Some(positions) = primitive.attributes.get(&Valid(Semantic::Positions)).filter(|_| !lines) else {
            return Ok(None);
        };
        let indices = primitive.indices.map(|indices| data.accessor(indices.value())).transpose()?;
        let positions = data.accessor(positions.value())?;
        let primitive =
            Self { mode, influences: Influences::new(data, primitive, positions.count), positions, indices };
        Ok((primitive.size() > 0).then_some(primitive))
    }

    fn corners(&self) -> usize {
        self.indices.as_ref().map_or(self.positions.count, |indices| indices.count)
    }

    /// How many triangles or points there are.
    fn size(&self) -> usize {
        match self.mode {
            Mode::Triangles => self.corners() / 3,
            Mode::Points => self.corners(),
            _ => self.corners().saturating_sub(2),
        }
    }

    /// Adds only the vertices that it uses, since several objects may share one list of positions.
    fn add_to(&self, model: &mut Model, place: DMat4, joints: Option<&[DMat4]>) -> Parsed<()> {
        let place_of = |vertex| -> Parsed<DMat4> {
            joints.map_or(Ok(place), |joints| Ok(place * self.influences.as_ref()?.matrix(vertex, joints)?))
        };
        let (mut added, mut corners, mut mirrored) = (HashMap::new(), Vec::new(), None);
        for corner in 0..self.corners() {
            let index = self.indices.as_ref().map_or(corner, |indices| indices.get(corner)[0] as usize);
            if index >= self.positions.count {
                return Err(format!("a mesh uses vertex {index}, and has only {}", self.positions.count));
            }
            if let Entry::Vacant(entry) = added.entry(index) {
                let place = place_of(index)?;
                mirrored.get_or_insert_with(|| place.determinant() < 0.0);
                entry.insert(model.vertices.len() as u32);
                model.vertices.push(place.transform_point3(self.positions.get(index).into()));
            }
            corners.push(added[&index]);
        }
        for n in 0..self.size() {
            let [a, b, c] = match self.mode {
                Mode::Triangles => [3 * n, 3 * n + 1, 3 * n + 2],
                Mode::TriangleStrip => [n, n + 1 + n % 2, n + 2 - n % 2],
                Mode::TriangleFan => [0, n + 1, n + 2],
                _ => break,
            }
            .map(|corner| corners[corner]);
            // Triangles with a repeated corner are how strips are joined.
            if self.mode != Mode::TriangleStrip || (a != b && b != c && c != a) {
                model.triangles.push(if mirrored == Some(true) { [a, c, b] } else { [a, b, c] });
            }
        }
        Ok(())
    }
}

/// The copies that `EXT_mesh_gpu_instancing` makes of a node's mesh. A plain node has one.
struct Instances<'a> {
    count: usize,
    translations: Option<Elements<'a, 3>>,
    rotations: Option<Elements<'a, 4>>,
    scales: Option<Elements<'a, 3>>,
}

impl<'a> Instances<'a> {
    fn new(data: &'a Data, node: &Node) -> Parsed<Self> {
        let index = |name: &str| node.extensions.instances.as_ref()?.attributes.get(name).copied();
        let translations = index("TRANSLATION").map(|index| data.accessor(index)).transpose()?;
        let rotations = index("ROTATION").map(|index| data.accessor(index)).transpose()?;
        let scales = index("SCALE").map(|index| data.accessor(index)).transpose()?;
        let counts = [&translations, &scales].into_iter().flatten().map(|list| list.count);
        let count = counts.chain(rotations.as_ref().map(|list| list.count)).min().unwrap_or(1);
        Ok(Self { count, translations, rotations, scales })
    }

    fn get(&self, index: usize) -> DMat4 {
        transform(
            self.translations.as_ref().map_or(DVec3::ZERO, |list| list.get(index).into()),
            self.rotations.as_ref().map_or(DQuat::IDENTITY, |list| DQuat::from_array(list.get(index))),
            self.scales.as_ref().map_or(DVec3::ONE, |list| list.get(index).into()),
        )
    }
}
