//! Gives each contact a colour that no other contact of its dynamic bodies has, and a place among its colour.
//!
//! A contact keeps its colour from step to step, unless a lower one has come free. The rest bid in rounds, and one
//! that has the best bid at both of its bodies takes the lowest free colour. Bids are hashes, so the outcome does not
//! depend on order.

use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::tasks::{Gathering, MIN_TASK, SharedMarks, Tasks};
use crate::{backend::State, layout::*};

const ALL_TAKEN: u32 = (1 << COLOURS) - 1;
/// Pairs in a task.
const TASK: usize = 16 * MIN_TASK;

#[derive(Clone, Default)]
pub struct Colouring {
    lists: Gathering<Bidder>,
    bidders: Vec<Bidder>,
    /// For each task of pairs and each segment: how many contacts it has there, and then the place of the first.
    places: Vec<[u32; DORMANT as usize + 1]>,
}

#[derive(Clone, Copy, Default)]
struct Bidder {
    pair: Pair,
    index: u32,
    /// Its index if no pair were parked.
    number: u32,
    is_done: bool,
}

pub fn run(state: &mut State, _: &Params) {
    state.parking.store.count_pairs();
    let (pairs, marks, store) = (&mut state.pairs, SharedMarks::of(&mut state.marks), &state.parking.store);
    let Colouring { lists, bidders, .. } = &mut state.work.colouring;
    lists.gather(bidders, pairs.len(), TASK, |index, list| {
        let (pair, index) = (pairs[index], index as u32);
        match pair.colour() {
            _ if !pair.is(PAIR_CONTACT) => {}
            OVERFLOW_COLOUR => {
                list.push(Bidder { pair, index, number: index + store.pairs_before(pair.a), is_done: false })
            }
            colour => take(marks, &pair, colour),
        }
    });
    bidders.par_iter_mut().tasks(TASK).for_each(|bidder| bidder.is_done = taken(marks, &bidder.pair) == ALL_TAKEN);

    for round in 0..COLOUR_ROUNDS {
        bidders.par_iter().tasks(TASK).filter(|bidder| !bidder.is_done).for_each(|bidder| {
            dynamic_bodies(&bidder.pair).for_each(|slot| _ = marks[slot].bids[0].fetch_max(bidder.bid(round), Relaxed));
        });
        let decide = |bidder: &mut Bidder| {
            let offer = bidder.bid(round);
            bidder.is_done = dynamic_bodies(&bidder.pair).all(|slot| marks[slot].bids[0].load(Relaxed) == offer);
            let colour = taken(marks, &bidder.pair).trailing_ones();
            if bidder.is_done && colour < COLOURS {
                bidder.pair.flags = bidder.pair.flags & !PAIR_COLOUR | colour;
                take(marks, &bidder.pair, colour);
            }
            usize::from(!bidder.is_done)
        };
        if bidders.par_iter_mut().tasks(TASK).filter(|bidder| !bidder.is_done).map(decide).sum::<usize>() == 0 {
            break;
        }
    }
    place(state);
}

fn dynamic_bodies(pair: &Pair) -> impl Iterator<Item = usize> + use<> {
    [pair.a as usize, pair.b as usize].into_iter().take(if pair.is(PAIR_ANCHORED) { 1 } else { 2 })
}

/// A bit for each colour that either of a pair's bodies has.
fn taken(marks: &[SharedMarks], pair: &Pair) -> u32 {
    dynamic_bodies(pair).fold(0, |all, slot| all | marks[slot].colours.load(Relaxed))
}

fn take(marks: &[SharedMarks], pair: &Pair, colour: u32) {
    dynamic_bodies(pair).for_each(|slot| _ = marks[slot].colours.fetch_or(1 << colour, Relaxed));
}

impl Bidder {
    /// Later rounds outbid earlier ones, and contacts about to act outbid the rest. No two pairs bid the same.
    fn bid(&self, round: u32) -> u32 {
        const BITS: u32 = (1 << 27) - 1;
        let mixed = (self.number + round * 0x0036_1a7d).wrapping_mul(0x02c1_b3c5) & BITS;
        let mixed = (mixed ^ mixed >> 14).wrapping_mul(0x0297_a2d3) & BITS;
        (round + 1) << 28 | u32::from(self.pair.is(PAIR_CLOSE)) << 27 | mixed ^ mixed >> 13
    }
}

/// Numbers the contacts within their segments, and counts each body's overflow contacts.
fn place(state: &mut State) {
    let (marks, Colouring { bidders, places, .. }) = (SharedMarks::of(&mut state.marks), &mut state.work.colouring);
    let is_active = |slot: usize| !state.bodies[slot].is(ASLEEP) || marks[slot].wake.load(Relaxed) > 0;
    let count = |(task, pairs): (usize, &mut [Pair])| {
        let [from, to] = [task, task + 1].map(|task| bidders.partition_point(|own| (own.index as usize) < task * TASK));
        bidders[from..to].iter().for_each(|bidder| pairs[bidder.index as usize % TASK] = bidder.pair);
        let mut counts = [0; DORMANT as usize + 1];
        for pair in pairs.iter_mut().filter(|pair| pair.is(PAIR_CONTACT)) {
            let segment = if dynamic_bodies(pair).any(is_active) { pair.colour() } else { DORMANT };
            pair.manifold = segment << SEGMENT_SHIFT | counts[segment as usize];
            counts[segment as usize] += 1;
            if segment < COLOURS && taken(marks, pair).trailing_ones() < segment {
                // It bids again in the next step. Few contacts then have high colours, and those can share a dispatch.
                pair.flags = pair.flags & !PAIR_COLOUR | OVERFLOW_COLOUR;
            }
            if segment == OVERFLOW_COLOUR && !pair.is(PAIR_IDLE) {
                let active = dynamic_bodies(pair).filter(|&slot| is_active(slot));
                active.for_each(|slot| _ = marks[slot].overflow_contacts.fetch_add(1, Relaxed));
            }
        }
        counts
    };
    state.pairs.par_chunks_mut(TASK).enumerate().tasks(1).map(count).collect_into_vec(places);
    let mut end = 0;
    for (segment, range) in state.segments.iter_mut().enumerate() {
        let count = places.iter_mut().fold(0, |sum, own| sum + std::mem::replace(&mut own[segment], sum));
        (*range, end) = (end..end + count as usize, end + count as usize);
    }
    state.pairs.par_chunks_mut(TASK).zip(&*places).tasks(1).for_each(|(pairs, first)| {
        let contacts = pairs.iter_mut().filter(|pair| pair.is(PAIR_CONTACT));
        contacts.for_each(|pair| pair.manifold += first[(pair.manifold >> SEGMENT_SHIFT) as usize]);
    });
}
