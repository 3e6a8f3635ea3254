//! `[[zone]]`.

use std::sync::Arc;

use super::{
    assets::Assets,
    fault::Result,
    item::{Either, Item},
    shape,
    values::{self, Read},
};
use crate::scene::{VectorField, Water, Waves, Wind, Zone};

pub fn zone(item: &Item, assets: &mut Assets) -> Result<Zone> {
    let mut zone = Zone::everywhere();
    item.table(|table| {
        table.fill("name", &mut zone.name)?;
        zone.shape = table.optional("shape").map(|item| shape::shape(&item, assets)).transpose()?;
        table.fill("position", &mut zone.position)?;
        table.fill("rotation", &mut zone.rotation)?;
        zone.mask = table.optional("mask").as_ref().map_or(Ok(zone.mask), values::layers)?;
        zone.vector_keys().into_iter().try_for_each(|(key, value)| table.fill(key, value))?;
        zone.number_keys().into_iter().try_for_each(|(key, value)| table.fill(key, value))?;
        if let Some(item) = table.optional("attract") {
            let pull = item.table(|table| Ok((table.required("point")?, table.required("acceleration")?)))?;
            zone.attract = Some((pull.0.read()?, pull.1.read()?));
        }
        zone.wind = table.optional("wind").map(|item| wind(&item, assets)).transpose()?;
        zone.water = table.optional("water").map(|item| water(&item, assets)).transpose()?;
        table.fill("count_people", &mut zone.count_people)?;
        table.fill("report_people", &mut zone.report_people)?;
        table.fill("count_particles", &mut zone.count_particles)?;
        table.fill("report_particles", &mut zone.report_particles)
    })?;
    zone.validate().map_err(|error| item.blame(error))?;
    Ok(zone)
}

fn wind(item: &Item, assets: &mut Assets) -> Result<Wind> {
    item.table(|table| {
        let mut wind = Wind::default();
        table.fill("velocity", &mut wind.velocity)?;
        table.fill("density", &mut wind.density)?;
        table.fill("turbulence", &mut wind.turbulence)?;
        table.fill("eddy_size", &mut wind.eddy_size)?;
        wind.field = table.optional("field").map(|item| field(&item, assets)).transpose()?;
        Ok(wind)
    })
}

fn water(item: &Item, assets: &mut Assets) -> Result<Water> {
    item.table(|table| {
        let mut water = Water::default();
        table.fill("density", &mut water.density)?;
        table.fill("flow", &mut water.flow)?;
        table.fill("drag", &mut water.drag)?;
        table.fill("min_size", &mut water.min_size)?;
        table.fill("waves", &mut water.waves)?;
        water.field = table.optional("field").map(|item| field(&item, assets)).transpose()?;
        Ok(water)
    })
}

impl Read for Waves {
    fn read(item: &Item) -> Result<Self> {
        item.table(|table| {
            let mut waves = Self::new(table.required("height")?.read()?, table.required("length")?.read()?);
            table.fill("direction", &mut waves.direction)?;
            Ok(waves)
        })
    }
}

fn field(item: &Item, assets: &mut Assets) -> Result<VectorField> {
    item.table(|table| {
        let count = table.required("count")?.read()?;
        let spacing = values::per_axis(&table.required("spacing")?)?.as_vec3();
        let origin = table.optional("origin").map(|item| item.read()).transpose()?;
        let vectors = match table.either("vectors", "file")? {
            Either::First(vectors) => vectors.read::<Vec<_>>()?.into(),
            Either::Second(file) => {
                let name: Arc<str> = file.read()?;
                assets.vectors(&name).map_err(|error| file.unusable(error))?
            }
        };
        Ok(VectorField { count, spacing, origin, vectors })
    })
}
