//! Skinned meshes, posed as the file's nodes stand. Each vertex follows a weighted sum of its joints' matrices.

use glam::DMat4;
use gltf::json::{self, mesh::Semantic, validation::Checked::Valid};

use super::{
    data::{Data, Elements},
    document::{Document, item},
};
use crate::scene::import::Parsed;

/// For each joint of a skin, the transform from the mesh's frame to the file's. `places` has each node's own.
pub fn joint_matrices(document: &Document, data: &Data, places: &[DMat4], skin: usize) -> Parsed<Vec<DMat4>> {
    let definition = item(&document.skins, skin, "skin")?;
    let inverse_binds = definition.inverse_bind_matrices.map(|index| data.accessor::<16>(index)).transpose()?;
    if inverse_binds.as_ref().is_some_and(|matrices| matrices.count < definition.joints.len()) {
        return Err(format!("skin {skin} has fewer inverse bind matrices than joints"));
    }
    let inverse_bind =
        |joint| inverse_binds.as_ref().map_or(DMat4::IDENTITY, |all| DMat4::from_cols_array(&all.get(joint)));
    definition
        .joints
        .iter()
        .enumerate()
        .map(|(joint, &node)| Ok(*item(places, node, "node")? * inverse_bind(joint)))
        .collect()
}

/// A primitive's `JOINTS_n` and `WEIGHTS_n`: four influences a vertex in each set.
pub struct Influences<'a>(Vec<[Elements<'a, 4>; 2]>);

impl<'a> Influences<'a> {
    pub fn new(data: &'a Data, primitive: &json::mesh::Primitive, vertices: usize) -> Parsed<Self> {
        let index = |semantic| primitive.attributes.get(&Valid(semantic)).map(json::Index::value);
        let sets = (0..).map_while(|set| index(Semantic::Joints(set)).zip(index(Semantic::Weights(set))));
        let sets = sets.map(|(joints, weights)| Ok([data.accessor(joints)?, data.accessor(weights)?]));
        let sets = sets.collect::<Parsed<Vec<_>>>()?;
        if sets.as_flattened().iter().any(|list| list.count < vertices) {
            return Err("a skinned mesh has fewer joints or weights than vertices".into());
        }
        Ok(Self(sets))
    }

    /// A vertex with no weight stays where it is.
    pub fn matrix(&self, vertex: usize, joint_matrices: &[DMat4]) -> Parsed<DMat4> {
        let (mut sum, mut total) = (DMat4::ZERO, 0.0);
        for [joints, weights] in &self.0 {
            for (joint, weight) in joints.get(vertex).into_iter().zip(weights.get(vertex)) {
                if weight > 0.0 {
                    sum += *item(joint_matrices, joint as usize, "joint")? * weight;
                    total += weight;
                }
            }
        }
        Ok(if total > 0.0 { sum / total } else { DMat4::IDENTITY })
    }
}
