//! Height fields and their types of ground, releases, `[[pair]]` and `[hazard]`.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use glam::DVec2;

use super::{
    assets::Assets,
    body::{self, Materials},
    crowd::area,
    fault::Result,
    item::{Either, Item, Table},
    rows::Rows,
};
use crate::scene::{Heightfield, MaterialPair, Release, Shape};

/// The keys of a shape.
pub fn heightfield(item: &Item, table: &mut Table, assets: &mut Assets) -> Result<Shape> {
    let rows = match table.either("file", "heights")? {
        Either::First(file) => return raster(&file, assets).map(Shape::heightfield),
        Either::Second(rows) => rows,
    };
    let (lines, spacing) = (Rows::read(&rows, assets)?, table.required("spacing")?);
    let spacing = if spacing.list().is_some() { spacing.read()? } else { [spacing.read::<f64>()?; 2] };
    let heights: Vec<_> = lines.numbers.iter().map(|&height| height as f32).collect();
    let heights = Heightfield::new([lines.width as u32, lines.count() as u32], spacing, &heights);
    heights.map(Shape::heightfield).map_err(|error| item.blame(error))
}

fn raster(file: &Item, assets: &mut Assets) -> Result<Heightfield> {
    assets.raster(&file.read::<Arc<str>>()?).map_err(|error| file.unusable(error))
}

/// Gives a static's shape one of its `[[static.ground]]`.
pub fn ground(item: &Item, shape: &Shape, materials: &Materials, assets: &mut Assets) -> Result<Shape> {
    let heights = shape.terrain().ok_or_else(|| item.fault("needs a shape that is a heightfield"))?.clone();
    let painted = item.table(|table| {
        let material = body::material(&table.required("material")?, materials)?;
        let file = match table.either("area", "file")? {
            Either::First(polygons) => return Ok(heights.ground(&area(&polygons, assets)?, material)),
            Either::Second(file) => file,
        };
        let (cover, values, overlaps) = (raster(&file, assets)?, table.required("value")?, AtomicBool::new(false));
        let values: Vec<f32> = if values.list().is_some() { values.read()? } else { vec![values.read()?] };
        let is_in = |at: DVec2| {
            let value = cover.value_at(at).inspect(|_| _ = overlaps.load(Relaxed) || overlaps.swap(true, Relaxed));
            value.is_some_and(|value| values.contains(&value))
        };
        let painted = heights.ground_where(material, is_in);
        match painted.is_err() || overlaps.into_inner() {
            true => Ok(painted),
            false => Err(file.fault("lies wholly off the height field; give both files the same reference system")),
        }
    })?;
    painted.map(Shape::heightfield).map_err(|error| item.blame(error))
}

pub fn release(item: &Item, assets: &Assets) -> Result<Release> {
    item.table(|table| {
        let (polygons, count) = (area(&table.required("area")?, assets)?, table.required("count")?.read()?);
        let mut release = Release::new(polygons, count, table.required("height")?.read()?);
        if let Some(item) = table.optional("scale") {
            release.scale = if item.list().is_some() { item.read()? } else { [item.read()?; 2] };
        }
        table.fill("independent", &mut release.independent).map(|()| release)
    })
}

/// It gives its two materials their names. Others have none, and so cost nothing.
pub fn pair(item: &Item, materials: &mut Materials) -> Result<MaterialPair> {
    item.table(|table| {
        let list = table.required("materials")?;
        let items: Vec<_> = list.list().into_iter().flatten().collect();
        let [a, b] = &items[..] else { return Err(list.expected("the names of two materials")) };
        let mut named = |item: &Item| {
            let name: Arc<str> = item.read()?;
            materials.insert(name.to_string(), body::material(item, materials)?.name(&name));
            Ok(name)
        };
        let mut pair = MaterialPair::new(&named(a)?, &named(b)?);
        table.fill("friction", &mut pair.friction)?;
        table.fill("restitution", &mut pair.restitution)?;
        table.fill("rolling_friction", &mut pair.rolling_friction).map(|()| pair)
    })
}

/// The name of the height field to map, which is empty if none is given.
pub fn hazard_map(item: &Item) -> Result<Arc<str>> {
    item.table(|table| table.optional("terrain").map_or(Ok(Arc::default()), |name| name.read()))
}
