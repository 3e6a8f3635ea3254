//! Writes a polytope's corners, faces and edges.

use std::collections::HashMap;

use glam::Vec3;

use crate::{
    layout::{CUBE_ROW, Face, Geometry, PRISM_ROW, Point, Polytope, TRIANGLE_ROW},
    scene::hull,
};

/// A geometry buffer that holds the cube, the triangle and the prism.
pub fn templates() -> Geometry {
    let mut geometry = Geometry::default();
    geometry.push(&[Polytope::default(); 3]);

    let sign = |bits: u32, axis: u32| if bits >> axis & 1 == 1 { 1.0 } else { -1.0 };
    let corners: Vec<_> = (0..8).map(|bits| Vec3::new(sign(bits, 0), sign(bits, 1), sign(bits, 2))).collect();
    let squares = [[1, 3, 7, 5], [0, 4, 6, 2], [2, 6, 7, 3], [0, 1, 5, 4], [4, 5, 7, 6], [0, 2, 3, 1]];
    let cube = describe(&mut geometry, &corners, &squares.map(|square| polygon(&corners, &square, 4.0)));
    geometry.set(CUBE_ROW, &[cube]);

    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y];
    let faces = [[0, 1, 2], [0, 2, 1]].map(|order| polygon(&corners, &order, 0.5));
    let triangle = describe(&mut geometry, &corners, &faces);
    geometry.set(TRIANGLE_ROW, &[triangle]);

    let corners = [corners, corners.map(|corner| corner - Vec3::Z)].concat();
    let faces: [(&[u32], f32); 5] = [
        (&[0, 1, 2], 0.5),
        (&[3, 5, 4], 0.5),
        (&[0, 3, 4, 1], 1.0),
        (&[2, 5, 3, 0], 1.0),
        (&[1, 4, 5, 2], 2_f32.sqrt()),
    ];
    let prism = describe(&mut geometry, &corners, &faces.map(|(order, area)| polygon(&corners, order, area)));
    geometry.set(PRISM_ROW, &[prism]);
    geometry
}

fn polygon(corners: &[Vec3], order: &[u32], area: f32) -> hull::Face {
    let [a, b, c] = [0, 1, 2].map(|i| corners[order[i] as usize]);
    let sides = (0..order.len()).map(|i| [order[i], order[(i + 1) % order.len()]]).collect();
    hull::Face { normal: (b - a).cross(c - a).normalize(), area, sides }
}

/// Appends a polytope, and returns its row.
pub fn push(geometry: &mut Geometry, corners: &[Vec3], faces: &[hull::Face]) -> u32 {
    let polytope = describe(geometry, corners, faces);
    geometry.push(&[polytope])
}

fn describe(geometry: &mut Geometry, corners: &[Vec3], faces: &[hull::Face]) -> Polytope {
    let each = || (0..=u8::MAX).zip(faces).flat_map(|(index, face)| face.sides.iter().map(move |&side| (side, index)));
    let owners: HashMap<_, _> = each().collect();
    let sides: Vec<_> = each().map(|(side, _)| side.map(|corner| corner as u8)).collect();
    let edge = |([tail, head], left): ([u32; 2], u8)| [tail as u8, head as u8, left, owners[&[head, tail]]];
    let edges: Vec<_> = each().filter(|([tail, head], _)| tail < head).map(edge).collect();
    let mut first = 0;
    let record = |face: &hull::Face| {
        let count = face.sides.len() as u32;
        first += count;
        Face { area: face.normal * face.area, outline: (first - count) | count << 16 | face.sides[0][0] << 24 }
    };
    Polytope {
        corners: geometry.push(&corners.iter().copied().map(Point::from).collect::<Vec<_>>()),
        faces: geometry.push(&faces.iter().map(record).collect::<Vec<_>>()),
        edges: geometry.push_words(&edges),
        sides: geometry.push_words(&sides),
        corner_count: corners.len() as u32,
        face_count: faces.len() as u32,
        edge_count: edges.len() as u32,
        parts: 0,
    }
}

#[cfg(test)]
mod tests {
    use crate::{Body, Fracture, Shape, bake::Baker};

    fn bytes_a_piece(size: [f32; 3], count: u32) -> u32 {
        let whole = Body::dynamic(Shape::cuboid(size)).fracture(Fracture::new(count, 1e6)).prepare().unwrap();
        let mut baker = Baker::default();
        let before = baker.geometry.end();
        whole.piece_shapes().unwrap().iter().for_each(|piece| _ = baker.shape_row(piece));
        16 * (baker.geometry.end() - before) / count
    }

    #[test]
    fn a_piece_takes_under_a_kilobyte() {
        let [wall, block] = [bytes_a_piece([6.0, 3.0, 0.4], 400), bytes_a_piece([4.0, 4.0, 2.0], 1000)];
        assert!(wall < 1000 && block < 1000, "{wall} and {block}");
    }
}
