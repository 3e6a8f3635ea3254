//! The records of new joints.

use glam::{DVec3, Quat, Vec3};

use super::split;
use crate::{
    layout::*,
    portable::{Rotate, Unit, rotation_between},
    scene::{self, JointKind, Motor, fracture::Face},
};

/// Each kind of definition, and that of its record.
pub const KINDS: [(JointKind, u32); 6] = [
    (JointKind::Ball, JOINT_BALL),
    (JointKind::Hinge, JOINT_HINGE),
    (JointKind::Fixed, JOINT_FIXED),
    (JointKind::Distance, JOINT_DISTANCE),
    (JointKind::Slider, JOINT_SLIDER),
    (JointKind::Wheel, JOINT_WHEEL),
];

/// With no slots or index. `shapes` are those of its bodies.
pub fn joint(definition: &scene::Joint, shapes: [&scene::Shape; 2], origin: DVec3) -> Joint {
    let scene::Joint { kind, anchor, local_anchor_a, local_anchor_b, .. } = *definition;
    let anchor_a = if kind == JointKind::Distance { definition.anchor_a } else { anchor };
    let (tile, _) = split(anchor.or(anchor_a).unwrap_or(origin) - origin);
    let from_tile =
        |point: Option<DVec3>| point.map_or(Vec3::ZERO, |point| (point - origin - tile.as_dvec3()).as_vec3());
    let flag = |on: bool, flag: u32| if on { flag } else { 0 };
    let is_on_a =
        local_anchor_a.is_some() || anchor_a.is_none() && (kind == JointKind::Distance || local_anchor_b.is_none());
    let ends = flag(is_on_a, JOINT_CENTRE_A)
        | flag(local_anchor_b.is_some() || kind == JointKind::Distance && anchor.is_none(), JOINT_CENTRE_B)
        | flag(local_anchor_a.is_some() && local_anchor_b.or(anchor).is_some(), JOINT_TWO_ENDS)
        | flag(definition.local_axes, JOINT_AXES_A);
    let unit = |direction: Vec3| direction.as_dvec3().normalize().as_vec3();
    let mut record = Joint {
        kind: KINDS[kind as usize].1,
        flags: JOINT_ALIVE | JOINT_NEW | ends | flag(definition.collide, JOINT_COLLIDES),
        tile,
        anchor_a: local_anchor_a.map_or(from_tile(anchor_a), |own| (own - shapes[0].centre()).as_vec3()),
        anchor_b: local_anchor_b.map_or(from_tile(anchor), |own| (own - shapes[1].centre()).as_vec3()),
        frame_a: frame(unit(definition.axis)),
        max_force: definition.break_force.unwrap_or(UNBREAKABLE),
        max_torque: definition.break_torque.unwrap_or(UNBREAKABLE),
        ..Joint::plain()
    };
    match (kind, definition.spring) {
        (JointKind::Wheel, _) => {
            record.rail = record.frame_a.inverse().rotate(unit(definition.suspension.unwrap_or(Vec3::Y)))
        }
        (JointKind::Distance, None) => (record.travel.low, record.travel.high) = (-1.0, -1.0),
        (JointKind::Distance, Some(_)) => (record.travel.low, record.travel.rest) = (0.0, -1.0),
        _ => {}
    }
    set(&mut record, definition);
    record
}

/// An edit that changes nothing yet.
pub fn edit(index: u32) -> Joint {
    let mut edit = Joint { index, flags: JOINT_ALIVE, ..Joint::default() };
    edit.settings().for_each(|setting| *setting = UNCHANGED);
    edit
}

/// Writes the settings that a definition gives, and leaves the others.
pub fn set(record: &mut Joint, definition: &scene::Joint) {
    let scene::Joint { kind, limits, motor, spring, rest, steer, swing, twist, friction, .. } = *definition;
    let Joint { turn, travel, .. } = record;
    if let Some(Motor { speed, strength, target }) = motor {
        let (own, unit) =
            if kind == JointKind::Slider { (&mut *travel, 1.0) } else { (&mut *turn, 1_f32.to_radians()) };
        (own.motor_speed, own.motor_strength) = (speed * unit, strength);
        own.motor_target = target.map_or(UNUSED, |target| target * unit);
    }
    travel.high = swing.map_or(travel.high, f32::to_radians);
    let (own, unit) =
        if matches!(kind, JointKind::Hinge | JointKind::Ball) { (turn, 1_f32.to_radians()) } else { (travel, 1.0) };
    [own.low, own.high] = limits.or(twist).map_or([own.low, own.high], |limits| limits.map(|limit| limit * unit));
    [own.stiffness, own.damping] = spring.unwrap_or([own.stiffness, own.damping]);
    own.rest = rest.map_or(own.rest, |rest| rest * unit);
    record.steer = steer.map_or(record.steer, f32::to_radians);
    record.friction = friction.unwrap_or(record.friction);
}

fn frame(z: Vec3) -> Quat {
    rotation_between(Vec3::Z, z).unit()
}

/// The bond across a face whose pieces have this mean mass and volume. `place` is their frame, from the origin.
pub fn bond(face: &Face, (position, rotation): (DVec3, Quat), strength: f32, [mass, volume]: [f32; 2]) -> Joint {
    let (tile, anchor) = split(position + rotation.as_dquat() * face.centre.as_dvec3());
    // The face stands for a short beam, whose mass and turning inertia give it its stiffness beside the others.
    let (beam, radius) = (4.0 * mass * face.area / libm::cbrtf(volume).powi(2), face.radius * std::f32::consts::SQRT_2);
    Joint {
        kind: JOINT_BOND,
        flags: JOINT_ALIVE | JOINT_NEW,
        tile,
        anchor_a: anchor,
        anchor_b: anchor,
        frame_a: frame(rotation.rotate(-face.normal)),
        travel: Freedom { low: 0.0, ..Freedom::free() },
        max_force: strength * face.area,
        bond_radius: radius.max(1e-9),
        give: 1.0 / beam.max(1e-6 * mass),
        turning_give: 4.0 / (beam * radius * radius).max(1e-9 * mass * libm::cbrtf(volume).powi(2)),
        ..Joint::plain()
    }
}

/// The same joint with `a` and `b` exchanged.
pub fn reversed(joint: Joint) -> Joint {
    let centre = |from: u32, to: u32| if joint.flags & from != 0 { to } else { 0 };
    let centres = centre(JOINT_CENTRE_A, JOINT_CENTRE_B)
        | centre(JOINT_CENTRE_B, JOINT_CENTRE_A)
        | centre(JOINT_AXES_A, JOINT_AXES_B);
    Joint {
        a: joint.b,
        b: joint.a,
        flags: joint.flags & !(JOINT_CENTRE_A | JOINT_CENTRE_B | JOINT_AXES_A)
            | centres
            | if joint.kind == JOINT_WHEEL { JOINT_RAIL_A } else { 0 },
        anchor_a: joint.anchor_b,
        anchor_b: joint.anchor_a,
        // With the axis turned round, angles and normals keep their meaning.
        frame_a: joint.frame_a * Quat::from_xyzw(1.0, 0.0, 0.0, 0.0),
        // The rail is turned round too, so travel keeps its meaning, and steering does not.
        rail: joint.rail.with_x(0.0 - joint.rail.x),
        steer: 0.0 - joint.steer,
        ..joint
    }
}
