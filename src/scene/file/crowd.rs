//! `[crowd]`, with its storeys, stairs, goals, lines and groups.

use std::{collections::BTreeSet, sync::Arc};

use glam::DVec2;

use super::{
    assets::Assets,
    fault::Result,
    item::{Either, Item, Table},
    values,
};
use crate::{Area, Crowd, Error, FlowLine, Goal, Group, Stair, Storey};

/// `names` are those of the scene's bodies and characters.
pub fn crowd(item: &Item, assets: &Assets, names: &BTreeSet<&str>) -> Result<Crowd> {
    let mut crowd = Crowd::new();
    let [storeys, stairs, goals, lines, groups] = item.table(|table| {
        crowd.walkable = table.optional("walkable").map(|item| area(&item, assets)).transpose()?;
        table.fill("wall_height", &mut crowd.wall_height)?;
        table.fill("cell", &mut crowd.cell)?;
        table.fill("level", &mut crowd.level)?;
        let mut list = |key| table.tables(key);
        Ok([list("storey")?, list("stair")?, list("goal")?, list("line")?, list("group")?])
    })?;
    for (index, item) in storeys.iter().enumerate() {
        crowd.storeys.push(storey(item, assets)?);
        crowd.validate_storey(index).map_err(|error| item.blame(error))?;
    }
    for item in stairs {
        let stair = stair(&item)?;
        crowd.validate_stair(&stair).map_err(|error| item.blame(error))?;
        crowd.stairs.push(stair);
    }
    for item in goals {
        let goal = goal(&item, assets)?;
        crowd.validate_goal(&goal).and_then(|()| goal.validate_target(names)).map_err(|error| item.blame(error))?;
        crowd.goals.push(goal);
    }
    for (index, item) in lines.iter().enumerate() {
        crowd.lines.push(line(item)?);
        crowd.validate_line(index).map_err(|error| item.blame(error))?;
    }
    crowd.validate().map_err(|error| item.blame(error))?;
    for item in groups {
        let group = group(&item, assets)?;
        crowd.validate_group(&group).map_err(|error| item.blame(error))?;
        crowd.groups.push(group);
    }
    Ok(crowd)
}

fn text(table: &mut Table, key: &'static str) -> Result<Arc<str>> {
    table.required(key)?.read()
}

fn storey(item: &Item, assets: &Assets) -> Result<Storey> {
    item.table(|table| {
        let walkable = table.optional("walkable").map(|item| area(&item, assets)).transpose()?;
        Ok(Storey { walkable, ..Storey::new(&text(table, "name")?, table.required("elevation")?.read()?) })
    })
}

fn stair(item: &Item) -> Result<Stair> {
    item.table(|table| {
        let (foot, head) = (table.required("foot")?.read::<[[f64; 2]; 2]>()?, table.required("head")?.read()?);
        let mut stair = Stair::new(&text(table, "from")?, foot, &text(table, "to")?, head);
        table.fill("name", &mut stair.name)?;
        table.fill("speed_up", &mut stair.speed_up)?;
        table.fill("speed_down", &mut stair.speed_down)?;
        Ok(stair)
    })
}

fn goal(item: &Item, assets: &Assets) -> Result<Goal> {
    item.table(|table| {
        let name = text(table, "name")?;
        let mut goal = match table.either("area", "follow")? {
            Either::First(item) => Goal::area(&name, area(&item, assets)?),
            Either::Second(item) => Goal::follow(&name, &item.read::<Arc<str>>()?, table.required("radius")?.read()?),
        };
        table.fill("storey", &mut goal.storey)?;
        table.fill("stay", &mut goal.stay)?;
        Ok(goal)
    })
}

fn line(item: &Item) -> Result<FlowLine> {
    item.table(|table| {
        let (from, to) = (table.required("from")?.read::<[f64; 2]>()?, table.required("to")?.read::<[f64; 2]>()?);
        let mut line = FlowLine::new(&text(table, "name")?, from, to);
        table.fill("storey", &mut line.storey)?;
        Ok(line)
    })
}

pub fn area(item: &Item, assets: &Assets) -> Result<Area> {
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
        table.fill("storey", &mut group.storey)?;
        if let Some(item) = table.optional("delay") {
            group.delay = if item.list().is_some() { item.read()? } else { [item.read::<f64>()?; 2] }.into();
        }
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
