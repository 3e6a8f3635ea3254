//! Gives each contact a colour that no other contact of its dynamic bodies has, and a place among its colour.
//!
//! A contact keeps its colour from step to step, unless a lower one has come free. The rest bid in rounds, and one
//! that has the best bid at both of its bodies takes the lowest free colour. Bids are hashes, so the outcome does not
//! depend on order.

use crate::{backend::State, dynamics::motion, layout::*};

const ALL_TAKEN: u32 = (1 << COLOURS) - 1;

pub fn run(state: &mut State, _: &Params) {
    let State { pairs, marks, .. } = state;
    let mut queue = Vec::new();
    for (index, pair) in pairs.iter().enumerate().filter(|(_, pair)| pair.is(PAIR_CONTACT)) {
        match pair.colour() {
            OVERFLOW_COLOUR => queue.push(index),
            colour => dynamic_bodies(pair).for_each(|slot| marks[slot].colours |= 1 << colour),
        }
    }
    queue.retain(|&index| taken(marks, &pairs[index]) != ALL_TAKEN);

    for round in 0..COLOUR_ROUNDS {
        for &index in &queue {
            let offer = bid(&pairs[index], index, round);
            dynamic_bodies(&pairs[index]).for_each(|slot| marks[slot].bids[0] = marks[slot].bids[0].max(offer));
        }
        queue.retain(|&index| {
            let pair = &mut pairs[index];
            let won = dynamic_bodies(pair).all(|slot| marks[slot].bids[0] == bid(pair, index, round));
            let colour = taken(marks, pair).trailing_ones();
            if won && colour < COLOURS {
                pair.flags = pair.flags & !PAIR_COLOUR | colour;
                dynamic_bodies(pair).for_each(|slot| marks[slot].colours |= 1 << colour);
            }
            !won
        });
    }
    place(state);
}

fn dynamic_bodies(pair: &Pair) -> impl Iterator<Item = usize> + use<> {
    [pair.a as usize, pair.b as usize].into_iter().take(if pair.is(PAIR_ANCHORED) { 1 } else { 2 })
}

/// A bit for each colour that either of a pair's bodies has.
fn taken(marks: &[Marks], pair: &Pair) -> u32 {
    dynamic_bodies(pair).fold(0, |all, slot| all | marks[slot].colours)
}

/// Later rounds outbid earlier ones, and contacts about to act outbid the rest. No two pairs bid the same.
fn bid(pair: &Pair, index: usize, round: u32) -> u32 {
    const BITS: u32 = (1 << 27) - 1;
    let mixed = (index as u32 + round * 0x0036_1a7d).wrapping_mul(0x02c1_b3c5) & BITS;
    let mixed = (mixed ^ mixed >> 14).wrapping_mul(0x0297_a2d3) & BITS;
    (round + 1) << 28 | u32::from(pair.is(PAIR_CLOSE)) << 27 | mixed ^ mixed >> 13
}

/// Numbers the contacts within their segments, and counts each body's overflow contacts.
fn place(state: &mut State) {
    let mut counts = [0; DORMANT as usize + 1];
    for pair in state.pairs.iter_mut().filter(|pair| pair.is(PAIR_CONTACT)) {
        let segment = segment_of(pair, &state.bodies, &state.marks);
        pair.manifold = segment << SEGMENT_SHIFT | counts[segment as usize];
        counts[segment as usize] += 1;
        if segment < COLOURS && taken(&state.marks, pair).trailing_ones() < segment {
            // It bids again in the next step. Few contacts then have high colours, and those can share a dispatch.
            pair.flags = pair.flags & !PAIR_COLOUR | OVERFLOW_COLOUR;
        }
        for slot in dynamic_bodies(pair).filter(|_| segment == OVERFLOW_COLOUR && !pair.is(PAIR_IDLE)) {
            state.marks[slot].overflow_contacts +=
                u32::from(motion::is_active(&state.bodies[slot], &state.marks[slot]));
        }
    }
    let mut end = 0;
    state.segments = counts.map(|count| {
        end += count as usize;
        end - count as usize..end
    });
}

fn segment_of(pair: &Pair, bodies: &[Body], marks: &[Marks]) -> u32 {
    if dynamic_bodies(pair).any(|slot| motion::is_active(&bodies[slot], &marks[slot])) {
        pair.colour()
    } else {
        DORMANT
    }
}
