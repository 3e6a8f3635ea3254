//! `[crowd]`, with its goals and groups.

use std::sync::Arc;

use glam::DVec2;

use super::{
    assets::Assets,
    fault::Result,
    item::{Either, Item},
    values,
};
use crate::{Area, Crowd, Error, Group};

pub fn crowd(item: &Item, assets: &Assets) -> Result<Crowd> {
    let mut crowd = Crowd::new();
    let groups = item.table(|table| {
        crowd.walkable = table.optional("walkable").map(|item| area(&item, assets)).transpose()?;
        table.fill("wall_height", &mut crowd.wall_height)?;
        table.fill("cell", &mut crowd.cell)?;
        table.fill("level", &mut crowd.level)?;
        for goal in table.tables("goal")? {
            crowd.goals.push(
                goal.table(|table| Ok((table.required("name")?.read()?, area(&table.required("area")?, assets)?)))?,
            );
        }
        table.tables("group")
    })?;
    crowd.validate().map_err(|error| item.blame(error))?;
    for item in groups {
        let group = group(&item, assets)?;
        crowd.validate_group(&group).map_err(|error| item.blame(error))?;
        crowd.groups.push(group);
    }
    Ok(crowd)
}

fn area(item: &Item, assets: &Assets) -> Result<Area> {
    let text: Arc<str> = item.read()?;
    let (text, source) = match text.trim().to_ascii_lowercase().ends_with(".wkt") {
        true => {
            (assets.text(text.trim()).map_err(|error| item.unusable(error))?.into(), format!("names {text}, which "))
        }
        false => (text, String::new()),
    };
    Area::wkt(&text).map_err(|error| match error {
        Error::Invalid { problem, .. } => {
            item.fault(format!("{source}{}", problem.replace("is invalid", "is invalid WKT")))
        }
        other => item.blame(other),
    })
}

/// One name, or a list of them.
pub fn names(item: &Item) -> Result<Vec<Arc<str>>> {
    if item.list().is_some() { item.read() } else { Ok(vec![item.read()?]) }
}

fn group(item: &Item, assets: &Assets) -> Result<Group> {
    item.table(|table| {
        let per_second = table.optional("per_second").map(|item| item.read::<f64>()).transpose()?;
        let mut group = match table.either("area", "positions")? {
            Either::First(item) => {
                let count = if per_second.is_some() { table.optional("count") } else { Some(table.required("count")?) };
                Group::within(area(&item, assets)?, count.map_or(Ok(0), |count| count.read())?)
            }
            Either::Second(item) => Group::at(item.read::<Vec<[f64; 2]>>()?.into_iter().map(DVec2::from)),
        };
        group.goals = names(&table.required("goal")?)?;
        table.fill("name", &mut group.name)?;
        table.fill("speed", &mut group.speed)?;
        table.fill("speed_sd", &mut group.speed_sd)?;
        table.fill("radius", &mut group.radius)?;
        table.fill("height", &mut group.height)?;
        table.fill("mass", &mut group.mass)?;
        group.color = table.optional("color").as_ref().map_or(Ok(group.color), values::color)?;
        group.layers = table.optional("layers").as_ref().map_or(Ok(group.layers), values::layers)?;
        group.mask = table.optional("mask").as_ref().map_or(Ok(group.mask), values::layers)?;
        let Some(per_second) = per_second else { return Ok(group) };
        let (mut start, mut stop) = (0.0, None);
        table.fill("start", &mut start)?;
        table.fill("stop", &mut stop)?;
        Ok(group.source(per_second, start, stop))
    })
}
