//! `[[assembly]]`.

use super::{
    assets::Assets,
    body::{self, Materials},
    fault::Result,
    item::{Item, Table},
    joint,
};
use crate::scene::{Assembly, Motion, assembly::validate_part, census::Census};

/// `earlier` are those that `copy_of` may name.
pub fn assembly(item: &Item, earlier: &[Assembly], materials: &Materials, assets: &mut Assets) -> Result<Assembly> {
    let mut assembly = Assembly::new();
    let (bodies, statics, joints) = item.table(|table| {
        if let Some(original) = table.optional("copy_of") {
            assembly = Assembly { frame: Assembly::new().frame, ..named(&original, earlier)?.clone() };
        }
        placing_keys(table, &mut assembly)?;
        Ok((table.tables("body")?, table.tables("static")?, table.tables("joint")?))
    })?;
    for (items, motion) in [(bodies, Motion::Dynamic), (statics, Motion::Fixed)] {
        for item in items {
            let part = body::body(&item, motion, materials, assets)?;
            validate_part(&part).map_err(|error| item.blame(error))?;
            assembly.bodies.push(part);
        }
    }
    let census = Census::of(&assembly.bodies);
    for item in joints {
        let joint = joint::joint(&item)?;
        census.validate(&joint).map_err(|error| item.blame(error))?;
        assembly.joints.push(joint);
    }
    assembly.validate().map_err(|error| item.blame(error))?;
    Ok(assembly)
}

fn placing_keys(table: &mut Table, assembly: &mut Assembly) -> Result<()> {
    body::placing_keys(table, &mut assembly.frame)?;
    table.fill("angular_velocity", &mut assembly.frame.angular_velocity)?;
    table.fill("collide", &mut assembly.collide)
}

/// The first of the name that `item` gives.
fn named<'a>(item: &Item, earlier: &'a [Assembly]) -> Result<&'a Assembly> {
    let name = item.node.text().ok_or_else(|| item.expected("an assembly's name"))?;
    let found = earlier.iter().find(|assembly| !name.is_empty() && *assembly.frame.name == *name);
    found.ok_or_else(|| item.fault(format!("is {name:?}, and no [[assembly]] above it has that name")))
}
