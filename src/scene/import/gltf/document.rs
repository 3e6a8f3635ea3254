//! The parts of a glTF file that give geometry. The rest is never parsed, so no flaw in it can refuse the file.

use std::collections::{BTreeSet, HashMap};

use glam::{DMat4, DQuat, DVec3};
use gltf::json;
use serde::Deserialize;

use crate::scene::import::Parsed;

/// Words in the names of extensions that change nothing a simulation reads, or that are understood here.
const HARMLESS: [&str; 6] = ["material", "texture", "light", "technique", "mesh_quantization", "mesh_gpu_instancing"];

/// Words in the names of extensions that describe bodies, colliders and joints.
const PHYSICS: [&str; 5] = ["physics", "rigid_bodies", "collider", "collision_", "implicit_shapes"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub accessors: Vec<json::Accessor>,
    pub buffers: Vec<json::Buffer>,
    pub buffer_views: Vec<json::buffer::View>,
    pub meshes: Vec<json::Mesh>,
    pub nodes: Vec<Node>,
    pub skins: Vec<Skin>,
    /// What is passed over that a user might expect to count.
    #[serde(skip)]
    pub note: Option<String>,
    scene: usize,
    scenes: Vec<Scene>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Preamble {
    asset: Asset,
    #[serde(default)]
    extensions_required: Vec<String>,
    #[serde(default)]
    extensions_used: json::Value,
}

#[derive(Deserialize)]
struct Asset {
    version: json::Value,
}

#[derive(Deserialize)]
struct Scene {
    #[serde(default)]
    nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Skin {
    /// Indices of nodes.
    pub joints: Vec<usize>,
    pub inverse_bind_matrices: Option<usize>,
}

/// The `gltf` crate's own node is in single precision, too coarse for map coordinates.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub extensions: NodeExtensions,
    pub children: Vec<usize>,
    pub matrix: Option<DMat4>,
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: Option<DVec3>,
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instances: Option<Instances>,
}

#[derive(Deserialize)]
pub struct Instances {
    pub attributes: HashMap<String, usize>,
}

impl Document {
    pub fn parse(text: &str) -> Parsed<Self> {
        let damaged = |error: json::Error| format!("it is not valid glTF: {error}");
        let Preamble { asset, extensions_required, extensions_used } =
            json::deserialize::from_str(text).map_err(damaged)?;
        if !asset.version.to_string().trim_matches('"').starts_with('2') {
            return Err(format!("it is glTF version {}, and only version 2 is read", asset.version));
        }
        let has = |words: &[&str], name: &str| words.iter().any(|word| name.contains(word));
        if let Some(name) = extensions_required.iter().find(|name| !has(&HARMLESS, name) && !has(&PHYSICS, name)) {
            let advice = if name.contains("compression") { "with no mesh compression" } else { "without it" };
            return Err(format!("it needs the extension {name:?}, which is not supported; export it {advice}"));
        }
        let mut document: Self = json::deserialize::from_str(text).map_err(damaged)?;
        let used = extensions_used.as_array().into_iter().flatten().filter_map(json::Value::as_str);
        let physics: BTreeSet<_> =
            used.chain(extensions_required.iter().map(String::as_str)).filter(|name| has(&PHYSICS, name)).collect();
        document.note = (!physics.is_empty())
            .then(|| format!("its physics extensions {physics:?} are ignored; only its meshes are read"));
        if document.nodes.is_empty() {
            document.nodes.extend((0..document.meshes.len()).map(|mesh| Node { mesh: Some(mesh), ..Node::default() }));
            document.scenes.clear();
        }
        Ok(document)
    }

    /// The nodes of the default scene, parents first, each with its transform to the file's frame.
    pub fn placed_nodes(&self) -> Parsed<Vec<(&Node, DMat4)>> {
        let roots = match self.scenes.is_empty() {
            true => self.parentless(),
            false => item(&self.scenes, self.scene, "scene")?.nodes.clone(),
        };
        Ok(self.descend(roots)?.into_iter().map(|(index, place)| (&self.nodes[index], place)).collect())
    }

    /// The transform of every node to the file's frame, whichever scene it is in.
    pub fn places(&self) -> Parsed<Vec<DMat4>> {
        let mut places = vec![DMat4::IDENTITY; self.nodes.len()];
        self.descend(self.parentless())?.into_iter().for_each(|(index, place)| places[index] = place);
        Ok(places)
    }

    fn descend(&self, roots: Vec<usize>) -> Parsed<Vec<(usize, DMat4)>> {
        let mut stack: Vec<_> = roots.into_iter().rev().map(|root| (root, DMat4::IDENTITY)).collect();
        let (mut placed, mut seen) = (Vec::new(), vec![false; self.nodes.len()]);
        while let Some((index, parent)) = stack.pop() {
            let node = item(&self.nodes, index, "node")?;
            if std::mem::replace(&mut seen[index], true) {
                return Err(format!("node {index} has two parents, or is its own ancestor"));
            }
            let own = || transform(node.translation, node.rotation, node.scale.unwrap_or(DVec3::ONE));
            let place = parent * node.matrix.unwrap_or_else(own);
            stack.extend(node.children.iter().rev().map(|&child| (child, place)));
            placed.push((index, place));
        }
        Ok(placed)
    }

    fn parentless(&self) -> Vec<usize> {
        let children: std::collections::HashSet<_> = self.nodes.iter().flat_map(|node| &node.children).collect();
        (0..self.nodes.len()).filter(|index| !children.contains(index)).collect()
    }
}

pub fn transform(translation: DVec3, rotation: DQuat, scale: DVec3) -> DMat4 {
    DMat4::from_scale_rotation_translation(scale, rotation.normalize(), translation)
}

pub fn item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Parsed<&'a T> {
    list.get(index).ok_or_else(|| format!("it uses {kind} {index}, and has only {}", list.len()))
}
