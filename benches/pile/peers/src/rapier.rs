//! A pile on Rapier, with its defaults.

use std::convert::Infallible;

use rapier3d::prelude::*;

use crate::trial::{Outcome, Paddle, Pile, Solid};

pub fn run(pile: &Pile) -> Outcome {
    let mut world = PhysicsWorld::new();
    for &[point, normal] in &pile.planes {
        let plane = ColliderBuilder::new(SharedShape::halfspace(normal.into()));
        world.insert_collider(plane.translation(point.into()), None);
    }
    if let Some(Paddle { size: [x, y, z], spin }) = pile.paddle {
        let body = RigidBodyBuilder::kinematic_velocity_based().translation(Vector::Y * y / 2.0);
        world.insert(body.angvel(Vector::Y * spin), ColliderBuilder::cuboid(x / 2.0, y / 2.0, z / 2.0));
    }
    let shape = match pile.shape {
        Solid::Cube { edge } => SharedShape::cuboid(edge / 2.0, edge / 2.0, edge / 2.0),
        Solid::Ball { radius } => SharedShape::ball(radius),
        Solid::Hull { ref corners } => {
            let corners: Vec<_> = corners.iter().copied().map(Vector::from).collect();
            SharedShape::convex_hull(&corners).expect("the corners span a volume")
        }
    };
    for start in &pile.bodies {
        let pose = Pose::from_parts(start.position.into(), Rotation::from_array(start.rotation));
        let body = RigidBodyBuilder::dynamic().pose(pose).linvel(start.velocity.into()).can_sleep(false);
        world.insert(body, ColliderBuilder::new(shape.clone()).density(1000.0).friction(0.5));
    }
    let Ok(ms_per_step) = pile.time(|| {
        world.step();
        Ok::<_, Infallible>(())
    });

    let depth = |pair: &ContactPair| {
        let depth = -pair.find_deepest_contact()?.1.dist;
        (depth > 0.0 || pair.total_impulse_magnitude() > 0.0).then_some(depth.max(0.0))
    };
    let overlap = crate::usual_worst(world.contact_pairs().filter_map(depth).collect());
    let top = world.bodies.iter().map(|(_, body)| body.translation().y).fold(0.0, f32::max);
    Outcome { engine: "Rapier".into(), ms_per_step, overlap, top }
}
