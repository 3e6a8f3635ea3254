//! What the solver remembers from step to step, as the backends lay it out. Only a release with the same layouts
//! reads it, so it may change freely.

use bytemuck::Pod;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::stored::{Plain, damaged, decode, encode, ensure, pack, unpack_any};
use crate::{
    Result,
    backend::{ParticleBuffers, State},
    layout::*,
};

/// Goes up when `Warm` changes, or what its records mean does while their layouts stay.
const REVISION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Warm {
    /// The first row of each baked shape. Pairs and body contacts name the parts of shapes by row.
    pub shape_rows: Vec<u32>,
    motions: ByteBuf,
    poses: ByteBuf,
    pairs: ByteBuf,
    manifolds: ByteBuf,
    /// Each particle's `state`, and its tag's `neighbours`, `neighbour_count` and `body_contacts`.
    particles: ByteBuf,
    neighbours: ByteBuf,
    body_contacts: ByteBuf,
}

fn fingerprint() -> [u8; 4] {
    (crc32fast::hash(wgsl::declarations().as_bytes()) ^ REVISION).to_le_bytes()
}

fn records<T: Pod>(name: &str, bytes: &[u8]) -> Result<Vec<T>> {
    let (records, floats): (Vec<T>, Vec<_>) = (unpack_any(bytes)?, wgsl::record(name).float_words().collect());
    let words = bytemuck::cast_slice::<T, f32>(&records);
    let usable = words.chunks(size_of::<T>() / 4).all(|record| floats.iter().all(|&word| record[word].in_range()));
    ensure(usable, "a number of the solver's is out of range").map(|()| records)
}

impl Warm {
    #[rustfmt::skip]
    pub fn new(state: &State, shape_rows: Vec<u32>) -> Self {
        let State {
            motions, poses, old_pairs, old_manifolds, particles,
            // These five are saved elsewhere or follow from what is, and the rest do not outlast a step.
            geometry: _, bodies: _, joints: _, old_offsets: _, hazards: _,
            aabbs: _, marks: _, loads: _, pairs: _, offsets: _, axes: _, manifolds: _, segments: _, events: _,
            solver_bodies: _, gauge_sums: _, live: _, parking: _, work: _, own_force: _,
        } = state;
        let ParticleBuffers {
            old_particles, old_tags, old_neighbours, old_body_contacts,
            particles: _, tags: _, neighbours: _, body_contacts: _, external_forces: _, shares: _,
            // The world's own list of who is in which zone gives these again.
            memberships: _, old_memberships: _, rest: _,
            // The crowd saves these.
            has_agents: _, agents: _, old_agents: _,
        } = particles;
        let memory = |(particle, tag): (&Particle, &Tag)| [particle.state, tag.neighbours, tag.neighbour_count, tag.body_contacts];
        // Contacts go in the order of their pairs, so that the bytes do not depend on where a backend kept them.
        let (contacts, mut places) = (old_pairs.iter().filter_map(|pair| old_manifolds.get(pair.manifold as usize)), 0..);
        let renumbered = |pair: &Pair| {
            let manifold = (pair.manifold != NONE).then(|| places.next()).flatten().unwrap_or(NONE);
            Pair { manifold, previous: NONE, ..*pair }
        };
        Self {
            shape_rows,
            motions: pack(motions.iter().copied()),
            poses: pack(poses.iter().copied()),
            pairs: pack(old_pairs.iter().map(renumbered)),
            manifolds: pack(contacts.collect::<Vec<_>>().into_iter().copied()),
            particles: pack(old_particles.iter().zip(old_tags).map(memory)),
            neighbours: pack(old_neighbours.iter().copied()),
            body_contacts: pack(old_body_contacts.iter().copied()),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [&fingerprint()[..], &encode(self)].concat()
    }

    /// `None` if it is of other layouts.
    pub fn from_bytes(bytes: &[u8]) -> Result<Option<Self>> {
        bytes.strip_prefix(&fingerprint()).map(decode).transpose()
    }

    /// Adds it to a state that has its geometry, bodies, joints and particles.
    pub fn apply(&self, state: &mut State) -> Result<()> {
        let (motions, particles) =
            (records::<BodyMotion>("BodyMotion", &self.motions)?, unpack_any::<[u32; 4]>(&self.particles)?);
        let all = &mut state.particles;
        state.poses = records("RenderPose", &self.poses)?;
        (state.old_pairs, state.old_manifolds) = (unpack_any(&self.pairs)?, records("Manifold", &self.manifolds)?);
        (all.old_neighbours, all.old_body_contacts) =
            (unpack_any(&self.neighbours)?, records("BodyContact", &self.body_contacts)?);
        let fits =
            [motions.len(), state.poses.len()] == [state.bodies.len(); 2] && particles.len() == all.old_tags.len();
        ensure(fits, "the solver's memory is of another world")?;
        for (motion, whole) in state.motions.iter_mut().zip(motions) {
            *motion = BodyMotion { linear: motion.linear, angular: motion.angular, ..whole };
        }
        let count = particles.len();
        for ((particle, tag), memory) in all.old_particles.iter_mut().zip(&mut all.old_tags).zip(particles) {
            [particle.state, tag.neighbours, tag.neighbour_count, tag.body_contacts] = memory;
            let neighbours = all
                .old_neighbours
                .get(tag.neighbours as usize..)
                .and_then(|rest| rest.get(..tag.neighbour_count as usize));
            let known = neighbours
                .is_some_and(|neighbours| neighbours.iter().all(|neighbour| (neighbour.other as usize) < count));
            ensure(known, "a particle has a neighbour that there is not")?;
        }
        let slots = state.bodies.len();
        let is_known =
            |own: &BodyContact| own.particle == NONE || (own.particle as usize) < count && (own.slot as usize) < slots;
        ensure(all.old_body_contacts.iter().all(is_known), "a particle touches a body that there is not")?;
        validate_pairs(state)
    }
}

fn validate_pairs(state: &State) -> Result<()> {
    let State { bodies, geometry, old_pairs, old_manifolds, .. } = state;
    ensure(old_pairs.is_sorted_by_key(Pair::key), "its pairs are out of order")?;
    let mut colours = vec![0_u32; bodies.len()];
    for pair in old_pairs {
        let (Some(a), Some(b)) = (bodies.get(pair.a as usize), bodies.get(pair.b as usize)) else {
            return Err(damaged("a pair has a body that there is not"));
        };
        if pair.manifold == NONE {
            continue;
        }
        let same = |manifold: &Manifold| (manifold.a, manifold.b) == (pair.a, pair.b);
        ensure(old_manifolds.get(pair.manifold as usize).is_some_and(same), "a pair has another's contact")?;
        // The solver's threads rely on a body having one contact of each colour at most.
        ensure(pair.colour() <= OVERFLOW_COLOUR, "a contact is of no known colour")?;
        for slot in [pair.a, pair.b].into_iter().take(if pair.a == pair.b || pair.is(PAIR_ANCHORED) { 1 } else { 2 }) {
            if pair.colour() < OVERFLOW_COLOUR {
                ensure(colours[slot as usize] >> pair.colour() & 1 == 0, "two contacts of a body share a colour")?;
                colours[slot as usize] |= 1 << pair.colour();
            }
        }
        // The next step takes over a pair of sleepers as it is.
        if a.is(ASLEEP) && b.is(ASLEEP) && pair.joint().is_none() {
            let parts = geometry.parts(b);
            let theirs =
                if parts.is_empty() { pair.part == 0 } else { parts.iter().any(|node| node.item == pair.part) };
            let ours = geometry.own_parts(a).any(|(own, _)| own == pair.own());
            ensure(ours && theirs && a.is(DYNAMIC) && pair.a != pair.b, "a pair has a part that there is not")?;
        }
    }
    Ok(())
}
