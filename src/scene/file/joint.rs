//! `[[joint]]`.

use super::{fault::Result, item::Item};
use crate::scene::{Joint, JointKind, Motor, Target, limits};

const KINDS: [(&str, JointKind); 6] = [
    ("ball", JointKind::Ball),
    ("hinge", JointKind::Hinge),
    ("fixed", JointKind::Fixed),
    ("distance", JointKind::Distance),
    ("slider", JointKind::Slider),
    ("wheel", JointKind::Wheel),
];

pub fn joint(item: &Item) -> Result<Joint> {
    item.table(|table| {
        let mut joint =
            Joint::new(table.required("type")?.keyword(&KINDS)?, Target::Name(table.required("a")?.read()?));
        joint.b = table.optional("b").map(|b| b.read().map(Target::Name)).transpose()?;
        table.fill("name", &mut joint.name)?;
        table.fill("anchor", &mut joint.anchor)?;
        table.fill("anchor_a", &mut joint.anchor_a)?;
        table.fill("local_anchor_a", &mut joint.local_anchor_a)?;
        table.fill("local_anchor_b", &mut joint.local_anchor_b)?;
        table.fill("local_axes", &mut joint.local_axes)?;
        table.fill("axis", &mut joint.axis)?;
        table.fill("limits", &mut joint.limits)?;
        table.fill("break_force", &mut joint.break_force)?;
        table.fill("break_torque", &mut joint.break_torque)?;
        table.fill("collide", &mut joint.collide)?;
        table.fill("suspension", &mut joint.suspension)?;
        table.fill("steer", &mut joint.steer)?;
        table.fill("swing", &mut joint.swing)?;
        table.fill("twist", &mut joint.twist)?;
        table.fill("friction", &mut joint.friction)?;
        if let Some(item) = table.optional("spring") {
            item.table(|table| {
                let [_, damping] = joint.spring.insert([table.required("stiffness")?.read()?, 0.0]);
                table.fill("damping", damping)?;
                table.fill("rest", &mut joint.rest)
            })?;
        }
        joint.motor = table.optional("motor").map(|item| motor(&item, &joint)).transpose()?;
        Ok(joint)
    })
}

fn motor(item: &Item, joint: &Joint) -> Result<Motor> {
    let (strength, other) =
        if joint.kind == JointKind::Slider { ("max_force", "max_torque") } else { ("max_torque", "max_force") };
    if item.node.get(other).is_some() {
        return Err(
            item.blame(joint.check().fault(other, format!("is not for this type's motor, which has `{strength}`")))
        );
    }
    motor_keys(item, strength)
}

/// `strength` is the key that gives it.
pub fn motor_keys(item: &Item, strength: &'static str) -> Result<Motor> {
    item.table(|table| {
        let mut motor = Motor { speed: limits::SPEED as f32, strength: limits::FORCE as f32, target: None };
        table.fill("target", &mut motor.target)?;
        if motor.target.is_some() {
            table.fill("speed", &mut motor.speed)?;
        } else {
            motor.speed = table.required("speed")?.read()?;
        }
        table.fill(strength, &mut motor.strength).map(|()| motor)
    })
}
