//! `[[action]]`.

use std::sync::Arc;

use super::{
    fault::Result,
    item::{Either, Item, Table},
    values,
};
use crate::scene::{Action, ActionKind, Blast};

type ReadActionKind = fn(&mut Table) -> Result<ActionKind>;

const ACTION_KINDS: [(&str, ReadActionKind); 8] = [
    ("set_goal", |table| Ok(ActionKind::SetGoal(target(table)?, super::crowd::names(&table.required("goal")?)?))),
    ("remove", |table| Ok(ActionKind::Remove(target(table)?))),
    ("impulse", |table| Ok(ActionKind::Impulse(target(table)?, table.required("value")?.read()?))),
    ("set_velocity", |table| Ok(ActionKind::SetVelocity(target(table)?, table.required("value")?.read()?))),
    ("teleport", |table| Ok(ActionKind::Teleport(target(table)?, table.required("value")?.read()?))),
    ("set_motor", |table| {
        let (target, motor) = (target(table)?, table.required("motor")?);
        let strength = if motor.node.get("max_force").is_some() { "max_force" } else { "max_torque" };
        Ok(ActionKind::SetMotor(target, super::joint::motor_keys(&motor, strength)?))
    }),
    ("set_steer", |table| Ok(ActionKind::SetSteer(target(table)?, table.required("value")?.read()?))),
    ("explode", explode),
];

fn explode(table: &mut Table) -> Result<ActionKind> {
    let (position, radius) = (table.required("position")?.read()?, table.required("radius")?.read()?);
    let mask = table.optional("mask").as_ref().map_or(Ok(u32::MAX), values::layers)?;
    Ok(match table.either("speed", "impulse")? {
        Either::First(speed) if mask == u32::MAX => ActionKind::Explode { position, radius, speed: speed.read()? },
        Either::First(speed) => ActionKind::Blast(Blast::by_speed(position, radius, speed.read()?).mask(mask)),
        Either::Second(impulse) => ActionKind::Blast(Blast::by_area(position, radius, impulse.read()?).mask(mask)),
    })
}

pub fn action(item: &Item) -> Result<Action> {
    item.table(|table| {
        let time = table.required("time")?.read()?;
        Ok(Action { time, kind: table.required("do")?.keyword(&ACTION_KINDS)?(table)? })
    })
}

fn target(table: &mut Table) -> Result<String> {
    Ok(table.required("target")?.read::<Arc<str>>()?.to_string())
}
