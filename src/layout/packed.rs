//! How the GPU stores particles. Memory traffic decides its speed, so a substep reads and writes 32 bytes of a particle,
//! reads 20 more, and keeps each pair once, in 8 bytes.

use glam::{IVec3, UVec3, UVec4, Vec3};

use super::*;

constants! {
    /// Tags and work records lie in blocks of this many particles, part by part, so that a kernel that needs one part
    /// fetches no other.
    PARTICLE_BLOCK: u32 = 32;
    /// The bits of an index of a pair or a body contact. If all are set, there is none.
    NO_INDEX: u32 = (1 << CROWD_SHIFT) - 1;
    /// A work block has the links of this many pairs.
    BLOCK_PAIRS: u32 = 128;
    /// In a pair's `ends`: it is the last that its owner has.
    LAST_PAIR: u32 = 1 << INDEX_BITS;
    /// Bits of a particle's index, and of the low end of its `state` that go beside its family.
    INDEX_BITS: u32 = 25;
    KIND_BITS: u32 = 7;
    /// Bits of each of the three parts of a spin, which share an exponent.
    SPIN_BITS: u32 = 18;
    /// Bits of each number of a pair's grip, and of each half of its rest offset.
    GRIP_BITS: u32 = 13;
    HALF_REST_BITS: u32 = 6;
    /// Steps along a cell's edge, in a cell entry.
    CELL_BITS: u32 = 10;
    /// Buckets go by tiles of this many cells along each axis, so that neighbouring cells are neighbours in memory.
    TILE_CELLS: u32 = 16;
    /// In a particle's `due`: no substep needs to look at it.
    NEVER_DUE: u32 = 255;
    /// These bits of it are the high ones of an `f32`: how far the particle has looked for bodies.
    REACH_MASK: u32 = 0xffff_0000;
    /// Above the index of a particle's first body contact: what kinds of body it has found within that reach.
    NEAR_FIXED: u32 = 1 << 30;
    NEAR_KINEMATIC: u32 = 1 << 31;
}

records! {
    /// What a substep changes.
    struct PackedParticle {
        position: IVec3,
        /// From the lowest bit: spin x, the exponent in 5 bits, and the low half of spin z.
        low: u32,
        velocity: Vec3,
        /// Spin y, the 5 bits of `state` from `TOUCHES_SHIFT`, and the high half of spin z.
        high: u32,
    }

    /// What a substep only reads.
    struct Traits {
        radius: f32,
        /// Its family, above the low bits of its `state`.
        kind: u32,
        /// Its first pair, below the bits of its `state` from `CROWD_SHIFT`.
        neighbours: u32,
        /// Its first body contact, with `NEAR_FIXED` and `NEAR_KINEMATIC`. Until they are listed, it holds a speed or a reach.
        body_contacts: u32,
    }

    /// What no substep needs.
    struct Identity {
        anchor: IVec3,
        serial: u32,
    }

    struct PackedPair {
        /// The exclusive or of the two indices, so that each particle finds the other; `LAST_PAIR`; and the rest offset's
        /// high half.
        ends: u32,
        /// The two numbers of the grip, and the rest offset's low half.
        memory: u32,
    }

    /// What a search reads of a particle. Once the searches are done, `place` holds its position as the step began.
    struct CellEntry {
        /// Where it will be half way through the step, as three 16-bit numbers that wrap every 64 cells; its level and
        /// its radius with its skin, in the same steps; and its first pair in the last step.
        place: UVec3,
        /// Its index in the last step.
        was: u32,
    }

    /// What the sort keeps at each old index.
    struct SortItem {
        /// As the first two words of a cell entry.
        place: [u32; 2],
        /// `NONE` for the dead.
        bucket: u32,
        /// Of all the old particles, listed by bucket: the one at this index.
        member: u32,
    }

    /// What lasts only a step, for a block of particles. `WorkBlock` in `shaders/particles/work.wgsl` describes it.
    struct ParticleWork {
        entries: [UVec4; 32],
        incoming: [u32; 32],
        due: [u32; 32],
        links: [u32; 128],
    }
}

const HALF_SPIN: u32 = SPIN_BITS / 2;

fn bits(word: u32, first: u32, count: u32) -> u32 {
    word >> first & ((1 << count) - 1)
}

fn signed(word: u32, count: u32) -> i32 {
    ((word << (32 - count)) as i32) >> (32 - count)
}

/// The least change of a spin with this exponent, in rad/s.
fn spin_step(exponent: u32) -> f32 {
    f32::from_bits((exponent + 103) << 23)
}

impl PackedParticle {
    pub fn new(particle: &Particle) -> Self {
        let exponent = (particle.spin.abs().max_element().to_bits() >> 23).clamp(119, 150) - 119;
        let most = ((1 << (SPIN_BITS - 1)) - 1) as f32;
        let steps = (particle.spin / spin_step(exponent)).to_array();
        let [x, y, z] = steps.map(|steps| bits(steps.round_ties_even().clamp(-most, most) as i32 as u32, 0, SPIN_BITS));
        Self {
            position: particle.position,
            velocity: particle.velocity,
            low: x | exponent << SPIN_BITS | z << (32 - HALF_SPIN),
            high: y | bits(particle.state, TOUCHES_SHIFT, 5) << SPIN_BITS | z >> HALF_SPIN << (32 - HALF_SPIN),
        }
    }

    pub fn spin(&self) -> Vec3 {
        let z = self.low >> (32 - HALF_SPIN) | self.high >> (32 - HALF_SPIN) << HALF_SPIN;
        let steps = IVec3::from([self.low, self.high, z].map(|word| signed(word, SPIN_BITS)));
        steps.as_vec3() * spin_step(bits(self.low, SPIN_BITS, 5))
    }
}

impl ParticleWork {
    /// Adds what lasts only a step to the tag of a particle of this block, by its place here.
    pub fn add_to(&self, lane: usize, tag: &mut Tag) {
        let (CellEntry { place, was }, due) = (bytemuck::cast(self.entries[lane]), self.due[lane]);
        (tag.start, tag.was) = (place.as_ivec3(), was);
        tag.clearance = tag.clearance.min(f32::from_bits(due & REACH_MASK));
    }
}

/// Particles and their pairs as the GPU stores them.
#[derive(Default)]
pub struct Packed {
    pub particles: Vec<PackedParticle>,
    /// In whole blocks: the traits, then the identities.
    pub tags: Vec<UVec4>,
    pub pairs: Vec<PackedPair>,
}

impl Packed {
    /// How many rows of `tags` this many particles take.
    pub fn tag_rows(particles: u32) -> u32 {
        2 * particles.next_multiple_of(PARTICLE_BLOCK)
    }

    /// The rows of a particle's traits and of its identity.
    fn rows_of(index: usize) -> [usize; 2] {
        let block = PARTICLE_BLOCK as usize;
        [0, block].map(|part| index / block * 2 * block + part + index % block)
    }

    /// Of a state between steps.
    pub fn new(particles: &[Particle], tags: &[Tag], neighbours: &[Neighbour]) -> Self {
        let mut packed = Self {
            particles: particles.iter().map(PackedParticle::new).collect(),
            tags: vec![UVec4::ZERO; Self::tag_rows(tags.len() as u32) as usize],
            pairs: Vec::with_capacity(neighbours.len()),
        };
        for (index, (particle, tag)) in particles.iter().zip(tags).enumerate() {
            let first = if tag.neighbour_count == 0 { NO_INDEX } else { packed.pairs.len() as u32 };
            for (place, neighbour) in (1..).zip(&neighbours[tag.neighbour_range()]) {
                let memory = bytemuck::cast::<_, [i16; 4]>(neighbour.memory);
                let [u, v, rest, _] = memory.map(|steps| bits(steps as u32, 0, GRIP_BITS));
                let last = if place == tag.neighbour_count { LAST_PAIR } else { 0 };
                packed.pairs.push(PackedPair {
                    ends: (index as u32 ^ neighbour.other) | last | rest >> HALF_REST_BITS << (32 - HALF_REST_BITS),
                    memory: u | v << GRIP_BITS | rest << (2 * GRIP_BITS),
                });
            }
            let [traits, identity] = Self::rows_of(index);
            packed.tags[identity] = bytemuck::cast(Identity { anchor: tag.anchor, serial: tag.serial });
            packed.tags[traits] = bytemuck::cast(Traits {
                radius: particle.radius,
                kind: particle.family << KIND_BITS | bits(particle.state, 0, KIND_BITS),
                neighbours: first | particle.state & !NO_INDEX,
                body_contacts: tag.body_contacts & NO_INDEX,
            });
        }
        packed
    }

    /// If there are no `pairs`, the particles get no neighbours.
    pub fn unpack(&self) -> (Vec<Particle>, Vec<Tag>, Vec<Neighbour>) {
        let mut neighbours = Vec::with_capacity(self.pairs.len());
        let records = |(index, packed): (usize, &PackedParticle)| {
            let [traits, identity] = Self::rows_of(index).map(|row| self.tags[row]);
            let (traits, Identity { anchor, serial }) = (bytemuck::cast::<_, Traits>(traits), bytemuck::cast(identity));
            let first = neighbours.len() as u32;
            for pair in self.pairs.get((traits.neighbours & NO_INDEX) as usize..).unwrap_or_default() {
                let rest = pair.memory >> (2 * GRIP_BITS) | pair.ends >> (32 - HALF_REST_BITS) << HALF_REST_BITS;
                let [u, v] = [pair.memory, pair.memory >> GRIP_BITS].map(|word| signed(word, GRIP_BITS));
                let memory = [u, v, signed(rest, 2 * HALF_REST_BITS), 0];
                let other = bits(pair.ends, 0, INDEX_BITS) ^ index as u32;
                neighbours.push(Neighbour { other, memory: bytemuck::cast(memory.map(|steps| steps as i16)) });
                if pair.ends & LAST_PAIR != 0 {
                    break;
                }
            }
            let particle = Particle {
                position: packed.position,
                radius: traits.radius,
                velocity: packed.velocity,
                state: bits(traits.kind, 0, KIND_BITS)
                    | bits(packed.high, SPIN_BITS, 5) << TOUCHES_SHIFT
                    | traits.neighbours & !NO_INDEX,
                spin: packed.spin(),
                family: traits.kind >> KIND_BITS,
            };
            let tag = Tag {
                anchor,
                serial,
                neighbours: first,
                neighbour_count: neighbours.len() as u32 - first,
                body_contacts: Some(traits.body_contacts & NO_INDEX).filter(|&at| at != NO_INDEX).unwrap_or(NONE),
                clearance: match traits.body_contacts {
                    NEAR_KINEMATIC.. => -1.0,
                    NEAR_FIXED.. => GUARDED_SHIFT * traits.radius,
                    _ => HUGE,
                },
                ..Tag::default()
            };
            (particle, tag)
        };
        let (particles, tags) = self.particles.iter().enumerate().map(records).unzip();
        (particles, tags, neighbours)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_keeps_all_but_the_last_bits_of_a_spin_and_then_loses_no_more() {
        let spins = [Vec3::ZERO, Vec3::new(1e-6, 0.0, -3e-6), Vec3::new(-1.999_999_9, 0.7, 1.3), Vec3::splat(-9e6)];
        let particle = |index: u32| Particle {
            position: IVec3::new(i32::MIN, -1, index as i32),
            radius: 0.03,
            velocity: Vec3::new(1.0, -2.0, 3.5),
            state: LOOSE | ARRIVED | 5 << STILL_SHIFT | 13 << TOUCHES_SHIFT | PARTICLE_ASLEEP | 21 << CROWD_SHIFT,
            spin: spins[index as usize % 4],
            family: (1 << INDEX_BITS) - 1 - index,
        };
        let tag = |index: u32| Tag {
            anchor: IVec3::new(-FARTHEST_TILE, 0, 7),
            serial: !index,
            neighbours: 2 * index,
            neighbour_count: 2,
            body_contacts: if index == 3 { 9 } else { NONE },
            clearance: HUGE,
            ..Tag::default()
        };
        let neighbour = |other: u32| {
            let mut neighbour = Neighbour { other: other % 40, ..Neighbour::default() };
            neighbour.set_shares(glam::Vec3A::new(-1.0, 1.0, other as f32 / 40.0 - 1.0), 0.5);
            neighbour
        };
        let (particles, tags): (Vec<_>, Vec<_>) = (0..40).map(|index| (particle(index), tag(index))).unzip();
        let neighbours: Vec<_> = (0..80).map(neighbour).collect();
        let once = Packed::new(&particles, &tags, &neighbours).unpack();
        assert_eq!((&once.1, &once.2), (&tags, &neighbours));
        for (before, after) in particles.iter().zip(&once.0) {
            assert_eq!(*before, Particle { spin: before.spin, ..*after });
            assert!(before.spin.distance(after.spin) <= 2e-5 * before.spin.length() + 1e-7);
        }
        assert_eq!(Packed::new(&once.0, &once.1, &once.2).unpack(), once);
    }
}
