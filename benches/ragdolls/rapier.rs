//! The same ragdolls on Rapier, with its defaults, from the very poses and velocities that Rockfall starts with.

use rapier3d::prelude::*;
use rockfall::{BodyState, glam::Vec3};
use serde::Deserialize;

use super::Ragdoll;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Form {
    Box { size: Vec3 },
    Sphere { radius: f32 },
    Capsule { radius: f32, height: f32 },
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Kind {
    Ball { swing: f32, twist: [f32; 2], friction: f32 },
    Hinge { axis: Vec3, limits: [f32; 2], motor: Brake },
}

#[derive(Deserialize)]
pub struct Brake {
    max_torque: f32,
}

impl Form {
    fn collider(&self) -> ColliderBuilder {
        match *self {
            Self::Box { size } => ColliderBuilder::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
            Self::Sphere { radius } => ColliderBuilder::ball(radius),
            Self::Capsule { radius, height } => ColliderBuilder::capsule_y(height / 2.0 - radius, radius),
        }
    }
}

impl Kind {
    /// Friction is a motor at rest on each free axis, and a cone is a limit on two coupled ones.
    fn joint(&self) -> GenericJointBuilder {
        let (joint, axis, limits, free, friction) = match *self {
            Self::Ball { swing, twist, friction } => {
                let cone = GenericJointBuilder::new(JointAxesMask::LOCKED_SPHERICAL_AXES)
                    .coupled_axes(JointAxesMask::ANG_Y | JointAxesMask::ANG_Z)
                    .limits(JointAxis::AngY, [0.0, swing.to_radians()]);
                (cone, Vec3::Y, twist, &[JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ][..], friction)
            }
            Self::Hinge { axis, limits, motor: Brake { max_torque } } => {
                let hinge = GenericJointBuilder::new(JointAxesMask::LOCKED_REVOLUTE_AXES);
                (hinge, axis, limits, &[JointAxis::AngX][..], max_torque)
            }
        };
        let joint = joint.local_axis1(axis).local_axis2(axis).limits(JointAxis::AngX, limits.map(f32::to_radians));
        free.iter().fold(joint, |joint, &axis| joint.motor_velocity(axis, 0.0, 1e4).motor_max_force(axis, friction))
    }
}

pub fn run(ragdoll: &Ragdoll, states: &[BodyState]) {
    let (mut world, mut handles) = (PhysicsWorld::new(), Vec::new());
    world.insert_collider(ColliderBuilder::new(SharedShape::halfspace(Vec3::Y)), None);
    for parts in states.chunks(ragdoll.body.len()) {
        let first = handles.len();
        for (state, part) in parts.iter().zip(&ragdoll.body) {
            let pose = Pose::from_parts(state.position.as_vec3(), state.rotation);
            let body = RigidBodyBuilder::dynamic().pose(pose).linvel(state.velocity).can_sleep(false);
            handles.push(world.insert(body, part.shape.collider().mass(state.mass).friction(0.5)).0);
        }
        for link in &ragdoll.joint {
            let [(a, arm_a), (b, arm_b)] = ragdoll.ends(link);
            let joint = link.kind.joint().local_anchor1(arm_b).local_anchor2(arm_a).contacts_enabled(false);
            world.insert_impulse_joint(handles[first + b], handles[first + a], joint);
        }
    }
    let poses = |world: &mut PhysicsWorld| {
        handles.iter().map(|&handle| (world.bodies[handle].translation(), *world.bodies[handle].rotation())).collect()
    };
    ragdoll.time("Rapier", world, PhysicsWorld::step, poses);
}
