//! One of many edits that are made together.

use glam::{DVec3, Quat, Vec3};

/// What [`World::change_all`](crate::World::change_all) does to a body. Each is as the method that it names.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Change {
    /// [`teleport`](crate::World::teleport)
    Position(DVec3),
    /// [`set_rotation`](crate::World::set_rotation)
    Rotation(Quat),
    /// [`set_velocity`](crate::World::set_velocity)
    Velocity(Vec3),
    /// [`set_angular_velocity`](crate::World::set_angular_velocity)
    AngularVelocity(Vec3),
    /// [`apply_impulse`](crate::World::apply_impulse)
    Impulse(Vec3),
    /// [`apply_angular_impulse`](crate::World::apply_angular_impulse)
    AngularImpulse(Vec3),
    /// [`set_force`](crate::World::set_force)
    Force(Vec3),
    /// [`set_torque`](crate::World::set_torque)
    Torque(Vec3),
    /// [`set_drive`](crate::World::set_drive)
    Drive(Vec3),
}
