//! STL, as text or binary.

use std::io::Cursor;

use glam::{DVec3, Vec3};

use super::Parsed;
use crate::scene::{model::Model, text};

/// Bytes of free text that open a binary file, before its count of triangles.
const HEADER: usize = 80;
pub const TRIANGLE_BYTES: u64 = 50;

pub fn parse(mut bytes: Vec<u8>) -> Parsed<Model> {
    let count = bytes.get(HEADER..).and_then(|rest| rest.first_chunk()).map(|count| u32::from_le_bytes(*count));
    let binary_length = HEADER as u64 + 4 + TRIANGLE_BYTES * u64::from(count.unwrap_or(0));
    // Binary files often start with "solid" too, so their length decides first.
    if bytes.len() as u64 != binary_length {
        let text = text::decode(&bytes);
        if !text.trim_end_matches('\0').contains('\0') {
            return parse_text(&text);
        }
    }
    if (bytes.len() as u64) < binary_length {
        return Err(format!("it is cut short: its header needs {binary_length} bytes, and it has {}", bytes.len()));
    }
    bytes[..HEADER].fill(b'\n');
    let mut model = Model { objects: vec![("".into(), 0)], ..Model::default() };
    for triangle in stl_io::create_stl_reader(&mut Cursor::new(bytes)).map_err(|error| error.to_string())? {
        let corners = triangle.map_err(|error| error.to_string())?.vertices;
        add_facet(&mut model, &corners.map(|corner| Vec3::from_array(corner.0).as_dvec3()));
    }
    Ok(model)
}

/// `stl_io` reads only a file's first solid, in lower case and single precision, and drops its name.
fn parse_text(text: &str) -> Parsed<Model> {
    let mut model = Model::default();
    let (mut corners, mut open) = (Vec::new(), false);
    for (line, number) in text::lines(text).zip(1..) {
        let fault = |problem: &str| Err(format!("line {number}: {problem}"));
        let mut words = line.split_whitespace();
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            if is("solid") {
                model.objects.push((words.by_ref().collect::<Vec<_>>().join(" ").into(), model.vertices.len()));
                open = true;
            } else if model.objects.is_empty() {
                return fault("a text STL file starts with `solid`");
            } else if is("endsolid") || (is("end") && line.to_ascii_lowercase().contains("end solid")) {
                open = false;
                break;
            } else if is("vertex") {
                let [Some(x), Some(y), Some(z)] = [(); 3].map(|()| words.next()?.parse().ok()) else {
                    return fault("a vertex needs three numbers");
                };
                corners.push(DVec3::new(x, y, z));
            } else if is("endloop") || is("end") && !corners.is_empty() {
                if corners.len() < 3 {
                    return fault("a facet needs three vertices");
                }
                add_facet(&mut model, &corners);
                corners.clear();
            }
        }
    }
    if open || !corners.is_empty() {
        Err("it is cut short: `endsolid` or `endloop` is missing".into())
    } else {
        Ok(model)
    }
}

fn add_facet(model: &mut Model, corners: &[DVec3]) {
    let first = model.vertices.len() as u32;
    model.vertices.extend(corners);
    model.triangles.extend((first + 2..first + corners.len() as u32).map(|last| [first, last - 1, last]));
}
