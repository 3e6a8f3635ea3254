//! Ids, and what the host remembers of each slot.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque, btree_map::Entry},
    sync::Arc,
};

use glam::Vec3;

use super::{features::FeatureCounts, journal::Journal};
use crate::{
    BodyId, Error, Result, ZoneId,
    geometry::{aabbs, tree::Leaf},
    layout::{self, FIXED, Geometry, NONE, ZONE},
    scene::{Body, Form, Motion, Zone},
    world::names::NameIndex,
};

#[derive(Debug, Clone)]
pub enum Occupant {
    Body(Arc<Body>),
    Zone(Arc<Zone>),
}

impl Occupant {
    pub fn name(&self) -> &Arc<str> {
        match self {
            Self::Body(body) => &body.name,
            Self::Zone(zone) => &zone.name,
        }
    }

    pub fn motion(&self) -> Motion {
        match self {
            Self::Body(body) => body.motion,
            Self::Zone(_) => Motion::Fixed,
        }
    }

    /// The same for the copies of one definition, and for no other while this is held.
    pub fn address(&self) -> usize {
        match self {
            Self::Body(body) => Arc::as_ptr(body).addr(),
            Self::Zone(zone) => Arc::as_ptr(zone).addr(),
        }
    }

    pub fn is_character(&self) -> bool {
        matches!(self, Self::Body(body) if body.is_character)
    }

    pub fn makes_seams(&self) -> bool {
        matches!(self, Self::Body(body) if body.motion != Motion::Dynamic && !body.is_character && !matches!(body.shape.0, Form::Plane))
    }
}

#[derive(Clone)]
pub struct Slot {
    pub id: u64,
    pub alive: bool,
    /// Of a dynamic body, its inner radius; else zero.
    pub inner: f32,
    /// Kept after removal, for the events that end with it.
    pub occupant: Occupant,
}

/// Things that were added together, with ids that follow on from each other.
#[derive(Clone)]
pub struct Run {
    pub name: Arc<str>,
    /// The name of the body that they are shards of, or of their assembly.
    pub whole: Option<Arc<str>>,
    pub slots: Vec<u32>,
    pub alive: usize,
}

impl Run {
    /// The names that find it.
    fn names(&self) -> impl Iterator<Item = &Arc<str>> {
        std::iter::once(&self.name).chain(&self.whole)
    }
}

#[derive(Clone, Default)]
pub struct Registry {
    pub slots: Vec<Slot>,
    /// By first id. A run goes with the last of its things.
    pub runs: BTreeMap<u64, Run>,
    /// The first ids of the runs.
    pub by_name: NameIndex<u64>,
    pub free: BTreeSet<u32>,
    /// Slots that steps and reports still on their way may name, each with the step count at which it was vacated.
    pub vacated: VecDeque<(u64, u32)>,
    /// The records of fixed bodies and zones, with their bounds. Only the host changes them.
    pub scenery: BTreeMap<u32, (layout::Body, Leaf)>,
    /// The zone at each index of the table of effects.
    pub effects: Vec<Option<Arc<Zone>>>,
    /// How often a fixed body has been added, moved or removed.
    pub static_changes: u64,
    /// How many bodies are dynamic or kinematic.
    pub moving: usize,
    /// How many of those pass through each other.
    pub independent: usize,
    /// How many bodies can have inner edges where they meet others.
    pub seam_makers: usize,
    pub features: FeatureCounts,
    /// How many dynamic bodies have each inner radius, by its bits, which sort as it does.
    pub sizes: BTreeMap<u32, usize>,
    /// How many bodies will shatter if they are hit hard.
    pub shattering: usize,
    /// Goes up whenever the occupants change.
    pub revision: u64,
    pub journal: Journal,
}

impl Registry {
    pub fn slot_count(&self) -> u32 {
        self.slots.len() as u32
    }

    /// How many slots there will be once `more` things are added.
    pub fn slots_after(&self, more: u64) -> u64 {
        self.slots.len() as u64 + more.saturating_sub(self.free.len() as u64)
    }

    pub fn id(&self, slot: u32) -> u64 {
        self.slots[slot as usize].id
    }

    pub fn body_id(&self, slot: u32) -> BodyId {
        BodyId(self.id(slot))
    }

    pub fn contains(&self, id: BodyId) -> bool {
        self.body(id).is_ok()
    }

    pub fn occupant(&self, slot: u32) -> &Occupant {
        &self.slots[slot as usize].occupant
    }

    /// Of the body that is in a slot, or last was.
    pub fn definition(&self, slot: u32) -> Option<&Body> {
        if let Occupant::Body(body) = &self.slots.get(slot as usize)?.occupant { Some(body) } else { None }
    }

    pub fn occupants(&self) -> impl Iterator<Item = (u32, &Occupant)> {
        (0..).zip(&self.slots).filter(|(_, slot)| slot.alive).map(|(index, slot)| (index, &slot.occupant))
    }

    fn occupant_with(&self, id: u64, index: u32) -> Option<&Occupant> {
        let slot = &self.slots[index as usize];
        (slot.alive && slot.id == id).then_some(&slot.occupant)
    }

    #[inline]
    fn find(&self, id: u64) -> Option<(u32, &Occupant)> {
        let (first, run) = self.runs.range(..=id).next_back()?;
        let index = *run.slots.get(usize::try_from(id - first).ok()?)?;
        Some((index, self.occupant_with(id, index)?))
    }

    /// In id order.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (u64, &'a Occupant)> {
        let things = self.by_name.get(name).flat_map(|first| (first..).zip(&self.runs[&first].slots));
        things.filter_map(|(id, &index)| Some((id, self.occupant_with(id, index)?)))
    }

    /// The id, slot and name of all that is alive, in id order.
    pub fn in_order(&self) -> impl Iterator<Item = (u64, u32, &str)> {
        let all = self
            .runs
            .iter()
            .flat_map(|(&first, run)| (first..).zip(&run.slots).map(|(id, &slot)| (id, slot, &*run.name)));
        all.filter(|&(id, slot, _)| self.occupant_with(id, slot).is_some())
    }

    pub fn bodies_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = BodyId> + 'a {
        self.named(name).filter(|(_, occupant)| matches!(occupant, Occupant::Body(_))).map(|(id, _)| BodyId(id))
    }

    pub fn zones_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = ZoneId> + 'a {
        self.named(name).filter(|(_, occupant)| matches!(occupant, Occupant::Zone(_))).map(|(id, _)| ZoneId(id))
    }

    pub fn names(&self) -> BTreeSet<&str> {
        self.runs.values().map(|run| &*run.name).filter(|name| !name.is_empty()).collect()
    }

    #[inline]
    pub fn body(&self, BodyId(id): BodyId) -> Result<(u32, &Arc<Body>)> {
        match self.find(id) {
            Some((slot, Occupant::Body(body))) => Ok((slot, body)),
            _ => Err(Error::StaleId(id)),
        }
    }

    pub fn zone(&self, ZoneId(id): ZoneId) -> Result<(u32, &Arc<Zone>)> {
        match self.find(id) {
            Some((slot, Occupant::Zone(zone))) => Ok((slot, zone)),
            _ => Err(Error::StaleId(id)),
        }
    }

    /// Adds copies of an occupant, with ids taken from `next_id`, and returns the first one's id and all their slots.
    pub fn insert(&mut self, occupant: &Occupant, copies: u64, next_id: &mut u64) -> (u64, Vec<u32>) {
        let first = *next_id;
        *next_id += copies;
        self.revision += 1;
        let place = |id: u64| {
            let (index, slot) =
                (self.free.pop_first(), Slot { id, alive: true, inner: 0.0, occupant: occupant.clone() });
            match index {
                Some(index) => self.slots[index as usize] = slot,
                None => self.slots.push(slot),
            }
            index.unwrap_or(self.slots.len() as u32 - 1)
        };
        let slots: Vec<_> = (first..*next_id).map(place).collect();
        slots.iter().for_each(|&slot| self.journal.note(slot));
        if copies > 0 {
            self.add_run(first, occupant, slots.clone());
        }
        (first, slots)
    }

    /// Counts slots that have just been given one occupant, with ids from `first`, and lets them be found.
    pub fn add_run(&mut self, first: u64, occupant: &Occupant, slots: Vec<u32>) {
        let alive = slots.len();
        self.count(occupant, alive as isize);
        let whole = if let Occupant::Body(body) = occupant { body.whole.clone() } else { None };
        let run = Run { name: occupant.name().clone(), whole, slots, alive };
        run.names().for_each(|name| self.by_name.insert(name, first));
        self.runs.insert(first, run);
    }

    /// Counts copies of an occupant in, or with a negative number, out.
    fn count(&mut self, occupant: &Occupant, copies: isize) {
        let shatters = matches!(occupant, Occupant::Body(body) if body.extras().shatter_speed < layout::HUGE);
        let counts = [
            (&mut self.moving, occupant.motion() != Motion::Fixed),
            (&mut self.independent, matches!(occupant, Occupant::Body(body) if body.independent)),
            (&mut self.seam_makers, occupant.makes_seams()),
            (&mut self.shattering, shatters),
        ];
        for count in counts.into_iter().filter_map(|(count, is)| is.then_some(count)).chain(self.features.of(occupant))
        {
            *count = count.saturating_add_signed(copies);
        }
    }

    /// Notes the size of a slot's body from its record.
    pub fn set_size(&mut self, slot: u32, record: &layout::Body) {
        let inner = if record.is(layout::DYNAMIC) { record.inner } else { 0.0 };
        let old = std::mem::replace(&mut self.slots[slot as usize].inner, inner);
        if let Entry::Occupied(mut count) = self.sizes.entry(old.to_bits()) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
        if inner > 0.0 {
            *self.sizes.entry(inner.to_bits()).or_default() += 1;
        }
    }

    /// Of the dynamic bodies that there are now.
    pub fn least_inner(&self) -> f32 {
        self.sizes.keys().next().map_or(layout::HUGE, |&bits| f32::from_bits(bits))
    }

    /// Gives a living slot another occupant of the same name.
    pub fn replace(&mut self, slot: u32, occupant: Occupant) {
        self.revision += 1;
        self.journal.note(slot);
        self.count(&occupant, 1);
        let old = std::mem::replace(&mut self.slots[slot as usize].occupant, occupant);
        self.count(&old, -1);
    }

    pub fn remove(&mut self, index: u32, steps: u64) {
        self.count(&self.occupant(index).clone(), -1);
        self.set_size(index, &layout::Body::default());
        let slot = &mut self.slots[index as usize];
        slot.alive = false;
        self.revision += 1;
        self.journal.note(index);
        self.vacated.push_back((steps, index));
        if let Some((&first, run)) = self.runs.range_mut(..=slot.id).next_back() {
            run.alive -= 1;
            if run.alive == 0 {
                run.names().for_each(|name| self.by_name.remove(name, first));
                self.runs.remove(&first);
            }
        }
        if let Some((record, _)) = self.scenery.remove(&index) {
            self.static_changes += u64::from(record.is(FIXED));
            self.clear_effects(if record.is(ZONE) { record.effects() } else { NONE });
        }
    }

    /// Lets the slots be used again that were vacated before this step count.
    pub fn free_vacated(&mut self, before: u64) {
        let due = self.vacated.partition_point(|&(steps, _)| steps < before);
        self.free.extend(self.vacated.drain(..due).map(|(_, slot)| slot));
    }

    pub fn replace_zone(&mut self, slot: u32, zone: Arc<Zone>) {
        let id = self.id(slot);
        if let Some(run) = self.runs.get_mut(&id) {
            self.by_name.remove(&std::mem::replace(&mut run.name, zone.name.clone()), id);
            self.by_name.insert(&zone.name, id);
        }
        self.replace(slot, Occupant::Zone(zone));
    }

    /// Gives a zone an index in the table of effects, or `NONE` if it has none.
    pub fn add_effects(&mut self, zone: &Arc<Zone>) -> u32 {
        if zone.is_trigger() {
            return NONE;
        }
        let index = self.effects.iter().position(Option::is_none).unwrap_or(self.effects.len());
        self.effects.resize(self.effects.len().max(index + 1), None);
        self.effects[index] = Some(zone.clone());
        index as u32
    }

    pub fn clear_effects(&mut self, index: u32) {
        if index != NONE {
            self.effects[index as usize] = None;
        }
    }

    pub fn record(&self, slot: u32) -> &layout::Body {
        &self.scenery[&slot].0
    }

    /// The slot and definition of each height field.
    pub fn terrains(&self) -> impl Iterator<Item = (u32, &Body)> {
        let slots = self.scenery.iter().filter(|(_, (record, _))| record.kind == layout::HEIGHTFIELD);
        slots.filter_map(|(&slot, _)| Some((slot, self.definition(slot)?)))
    }

    #[cfg(feature = "render")]
    pub fn records(&self) -> impl Iterator<Item = (u32, &layout::Body)> {
        self.scenery.iter().map(|(&slot, (record, _))| (slot, record))
    }

    pub fn set_record(&mut self, slot: u32, record: layout::Body, geometry: &Geometry) -> Leaf {
        let (low, high) = aabbs::at_rest(&record, geometry);
        self.revision += u64::from(record.is(ZONE));
        self.static_changes += u64::from(record.is(FIXED));
        let crest = match self.occupant(slot) {
            Occupant::Zone(zone) => {
                zone.water.as_ref().and_then(|water| water.waves).map_or(0.0, |waves| waves.height / 2.0)
            }
            Occupant::Body(_) => 0.0,
        };
        let leaf = Leaf { low, high: high + Vec3::Y * crest, item: slot };
        self.scenery.insert(slot, (record, leaf));
        leaf
    }

    /// The AABBs of the statics, with `FIXED`, or of the zones, with `ZONE`.
    pub fn leaves(&self, kind: u32) -> Vec<Leaf> {
        self.scenery.values().filter(|(record, _)| record.is(kind)).map(|&(_, leaf)| leaf).collect()
    }
}
