//! What the stages of grains produce.

use super::item::{Item, Key};
use crate::{
    backend::{State, unpack},
    geometry::math::hash,
    layout::*,
};

pub fn items<'a>(stage: Stage, state: &'a State, params: &'a Params) -> impl Iterator<Item = (Key, Item)> + 'a {
    let all = &state.grains;
    all.grains.iter().zip(&all.tags).enumerate().map(move |(index, (grain, tag))| {
        let item = match stage {
            Stage::GrainSort => {
                let [x, y, z] = grain.position.as_uvec3().to_array();
                let place = tag.anchor.element_sum() as u32;
                Item::exact([x, y, z, place, tag.was, grain.level(), grain.state >> TOUCHES_SHIFT])
            }
            Stage::GrainSteer => Item::exact([grain.state & ARRIVED, tag.was]).vector(grain.spin, 1.0),
            Stage::GrainLinks => links(Item::default(), state, index),
            Stage::GrainWalls => walls(Item::default(), state, index, 1e-6),
            Stage::Solve => {
                let family = state.geometry.get::<Family>(params.family_table + grain.family * FAMILY_ROWS);
                let impulse = family.mass_of(grain.radius) * speed_scale(grain);
                walls(links(motion(grain, tag, params), state, index), state, index, impulse)
            }
            Stage::GrainWafts => all.wafts.get(index).map_or_else(Item::default, |waft| {
                Item::default().vector(waft.kick, 9.81 * params.h).with([waft.decay, waft.spin_decay], 2.0)
            }),
            _ => motion(grain, tag, params),
        };
        (Key::Particle(grain.family, tag.serial), item)
    })
}

/// The links are summed, since their order is free.
fn links(item: Item, state: &State, index: usize) -> Item {
    let (tag, all) = (&state.grains.tags[index], &state.grains);
    let links = &all.links[tag.link_range()];
    let others = links.iter().fold(0_u32, |sum, link| sum.wrapping_add(hash(link.other)));
    let memory: glam::Vec4 = links.iter().map(|link| unpack(link.memory)).sum();
    item.and([links.len() as u32, others]).with(memory.to_array(), 1.0).with([(tag.reach >> 16) as f32], 2000.0)
}

/// `impulse` is the scale of a wall's impulse.
fn walls(item: Item, state: &State, index: usize, impulse: f32) -> Item {
    let (all, radius) = (&state.grains, state.grains.grains[index].radius);
    let own = all.walls.get(all.tags[index].walls as usize..).unwrap_or_default().iter();
    let used = own.take_while(|wall| wall.grain as usize == index).filter(|wall| wall.flags != 0);
    used.fold(item, |item, wall| {
        item.and([wall.slot, wall.part, wall.flags])
            .vector(wall.normal, 1.0)
            .vector(wall.arm, radius)
            .vector(wall.grip, radius)
            .with([wall.pressure], impulse)
            .with([wall.gap / radius, wall.friction, wall.restitution, wall.rolling_arm / radius], 1.0)
    })
}

pub fn speed_scale(grain: &Grain) -> f32 {
    (9.81 * grain.radius).sqrt() * 4.0
}

fn motion(grain: &Grain, tag: &Tag, params: &Params) -> Item {
    let speed = speed_scale(grain);
    let place = grain.offset(tag);
    let item = Item::default().vector(grain.velocity, speed).vector(grain.spin, speed / grain.radius);
    item.linear(place, speed * params.dt + 1e-3 * place.length())
}
