//! A substep of the forces between particles: a spring and a damper along the normal, and another pair across it,
//! within Coulomb's limit (Cundall and Strack 1979). Each particle gathers its own, so none writes to another.
//!
//! The springs are as stiff as the substep allows, whatever the particles' mass. A slowly moving rest offset takes up
//! the overlap that a steady load needs.

use glam::{Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::{chance, families, finish, in_cube, least_bounce, round_seed};
use crate::{
    backend::{ParticleBuffers, State, pack, unpack},
    cpu::{MIN_TASK, solve::Disjoint},
    geometry::math::gain_under_drag,
    layout::*,
};

/// Afterwards `old_particles` holds the particles as they were. Those with body contacts are left for
/// `solve_body_contacts` to finish.
pub fn solve_pairs(state: &mut State, substep: u32, params: &Params) {
    let families = families(&state.geometry, params);
    let ParticleBuffers { particles, old_particles, tags, neighbours, external_forces, .. } = &mut state.particles;
    std::mem::swap(particles, old_particles);
    let (neighbours, before) = (Disjoint::new(neighbours), &*old_particles);
    let seed = round_seed(params).wrapping_add(substep % 32);
    let next = |(index, tag): (usize, &Tag)| {
        let own = &before[index];
        let family = &families[own.family as usize];
        let (mut impulse, mut twist, mut rolling, mut touches) = (Vec3A::ZERO, Vec3A::ZERO, Vec4::ZERO, 0);
        for place in tag.neighbour_range() {
            // SAFETY: each entry of `neighbours` belongs to one particle.
            let neighbour = unsafe { neighbours.get_mut(place) };
            let (low, high) = (neighbour.other.min(index as u32), neighbour.other.max(index as u32));
            let pair = Pairing { a: &before[low as usize], b: &before[high as usize], families, params };
            let found = pair.solve(neighbour, substep == 0, seed ^ low.wrapping_mul(0x9e37_79b9).wrapping_add(high));
            impulse += if low == index as u32 { found.impulse } else { -found.impulse };
            (twist, rolling, touches) = (twist + found.twist, rolling + found.rolling, touches + u32::from(found.near));
        }
        let external_force = external_forces.get(index).copied().unwrap_or_else(|| ExternalForce {
            kick: params.gravity * if family.drag > 0.0 { gain_under_drag(family.drag, params.h) } else { params.h },
            decay: if family.drag > 0.0 { (-family.drag * params.h).exp() } else { 1.0 },
            spin_decay: 1.0,
            ..ExternalForce::default()
        });
        let mass = family.mass_of(own.radius);
        let mut particle = Particle {
            velocity: own.velocity * external_force.decay + external_force.kick + Vec3::from(impulse / mass),
            spin: own.spin * external_force.spin_decay + Vec3::from(twist / (0.4 * mass * own.radius)),
            ..*own
        };
        // Rolling friction comes last and all at once, so that it can hold a particle quite still.
        if rolling.w > 0.0 {
            let most = rolling.w / (0.4 * mass * own.radius * own.radius);
            particle.spin += (rolling.truncate() / rolling.w - particle.spin).clamp_length_max(most);
        }
        particle.spin = if family.walks() { own.spin } else { particle.spin };
        particle.set_touches(touches);
        if tag.body_contacts == NONE {
            finish(&mut particle, own, params);
        }
        particle
    };
    tags.par_iter().enumerate().with_min_len(MIN_TASK).map(next).collect_into_vec(particles);
}

struct Pairing<'a> {
    a: &'a Particle,
    b: &'a Particle,
    families: &'a [Family],
    params: &'a Params,
}

#[derive(Default)]
struct PairImpulse {
    /// On `a`.
    impulse: Vec3A,
    /// The angular impulse on each, over its radius.
    twist: Vec3A,
    /// The most angular impulse against rolling in `w`, and that times the spin that it pulls them both toward.
    rolling: Vec4,
    near: bool,
}

impl Pairing<'_> {
    #[inline(always)]
    fn solve(&self, neighbour: &mut Neighbour, first: bool, seed: u32) -> PairImpulse {
        let Self { a, b, params, .. } = *self;
        let (between, size, small) =
            (Vec3A::from(a.counted(a.relative_to(b))), a.radius + b.radius, a.radius.min(b.radius));
        let distance = between.length();
        let normal = if distance > 1e-4 * size {
            between / distance
        } else {
            a.counted(in_cube(seed)).normalize_or(Vec3::X).into()
        };
        let (memory, velocity) = (unpack(neighbour.memory), Vec3A::from(a.velocity - b.velocity));
        let mut rest = (memory.w * size).max((distance - size).min(0.0));
        let (depth, closing) = (size - distance + rest, -velocity.dot(normal));
        let advance = closing.max(0.0) * params.h;
        if first {
            let wanted = rest.clamp(LEAST_REST * depth.max(0.0), MOST_REST * depth.max(0.0));
            rest += (wanted.min(MAX_PARTICLE_REST * small) - rest) * (params.dt / PARTICLE_REST_TIME).min(0.1);
        }
        if depth + advance <= 0.0 {
            if neighbour.memory != [0; 2] {
                neighbour.memory = pack(Vec4::W * (rest / size), chance(seed));
            }
            return PairImpulse { near: depth + 2.0 * advance > -PARTICLE_TOUCH * small, ..PairImpulse::default() };
        }

        let (ours, theirs) = (&self.families[a.family as usize], &self.families[b.family as usize]);
        let (mass_a, mass_b) = (ours.mass_of(a.radius), theirs.mass_of(b.radius));
        let mass = mass_a * (mass_b / (mass_a + mass_b));
        // Dampers share a particle's mass. One alone stops the pair dead.
        let share = 1.0 / a.touches().max(b.touches()).max(1) as f32;
        let restitution = ours.restitution.max(theirs.restitution);
        let bounces = restitution * closing > least_bounce(params);
        let stop = if bounces { (1.0 + restitution) * closing } else { closing + depth.min(0.0) / params.h };
        let push = mass * (PARTICLE_PUSH * depth.max(0.0) / params.h + share * stop).max(0.0);

        // A sphere's surface gives way sideways 7/2 times as easily as its centre does.
        let (limit, side_mass) = (ours.friction_root * theirs.friction_root * push, mass / 3.5);
        let flat = |vector: Vec3A| vector - normal * normal.dot(vector);
        let slip = flat(velocity) + normal.cross((a.spin * a.radius + b.spin * b.radius).into());
        let grip = flat(Vec3A::from_vec4(memory) * (small / 2.0)) + slip * params.h;
        let friction =
            (-side_mass * (grip * (PARTICLE_GRIP / params.h) + slip * (PARTICLE_SLIP * share))).clamp_length_max(limit);
        let grip = grip.clamp_length_max(limit * params.h / (PARTICLE_GRIP * side_mass));
        neighbour.memory = pack((grip / (small / 2.0)).extend(rest / size), chance(seed));

        let (inertia_a, inertia_b) = (mass_a * a.radius * a.radius, mass_b * b.radius * b.radius);
        let common = a.spin.lerp(b.spin, inertia_b / (inertia_a + inertia_b));
        let rolling = common.extend(1.0) * (ours.rolling_friction.max(theirs.rolling_friction) * small * push);
        PairImpulse { impulse: normal * push + friction, twist: friction.cross(normal), rolling, near: true }
    }
}
