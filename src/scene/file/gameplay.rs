//! `[[ray]]`, `[[gauge]]`, and a body's `homing` and `bounce`.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::{
    assets::Assets,
    fault::Result,
    item::Item,
    shape,
    values::{self, Read},
};
use crate::scene::{Bounce, Gauge, Homing, Query, Target, check::Check};

pub fn ray(item: &Item, assets: &mut Assets) -> Result<(Arc<str>, Query)> {
    let mut name = Arc::<str>::default();
    let query = item.table(|table| {
        table.fill("name", &mut name)?;
        let origin: DVec3 = table.required("origin")?.read()?;
        let mut query = Query::ray(origin, table.required("direction")?.read::<Vec3>()?);
        table.fill("max_distance", &mut query.max_distance)?;
        query.shape = table.optional("shape").map(|item| shape::shape(&item, assets)).transpose()?;
        table.fill("rotation", &mut query.rotation)?;
        query.mask = table.optional("mask").as_ref().map_or(Ok(query.mask), values::layers)?;
        table.fill("particles", &mut query.particles)?;
        table.fill("people", &mut query.people)?;
        Ok(query)
    })?;
    query.validate(Check::new("ray", &name)).map_err(|error| item.blame(error))?;
    Ok((name, query))
}

impl Read for Gauge {
    fn read(item: &Item) -> Result<Self> {
        item.table(|table| {
            let target: Arc<str> = table.required("target")?.read()?;
            let mut gauge = Self { name: target.clone(), target };
            table.fill("name", &mut gauge.name)?;
            Ok(gauge)
        })
    }
}

impl Read for Target {
    fn read(item: &Item) -> Result<Self> {
        match (item.node.text(), item.list()) {
            (Some(_), _) => item.read().map(Self::Name),
            (_, Some(_)) => item.read().map(Self::Point),
            _ => Err(item.expected("a name in quotes, or a point")),
        }
    }
}

impl Read for Homing {
    fn read(item: &Item) -> Result<Self> {
        item.table(|table| {
            let mut homing = Self::new(table.required("target")?.read::<Target>()?, table.required("speed")?.read()?);
            table.fill("lead", &mut homing.lead)?;
            table.fill("turn_rate", &mut homing.turn_rate)?;
            Ok(homing)
        })
    }
}

impl Read for Bounce {
    fn read(item: &Item) -> Result<Self> {
        let mut bounce = Self::default();
        item.table(|table| {
            table.fill("min_speed", &mut bounce.min_speed)?;
            table.fill("toward", &mut bounce.toward)?;
            table.fill("bias", &mut bounce.bias)
        })?;
        Ok(bounce)
    }
}
