//! The scenes that a report checks and times.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Quat};

use crate::{
    Area, Body, Crowd, EventFilter, Grid, Group, Joint, Particles, Radii, Result, Scene, Settings, Shape, Water, Wind,
    Zone,
};

/// Of the boxes or particles in a pit.
const LAYERS: u32 = 20;

/// A kind of scene, which is square in plan and is timed at rising sizes.
pub struct Family {
    pub name: &'static str,
    /// The bodies along a side, at each size.
    pub sides: &'static [u32],
    pub layers: u32,
    pub scene: fn(side: u32) -> Result<Scene>,
}

impl Family {
    pub fn bodies(&self, side: u32) -> u64 {
        u64::from(side * side * self.layers)
    }
}

pub const TO_TIME: [Family; 3] = [
    Family { name: "boxes", sides: &[2, 7, 22, 71, 224], layers: LAYERS, scene: boxes },
    Family { name: "particles", sides: &[2, 7, 22, 71, 224, 448, 896], layers: LAYERS, scene: particles },
    Family { name: "crowd", sides: &[10, 32, 100, 316, 1000], layers: 1, scene: crowd },
];

/// Small scenes in which things touch from the first step, and which between them use the main kernels.
pub fn to_check() -> Result<[(&'static str, Scene); 4]> {
    Ok([("pile", pile()?), ("chain", chain()?), ("sand", sand()), ("crowd", crowd(10)?)])
}

/// A floor and four walls, `width` apart, in which nothing sleeps.
fn pit(width: f64, substeps: u32) -> Scene {
    let floor = Scene::new().settings(Settings::default().sleep(false).substeps(substeps));
    let walls = [
        (DVec3::X, Quat::from_rotation_z(FRAC_PI_2)),
        (DVec3::NEG_X, Quat::from_rotation_z(-FRAC_PI_2)),
        (DVec3::Z, Quat::from_rotation_x(-FRAC_PI_2)),
        (DVec3::NEG_Z, Quat::from_rotation_x(FRAC_PI_2)),
    ];
    let walls =
        walls.map(|(side, rotation)| Body::fixed(Shape::plane()).position(side * width / 2.0).rotation(rotation));
    walls.into_iter().fold(floor.body(Body::fixed(Shape::plane())), Scene::body)
}

/// Where the first of a lattice stands, if `side` of them fill a pit.
fn corner(side: u32, spacing: f64) -> [f64; 3] {
    let edge = -f64::from(side - 1) * spacing / 2.0;
    [edge, spacing / 2.0, edge]
}

/// Boxes of 0.5 m that tumble into a pit.
fn boxes(side: u32) -> Result<Scene> {
    const SPACING: f64 = 0.9;
    let boxes = Body::dynamic(Shape::cuboid([0.5; 3])).position(corner(side, SPACING)).random_rotation();
    let boxes = boxes.velocity_jitter(2.0).grid(Grid::new([side, LAYERS, side], [SPACING; 3]));
    Ok(pit(f64::from(side) * SPACING, 4).body(boxes))
}

/// Particles of 0.1 m that settle in a pit.
fn particles(side: u32) -> Result<Scene> {
    const SPACING: f64 = 0.105;
    let grid = Grid::new([side, LAYERS, side], [SPACING; 3]).jitter(0.002);
    Ok(pit(f64::from(side) * SPACING, 8).particles(Particles::new(0.05).position(corner(side, SPACING)).grid(grid)))
}

/// People, one to a square metre, who cross a square toward a goal 19 m beyond it.
fn crowd(side: u32) -> Result<Scene> {
    let width = f64::from(side);
    let strip = |from: f64, to: f64| Area::rectangle([from, 0.0], [to, width]);
    let crowd = Crowd::new().walkable(strip(0.0, width + 20.0)?).goal("east", strip(width + 19.0, width + 20.0)?);
    Ok(Scene::new().crowd(crowd.group(Group::within(strip(0.0, width)?, side * side).goal("east"))))
}

/// A layer of each convex shape.
fn pile() -> Result<Scene> {
    let octahedron = [DVec3::X, DVec3::Y, DVec3::Z].into_iter().flat_map(|axis| [0.3 * axis, -0.3 * axis]);
    let shapes = [Shape::cuboid([0.4; 3]), Shape::hull(octahedron)?, Shape::capsule(0.15, 0.6), Shape::sphere(0.25)];
    let layers = shapes.into_iter().zip(0..).map(|(shape, layer)| {
        let body = Body::dynamic(shape).position([-1.05, 0.33 + 0.65 * f64::from(layer), -1.05]).random_rotation();
        body.velocity([0.0, -2.0, 0.0]).velocity_jitter(1.0).grid(Grid::new([4, 1, 4], [0.7; 3]))
    });
    Ok(layers.fold(pit(2.8, 4).events(EventFilter::default().impacts(true)), Scene::body))
}

/// A jointed chain that swings in wind down into a pool, in which crates lie on a mesh.
fn chain() -> Result<Scene> {
    let corners = [[-4.0, 0.0, -4.0], [-4.0, 0.0, 4.0], [4.0, 0.0, 4.0], [4.0, 0.0, -4.0]];
    let crates =
        Body::dynamic(Shape::cuboid([0.4; 3])).position([-1.0, 0.2, -0.5]).grid(Grid::new([3, 1, 3], [0.5; 3]));
    let mut scene = Scene::new()
        .body(Body::fixed(Shape::mesh(corners, &[[0, 1, 2], [0, 2, 3]])?))
        .body(crates)
        .zone(Zone::new(Shape::cuboid([8.0, 0.6, 8.0])).water(Water::default()))
        .zone(Zone::everywhere().wind(Wind::default().velocity([0.0, 0.0, 8.0])));
    for link in 0..6 {
        let (name, x) = (format!("link {link}"), 0.5 * f64::from(link));
        let joint = if link % 2 == 0 { Joint::hinge(&*name, [0.0, 0.0, 1.0]) } else { Joint::ball(&*name) };
        let joint = if link > 0 { joint.to(&*format!("link {}", link - 1)) } else { joint };
        let body = Body::dynamic(Shape::cuboid([0.4, 0.1, 0.1])).name(&name).position([x + 0.25, 2.0, 0.0]);
        scene = scene.body(body).joint(joint.anchor([x, 2.0, 0.0]));
    }
    Ok(scene)
}

/// Particles of mixed sizes, and a box that lands on them.
fn sand() -> Scene {
    let grid = Grid::new([8, 4, 8], [0.1; 3]).jitter(0.002);
    let sand = Particles::new(Radii::uniform(0.035, 0.05)).position(corner(8, 0.1)).velocity_jitter(0.5).grid(grid);
    pit(0.8, 8).particles(sand).body(Body::dynamic(Shape::cuboid([0.3; 3])).position([0.0, 0.56, 0.0]))
}
