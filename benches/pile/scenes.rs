//! The piles, as Rockfall's scenes and as the peers are told of them.

use rockfall::{
    Backend, Body, Grid, Result, Scene, Settings, Shape, World,
    glam::{Quat, Vec3},
};

use crate::trial::{Paddle, Pile, Solid, Start};

pub const NAMES: [&str; 5] = ["boxes", "stirred", "pyramid", "small", "spheres"];

/// Metres from one centre to the next, as bodies start above a pit.
const SPACING: f64 = 0.9;

#[rustfmt::skip]
const ROCK: [[f32; 3]; 12] = [
    [0.36, 0.02, 0.05], [-0.34, 0.06, -0.03], [0.05, 0.27, 0.04], [-0.03, -0.25, 0.06], [0.02, 0.04, 0.31],
    [0.06, -0.03, -0.3], [0.21, 0.18, -0.17], [-0.2, 0.17, 0.19], [0.2, -0.17, 0.19], [-0.21, -0.16, -0.18],
    [-0.17, 0.19, -0.19], [0.22, -0.18, -0.15],
];

/// A pit holds `side` × 20 × `side` bodies, but for the small one, which holds 5 × 4 × 5.
pub fn make(name: &str, side: u32, [warmup, steps]: [usize; 2]) -> Result<(Scene, Pile)> {
    let (shape, solid) = match name {
        "pyramid" => (Shape::cuboid([1.0; 3]), Solid::Cube { edge: 1.0 }),
        "spheres" => (Shape::sphere(0.25), Solid::Ball { radius: 0.25 }),
        "stirred" => {
            let rock = Shape::hull(ROCK.map(Vec3::from))?;
            let corners = ROCK.map(|corner| (Vec3::from(corner) - rock.center_of_mass().as_vec3()).into()).into();
            (rock, Solid::Hull { corners })
        }
        _ => (Shape::cuboid([0.5; 3]), Solid::Cube { edge: 0.5 }),
    };
    let count = if name == "small" { [5, 4, 5] } else { [side, 20, side] };
    let half = f64::from(count[0]) * SPACING / 2.0;
    let paddle = (name == "stirred").then_some(Paddle { size: [15.8 * side as f32 / 22.0, 3.0, 0.5], spin: 0.38 });
    let mut planes = vec![[Vec3::ZERO, Vec3::Y]];
    let bodies: Vec<_> = if name == "pyramid" {
        let row = |level: u32| {
            let first = [f64::from(level) / 2.0 - 49.5, f64::from(level) + 0.5, 0.0];
            Body::dynamic(shape.clone()).position(first).grid(Grid::new([100 - level, 1, 1], [1.0; 3]))
        };
        (0..100).map(row).collect()
    } else {
        planes.extend([Vec3::NEG_X, Vec3::X, Vec3::NEG_Z, Vec3::Z].map(|inward| [-inward * half as f32, inward]));
        let first = [SPACING / 2.0 - half, if paddle.is_some() { 3.6 } else { SPACING / 2.0 }, SPACING / 2.0 - half];
        let rubble = Body::dynamic(shape).position(first).random_rotation().velocity_jitter(2.0);
        vec![rubble.grid(Grid::new(count, [SPACING; 3]))]
    };
    let wall = |&[point, normal]: &[Vec3; 2]| {
        Body::fixed(Shape::plane()).position(point.as_dvec3()).rotation(Quat::from_rotation_arc(Vec3::Y, normal))
    };
    let stirrer = paddle.map(|Paddle { size, spin }| {
        let centre = [0.0, f64::from(size[1]) / 2.0, 0.0];
        Body::kinematic(Shape::cuboid(size)).position(centre).angular_velocity(Vec3::Y * spin)
    });
    let scene = Scene::new().settings(Settings::default().sleep(false).substeps(4));
    let scene = planes.iter().map(wall).chain(bodies).chain(stirrer).fold(scene, Scene::body);

    let start = |state: rockfall::BodyState| Start {
        position: state.position.as_vec3().into(),
        rotation: state.rotation.into(),
        velocity: state.velocity.into(),
    };
    let bodies = World::new(&scene, Backend::Cpu)?.states()?.into_iter().filter(|state| state.mass > 0.0).map(start);
    let planes = planes.into_iter().map(|plane| plane.map(Vec3::into)).collect();
    let threads = rayon::current_num_threads();
    Ok((scene, Pile { planes, shape: solid, bodies: bodies.collect(), paddle, warmup, steps, threads }))
}
