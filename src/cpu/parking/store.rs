//! The slots and pairs that steps pass over.

use super::forest::Forest;
use crate::{geometry::tree::Leaf, layout::*};

/// A pair and its contact, which means nothing if it has none.
pub type ParkedPair = (Pair, Manifold);

/// A pair is parked while either of its bodies is a parked sleeper.
#[derive(Clone, Default)]
pub struct Store {
    pub sleepers: Forest,
    is_parked: Vec<bool>,
    /// For each slot: how many parked pairs it is in; those that it owns; and at least the owners of the rest.
    counts: Vec<u32>,
    owned: Vec<Vec<ParkedPair>>,
    owners: Vec<Vec<u32>>,
    /// For each slot, how many parked pairs lower slots own. It is empty while out of date.
    before: Vec<u32>,
    pub slots: usize,
    pub pairs: usize,
    contacts: usize,
    /// What has left the store, and is not yet in the step's lists.
    pub returning_slots: Vec<u32>,
    pub returning_pairs: Vec<ParkedPair>,
}

impl Store {
    pub fn is_parked(&self, slot: u32) -> bool {
        self.is_parked.get(slot as usize) == Some(&true)
    }

    /// Whether the step's lists lack some of its pairs.
    pub fn has_pairs_of(&self, slot: u32) -> bool {
        self.counts.get(slot as usize).is_some_and(|&count| count > 0)
    }

    pub fn holds_back(&self, pair: &Pair) -> bool {
        self.sleepers.contains(pair.a) || self.sleepers.contains(pair.b)
    }

    /// Those that the step's lists lack.
    pub fn contacts(&self) -> impl Iterator<Item = &Manifold> {
        let pairs = self.owned.iter().flatten().chain(&self.returning_pairs);
        pairs.filter(|(pair, _)| pair.manifold != NONE).map(|(_, manifold)| manifold)
    }

    /// How many pairs and contacts the step's lists lack.
    pub fn lengths(&self) -> [usize; 2] {
        let returning = self.returning_pairs.iter().filter(|(pair, _)| pair.manifold != NONE).count();
        [self.pairs + self.returning_pairs.len(), self.contacts + returning]
    }

    /// How many parked pairs sort before those of `slot`, as of the last `count_pairs`.
    pub fn pairs_before(&self, slot: u32) -> u32 {
        self.before.get(slot as usize).copied().unwrap_or(self.pairs as u32)
    }

    pub fn count_pairs(&mut self) {
        if self.before.is_empty() && self.pairs > 0 {
            let running = |sum: &mut u32, list: &Vec<_>| Some(std::mem::replace(sum, *sum + list.len() as u32));
            self.before.extend(self.owned.iter().scan(0, running));
        }
    }

    /// Parks these slots, of `slots` in all. Those that hold sleepers have leaves.
    pub fn park(&mut self, parked: &[u32], leaves: Vec<Leaf>, slots: usize) {
        self.is_parked.resize(slots, false);
        self.counts.resize(slots, 0);
        self.owned.resize_with(slots, Vec::new);
        self.owners.resize_with(slots, Vec::new);
        parked.iter().for_each(|&slot| self.is_parked[slot as usize] = true);
        self.slots += parked.len();
        self.sleepers.add(leaves, slots);
    }

    /// Takes pairs that it holds back, all of one owner.
    pub fn park_pairs(&mut self, pairs: &[Pair], manifolds: &[Manifold]) {
        self.before.clear();
        self.owned[pairs[0].a as usize].reserve_exact(pairs.len());
        for pair in pairs {
            let (a, b) = (pair.a as usize, pair.b as usize);
            self.owned[a].push((*pair, manifolds.get(pair.manifold as usize).copied().unwrap_or_default()));
            (self.pairs, self.contacts) = (self.pairs + 1, self.contacts + usize::from(pair.manifold != NONE));
            self.counts[a] += 1;
            self.counts[b] += 1;
            let owners = &mut self.owners[b];
            owners.push(pair.a);
            if owners.len() > 2 * self.counts[b] as usize + 16 {
                owners.sort_unstable();
                owners.dedup();
                owners.retain(|&owner| self.owned[owner as usize].iter().any(|(own, _)| own.b == pair.b));
            }
        }
    }

    /// Unparks some slots, and the sleepers within `depth` pairs of them.
    pub fn unpark_around(&mut self, slots: impl IntoIterator<Item = u32>, depth: u32) {
        let mut ring = Vec::new();
        for slot in slots {
            self.unpark(slot);
            ring.extend(self.has_pairs_of(slot).then_some(slot));
        }
        for _ in 0..depth {
            let partners = |&slot: &u32| {
                let owned = self.owned[slot as usize].iter().map(|(pair, _)| pair.b);
                owned.chain(self.owners[slot as usize].iter().copied())
            };
            ring = ring.iter().flat_map(partners).collect();
            ring.retain(|&slot| self.sleepers.contains(slot) && self.unpark(slot));
        }
    }

    pub fn unpark_all(&mut self) {
        let Self { is_parked, owned, mut returning_slots, mut returning_pairs, .. } = std::mem::take(self);
        returning_slots.extend((0..).zip(is_parked).filter(|(_, is_parked)| *is_parked).map(|(slot, _)| slot));
        returning_pairs.extend(owned.into_iter().flatten());
        *self = Self { returning_slots, returning_pairs, ..Self::default() };
    }

    /// Returns whether it was parked.
    fn unpark(&mut self, slot: u32) -> bool {
        if !self.is_parked(slot) {
            return false;
        }
        self.is_parked[slot as usize] = false;
        self.slots -= 1;
        self.returning_slots.push(slot);
        if self.sleepers.remove(slot) {
            let mut owners = std::mem::take(&mut self.owners[slot as usize]);
            owners.retain(|&owner| !self.release(owner));
            self.owners[slot as usize] = owners;
            self.release(slot);
        }
        true
    }

    /// Lets go of an owner's pairs that no sleeper holds back. Returns false, and keeps all, if the owner is one.
    fn release(&mut self, owner: u32) -> bool {
        if self.sleepers.contains(owner) {
            return false;
        }
        let owned = &mut self.owned[owner as usize];
        for parked @ (pair, _) in owned.extract_if(.., |(pair, _)| !self.sleepers.contains(pair.b)) {
            (self.pairs, self.contacts) = (self.pairs - 1, self.contacts - usize::from(pair.manifold != NONE));
            self.counts[pair.a as usize] -= 1;
            self.counts[pair.b as usize] -= 1;
            self.before.clear();
            self.returning_pairs.push(parked);
        }
        if owned.is_empty() {
            owned.shrink_to_fit();
        }
        true
    }
}
