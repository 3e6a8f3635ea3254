//! glTF and GLB.

use std::fs;

use base64::{Engine, engine::general_purpose::STANDARD};
use rockfall::{
    Shape,
    glam::{Mat4, Vec3},
};
use serde_json::{Value, json};

use super::{load, objects, scene_of};
use crate::{
    scene_file::{assert_refused, assert_same},
    support::*,
};

/// A tetrahedron of 1 m³: four corners, and then four triangles.
pub fn buffer() -> Vec<u8> {
    let corners = [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 3.0].map(f32::to_le_bytes);
    [corners.as_flattened(), &[0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]].concat()
}

/// Two nodes that share the tetrahedron under a parent, and one that is in no scene.
pub fn shards() -> Value {
    json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": ["KHR_materials_unlit"],
        "scenes": [{ "nodes": [0] }],
        "nodes": [
            { "translation": [10, 0, 0], "rotation": [0, 1, 0, 0], "children": [1, 2] },
            { "name": "large", "mesh": 0, "scale": [2, 2, 2] },
            { "mesh": 0, "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1] },
            { "name": "unused", "mesh": 0 },
        ],
        "meshes": [{ "name": "shard", "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1, "material": 9 }] }],
        "images": [{ "uri": "lost.png" }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 48, "componentType": 5121, "count": 12, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 60 }],
        "buffers": [{ "byteLength": 60 }],
    })
}

pub fn embedded(mut document: Value) -> String {
    document["buffers"][0]["uri"] =
        format!("data:application/octet-stream;base64,{}", STANDARD.encode(buffer())).into();
    document.to_string()
}

pub fn glb(document: Value) -> Vec<u8> {
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let (mut text, buffer) = (document.to_string().into_bytes(), buffer());
    text.resize(text.len().next_multiple_of(4), b' ');
    let chunks = [&length(text.len())[..], b"JSON", &text, &length(buffer.len()), b"BIN\0", &buffer].concat();
    [&b"glTF"[..], &length(2), &length(12 + chunks.len()), &chunks].concat()
}

#[test]
fn each_node_is_a_named_hull_where_its_parents_put_it() {
    let expected = [("large".into(), 8000, 9500), ("shard".into(), 1000, 5250)];
    assert_eq!(objects("shards.GLB", glb(shards())), expected);
    assert_eq!(objects("shards.gltf", format!("\u{feff}{}", embedded(shards()))), expected);
}

#[test]
fn a_buffer_may_lie_beside_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut document) = (folder.path().join("level.gltf"), shards());
    document["buffers"][0]["uri"] = "the%20donn%C3%A9es.bin".into();
    fs::write(&path, document.to_string()).unwrap();
    assert_refused(Shape::mesh_file(&path), &["level.gltf", "the données.bin"]);
    fs::write(folder.path().join("the données.bin"), buffer()).unwrap();
    assert_same(Shape::mesh_file(&path).map(scene_of), load("level.glb", glb(shards()), Shape::mesh_file).unwrap());
}

#[test]
fn strips_fans_sparse_accessors_and_instances_are_understood() {
    let changed = |change: fn(&mut Value)| {
        let mut document = shards();
        document["scenes"][0]["nodes"] = json!([3]);
        change(&mut document);
        glb(document)
    };
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0]];
    let mesh = |triangles: &[[u32; 3]]| scene_of(Shape::mesh(corners, triangles).unwrap());
    let strip = changed(|it| it["meshes"][0]["primitives"][0] = json!({ "attributes": { "POSITION": 0 }, "mode": 5 }));
    assert_same(load("strip.glb", strip, Shape::mesh_file), mesh(&[[0, 1, 2], [1, 3, 2]]));
    let fan = changed(|it| it["meshes"][0]["primitives"][0] = json!({ "attributes": { "POSITION": 0 }, "mode": 6 }));
    assert_same(load("fan.glb", fan, Shape::mesh_file), mesh(&[[0, 1, 2], [0, 2, 3]]));

    // Corner 2 is replaced by the three numbers from byte 20, which are (0, 0, 2).
    let sparse = changed(|it| {
        let indices = json!({ "bufferView": 0, "byteOffset": 49, "componentType": 5121 });
        let values = json!({ "bufferView": 0, "byteOffset": 20 });
        it["accessors"][0]["sparse"] = json!({ "count": 1, "indices": indices, "values": values });
        it["accessors"][1]["count"] = 3.into();
    });
    let moved = Shape::mesh([[0.0; 3], [0.0, 0.0, 2.0], [1.0, 0.0, 0.0]], &[[0, 1, 2]]).unwrap();
    assert_same(load("sparse.glb", sparse, Shape::mesh_file), scene_of(moved));

    let copies = changed(|it| {
        it["nodes"][3]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    });
    assert_eq!(objects("copies.glb", copies).iter().map(|copy| copy.2).collect::<Vec<_>>(), [250, 1250, 250, 250]);
}

/// Adds an accessor with a buffer of its own, and returns its index.
fn add_accessor(document: &mut Value, kind: &str, count: usize, component: u32, bytes: &[u8]) -> usize {
    let mut push = |list: &str, value| {
        let list = document[list].as_array_mut().unwrap();
        list.push(value);
        list.len() - 1
    };
    let uri = format!("data:;base64,{}", STANDARD.encode(bytes));
    let buffer = push("buffers", json!({ "byteLength": bytes.len(), "uri": uri }));
    let view = push("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }));
    push("accessors", json!({ "bufferView": view, "componentType": component, "count": count, "type": kind }))
}

#[test]
fn a_sparse_accessor_with_no_buffer_view_starts_from_zeros() {
    let mut document = shards();
    // The last three indices are 1, 2 and 3, and corner 0 is the origin.
    let indices = json!({ "bufferView": 0, "byteOffset": 57, "componentType": 5121 });
    let sparse = json!({ "count": 3, "indices": indices, "values": { "bufferView": 0, "byteOffset": 12 } });
    document["accessors"][0] = json!({ "componentType": 5126, "count": 4, "type": "VEC3", "sparse": sparse });
    assert_eq!(objects("sparse.glb", glb(document.clone())), objects("plain.glb", glb(shards())));

    document["accessors"][0]["count"] = u64::MAX.into();
    document["meshes"][0]["primitives"] = vec![json!({ "attributes": { "POSITION": 0 }, "mode": 0 }); 2].into();
    assert_refused(load("vast.glb", glb(document), Shape::hull_file), &["vast.glb", "more than"]);
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_not_its_node() {
    let mut document = shards();
    let floats = |numbers: &[f32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let binds = [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)].map(|matrix| matrix.to_cols_array());
    let binds = add_accessor(&mut document, "MAT4", 2, 5126, &floats(binds.as_flattened()));
    let joints = add_accessor(&mut document, "VEC4", 4, 5121, &[0, 1, 9, 9].repeat(4));
    let weights = [1.0, 1.0, 0.0, 0.5].map(|first| [first, 1.0 - first, 0.0, 0.0]);
    let weights = add_accessor(&mut document, "VEC4", 4, 5126, &floats(weights.as_flattened()));
    document["meshes"][0]["primitives"][0]["attributes"] =
        json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
    document["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": binds }]);
    document["scenes"][0]["nodes"] = json!([0, 1]);
    document["nodes"] = json!([
        { "mesh": 0, "skin": 0, "scale": [0.01, 0.01, 0.01] },
        { "translation": [10, 0, 0], "children": [2] },
        { "translation": [0, 5, 0] },
    ]);
    let posed = [[10.0, 0.0, 0.0], [11.0, 0.0, 0.0], [10.0, 6.0, 0.0], [10.0, 2.0, 3.0]];
    let posed = Shape::mesh(posed, &[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]).unwrap();
    assert_same(load("skinned.glb", glb(document.clone()), Shape::mesh_file), scene_of(posed));

    let cases = [
        ("/nodes/0/skin", json!(1), "skin 1"),
        ("/skins/0/joints", json!([1]), "joint 1"),
        ("/skins/0/joints", json!([1, 7]), "node 7"),
        ("/skins/0/joints", json!([1, 2, 0]), "inverse bind matrices"),
        ("/accessors/4/count", json!(3), "fewer joints or weights"),
    ];
    for (place, value, cause) in cases {
        let mut document = document.clone();
        *document.pointer_mut(place).unwrap() = value;
        assert_refused(load("bad.glb", glb(document), Shape::mesh_file), &["bad.glb", cause]);
    }
}

#[test]
fn what_is_wrong_with_a_model_is_named() {
    let cases = [
        ("/asset/version", json!("1.0"), "version"),
        ("/extensionsRequired/0", json!("KHR_draco_mesh_compression"), "no mesh compression"),
        ("/nodes/0/children/0", json!(0), "its own ancestor"),
        ("/nodes/1/mesh", json!(4), "mesh 4"),
        ("/accessors/0/count", json!(u64::MAX), "past the end"),
        ("/accessors/0/count", json!(3), "vertex 3"),
        ("/accessors/0/type", json!("VEC2"), "accessor 0"),
        ("/buffers/0", json!({ "byteLength": 60, "uri": "." }), "not a plain file"),
    ];
    for (place, value, cause) in cases {
        let mut document = shards();
        *document.pointer_mut(place).unwrap() = value;
        assert_refused(load("bad.glb", glb(document), Shape::mesh_file), &["bad.glb", cause]);
    }
    assert_refused(load("cut.glb", &glb(shards())[..200], Shape::mesh_file), &["cut.glb", "cut short"]);
}

#[test]
fn a_small_file_that_stands_for_a_vast_model_is_refused() {
    let mut document = shards();
    document["meshes"][0]["primitives"] = vec![document["meshes"][0]["primitives"][0].clone(); 3000].into();
    (document["nodes"], document["scenes"]) = (vec![json!({ "mesh": 0 }); 3000].into(), json!([]));
    assert_refused(load("vast.glb", glb(document), Shape::mesh_file), &["vast.glb", "more than"]);
}

#[test]
fn an_animation_gives_keyframes_and_physics_extensions_a_warning() {
    let (folder, mut document) = (tempfile::tempdir().unwrap(), shards());
    let keys = [0.0_f32, 2.0, 0.0, 0.0, 0.0, 4.0, 1.0, 0.0].map(f32::to_le_bytes);
    fs::write(folder.path().join("keys.bin"), keys.as_flattened()).unwrap();
    let mut add = |list: &str, item: Value| document[list].as_array_mut().unwrap().push(item);
    add("buffers", json!({ "byteLength": 32, "uri": "keys.bin" }));
    add("bufferViews", json!({ "buffer": 1, "byteLength": 32 }));
    add("accessors", json!({ "bufferView": 1, "componentType": 5126, "count": 2, "type": "SCALAR" }));
    add("accessors", json!({ "bufferView": 1, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3" }));
    document["nodes"][0]["children"] = json!([1]);
    document["extensionsUsed"] = json!(["KHR_physics_rigid_bodies"]);
    let channel = json!({ "sampler": 0, "target": { "node": 1, "path": "translation" } });
    document["animations"] = json!([{ "channels": [channel], "samplers": [{ "input": 2, "output": 3 }] }]);
    fs::write(folder.path().join("door.gltf"), embedded(document)).unwrap();
    let text = "[[body]]\nname = 'door'\nshape = { type = 'hull', file = 'door.gltf' }\nkinematic = true\nkeyframes = { file = 'door.gltf' }";
    fs::write(folder.path().join("scene.toml"), text).unwrap();

    let scene = rockfall::Scene::load(folder.path().join("scene.toml")).unwrap();
    assert!(scene.warnings().iter().any(|warning| warning.contains("KHR_physics_rigid_bodies")));
    let mut world = on_cpu(&scene);
    // Its parent is turned half way round.
    let (start, wanted) = (world.the("door").position, rockfall::glam::DVec3::new(-2.0, 0.5, 0.0));
    near((world.run_to(1.0).the("door").position - start).distance(wanted), 0.0, 1e-4);
}
