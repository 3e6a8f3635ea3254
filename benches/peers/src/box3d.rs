//! A pile on Box3D, with its defaults and its own scheduler.

use boxddd::{BodyType, BoxHull, ContactData, Foundation, Hull, Quat, Sphere, Vec3};

use crate::trial::{Outcome, Paddle, Pile, Solid};

/// Box3D has no planes. A cube of twice this edge stands in for each, which must face along an axis.
const WALL: f32 = 200.0;

pub fn run(pile: &Pile) -> boxddd::Result<Outcome> {
    let foundation = Foundation::initialize_default()?;
    let settings = foundation.world_def_builder().gravity([0.0, -9.81, 0.0]).enable_sleep(false);
    let mut world = foundation.create_world(settings.worker_count(pile.threads as u32).build()?)?;
    let material = foundation.shape_def_builder().density(1000.0).friction(0.5).build()?;
    for [point, normal] in &pile.planes {
        let centre: [f32; 3] = std::array::from_fn(|axis| point[axis] - WALL * normal[axis]);
        let wall = world.create_body(foundation.body_def_builder().position(centre).build()?)?;
        world.create_hull_shape(wall, &material, &BoxHull::cube(WALL)?)?;
    }
    if let Some(Paddle { size: [x, y, z], spin }) = pile.paddle {
        let body = foundation.body_def_builder().body_type(BodyType::Kinematic).position([0.0, y / 2.0, 0.0]);
        let paddle = world.create_body(body.angular_velocity([0.0, spin, 0.0]).build()?)?;
        world.create_hull_shape(paddle, &material, &BoxHull::new(x / 2.0, y / 2.0, z / 2.0)?)?;
    }
    let mut bodies = Vec::new();
    for start in &pile.bodies {
        let [x, y, z, w] = start.rotation;
        let body = foundation.body_def_builder().body_type(BodyType::Dynamic).position(start.position);
        let body = body.rotation(Quat::new(Vec3::new(x, y, z), w)).linear_velocity(start.velocity);
        let body = world.create_body(body.build()?)?;
        let shape = match pile.shape {
            Solid::Cube { edge } => world.create_hull_shape(body, &material, &BoxHull::cube(edge / 2.0)?)?,
            Solid::Ball { radius } => world.create_sphere_shape(body, &material, &Sphere::new([0.0; 3], radius))?,
            Solid::Hull { ref corners } => {
                let corners: Vec<_> = corners.iter().copied().map(Vec3::from).collect();
                world.create_created_hull_shape(body, &material, &Hull::from_points(&corners, corners.len() as i32)?)?
            }
        };
        bodies.push((body, shape));
    }
    let ms_per_step = pile.time(|| world.step(1.0 / 60.0, 4))?;

    let depth = |contact: &ContactData| {
        let points = || contact.manifolds.iter().flat_map(|manifold| manifold.points());
        let depth = points().map(|point| -point.separation).fold(0.0, f32::max);
        (depth > 0.0 || points().any(|point| point.total_normal_impulse > 0.0)).then_some(depth)
    };
    let (mut depths, mut seen, mut top) = (Vec::new(), std::collections::HashSet::new(), 0.0_f32);
    for (body, shape) in bodies {
        let contacts = world.shape_contacts(shape)?;
        depths.extend(contacts.iter().filter(|own| seen.insert([own.shape_id_a, own.shape_id_b])).filter_map(depth));
        top = top.max(world.body_position(body)?.y);
    }
    Ok(Outcome { engine: "Box3D".into(), ms_per_step, overlap: crate::usual_worst(depths), top })
}
