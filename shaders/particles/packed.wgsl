// The stored forms of particles and pairs. `src/layout/packed.rs` describes them.

struct TagBlock {
    traits: array<Traits, PARTICLE_BLOCK>,
    identities: array<Identity, PARTICLE_BLOCK>,
}

const HALF_SPIN = SPIN_BITS / 2u;
const MEMORY_BITS = vec3u(GRIP_BITS, GRIP_BITS, 2u * HALF_REST_BITS);
const MEMORY_STEPS = vec3f(GRIP_STEPS, GRIP_STEPS, REST_STEPS);

// The low `count` bits of each word, as a signed number.
fn signed_bits(words: vec3u, count: vec3u) -> vec3f {
    return vec3f(bitcast<vec3i>(words << (32u - count)) >> (32u - count));
}

// Its `state` lacks the bits from `CROWD_SHIFT`.
fn unpacked(packed: PackedParticle, radius: f32, kind: u32) -> Particle {
    let z = (packed.low >> (32u - HALF_SPIN)) | ((packed.high >> (32u - HALF_SPIN)) << HALF_SPIN);
    let spin_step = bitcast<f32>((extractBits(packed.low, SPIN_BITS, 5u) + 103u) << 23u);
    let spin = signed_bits(vec3u(packed.low, packed.high, z), vec3u(SPIN_BITS)) * spin_step;
    let state = extractBits(kind, 0u, KIND_BITS) | (extractBits(packed.high, SPIN_BITS, 5u) << TOUCHES_SHIFT);
    return Particle(packed.position, radius, packed.velocity, state, spin, kind >> KIND_BITS);
}

fn pack_particle(particle: Particle) -> PackedParticle {
    let exponents = (bitcast<vec3u>(particle.spin) >> vec3u(23u)) & vec3u(255u);
    let exponent = clamp(max(exponents.x, max(exponents.y, exponents.z)), 119u, 150u) - 119u;
    let most = vec3f(f32((1u << (SPIN_BITS - 1u)) - 1u));
    let steps = clamp(round(particle.spin * bitcast<f32>((151u - exponent) << 23u)), -most, most);
    let parts = bitcast<vec3u>(vec3i(steps)) & vec3u((1u << SPIN_BITS) - 1u);
    let low = parts.x | (exponent << SPIN_BITS) | (parts.z << (32u - HALF_SPIN));
    let high = parts.y | (extractBits(particle.state, TOUCHES_SHIFT, 5u) << SPIN_BITS) | ((parts.z >> HALF_SPIN) << (32u - HALF_SPIN));
    return PackedParticle(particle.position, low, particle.velocity, high);
}

fn kind_of(particle: Particle) -> u32 {
    return (particle.family << KIND_BITS) | extractBits(particle.state, 0u, KIND_BITS);
}

// The other particle of a pair that has this one.
fn other_end(ends: u32, index: u32) -> u32 {
    return extractBits(ends, 0u, INDEX_BITS) ^ index;
}

// The next pair of the same owner, or NO_INDEX.
fn next_owned(pair: PackedPair, place: u32) -> u32 {
    return select(place + 1u, NO_INDEX, has(pair.ends, LAST_PAIR));
}

// The grip along the two tangents, as shares of half the smaller radius; and the rest offset, of the sum of the radii.
fn shares_of(pair: PackedPair) -> vec3f {
    let rest = (pair.memory >> (2u * GRIP_BITS)) | ((pair.ends >> (32u - HALF_REST_BITS)) << HALF_REST_BITS);
    let roots = signed_bits(vec3u(pair.memory, pair.memory >> GRIP_BITS, rest), MEMORY_BITS) * (1.0 / MEMORY_STEPS);
    return roots * abs(roots);
}

// Rounds down after adding `dither`. If that is random in 0..1, changes of less than a step still add up.
fn with_shares(pair: PackedPair, shares: vec3f, dither: f32) -> PackedPair {
    let roots = sqrt(min(abs(shares), vec3f(1.0))) * sign(shares);
    let steps = vec3i(roots * MEMORY_STEPS + (GRIP_STEPS + clamp(dither, 0.01, 0.99))) - i32(GRIP_STEPS);
    let parts = bitcast<vec3u>(steps) & vec3u((1u << GRIP_BITS) - 1u);
    let ends = insertBits(pair.ends, parts.z >> HALF_REST_BITS, 32u - HALF_REST_BITS, HALF_REST_BITS);
    return PackedPair(ends, parts.x | (parts.y << GRIP_BITS) | (parts.z << (2u * GRIP_BITS)));
}
