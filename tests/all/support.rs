//! What the tests of the simulation share.

use std::sync::LazyLock;

use rockfall::{
    Backend, Body, BodyId, BodyState, Gpu, Grid, Material, Scene, Settings, Shape, World,
    glam::{DVec3, Quat, Vec3},
};

pub const G: f32 = 9.81;

/// One device for the whole test process. With no adapter, the tests that use it fail.
pub fn gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().expect("the tests need a GPU adapter: run scripts/test"));
    &GPU
}

pub fn on_cpu(scene: &Scene) -> World {
    World::new(scene, Backend::Cpu).unwrap()
}

/// Runs a check on a world of each backend.
pub fn on_both(scene: &Scene, mut check: impl FnMut(&mut World)) {
    for mut world in [on_cpu(scene), World::with_gpu(scene, gpu()).unwrap()] {
        println!("on {:?}", world.backend());
        check(&mut world);
    }
}

pub trait Probe {
    /// Steps on to this time.
    fn run_to(&mut self, seconds: f64) -> &mut Self;
    /// The last body of this name.
    fn id(&self, name: &str) -> BodyId;
    fn the(&mut self, name: &str) -> BodyState;
    /// Its state after each step up to this time.
    fn track(&mut self, name: &str, seconds: f64) -> Vec<BodyState>;
}

impl Probe for World {
    fn run_to(&mut self, seconds: f64) -> &mut Self {
        while self.time() < seconds - 1e-9 {
            self.step().unwrap();
        }
        self
    }

    fn id(&self, name: &str) -> BodyId {
        self.bodies_named(name).last().unwrap()
    }

    fn the(&mut self, name: &str) -> BodyState {
        self.state(self.id(name)).unwrap()
    }

    fn track(&mut self, name: &str, seconds: f64) -> Vec<BodyState> {
        let mut track = Vec::new();
        while self.time() < seconds - 1e-9 {
            self.step().unwrap();
            track.push(self.the(name));
        }
        track
    }
}

#[track_caller]
pub fn near(got: impl Into<f64>, want: impl Into<f64>, tolerance: f64) {
    let (got, want) = (got.into(), want.into());
    assert!((got - want).abs() <= tolerance, "got {got}, wanted {want} ± {tolerance}");
}

pub fn awake() -> Scene {
    Scene::new().settings(Settings::default().sleep(false))
}

pub fn weightless() -> Scene {
    Scene::new().settings(Settings::default().gravity([0.0; 3]).sleep(false))
}

pub fn ground() -> Body {
    Body::fixed(Shape::plane()).name("ground")
}

pub fn slick() -> Material {
    Material::default().friction(0.0)
}

pub fn cube(name: &str, edge: f32, position: [f64; 3]) -> Body {
    Body::dynamic(Shape::cuboid([edge; 3])).name(name).position(position)
}

pub fn ball(name: &str, radius: f32, position: [f64; 3]) -> Body {
    Body::dynamic(Shape::sphere(radius)).name(name).position(position)
}

pub fn stack(edge: f32, count: u32) -> Body {
    let edge_64 = f64::from(edge);
    cube("cube", edge, [0.0, edge_64 / 2.0, 0.0]).grid(Grid::new([1, count, 1], [edge_64; 3]))
}

/// A six-sided prism along y, 0.6 m across and 0.3 m high.
pub fn prism() -> Shape {
    let corner = |i: i32| {
        let (sin, cos) = (f64::from(i / 2) * std::f64::consts::FRAC_PI_3).sin_cos();
        DVec3::new(0.3 * cos, if i % 2 == 0 { -0.15 } else { 0.15 }, 0.3 * sin)
    };
    Shape::hull((0..12).map(corner)).unwrap()
}

/// One of each shape that can be dynamic, turned to lie flat, with the height at which it rests.
pub fn each_shape() -> [(Body, f64); 5] {
    let lying = Quat::from_rotation_y(0.4) * Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    [
        (Body::dynamic(Shape::sphere(0.25)).name("sphere"), 0.25),
        (Body::dynamic(Shape::capsule(0.15, 0.7)).name("capsule").rotation(lying), 0.15),
        (Body::dynamic(Shape::cuboid([0.5, 0.4, 0.3])).name("box").rotation(Quat::from_rotation_y(0.3)), 0.2),
        (Body::dynamic(prism()).name("hull"), 0.15),
        (Body::dynamic(Shape::cylinder(0.2, 0.5)).name("cylinder").rotation(lying), 0.2),
    ]
}

/// A mesh of `cells` squares along x and z, from the origin toward +x and +z, with `height(x, z)` for y.
pub fn terrain(cells: [u32; 2], pitch: f64, height: impl Fn(f64, f64) -> f64) -> Shape {
    let row = cells[1] + 1;
    let point = |i: u32| {
        let (x, z) = (f64::from(i / row) * pitch, f64::from(i % row) * pitch);
        DVec3::new(x, height(x, z), z)
    };
    let corners = (0..cells[0] * cells[1]).map(|cell| cell / cells[1] * row + cell % cells[1]);
    let triangles: Vec<_> = corners.flat_map(|k| [[k, k + 1, k + row + 1], [k, k + row + 1, k + row]]).collect();
    Shape::mesh((0..(cells[0] + 1) * row).map(point), &triangles).unwrap()
}

/// A closed mesh of twelve triangles, centred on the origin.
pub fn room(side: f64) -> Shape {
    let corner = |i: u32| DVec3::from([i >> 2, i >> 1 & 1, i & 1].map(|high| (f64::from(high) - 0.5) * side));
    let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let triangles: Vec<_> = quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Shape::mesh((0..8).map(corner), &triangles).unwrap()
}

/// The kinetic and potential energy of a box with these edges, in joules.
pub fn box_energy(state: &BodyState, size: [f32; 3]) -> f64 {
    let (squares, spin) = (Vec3::from(size).powf(2.0), state.rotation.inverse() * state.angular_velocity);
    let turning = (squares.element_sum() - squares).dot(spin * spin) / 24.0;
    f64::from(state.mass)
        * (f64::from(G) * state.position.y + f64::from(state.velocity.length_squared() / 2.0 + turning))
}
