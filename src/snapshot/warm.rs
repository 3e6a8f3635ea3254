//! What the solver remembers from step to step, as the backends lay it out. Only a release with the same layouts
//! reads it, so it may change freely.

use bytemuck::Pod;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::stored::{Plain, damaged, decode, encode, ensure, pack, unpack_any};
use crate::{
    Result,
    backend::{Grains, State},
    layout::*,
};

/// Goes up when `Warm` changes, or what its records mean does while their layouts stay.
const REVISION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Warm {
    /// The first row of each baked shape. Pairs and walls name the parts of shapes by row.
    pub shape_rows: Vec<u32>,
    movers: ByteBuf,
    poses: ByteBuf,
    pairs: ByteBuf,
    contacts: ByteBuf,
    /// Each grain's `state`, and its tag's `links`, `reach` and `walls`.
    grains: ByteBuf,
    links: ByteBuf,
    walls: ByteBuf,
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
            movers, poses, old_pairs, old_contacts, grains,
            // These four are saved elsewhere or follow from what is, and the rest do not outlast a step.
            geometry: _, bodies: _, joints: _, old_offsets: _,
            bounds: _, marks: _, loads: _, pairs: _, offsets: _, axes: _, contacts: _, segments: _, events: _,
            solver_bodies: _,
        } = state;
        let Grains {
            old_grains, old_tags, old_links, old_walls, grains: _, tags: _, links: _, walls: _, wafts: _, shares: _,
        } = grains;
        Self {
            shape_rows,
            movers: pack(movers.iter().copied()),
            poses: pack(poses.iter().copied()),
            pairs: pack(old_pairs.iter().copied()),
            contacts: pack(old_contacts.iter().copied()),
            grains: pack(old_grains.iter().zip(old_tags).map(|(grain, tag)| [grain.state, tag.links, tag.reach, tag.walls])),
            links: pack(old_links.iter().copied()),
            walls: pack(old_walls.iter().copied()),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [&fingerprint()[..], &encode(self)].concat()
    }

    /// `None` if it is of other layouts.
    pub fn from_bytes(bytes: &[u8]) -> Result<Option<Self>> {
        bytes.strip_prefix(&fingerprint()).map(decode).transpose()
    }

    /// Adds it to a state that has its geometry, bodies, joints and grains.
    pub fn apply(&self, state: &mut State) -> Result<()> {
        let (movers, grains) = (records::<Mover>("Mover", &self.movers)?, unpack_any::<[u32; 4]>(&self.grains)?);
        let all = &mut state.grains;
        state.poses = records("RenderPose", &self.poses)?;
        (state.old_pairs, state.old_contacts) = (unpack_any(&self.pairs)?, records("Contact", &self.contacts)?);
        (all.old_links, all.old_walls) = (unpack_any(&self.links)?, records("Wall", &self.walls)?);
        let fits = [movers.len(), state.poses.len()] == [state.bodies.len(); 2] && grains.len() == all.old_tags.len();
        ensure(fits, "the solver's memory is of another world")?;
        for (mover, whole) in state.movers.iter_mut().zip(movers) {
            *mover = Mover { linear: mover.linear, angular: mover.angular, ..whole };
        }
        let count = grains.len();
        for ((grain, tag), memory) in all.old_grains.iter_mut().zip(&mut all.old_tags).zip(grains) {
            [grain.state, tag.links, tag.reach, tag.walls] = memory;
            let links =
                all.old_links.get(tag.links as usize..).and_then(|rest| rest.get(..tag.reach as usize & 0xffff));
            let known = links.is_some_and(|links| links.iter().all(|link| (link.other as usize) < count));
            ensure(known, "a particle has a neighbour that there is not")?;
        }
        validate_pairs(state)
    }
}

fn validate_pairs(state: &State) -> Result<()> {
    let State { bodies, geometry, old_pairs, old_contacts, .. } = state;
    ensure(old_pairs.is_sorted_by_key(Pair::key), "its pairs are out of order")?;
    let mut colours = vec![0_u32; bodies.len()];
    for pair in old_pairs {
        let (Some(a), Some(b)) = (bodies.get(pair.a as usize), bodies.get(pair.b as usize)) else {
            return Err(damaged("a pair has a body that there is not"));
        };
        if pair.contact == NONE {
            continue;
        }
        let same = |contact: &Contact| (contact.a, contact.b) == (pair.a, pair.b);
        ensure(old_contacts.get(pair.contact as usize).is_some_and(same), "a pair has another's contact")?;
        // The solver's threads rely on a body having one contact of each colour at most.
        ensure(pair.colour() <= LEFTOVER, "a contact is of no known colour")?;
        for slot in [pair.a, pair.b].into_iter().take(if pair.a == pair.b { 1 } else { 2 }) {
            if pair.colour() < LEFTOVER && bodies[slot as usize].is(DYNAMIC) {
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
