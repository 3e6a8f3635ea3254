//! Changes that are made to grains between steps.

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::{chance, in_cube};
use crate::{backend::State, cpu::GRAIN, geometry::math::hash, layout::*};

pub fn sow(state: &mut State, sowing: &Sowing) {
    let new = (0..sowing.count).into_par_iter().with_min_len(GRAIN).map(|index| newborn(sowing, index));
    let (grains, tags): (Vec<_>, Vec<_>) = new.unzip();
    state.grains.old_grains.extend(grains);
    state.grains.old_tags.extend(tags);
}

fn newborn(sowing: &Sowing, index: u32) -> (Grain, Tag) {
    let (serial, grid) = (sowing.first_serial.wrapping_add(index), sowing.grid);
    let seed = hash(sowing.seed ^ hash(serial));
    let cell = UVec3::new(index % grid.x, index / grid.x % grid.y, index / grid.x / grid.y % grid.z);
    let place = sowing.offset + cell.as_vec3() * sowing.spacing + in_cube(seed) * sowing.jitter;
    let draw = chance(seed.wrapping_add(1));
    let bin = sowing.bins[sowing.bins[..RADIUS_BINS as usize - 1].iter().filter(|bin| bin.x <= draw).count()];
    let anchor = sowing.tile + place.floor().as_ivec3();
    let mut grain = Grain {
        position: anchor << 24,
        radius: bin.y + (bin.z - bin.y) * chance(seed.wrapping_add(2)),
        velocity: sowing.velocity + in_cube(seed.wrapping_add(3)) * sowing.velocity_jitter,
        family: sowing.family,
        ..Grain::default()
    };
    grain.shift(place - place.floor());
    (grain, Tag { anchor, serial, walls: NONE, ..Tag::default() })
}

pub fn welcome(state: &mut State, newcomers: &[Newcomer]) {
    for &Newcomer { anchor, serial, offset, radius, spin, family } in newcomers {
        let mut grain = Grain { position: anchor << 24, radius, spin, family, ..Grain::default() };
        grain.shift(offset);
        state.grains.old_grains.push(grain);
        state.grains.old_tags.push(Tag { anchor, serial, walls: NONE, ..Tag::default() });
    }
}

/// An impulse's `speed` and `radius` are the family's `mass` and `mass_per_cube`.
pub fn edit(state: &mut State, edit: &Edit) {
    let all = state.grains.old_grains.par_iter_mut().zip(&state.grains.old_tags).with_min_len(GRAIN);
    all.filter(|(grain, _)| edit.slot == NONE || edit.slot == grain.family).for_each(|(grain, tag)| match edit.kind {
        EDIT_VELOCITY => grain.velocity = edit.value,
        EDIT_IMPULSE => grain.velocity += edit.value / (edit.speed + edit.radius * grain.radius.powi(3)),
        _ => {
            let away = (tag.anchor - edit.tile).as_vec3() + (grain.offset(tag) - edit.value);
            grain.velocity += away.normalize_or(Vec3::Y) * edit.speed * (1.0 - away.length() / edit.radius).max(0.0);
        }
    });
}
