//! What the host remembers of particles: not each one, but each family that shares a definition.
//!
//! A family's members are numbered by birth and die in that order, so two numbers say which of them live.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use crate::{
    Body, BodyId, Particles, bake,
    layout::Family,
    scene::{Sizes, limits},
};

/// An emitter takes ids this many at a time.
const ID_BLOCK: u64 = limits::PARTICLES;

#[derive(Clone)]
pub struct Lineage {
    /// Of its `ParticlesId`.
    pub number: u64,
    pub definition: Arc<Particles>,
    /// The same, for what treats a particle as a body.
    pub body: Arc<Body>,
    pub seed: u32,
    pub born: u64,
    pub first_alive: u64,
    /// The step counts at which `first_alive` moves on, and to what.
    pub deaths: VecDeque<(u64, u64)>,
    /// The first id of each block of serials that may still be alive.
    pub ids: BTreeMap<u64, u64>,
    /// An emitter is still adding to it.
    pub open: bool,
    /// The flow field that a group of agents follows.
    pub field: u32,
}

#[derive(Clone, Default)]
pub struct Families {
    /// By index in the table.
    pub lineages: Vec<Option<Lineage>>,
    pub numbered: u64,
    pub sizes: Sizes,
    /// The backend's table of families is out of date.
    pub changed: bool,
    /// Families that have died out, which replies on their way may still name: each with the step count at which it went,
    /// and its index.
    pub buried: VecDeque<(u64, u32, Lineage)>,
}

impl Families {
    pub fn found(&mut self, definition: Arc<Particles>, seed: u32, open: bool) -> u32 {
        let index = self.lineages.iter().position(Option::is_none).unwrap_or(self.lineages.len());
        let (body, number, deaths, ids) =
            (Arc::new(definition.body.clone()), self.numbered, VecDeque::new(), BTreeMap::new());
        self.numbered += 1;
        self.lineages.resize(self.lineages.len().max(index + 1), None);
        self.lineages[index] =
            Some(Lineage { number, definition, body, seed, born: 0, first_alive: 0, deaths, ids, open, field: 0 });
        index as u32
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &Lineage)> {
        (0..).zip(&self.lineages).filter_map(|(index, lineage)| Some((index, lineage.as_ref()?)))
    }

    pub fn get(&self, index: u32) -> Option<&Lineage> {
        self.lineages.get(index as usize)?.as_ref()
    }

    pub fn get_mut(&mut self, index: u32) -> Option<&mut Lineage> {
        self.lineages.get_mut(index as usize)?.as_mut()
    }

    pub fn is_empty(&self) -> bool {
        self.lineages.is_empty()
    }

    /// The family and the serial's low bits, of a particle that has not died of age or been removed.
    pub fn member(&self, BodyId(id): BodyId) -> Option<(u32, u32)> {
        self.iter().find_map(|(index, lineage)| {
            let within = |(block, first): (&u64, &u64)| {
                id.checked_sub(*first).filter(|&rest| rest < ID_BLOCK).map(|rest| block * ID_BLOCK + rest)
            };
            let mut serials = lineage.ids.iter().filter_map(within);
            serials
                .find(|serial| (lineage.first_alive..lineage.born).contains(serial))
                .map(|serial| (index, serial as u32))
        })
    }

    pub fn of(&self, id: BodyId) -> Option<&Lineage> {
        self.get(self.member(id)?.0)
    }

    /// Ends the lives that are due.
    pub fn age(&mut self, steps: u64) {
        for lineage in self.lineages.iter_mut().flatten() {
            while let Some((_, serial)) = lineage.deaths.pop_front_if(|(due, _)| *due <= steps) {
                (lineage.first_alive, self.changed) = (lineage.first_alive.max(serial), true);
            }
            // One block more is kept, for replies on their way.
            lineage.ids.retain(|block, _| (block + 2) * ID_BLOCK > lineage.first_alive);
        }
    }

    /// Forgets the families that have died out. A step must just have dropped their particles.
    pub fn bury(&mut self, steps: u64) {
        for (index, place) in (0..).zip(&mut self.lineages) {
            // A group's is kept, for its count and for arrivals that are on their way.
            let dead = place.take_if(|lineage| {
                !lineage.open && lineage.definition.stretch() == 0.0 && lineage.first_alive == lineage.born
            });
            self.buried.extend(dead.map(|lineage| (steps, index, lineage)));
        }
        self.lineages.truncate(self.lineages.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        if self.is_empty() {
            self.sizes = Sizes::default();
        }
    }

    /// Drops the families that were buried before this step count.
    pub fn forget_buried(&mut self, before: u64) {
        self.buried.drain(..self.buried.partition_point(|&(steps, ..)| steps < before));
    }

    /// The id of a particle that the backend had at a step count.
    pub fn id_at(&self, steps: u64, family: u32, serial: u32) -> BodyId {
        self.lineage_at(steps, family).map_or(BodyId(u64::MAX), |lineage| lineage.id(serial))
    }

    pub fn lineage_at(&self, steps: u64, family: u32) -> Option<&Lineage> {
        let buried = self.buried.iter().find(|&&(went, index, _)| went > steps && index == family);
        buried.map(|(.., lineage)| lineage).or_else(|| self.get(family))
    }

    pub fn table(&self) -> Vec<Family> {
        self.lineages.iter().map(|lineage| lineage.as_ref().map(Lineage::record).unwrap_or_default()).collect()
    }
}

impl Lineage {
    pub fn record(&self) -> Family {
        let alive = (self.born - self.first_alive).min(u32::MAX.into()) as u32;
        let first_id = self.ids.last_key_value().map_or(0, |(block, first)| first.wrapping_sub(block * ID_BLOCK));
        Family {
            first_id: [first_id as u32, (first_id >> 32) as u32].into(),
            first_alive: self.first_alive as u32,
            alive,
            field: self.field,
            ..bake::particles::family(&self.definition)
        }
    }

    /// Counts new members, taking their ids from `next_id`.
    pub fn bear(&mut self, count: u64, next_id: &mut u64) {
        for block in self.born.div_ceil(ID_BLOCK)..(self.born + count).div_ceil(ID_BLOCK) {
            self.ids.insert(block, *next_id);
            *next_id += if self.open { ID_BLOCK } else { count };
        }
        self.born += count;
    }

    /// Of a living member, from the low bits of its serial.
    pub fn id(&self, serial: u32) -> BodyId {
        let serial = self.born.wrapping_sub((self.born as u32).wrapping_sub(serial).into());
        BodyId(self.ids.get(&(serial / ID_BLOCK)).map_or(u64::MAX, |first| first + serial % ID_BLOCK))
    }
}
