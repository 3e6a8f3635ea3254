//! How much room the GPU's lists get. They grow ahead of need, so that a step rarely has to be done again.

use super::{Gpu, buffers::Buffers, link::MANIFOLD_BLOCK, source::LARGE_WORKGROUP};
use crate::{Error, Result, layout::*, scene::limits};

/// Pairs and contacts are numbered within this many bits, in bids, in segments and in particles' records.
const MOST_INDICES: u64 = (1 << SEGMENT_SHIFT) - 1;

/// A settled pile has fewer pairs than this for each particle, and about as many contacts for each body.
const PAIRS_EACH: u64 = 4;

impl Gpu {
    /// The most in a pile that its largest buffer holds.
    pub(crate) fn most_particles(&self) -> u64 {
        (self.most::<ParticleWork>() * u64::from(BLOCK_PAIRS) / PAIRS_EACH).min(limits::PARTICLES)
    }

    #[cfg(all(feature = "page", target_family = "wasm"))]
    pub(crate) fn most_bodies(&self) -> u64 {
        (self.most::<Manifold>() / PAIRS_EACH).min(self.most::<Body>()).min(limits::BODIES)
    }
}

pub fn least() -> Capacities {
    Capacities { pairs: 256, manifolds: 128, split_bodies: 16, events: 64, buckets: 64, ..Capacities::default() }
}

/// The slots to allocate for `slots` in use, and the room that goes with them.
pub fn for_slots(slots: u32, capacities: &Capacities, buffers: &Buffers) -> (u32, Capacities) {
    let rounded = slots.next_multiple_of((slots.next_power_of_two() / 32).max(64));
    let capacity = u64::from(rounded).min(buffers.most::<Body>()).max(slots.into()) as u32;
    (capacity, Capacities { buckets: capacities.buckets.max((2 * slots).next_power_of_two()), ..*capacities })
}

/// As `plan.wgsl` finds it.
pub fn particle_buckets(particles: u32) -> u32 {
    particles.max(512).next_power_of_two() / 2
}

/// The room for `count` particles, or an error that says how many would fit.
pub fn for_particles(count: u64, capacities: &Capacities, buffers: &Buffers) -> Result<Capacities> {
    let fit = buffers.gpu.most_particles();
    if count > fit {
        return Err(Error::too_many_particles(count, fit));
    }
    // The first are given no spare room: most scenes never add more.
    let wanted = if capacities.particles == 0 { count } else { (count + count / 4).min(fit) };
    Ok(if count > capacities.particles.into() {
        Capacities { particles: wanted as u32, ..*capacities }
    } else {
        *capacities
    })
}

/// Decides whether a step gets the dispatches for a kind of contact that most worlds lack in most steps: those with no
/// colour, or tracked ones.
#[derive(Default)]
pub struct OptionalDispatches {
    steps_left: u32,
    /// How long they are kept after the last such contact. A step that lacks them is done again, so this doubles
    /// each time.
    steps_kept: u32,
}

impl OptionalDispatches {
    /// Takes how many a step had, and returns whether the next steps should have the dispatches.
    pub fn note(&mut self, contacts: u32) -> bool {
        if contacts == 0 {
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

/// `before` is the counters of the step before.
pub fn for_counters(
    counters: &Counters,
    before: &Counters,
    capacities: &Capacities,
    buffers: &Buffers,
) -> Result<Capacities> {
    fn fit<T>(buffer: &'static str, [needed, before]: [u32; 2], capacities: u32, buffers: &Buffers) -> Result<u32> {
        let rise = u64::from(needed.saturating_sub(before));
        let (needed, size) = (u64::from(needed), size_of::<T>() as u64);
        let most = buffers.most::<T>().min(MOST_INDICES) / MANIFOLD_BLOCK as u64 * MANIFOLD_BLOCK as u64;
        if needed > most {
            return Err(Error::TooLarge { buffer, needed: needed * size, allowed: most * size });
        }
        // Neighbours and body contacts are most of a particle's memory, and their numbers change slowly. A large list
        // of another kind gets room for eight more steps like the last.
        let for_large = (8 * rise).clamp(needed / 32, needed / 10) + 1024;
        let spare =
            if matches!(buffer, "neighbours" | "body_contacts") { needed / 24 } else { (needed / 4).min(for_large) };
        Ok(if needed + spare / 4 > capacities.into() { (needed + spare + 64).min(most) as u32 } else { capacities })
    }
    // A dependent dispatch waits for the whole GPU, which is taken to cost as much as three goes of one workgroup.
    let last_wide = (0..COLOURS).rfind(|&colour| counters.segments[colour as usize] > 3 * LARGE_WORKGROUP);
    let both = |count: fn(&Counters) -> u32| [counters, before].map(count);
    let counted = counters.segments.iter().any(|&count| count > 0);
    Ok(Capacities {
        pairs: fit::<Axis>("pairs", both(|counters| counters.pairs), capacities.pairs, buffers)?,
        manifolds: fit::<Manifold>(
            "manifolds",
            both(|counters| counters.segments.iter().sum()),
            capacities.manifolds,
            buffers,
        )?,
        split_bodies: fit::<SplitBody>(
            "split_bodies",
            both(|counters| counters.split_bodies),
            capacities.split_bodies,
            buffers,
        )?,
        events: fit::<RawEvent>("events", both(|counters| counters.events), capacities.events, buffers)?,
        neighbours: fit::<PackedPair>(
            "neighbours",
            both(|counters| counters.neighbours),
            capacities.neighbours,
            buffers,
        )?,
        body_contacts: fit::<BodyContact>(
            "body_contacts",
            both(|counters| counters.body_contacts),
            capacities.body_contacts,
            buffers,
        )?,
        wide_colours: if counted { last_wide.map_or(0, |colour| colour + 1) } else { capacities.wide_colours },
        ..*capacities
    })
}
