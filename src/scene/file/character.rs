//! `[[character]]`.

use super::{fault::Result, item::Item, values};
use crate::scene::{Character, Lock};

pub fn character(item: &Item) -> Result<Character> {
    let (mut character, mut locks) = (Character::default(), Vec::<Lock>::new());
    item.table(|table| {
        table.fill("name", &mut character.name)?;
        table.fill("position", &mut character.position)?;
        table.fill("radius", &mut character.radius)?;
        table.fill("height", &mut character.height)?;
        character.color = table.optional("color").as_ref().map(values::color).transpose()?;
        table.fill("drive", &mut character.drive)?;
        table.fill("velocity", &mut character.velocity)?;
        table.fill("step_height", &mut character.step_height)?;
        table.fill("max_slope", &mut character.max_slope)?;
        table.fill("align", &mut character.align)?;
        table.fill("mass", &mut character.mass)?;
        table.fill("max_push", &mut character.max_push)?;
        table.fill("grip", &mut character.grip)?;
        table.fill("acceleration", &mut character.acceleration)?;
        table.fill("weighs", &mut character.weighs)?;
        character.layers = table.optional("layers").as_ref().map_or(Ok(character.layers), values::layers)?;
        character.mask = table.optional("mask").as_ref().map_or(Ok(character.mask), values::layers)?;
        table.fill("lock", &mut locks)
    })?;
    character.validate().map_err(|error| item.blame(error))?;
    Ok(character.lock(locks))
}
