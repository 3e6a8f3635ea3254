//! The trials on Rapier, with its defaults.

use std::{convert::Infallible, time::Instant};

use rapier3d::prelude::*;

use crate::{
    slope::*,
    trial::{Outcome, Paddle, Pile, Solid},
};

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

pub fn descend(slope: &Slope) -> Descent {
    let mut world = PhysicsWorld::new();
    // Its rows run along z, and it is stored column by column.
    let heights = Array2::new(SIDE, SIDE, (0..SIDE * SIDE).map(|cell| height(cell / SIDE, cell % SIDE)).collect());
    let (width, flags) = ((SIDE - 1) as f32, HeightFieldFlags::FIX_INTERNAL_EDGES);
    let ground = ColliderBuilder::heightfield_with_flags(heights, Vector::new(width, 1.0, width), flags);
    let ground = ground.translation(Vector::new(width, 0.0, width) / 2.0);
    world.insert_collider(ground.friction(FRICTION).restitution(RESTITUTION), None);

    let corners: Vec<_> = slope.corners.iter().copied().map(Vector::from).collect();
    let apart = InteractionGroups::all().with_memberships(Group::GROUP_1).with_filter(Group::GROUP_2);
    let rock = ColliderBuilder::convex_hull(&corners).expect("the corners span a volume").collision_groups(apart);
    let rock = rock.density(1000.0).friction(FRICTION).restitution(RESTITUTION);
    for &(position, rotation) in &slope.rocks {
        let pose = Pose::from_parts(position.into(), Rotation::from_array(rotation));
        world.insert(RigidBodyBuilder::dynamic().pose(pose), rock.clone());
    }
    world.step();
    let start = Instant::now();
    (1..slope.steps).for_each(|_| world.step());
    Descent {
        ms_per_step: start.elapsed().as_secs_f64() * 1e3 / (slope.steps - 1) as f64,
        engine: "Rapier".into(),
        ends: world.bodies.iter().map(|(_, body)| body.translation().into()).collect(),
        awake: world.bodies.iter().filter(|(_, body)| !body.is_sleeping()).count(),
    }
}
