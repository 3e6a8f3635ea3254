//! The records of new joints.

use glam::{DVec3, Quat, Vec3};

use super::split;
use crate::{
    layout::*,
    scene::{self, JointKind, fracture::Face},
};

/// No load reaches it, and its product with any load is finite.
pub const UNBREAKABLE: f32 = 1e18;

/// With no slots or index.
pub fn joint(definition: &scene::Joint, origin: DVec3) -> Joint {
    let scene::Joint { kind, anchor, limits, motor, .. } = *definition;
    let anchor_a = if kind == JointKind::Distance { definition.anchor_a } else { anchor };
    let (tile, _) = split(anchor.or(anchor_a).unwrap_or(origin) - origin);
    let from_tile =
        |point: Option<DVec3>| point.map_or(Vec3::ZERO, |point| (point - origin - tile.as_dvec3()).as_vec3());
    let flag = |on: bool, flag: u32| if on { flag } else { 0 };
    let centres = flag(anchor_a.is_none(), JOINT_CENTRE_A)
        | flag(kind == JointKind::Distance && anchor.is_none(), JOINT_CENTRE_B);
    let [low, high] = match kind {
        JointKind::Distance => limits.unwrap_or([-1.0; 2]),
        _ => limits.map_or([-UNUSED, UNUSED], |limits| limits.map(f32::to_radians)),
    };
    let [motor_speed, motor_torque] = motor.map_or([0.0; 2], |[speed, torque]| [speed.to_radians(), torque]);
    Joint {
        kind: [JOINT_BALL, JOINT_HINGE, JOINT_FIXED, JOINT_DISTANCE][kind as usize],
        flags: JOINT_ALIVE | JOINT_NEW | centres | flag(definition.collide, JOINT_COLLIDES),
        tile,
        anchor_a: from_tile(anchor_a),
        anchor_b: from_tile(anchor),
        frame_a: frame(definition.axis.as_dvec3().normalize().as_vec3()),
        low,
        high,
        max_force: definition.break_force.unwrap_or(UNBREAKABLE),
        max_torque: definition.break_torque.unwrap_or(UNBREAKABLE),
        motor_speed,
        motor_torque,
        ..Joint::default()
    }
}

fn frame(z: Vec3) -> Quat {
    Quat::from_rotation_arc(Vec3::Z, z).normalize()
}

/// The bond across a face whose pieces have this mean mass and volume. `place` is their frame, from the origin.
pub fn bond(face: &Face, (position, rotation): (DVec3, Quat), strength: f32, [mass, volume]: [f32; 2]) -> Joint {
    let (tile, anchor) = split(position + rotation.as_dquat() * face.centre.as_dvec3());
    // The face stands for a short beam, whose mass and turning inertia give it its stiffness beside the others.
    let (beam, radius) = (4.0 * mass * face.area / volume.cbrt().powi(2), face.radius * std::f32::consts::SQRT_2);
    Joint {
        kind: JOINT_BOND,
        flags: JOINT_ALIVE | JOINT_NEW,
        tile,
        anchor_a: anchor,
        anchor_b: anchor,
        frame_a: frame(rotation * -face.normal),
        high: UNUSED,
        max_force: strength * face.area,
        bond_radius: radius.max(1e-9),
        give: 1.0 / beam.max(1e-6 * mass),
        turning_give: 4.0 / (beam * radius * radius).max(1e-9 * mass * volume.cbrt().powi(2)),
        ..Joint::default()
    }
}

/// The same joint with `a` and `b` exchanged.
pub fn reversed(joint: Joint) -> Joint {
    let centre = |from: u32, to: u32| if joint.flags & from != 0 { to } else { 0 };
    let centres = centre(JOINT_CENTRE_A, JOINT_CENTRE_B) | centre(JOINT_CENTRE_B, JOINT_CENTRE_A);
    Joint {
        a: joint.b,
        b: joint.a,
        flags: joint.flags & !(JOINT_CENTRE_A | JOINT_CENTRE_B) | centres,
        anchor_a: joint.anchor_b,
        anchor_b: joint.anchor_a,
        // With the axis turned round, angles and normals keep their meaning.
        frame_a: joint.frame_a * Quat::from_xyzw(1.0, 0.0, 0.0, 0.0),
        ..joint
    }
}
