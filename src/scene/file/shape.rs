//! The `shape` of a body, static or zone.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::{
    assets::Assets,
    fault::Result,
    item::{Either, Item, Table},
    rows::Rows,
    terrain, values,
};
use crate::scene::{
    Body, Part, Shape,
    model::{Axes, Model},
};

#[derive(Clone, Copy)]
enum Type {
    Sphere,
    Box,
    Capsule,
    Cylinder,
    Plane,
    Compound,
    Heightfield,
    Modelled(Modelled),
}

/// The shapes that are made from a model.
#[derive(Clone, Copy, PartialEq)]
pub enum Modelled {
    Hull,
    Mesh,
    Decomposed,
}

const TYPES: [(&str, Type); 9] = [
    ("compound", Type::Compound),
    ("sphere", Type::Sphere),
    ("box", Type::Box),
    ("capsule", Type::Capsule),
    ("cylinder", Type::Cylinder),
    ("hull", Type::Modelled(Modelled::Hull)),
    ("plane", Type::Plane),
    ("mesh", Type::Modelled(Modelled::Mesh)),
    ("heightfield", Type::Heightfield),
];

pub fn shape(item: &Item, assets: &mut Assets) -> Result<Shape> {
    item.table(|table| shape_keys(item, table, assets))
}

fn shape_keys(item: &Item, table: &mut Table, assets: &mut Assets) -> Result<Shape> {
    Ok(match table.required("type")?.keyword(&TYPES)? {
        Type::Sphere => Shape::sphere(table.required("radius")?.read()?),
        Type::Box => Shape::cuboid(table.required("size")?.read::<Vec3>()?),
        Type::Capsule => Shape::capsule(table.required("radius")?.read()?, table.required("height")?.read()?),
        Type::Cylinder => Shape::cylinder(table.required("radius")?.read()?, table.required("height")?.read()?),
        Type::Plane => Shape::plane(),
        Type::Heightfield => terrain::heightfield(item, table, assets)?,
        Type::Compound if table.optional("decompose").map_or(Ok(false), |item| item.read())? => {
            let (file, axes) = (table.required("file")?, axes(table)?);
            assets.shape(&file.read::<Arc<str>>()?, Modelled::Decomposed, axes).map_err(|error| file.unusable(error))?
        }
        Type::Compound => Shape::compound(parts(table, assets)?).map_err(|error| item.unusable(error))?,
        Type::Modelled(kind) => kind.read(item, table, assets)?,
    })
}

fn parts(table: &mut Table, assets: &mut Assets) -> Result<Vec<Part>> {
    let list = match table.either("parts", "file")? {
        Either::First(list) => list,
        Either::Second(file) => {
            return Ok(objects(&file, table, assets)?.into_iter().map(|(_, shape)| Part::new(shape)).collect());
        }
    };
    let part = |item: Item| {
        item.table(|table| {
            let mut part = Part::new(shape_keys(&item, table, assets)?);
            table.fill("position", &mut part.position)?;
            table.fill("rotation", &mut part.rotation).map(|()| part)
        })
    };
    list.list().ok_or_else(|| list.expected("a list of shapes"))?.map(part).collect()
}

/// A body's `shards`.
pub fn shards(item: &Item, assets: &mut Assets) -> Result<Body> {
    item.table(|table| {
        let (pieces, mut strength) = (objects(&table.required("file")?, table, assets)?, None);
        table.fill("strength", &mut strength)?;
        Ok(Body::shards(pieces, strength))
    })
}

fn objects(file: &Item, table: &mut Table, assets: &mut Assets) -> Result<Vec<(Arc<str>, Shape)>> {
    assets
        .objects(&file.read::<Arc<str>>()?, axes(table)?)
        .map(|objects| objects.to_vec())
        .map_err(|error| file.unusable(error))
}

/// The keys `scale` and `up`.
pub fn axes(table: &mut Table) -> Result<Axes> {
    Ok(Axes {
        scale: table.optional("scale").as_ref().map_or(Ok(DVec3::ONE), values::per_axis)?,
        z_up: table.optional("up").map_or(Ok(false), |up| up.keyword(&[("y", false), ("z", true)]))?,
    })
}

impl Modelled {
    pub fn make(self, model: &Model, axes: Axes) -> crate::Result<Shape> {
        match self {
            Self::Hull => model.hull(axes),
            Self::Mesh => model.mesh(axes),
            Self::Decomposed => model.decomposed(axes),
        }
    }

    fn read(self, item: &Item, table: &mut Table, assets: &mut Assets) -> Result<Shape> {
        let axes = axes(table)?;
        match table.either("file", if self == Self::Hull { "points" } else { "vertices" })? {
            Either::First(file) => {
                let name: Arc<str> = file.read()?;
                assets.shape(&name, self, axes).map_err(|error| file.unusable(error))
            }
            Either::Second(points) => {
                let triangles = match self {
                    Self::Mesh => {
                        Rows::triples(&table.required("triangles")?, assets, "whole numbers from 0", |row| {
                            Some(row.map(|index| index as u32)).filter(|indices| indices.map(f64::from) == row)
                        })?
                    }
                    _ => Vec::new(),
                };
                let vertices = Rows::triples(&points, assets, "numbers", |row| Some(DVec3::from(row)))?;
                let model = Model { vertices, triangles, ..Model::default() };
                self.make(&model, axes).map_err(|error| item.blame(error))
            }
        }
    }
}
