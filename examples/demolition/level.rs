//! A road of chunks, which a loader thread makes ready.

use std::{sync::mpsc, thread};

use rockfall::{
    Body, Fracture, Result, Shape,
    glam::{DVec3, Vec3},
};

pub const CHUNKS: u32 = 24;
/// The side of a chunk, in m. The road runs toward -z.
pub const SIDE: f64 = 16.0;
/// Each chunk has a block of model numbers, after a block for the hero and the shells.
const MODELS_PER_CHUNK: u32 = 64;

pub struct Model {
    pub number: u32,
    pub triangles: Vec<[Vec3; 3]>,
    pub color: [f32; 3],
}

pub struct Chunk {
    pub bodies: Vec<Body>,
    pub models: Vec<Model>,
}

/// Makes the chunks in order.
pub fn load() -> mpsc::Receiver<Result<Chunk>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || (0..CHUNKS).try_for_each(|index| sender.send(chunk(index)).ok()));
    receiver
}

/// A level road between banks.
fn ground(middle: f64) -> Result<Shape> {
    let point = |i: u32| {
        let (x, z) = (f64::from(i / 17) - 8.0, f64::from(i % 17) - 8.0);
        DVec3::new(x, (x.abs() - 5.0).max(0.0) * (0.6 + 0.25 * (middle + z).sin()), z)
    };
    let corners = (0..256).map(|square| square / 16 * 17 + square % 16);
    let triangles: Vec<_> = corners.flat_map(|k| [[k, k + 1, k + 18], [k, k + 18, k + 17]]).collect();
    Shape::mesh((0..17 * 17).map(point), &triangles)
}

fn chunk(index: u32) -> Result<Chunk> {
    let (middle, side) = (-SIDE * f64::from(index), if index.is_multiple_of(2) { 2.8 } else { -2.8 });
    let (ground, pillar, wall) = (ground(middle)?, Shape::cuboid([0.5, 2.4, 0.5]), Shape::cuboid([3.5, 2.4, 0.3]));
    let bonded = Fracture::new(24, 3e5).anchored(true).seed(index.into());
    let things = [
        (Body::fixed(ground.clone()).position([0.0, 0.0, middle]), ground, [0.2, 0.3, 0.14]),
        (Body::dynamic(pillar.clone()).position([0.0, 1.2, middle - 4.0]).shatter(12, 1.5), pillar, [0.7, 0.68, 0.6]),
        (Body::dynamic(wall.clone()).position([side, 1.2, middle - 5.0]).fracture(bonded), wall, [0.55, 0.2, 0.1]),
    ];
    let mut chunk = Chunk { bodies: Vec::new(), models: Vec::new() };
    for (body, whole, color) in things {
        let first = (index + 1) * MODELS_PER_CHUNK + chunk.models.len() as u32;
        let body = body.model(first).prepare()?;
        // A body's pieces take the numbers that follow its own.
        let shapes = (first..).zip([whole].into_iter().chain(body.piece_shapes()?));
        chunk.models.extend(shapes.map(|(number, shape)| Model { number, triangles: shape.triangles(), color }));
        chunk.bodies.push(body);
    }
    Ok(chunk)
}
