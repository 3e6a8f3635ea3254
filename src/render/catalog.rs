//! The style of each slot, and the group that it is drawn with. A change to the world costs only the slots that it touches.

use std::collections::{BTreeMap, HashMap, btree_map::Entry};

use super::{
    culling::{DRAWS_PER_GROUP, SPECK_DRAWS},
    facets::Facets,
    insight::{Census, Typical},
    meshes::{Look, Mesh, MeshKey},
    mirrored::Mirrored,
    palette::Palette,
    style::Style,
};
use crate::{
    Gpu, Result, World,
    scene::{Form, Motion},
    world::Occupant,
};

/// Whether its members move comes last.
pub type GroupKey = (Look, MeshKey, bool);

pub struct Group {
    /// From the finest.
    pub meshes: Vec<Mesh>,
    pub members: u32,
    /// If they move: its first draw among those of culling.
    pub first_draw: u32,
    /// If they do not: the style of each, by slot.
    pub scenery: BTreeMap<u32, u32>,
}

/// A definition that some slots have. Holding it keeps any other from coming to have its address.
struct Definition {
    occupant: Occupant,
    group: GroupKey,
    users: u32,
}

#[derive(Default)]
pub struct Catalog {
    /// For each slot, one more than the index of its style, or zero if nothing is drawn there.
    pub slots: Mirrored<u32>,
    pub styles: Mirrored<Style>,
    pub facets: Facets,
    pub groups: BTreeMap<GroupKey, Group>,
    /// How many draws culling has given out.
    pub draws: u32,
    /// Whether a static or zone has come or gone since this was last taken.
    pub scenery_changed: bool,
    /// One for each style. Styles and draws are not used twice: it starts afresh once most are spent.
    definitions: Vec<Option<Definition>>,
    by_address: HashMap<usize, u32>,
    census: Census,
    palette: Palette,
    /// How far it has read the world's journal.
    mark: Option<u64>,
}

impl Catalog {
    pub fn refresh(&mut self, gpu: &Gpu, world: &World) -> Result<()> {
        let (changed, now) = world.changes_since(self.mark.take());
        let is_wasteful = self.definitions.len() > 2 * self.by_address.len() + world.slot_count() as usize / 4 + 256;
        if let Some(slots) = changed.filter(|_| !is_wasteful) {
            slots.iter().try_for_each(|&slot| self.set(gpu, world, slot))?;
        } else {
            let palette = std::mem::take(&mut self.palette);
            *self = Self { palette, draws: SPECK_DRAWS, scenery_changed: true, ..Self::default() };
            world.occupants().try_for_each(|(slot, _)| self.set(gpu, world, slot))?;
        }
        self.mark = Some(now);
        Ok(())
    }

    /// Particles count only where there are no dynamic bodies.
    pub fn typical(&self, world: &World) -> Typical {
        let mut census = self.census;
        if census.is_empty() {
            world.particle_kinds().for_each(|body| census.add(body, 1.0));
        }
        census.typical()
    }

    fn set(&mut self, gpu: &Gpu, world: &World, slot: u32) -> Result<()> {
        let old = self.slots.get(slot as usize).and_then(|style| style.checked_sub(1));
        let new = world.occupant_at(slot).map_or(Ok(None), |occupant| self.style_of(gpu, world, occupant))?;
        if old != new {
            // In this order, a group that it stays in is never empty.
            new.inspect(|&style| self.count(slot, style, 1));
            old.inspect(|&style| self.count(slot, style, -1));
            self.slots.set(slot as usize, new.map_or(0, |style| style + 1));
        }
        Ok(())
    }

    /// Counts a slot in or out.
    fn count(&mut self, slot: u32, style: u32, change: i32) {
        let definition = self.definitions[style as usize].as_mut().expect("a style lasts while a slot has it");
        let (key @ (.., moves), occupant) = (definition.group, &definition.occupant);
        let group = self.groups.get_mut(&key).expect("a group lasts while it has members");
        definition.users = definition.users.strict_add_signed(change);
        group.members = group.members.strict_add_signed(change);
        self.scenery_changed |= !moves;
        if !moves && change > 0 {
            group.scenery.insert(slot, style);
        } else if group.scenery.get(&slot) == Some(&style) {
            group.scenery.remove(&slot);
        }
        if let Occupant::Body(body) = occupant
            && body.motion == Motion::Dynamic
        {
            self.census.add(body, change.into());
        }
        if group.members == 0 {
            self.groups.remove(&key);
        }
        if definition.users == 0 {
            self.by_address.remove(&occupant.address());
            self.definitions[style as usize] = None;
        }
    }

    /// It is made if it is new, with its group.
    fn style_of(&mut self, gpu: &Gpu, world: &World, occupant: &Occupant) -> Result<Option<u32>> {
        if let Some(&known) = self.by_address.get(&occupant.address()) {
            return Ok(Some(known));
        }
        let Some((look, shape)) = Look::of(occupant) else { return Ok(None) };
        let mut style = match occupant {
            Occupant::Body(body) => Style::body(body, &mut self.palette),
            Occupant::Zone(zone) => Style::zone(zone, shape, world.settings().gravity),
        };
        if let Form::Hull(hull) = &shape.0 {
            let corners = self.facets.place(hull);
            style.corners = [corners.start, corners.end];
        }
        let key @ (_, mesh, moves) =
            (look, MeshKey::of(look, shape, occupant, &style), occupant.motion() != Motion::Fixed);
        style.first_draw = match self.groups.entry(key) {
            Entry::Occupied(group) => group.get().first_draw,
            Entry::Vacant(place) => {
                let (meshes, first_draw) = (mesh.meshes(gpu, shape)?, self.draws);
                self.draws += if moves { DRAWS_PER_GROUP } else { 0 };
                place.insert(Group { meshes, members: 0, first_draw, scenery: BTreeMap::new() }).first_draw
            }
        };
        let index = self.definitions.len() as u32;
        self.styles.set(index as usize, style);
        self.definitions.push(Some(Definition { occupant: occupant.clone(), group: key, users: 0 }));
        self.by_address.insert(occupant.address(), index);
        Ok(Some(index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Backend, Body, Grid, Scene, Shape, Zone, testing};

    /// Each slot's style and group, whatever their numbers.
    fn contents(catalog: &Catalog, slots: usize) -> Vec<Option<impl PartialEq + std::fmt::Debug + use<>>> {
        let of_slot = |slot: usize| {
            let style = catalog.slots.get(slot)?.checked_sub(1)?;
            let group = &catalog.groups[&catalog.definitions[style as usize].as_ref().unwrap().group];
            let size = bytemuck::bytes_of(&catalog.styles[style as usize])[..16].to_vec();
            Some((size, group.members, group.scenery.get(&(slot as u32)).map(|own| own.abs_diff(style))))
        };
        (0..slots).map(of_slot).collect()
    }

    #[test]
    fn following_the_journal_gives_what_starting_afresh_does() {
        let cubes = Body::dynamic(Shape::cuboid([1.0; 3])).name("cube").grid(Grid::new([9, 1, 1], [2.0; 3]));
        let (mut world, mut kept) = (World::new(&Scene::new().body(cubes), Backend::Cpu).unwrap(), Catalog::default());
        let (ids, start): (Vec<_>, _) = (world.bodies_named("cube").collect(), world.checkpoint().unwrap());
        for turn in 0..60 {
            let (id, size) = (ids[turn % 9], 0.1 + turn as f32 / 50.0);
            match turn % 6 {
                _ if turn == 40 => world.rewind(&start),
                0 => world.spawn(Body::fixed(Shape::cylinder(size, 1.0)).lifetime(0.05)).map(drop),
                1 => world.add_zone(Zone::new(Shape::sphere(size))).map(drop),
                _ if !world.contains(id) => Ok(()),
                2 => world.remove(id),
                _ => world.set_shape(id, Shape::capsule(size, 3.0)),
            }
            .and_then(|()| world.step())
            .unwrap();
            let (mut fresh, styles) = (Catalog::default(), kept.styles.len());
            kept.refresh(testing::gpu(), &world).and_then(|()| fresh.refresh(testing::gpu(), &world)).unwrap();
            assert_eq!(contents(&kept, 40), contents(&fresh, 40), "in turn {turn}");
            assert!((kept.typical(&world).size - fresh.typical(&world).size).abs() < 1e-4);
            assert!([0, 40].contains(&turn) || kept.styles.len() >= styles, "it has started afresh in turn {turn}");
        }
    }
}
