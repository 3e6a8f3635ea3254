//! Adding bodies and zones.

pub mod assemblies;
mod pieces;
mod release;
mod shards;
mod zones;

use std::{collections::BTreeSet, sync::Arc};

use super::{
    Occupant,
    bodies::{Bodies, kinematics::Track, registry::Slot},
    context::Context,
    joints::joint_table::JointTable,
    timeline::Timeline,
};
use crate::{
    Body, BodyId, Result, Shape, Start,
    backend::Engine,
    bake::{self, Baker, body::Spread},
    geometry::tree::Leaf,
    layout::{self, BodySpawn, FIXED, KINEMATIC},
    memory,
    scene::{Motion, check::Check, fracture::Cut},
};

/// The most new bodies that are sent to the backend at once.
const BATCH: usize = 1 << 17;

/// The parts of a world that a new body touches: it may come in bonded pieces, and have a lifetime.
pub struct Spawner<'a> {
    pub context: &'a mut Context,
    pub engine: &'a mut Engine,
    pub baker: &'a mut Baker,
    pub bodies: &'a mut Bodies,
    pub joints: &'a mut JointTable,
    pub timeline: &'a mut Timeline,
}

impl Spawner<'_> {
    /// Checks definitions, and adds all of them or none.
    pub fn spawn_all(&mut self, bodies: impl IntoIterator<Item = Body>) -> Result<Vec<BodyId>> {
        let definitions: Vec<_> = bodies.into_iter().map(Arc::new).collect();
        definitions.iter().try_for_each(|definition| definition.validate())?;
        self.check_targets(&definitions)?;
        self.add_all(&definitions)
    }

    /// Checks a definition of one whole body, and adds a copy at each start or none.
    pub fn spawn_at(&mut self, body: Body, starts: &[Start]) -> Result<Vec<BodyId>> {
        let (definition, count) = (Arc::new(body), starts.len() as u64);
        definition.validate()?;
        starts.iter().try_for_each(|start| start.validate(definition.check()))?;
        self.check_targets(std::slice::from_ref(&definition))?;
        self.make_room(count)?;
        memory::ensure("the world's bodies", count * host_bytes(&definition))?;
        self.baker.check_room([&definition.shape].into_iter())?;
        let spawns = bake::body::listed_spawns(&definition, starts, self.context.origin, self.context.next_stream());
        let (BodyId(first), _) = self.add_spawns(&definition, count, spawns)?;
        Ok((first..first + count).map(BodyId).collect())
    }

    /// Checks that what they home on or bounce toward is in the world, or is one of them.
    fn check_targets(&self, definitions: &[Arc<Body>]) -> Result<()> {
        if definitions.iter().any(|definition| definition.guidance.is_some()) {
            let coming: BTreeSet<_> =
                definitions.iter().flat_map(|definition| definition.names()).map(|(name, _)| name).collect();
            definitions.iter().try_for_each(|body| self.bodies.check_targets(&body.guidance, body.check(), &coming))?;
        }
        Ok(())
    }

    /// Checks that the host's memory and the geometry buffer can hold them, and readies the backend.
    fn make_room_for(&mut self, definitions: &[Arc<Body>]) -> Result<()> {
        self.make_room(definitions.iter().map(|definition| definition.slots()).sum())?;
        memory::ensure("the world's bodies", definitions.iter().map(|body| body.slots() * host_bytes(body)).sum())?;
        self.baker.check_room(definitions.iter().map(|definition| &definition.shape))
    }

    /// Adds valid definitions. All that can fail for their own sake comes before any is added.
    pub fn add_all(&mut self, definitions: &[Arc<Body>]) -> Result<Vec<BodyId>> {
        self.make_room_for(definitions)?;
        let cuts = (0..)
            .zip(definitions)
            .map(|(index, definition)| self.cut(definition, index))
            .collect::<Result<Vec<_>>>()?;
        let bonds = |(definition, cut): (&Arc<Body>, &Option<Arc<Cut>>)| {
            cut.as_ref().map(|cut| cut.faces.len() as u64 * definition.copies())
        };
        definitions
            .iter()
            .zip(&cuts)
            .filter_map(bonds)
            .reduce(u64::saturating_add)
            .map_or(Ok(()), |bonds| self.joints.reserve(bonds, self.engine))?;
        let mut ids = Vec::new();
        for (definition, cut) in definitions.iter().zip(&cuts) {
            if let Some(cut) = cut {
                ids.extend(self.add_pieces(definition, cut)?);
            } else if definition.release.is_some() {
                ids.extend(self.keep_ids_for(definition));
            } else {
                // Each height field has rows of its own, to be patched in.
                let own = definition.shape.terrain().map(|field| Shape::heightfield(field.fork()));
                let definition =
                    &own.map_or(definition.clone(), |shape| Arc::new(Body { shape, ..Body::clone(definition) }));
                let (BodyId(first), _) = self.add_at(definition, Spread::of(definition))?;
                ids.extend((first..first + definition.copies()).map(BodyId));
            }
        }
        Ok(ids)
    }

    /// Adds copies, for which there is room, and returns the first one's id and their outer radius.
    pub fn add_at(&mut self, definition: &Arc<Body>, spread: Spread) -> Result<(BodyId, f32)> {
        let spawns = bake::body::spawns(definition, spread, self.context.origin, self.context.next_stream());
        self.add_spawns(definition, spread.count, spawns)
    }

    /// As `add_at`, with `count` places given.
    fn add_spawns(
        &mut self,
        definition: &Arc<Body>,
        count: u64,
        spawns: impl Iterator<Item = BodySpawn>,
    ) -> Result<(BodyId, f32)> {
        let (first, slots) =
            self.bodies.registry.insert(&Occupant::Body(definition.clone()), count, &mut self.context.next_id);
        let ids = (first..first + count).map(BodyId);
        let (steering, flags) = self.bodies.guides.assign(&slots, &definition.guidance);
        let template = self.baker.template(definition);
        let template = layout::Body { steering, flags: template.flags | flags, ..template };
        self.context.scale.add(&template, count);
        slots.iter().for_each(|&slot| self.bodies.registry.set_size(slot, &template));
        self.bodies
            .keyed
            .extend(slots.iter().filter(|_| definition.keyframes.is_some()).map(|&slot| (slot, self.context.steps)));
        if let Some(lifetime) = definition.lifetime {
            self.timeline.expire(self.context.steps_after(lifetime), ids);
        }
        self.place(&template, spawns.zip(slots).map(|(spawn, slot)| BodySpawn { slot, ..spawn }))?;
        Ok((BodyId(first), template.outer))
    }

    /// Queues the spawns of copies of a template, and gives the host its own records of those that are not dynamic.
    fn place(&mut self, template: &layout::Body, spawns: impl Iterator<Item = BodySpawn>) -> Result<()> {
        let mut model = None;
        for spawn in spawns {
            self.baker.note_slot(spawn.slot);
            if template.is(FIXED) {
                let leaf = self.bodies.registry.set_record(spawn.slot, spawn.records(template).0, &self.baker.geometry);
                self.baker.move_static(spawn.slot, Some(leaf));
            } else if template.is(KINEMATIC) {
                self.bodies.kinematics.insert(spawn.slot, spawn.records(template), self.context.steps);
            }
            if self.bodies.spawns.spawns.len() == BATCH {
                self.bodies.send(self.engine)?;
                self.joints.send(self.engine)?;
                model = None;
            }
            let model = *model.get_or_insert_with(|| {
                self.bodies.spawns.templates.push(*template);
                self.bodies.spawns.templates.len() as u32 - 1
            });
            self.bodies.spawns.spawns.push(BodySpawn { model, ..spawn });
        }
        Ok(())
    }

    /// Readies the backend for `more` things, whose records the caller is about to write.
    pub fn make_room(&mut self, more: u64) -> Result<()> {
        let slots = self.bodies.registry.slots_after(more);
        Check::new("world", "").room_for(slots)?;
        self.engine.release_geometry();
        self.bodies.edited = true;
        self.engine.reserve_slots(slots as u32)
    }
}

/// About what the world itself keeps for each copy of a body, on either backend. Its maps are half full at worst.
fn host_bytes(body: &Body) -> u64 {
    let record = match body.motion {
        Motion::Dynamic => 0,
        Motion::Kinematic => size_of::<Track>(),
        Motion::Fixed => size_of::<(layout::Body, Leaf, [layout::Node; 2])>(),
    };
    2 * (size_of::<(Slot, BodyId, [u32; 2])>() + record) as u64
}
