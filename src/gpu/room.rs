//! How much room the GPU's lists get. They grow ahead of need, so that a step rarely has to be done again.

use super::{
    buffers::Buffers,
    source::{CONTACT_BLOCK, LARGE_WORKGROUP},
};
use crate::{Error, Result, layout::*, scene::limits};

/// Pairs and contacts are numbered within this many bits, in bids and in segments.
const MOST_INDICES: u64 = (1 << SEGMENT_SHIFT) - 1;

pub fn least() -> Room {
    Room { pairs: 256, contacts: 128, hubs: 16, events: 64, buckets: 64, ..Room::default() }
}

/// The slots to allocate for `slots` in use, and the room that goes with them.
pub fn for_slots(slots: u32, room: &Room, buffers: &Buffers) -> (u32, Room) {
    let rounded = slots.next_multiple_of((slots.next_power_of_two() / 32).max(64));
    let capacity = u64::from(rounded).min(buffers.most::<Body>()).max(slots.into()) as u32;
    (capacity, Room { buckets: room.buckets.max((2 * slots).next_power_of_two()), ..*room })
}

/// As `plan.wgsl` finds it.
pub fn grain_buckets(grains: u32) -> u32 {
    grains.max(256).next_power_of_two()
}

/// The room for `count` grains, or an error that says how many would fit.
pub fn for_grains(count: u64, room: &Room, buffers: &Buffers) -> Result<Room> {
    /// A settled pile has about this many.
    const LINKS_EACH: u64 = 8;
    let fit = buffers.most::<Grain>().min(buffers.most::<Link>() / LINKS_EACH).min(limits::PARTICLES);
    if count > fit {
        return Err(Error::too_many_particles(count, fit));
    }
    // The first are given no spare room: most scenes never add more.
    let wanted = if room.grains == 0 { count } else { (count + count / 4).min(fit) };
    Ok(if count > room.grains.into() { Room { grains: wanted as u32, ..*room } } else { *room })
}

/// Decides whether sweeps get dispatches for the contacts with no colour, which most worlds lack in most steps.
#[derive(Default)]
pub struct OverflowUse {
    steps_left: u32,
    /// How long they are kept after the last such contact. A step that lacks them is done again, so this doubles
    /// each time.
    steps_kept: u32,
}

impl OverflowUse {
    /// Takes a step's counts, and returns whether the next steps should have the dispatches.
    pub fn note(&mut self, tally: &Tally) -> bool {
        if tally.segments[LEFTOVER as usize] == 0 {
            self.steps_left = self.steps_left.saturating_sub(1);
        } else {
            if self.steps_left == 0 {
                self.steps_kept = self.steps_kept.saturating_mul(2).max(32);
            }
            self.steps_left = self.steps_kept;
        }
        self.steps_left > 0
    }
}

/// `before` is the tally of the step before.
pub fn for_tally(tally: &Tally, before: &Tally, room: &Room, buffers: &Buffers) -> Result<Room> {
    fn fit<T>(buffer: &'static str, [needed, before]: [u32; 2], room: u32, buffers: &Buffers) -> Result<u32> {
        let rise = u64::from(needed.saturating_sub(before));
        let (needed, size) = (u64::from(needed), size_of::<T>() as u64);
        let is_link = buffer == "links";
        let most = buffers.most::<T>().min(if is_link { 1 << 31 } else { MOST_INDICES }) / CONTACT_BLOCK as u64
            * CONTACT_BLOCK as u64;
        if needed > most {
            return Err(Error::TooLarge { buffer, needed: needed * size, allowed: most * size });
        }
        // Links and walls are most of a grain's memory, and their numbers change slowly. A large list of another kind
        // gets room for eight more steps like the last.
        let for_large = (8 * rise).clamp(needed / 32, needed / 10) + 1024;
        let spare = if is_link || buffer == "walls" { needed / 12 } else { (needed / 4).min(for_large) };
        Ok(if needed + spare / 4 > room.into() { (needed + spare + 64).min(most) as u32 } else { room })
    }
    // A dependent dispatch waits for the whole GPU, which is taken to cost as much as three goes of one workgroup.
    let last_wide = (0..COLOURS).rfind(|&colour| tally.segments[colour as usize] > 3 * LARGE_WORKGROUP);
    let both = |count: fn(&Tally) -> u32| [tally, before].map(count);
    let counted = tally.segments.iter().any(|&count| count > 0);
    Ok(Room {
        pairs: fit::<Axis>("pairs", both(|tally| tally.pairs), room.pairs, buffers)?,
        contacts: fit::<Contact>("contacts", both(|tally| tally.segments.iter().sum()), room.contacts, buffers)?,
        hubs: fit::<Hub>("hubs", both(|tally| tally.hubs), room.hubs, buffers)?,
        events: fit::<RawEvent>("events", both(|tally| tally.events), room.events, buffers)?,
        links: fit::<Link>("links", both(|tally| tally.links), room.links, buffers)?,
        walls: fit::<Wall>("walls", both(|tally| tally.walls), room.walls, buffers)?,
        wide_colours: if counted { last_wide.map_or(0, |colour| colour + 1) } else { room.wide_colours },
        ..*room
    })
}
