//! `[[body]]`, `[[static]]` and `[material]`.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    assets::Assets,
    fault::Result,
    item::{Either, Item, Table},
    shape, terrain,
    values::{self, Read},
};
use crate::scene::{
    Body, Fracture, Grid, Keyframe, Lock, Material, Motion,
    check::{self, Check},
};

pub type Materials = BTreeMap<String, Material>;

const LOCKS: [(&str, Lock); 6] =
    [("x", Lock::X), ("y", Lock::Y), ("z", Lock::Z), ("rx", Lock::Rx), ("ry", Lock::Ry), ("rz", Lock::Rz)];

pub fn body(item: &Item, motion: Motion, materials: &Materials, assets: &mut Assets) -> Result<Body> {
    let body = item.table(|table| {
        let first = match table.either("shape", "shards")? {
            Either::First(shape) => Body::dynamic(shape::shape(&shape, assets)?),
            Either::Second(shards) => shape::shards(&shards, assets)?,
        };
        let mut body = Body { motion, ..first };
        common_keys(table, &mut body, materials)?;
        for item in if motion == Motion::Fixed { table.tables("ground")? } else { Vec::new() } {
            body.shape = terrain::ground(&item, &body.shape, materials, assets)?;
        }
        if motion == Motion::Fixed { solid_keys(table, body) } else { moving_keys(table, body, assets) }
    })?;
    body.validate().map_err(|error| item.blame(error))?;
    Ok(body)
}

pub fn common_keys(table: &mut Table, body: &mut Body, materials: &Materials) -> Result<()> {
    if let Some(item) = table.optional("material") {
        body.material = material(&item, materials)?;
    }
    placing_keys(table, body)?;
    body.color = table.optional("color").as_ref().map(values::color).transpose()?;
    table.fill("mass", &mut body.mass)?;
    table.fill("drag", &mut body.drag)?;
    table.fill("lifetime", &mut body.lifetime)?;
    body.layers = table.optional("layers").as_ref().map_or(Ok(body.layers), values::layers)?;
    body.mask = table.optional("mask").as_ref().map_or(Ok(body.mask), values::layers)?;
    Ok(())
}

/// The name, and where the copies go.
pub fn placing_keys(table: &mut Table, body: &mut Body) -> Result<()> {
    table.fill("name", &mut body.name)?;
    table.fill("position", &mut body.position)?;
    if let Some(item) = table.optional("rotation") {
        body.rotation = if item.node.text().is_some() { item.keyword(&[("random", None)])? } else { item.read()? };
    }
    table.fill("grid", &mut body.grid)?;
    table.fill("velocity", &mut body.velocity)?;
    table.fill("velocity_jitter", &mut body.velocity_jitter)
}

/// Those that bodies and statics have, and particles do not.
fn solid_keys(table: &mut Table, mut body: Body) -> Result<Body> {
    table.fill("one_way", &mut body.one_way)?;
    table.fill("surface_velocity", &mut body.surface_velocity)?;
    table.fill("model", &mut body.model)?;
    table.fill("user_data", &mut body.user_data).map(|()| body)
}

pub fn moving_keys(table: &mut Table, body: Body, assets: &mut Assets) -> Result<Body> {
    let mut body = solid_keys(table, body)?;
    table.fill("gravity_scale", &mut body.gravity_scale)?;
    table.fill("inertia", &mut body.inertia)?;
    table.fill("can_sleep", &mut body.can_sleep)?;
    if let Some(item) = table.optional("center_of_mass") {
        body = body.center_of_mass(item.read::<glam::DVec3>()?);
    }
    if let Some(item) = table.optional("keyframes") {
        body = body.keyframes(keyframes(&item, assets)?);
    }
    if let Some(item) = table.optional("shatter") {
        let (pieces, speed) =
            item.table(|table| Ok((table.required("pieces")?.read()?, table.required("speed")?.read()?)))?;
        body = body.shatter(pieces, speed);
    }
    if let Some(item) = table.optional("release") {
        body = body.release(terrain::release(&item, assets)?);
    }
    table.fill("angular_velocity", &mut body.angular_velocity)?;
    table.fill("angular_drag", &mut body.angular_drag)?;
    table.fill("force", &mut body.force)?;
    table.fill("torque", &mut body.torque)?;
    table.fill("homing", &mut body.guidance.homing)?;
    table.fill("bounce", &mut body.guidance.bounce)?;
    table.fill("max_speed", &mut body.max_speed)?;
    table.fill("drive", &mut body.drive)?;
    if let Some(item) = table.optional("fracture") {
        if body.pieces.is_some() {
            return Err(item.fault("cannot stand beside `shards`, which are pieces already"));
        }
        let read = |table: &mut Table| {
            let mut fracture = Fracture::new(table.required("pieces")?.read()?, table.required("strength")?.read()?);
            table.fill("anchored", &mut fracture.anchored)?;
            table.fill("seed", &mut fracture.seed).map(|()| fracture)
        };
        body = body.fracture(item.table(read)?);
    }
    let (mut kinematic, mut locks) = (false, Vec::new());
    table.fill("kinematic", &mut kinematic)?;
    table.fill("lock", &mut locks)?;
    if kinematic {
        body.motion = Motion::Kinematic;
    }
    Ok(body.lock(locks))
}

/// A list of keys, or a table that names a node of a glTF file.
fn keyframes(item: &Item, assets: &mut Assets) -> Result<Vec<Keyframe>> {
    let key = |item: Item| {
        item.table(|table| {
            let mut key = Keyframe::at(table.required("time")?.read()?);
            table.fill("position", &mut key.position)?;
            table.fill("rotation", &mut key.rotation).map(|()| key)
        })
    };
    if let Some(keys) = item.list() {
        return keys.map(key).collect();
    }
    item.table(|table| {
        let (file, mut node, mut animation) = (table.required("file")?, None::<Arc<str>>, None::<Arc<str>>);
        table.fill("node", &mut node)?;
        table.fill("animation", &mut animation)?;
        let keys =
            assets.keyframes(&file.read::<Arc<str>>()?, [node.as_deref(), animation.as_deref()], shape::axes(table)?);
        keys.map_err(|error| file.unusable(error))
    })
}

impl Read for Lock {
    fn read(item: &Item) -> Result<Self> {
        item.keyword(&LOCKS)
    }
}

impl Read for Grid {
    fn read(item: &Item) -> Result<Self> {
        item.table(|table| {
            let count: [u32; 3] = table.required("count")?.read()?;
            let mut grid = Self::new(count, values::per_axis(&table.required("spacing")?)?);
            table.fill("jitter", &mut grid.jitter)?;
            Ok(grid)
        })
    }
}

/// Reads and checks the named materials, so that a mistake is shown where it was made and not where it is used.
pub fn materials(item: &Item) -> Result<Materials> {
    let named = item.entries()?.map(|(name, item)| {
        let material: Material = item.read()?;
        material.validate(Check::new("material", name)).map_err(|error| item.blame(error))?;
        Ok((name.into(), material))
    });
    named.collect()
}

pub fn material(item: &Item, materials: &Materials) -> Result<Material> {
    let Some(name) = item.node.text() else { return item.read() };
    materials.get(name).copied().ok_or_else(|| {
        let hint = check::nearest(name, materials.keys().map(String::as_str))
            .map_or(String::new(), |nearest| format!("; the nearest is {nearest:?}"));
        item.fault(format!("is {name:?}, and there is no [material.{name}]{hint}"))
    })
}

impl Read for Material {
    fn read(item: &Item) -> Result<Self> {
        let mut material = Self::default();
        item.table(|table| {
            table.fill("density", &mut material.density)?;
            table.fill("friction", &mut material.friction)?;
            table.fill("restitution", &mut material.restitution)?;
            table.fill("tag", &mut material.tag)?;
            table.fill("rolling_friction", &mut material.rolling_friction)
        })?;
        Ok(material)
    }
}
