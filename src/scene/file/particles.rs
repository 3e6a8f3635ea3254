//! `[[particles]]` and `[[emitter]]`.

use std::sync::Arc;

use super::{
    assets::Assets,
    body::{self, Materials},
    fault::Result,
    item::{Either, Item, Table},
    particle_list,
    rows::Rows,
    shape,
    values::{self, Read},
};
use crate::scene::{Body, Emitter, Particles, Radii};

pub fn particles(item: &Item, materials: &Materials, assets: &mut Assets) -> Result<Particles> {
    let particles = item.table(|table| {
        let [file, positions, fill] = ["file", "positions", "fill"].map(|key| table.optional(key));
        let mut sources = [("file", &file), ("positions", &positions), ("fill", &fill)]
            .into_iter()
            .filter_map(|(key, item)| Some((key, item.as_ref()?)));
        let source = sources.next().map_or("", |(key, _)| key);
        if let Some((_, second)) = sources.next() {
            return Err(second.fault(format!("cannot stand beside `{source}`; give one of them")));
        }
        let listed = |item: &Item| {
            let rows = Rows::read(item, assets)?;
            particle_list::rows(&rows.numbers, rows.width)
                .map_err(|problem| item.fault(format!("cannot be used: {problem}")))
        };
        let read = |file: &Item| assets.particle_list(&file.read::<Arc<str>>()?).map_err(|error| file.unusable(error));
        let list = file.as_ref().map(read).or(positions.as_ref().map(listed)).transpose()?;
        let radii = match (list.as_ref().and_then(|list| list[0].radius), table.optional("radius")) {
            (Some(_), Some(radius)) => return Err(radius.fault(format!("cannot stand beside the radii of `{source}`"))),
            (Some(radius), None) => radius.into(),
            (None, _) => table.required("radius")?.read()?,
        };
        let particles = particle_keys(radii, table, materials)?;
        match (list, &fill) {
            (Some(list), _) => Ok(particles.list(list)),
            (None, Some(fill)) => Ok(particles.fill(shape::shape(fill, assets)?)),
            (None, None) => Ok(particles),
        }
    })?;
    particles.validate().map_err(|error| item.blame(error))?;
    Ok(particles)
}

fn particle_keys(radii: Radii, table: &mut Table, materials: &Materials) -> Result<Particles> {
    let mut particles = Particles::new(radii);
    body::common_keys(table, &mut particles.body, materials)?;
    table.fill("collide", &mut particles.collide)?;
    Ok(particles)
}

pub fn emitter(item: &Item, materials: &Materials, assets: &mut Assets) -> Result<Emitter> {
    let emitter = item.table(|table| {
        let mut emitter = match table.either("radius", "shape")? {
            Either::First(radius) => Emitter::particles(particle_keys(radius.read()?, table, materials)?),
            Either::Second(shape) => {
                let mut body = Body::dynamic(shape::shape(&shape, assets)?);
                body::common_keys(table, &mut body, materials)?;
                Emitter::bodies(body::moving_keys(table, body, assets)?)
            }
        };
        if let Some(item) = table.optional("size") {
            emitter.size = values::per_axis(&item)?.as_vec3();
        }
        table.fill("per_second", &mut emitter.per_second)?;
        table.fill("start", &mut emitter.start)?;
        table.fill("stop", &mut emitter.stop)?;
        table.fill("burst", &mut emitter.burst)?;
        table.fill("burst_period", &mut emitter.burst_period)?;
        Ok(emitter)
    })?;
    emitter.validate().map_err(|error| item.blame(error))?;
    Ok(emitter)
}

impl Read for Radii {
    fn read(item: &Item) -> Result<Self> {
        if item.list().is_some() {
            return item.read::<[f32; 2]>().map(|[min, max]| Self::uniform(min, max));
        }
        if item.entries().is_err() {
            return item.read::<f32>().map(Self::from);
        }
        item.table(|table| match table.either("median", "values")? {
            Either::First(median) => Ok(Self::log_normal(median.read()?, table.required("sigma")?.read()?)),
            Either::Second(values) => {
                let radii: Vec<f32> = values.read()?;
                let mut shares = vec![1.0; radii.len()];
                table.fill("shares", &mut shares)?;
                if shares.len() != radii.len() {
                    return Err(values.fault(format!("has {} radii, and `shares` has {}", radii.len(), shares.len())));
                }
                Ok(Self::mixture(radii.into_iter().zip(shares)))
            }
        })
    }
}
