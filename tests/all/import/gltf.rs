//! glTF and GLB.

use std::fs;

use base64::{Engine, engine::general_purpose::STANDARD};
use rockfall::Shape;
use serde_json::{Value, json};

use super::{load, objects, scene_of};
use crate::scene_file::{assert_refused, assert_same};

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
