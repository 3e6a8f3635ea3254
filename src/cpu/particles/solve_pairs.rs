//! A substep of the forces between particles: a spring and a damper along the normal, and another pair across it,
//! within Coulomb's limit (Cundall and Strack 1979).
//!
//! The springs are as stiff as the substep allows, whatever the particles' mass. Where a user's substeps are too few for a
//! steady load, a slowly moving rest offset takes up most of the overlap.
//!
//! Each pair is solved once, by the task that has its owner. The GPU solves it twice, so that no thread writes to another.

use glam::{Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::{chance, families, finish, in_cube, least_bounce, round_seed};
use crate::{
    backend::{ParticleBuffers, State},
    cpu::{MIN_TASK, solve::Disjoint},
    dynamics::particle_pair::{reduced_mass, settling_friction},
    geometry::math::gain_under_drag,
    layout::*,
};

/// The first tangent of a pair is at right angles to this, which is no direction of any lattice.
const SKEW: Vec3A = Vec3A::new(0.48, 0.6, 0.64);

/// What its pairs do to one particle.
#[derive(Clone, Copy, Default)]
struct Impulses {
    linear: Vec3A,
    /// The angular impulse over its radius; and in `w`, how many it touches or is about to.
    twist: Vec4,
    /// The most angular impulse against rolling in `w`, and that times the spin that it pulls toward.
    rolling: Vec4,
}

impl Impulses {
    #[inline(always)]
    fn add(&mut self, more: &Self) {
        *self = Self {
            linear: self.linear + more.linear,
            twist: self.twist + more.twist,
            rolling: self.rolling + more.rolling,
        };
    }
}

/// Holds the room that the substeps of a step share.
#[derive(Default)]
pub struct PairSolver {
    sums: Vec<Impulses>,
    /// Whether this substep needs each particle's forces. It is empty if it needs all.
    due: Vec<bool>,
}

impl PairSolver {
    /// Afterwards `old_particles` holds the particles as they were. Those with body contacts are left for
    /// `solve_body_contacts` to finish.
    pub fn solve(&mut self, state: &mut State, substep: u32, params: &Params) {
        let (families, all) = (families(&state.geometry, params), &mut state.particles);
        self.find_due(all, substep, params);
        self.sum(all, families, substep, params);
        let ParticleBuffers { particles, old_particles, tags, external_forces, .. } = all;
        std::mem::swap(particles, old_particles);
        let next = |(index, (own, sum)): (usize, (&Particle, &mut Impulses))| {
            let (family, sum) = (&families[own.family as usize], std::mem::take(sum));
            if self.due.get(index) == Some(&false) {
                return *own;
            }
            let mut particle = pushed(own, family, &sum, external_forces.get(index), params);
            if tags[index].body_contacts == NONE {
                finish(&mut particle, own, params);
            }
            particle
        };
        let each = old_particles.par_iter().zip(&mut self.sums).enumerate();
        each.with_min_len(MIN_TASK).map(next).collect_into_vec(particles);
    }

    /// A sleeper's forces are as they were in the first substep, unless it touches a body or an awake particle.
    fn find_due(&mut self, all: &ParticleBuffers, substep: u32, params: &Params) {
        self.due.clear();
        if substep == 0 || !params.has(WITH_SLEEP) || !all.particles.iter().any(Particle::is_asleep) {
            return;
        }
        let awake: Vec<_> = all.particles.iter().map(|particle| !particle.is_asleep()).collect();
        self.due.extend(awake.iter().zip(&all.tags).map(|(&awake, tag)| awake || tag.body_contacts != NONE));
        for (index, tag) in all.tags.iter().enumerate() {
            for neighbour in &all.neighbours[tag.neighbour_range()] {
                if awake[index] != awake[neighbour.other as usize] {
                    (self.due[index], self.due[neighbour.other as usize]) = (true, true);
                }
            }
        }
    }

    fn sum(&mut self, all: &mut ParticleBuffers, families: &[Family], substep: u32, params: &Params) {
        let ParticleBuffers { particles, tags, neighbours, .. } = all;
        let (neighbours, seed) = (Disjoint::new(neighbours), round_seed(params).wrapping_add(substep));
        // The order of the sums follows from this, so it does not depend on the number of threads.
        let length = (particles.len() / 12).clamp(4 * MIN_TASK, 1 << 15);
        self.sums.resize(particles.len(), Impulses::default());
        let task = |(task, sums): (usize, &mut [Impulses])| {
            let (first, mut foreign) = (task * length, Vec::new());
            for index in first..first + sums.len() {
                let mut own = Impulses::default();
                for place in tags[index].neighbour_range() {
                    // SAFETY: each entry of `neighbours` belongs to one particle.
                    let neighbour = unsafe { neighbours.get_mut(place) };
                    let other = neighbour.other as usize;
                    if !self.due.is_empty() && !self.due[index] && !self.due[other] {
                        continue;
                    }
                    let pair = Pairing { a: &particles[index], b: &particles[other], families, params };
                    let seed = seed ^ (index as u32 ^ neighbour.other).wrapping_add((index.min(other) as u32) << 7);
                    let found = pair.solve(neighbour, substep == 0, seed);
                    own.add(&found);
                    let found = Impulses { linear: -found.linear, ..found };
                    match sums.get_mut(other.wrapping_sub(first)) {
                        Some(sum) => sum.add(&found),
                        None => foreign.push((other, found)),
                    }
                }
                sums[index - first].add(&own);
            }
            foreign
        };
        let foreign: Vec<_> = self.sums.par_chunks_mut(length).enumerate().map(task).collect();
        foreign.iter().flatten().for_each(|(index, found)| self.sums[*index].add(found));
    }
}

/// A particle with a substep's forces applied, but for those of bodies.
#[inline]
fn pushed(own: &Particle, family: &Family, sum: &Impulses, zones: Option<&ExternalForce>, params: &Params) -> Particle {
    let external_force = zones.copied().unwrap_or_else(|| ExternalForce {
        kick: params.gravity * if family.drag > 0.0 { gain_under_drag(family.drag, params.h) } else { params.h },
        decay: if family.drag > 0.0 { (-family.drag * params.h).exp() } else { 1.0 },
        spin_decay: 1.0,
        ..ExternalForce::default()
    });
    let mass = family.mass_of(own.radius);
    let mut particle = Particle {
        velocity: own.velocity * external_force.decay + external_force.kick + Vec3::from(sum.linear / mass),
        spin: own.spin * external_force.spin_decay + (sum.twist / (0.4 * mass * own.radius)).truncate(),
        ..*own
    };
    // Rolling friction comes last and all at once, so that it can hold a particle quite still.
    if sum.rolling.w > 0.0 {
        let most = sum.rolling.w / (0.4 * mass * own.radius * own.radius);
        particle.spin += (sum.rolling.truncate() / sum.rolling.w - particle.spin).clamp_length_max(most);
    }
    particle.spin = if family.walks() { own.spin } else { particle.spin };
    particle.set_touches(sum.twist.w as u32);
    particle
}

struct Pairing<'a> {
    /// The owner.
    a: &'a Particle,
    b: &'a Particle,
    families: &'a [Family],
    params: &'a Params,
}

impl Pairing<'_> {
    /// Returns what it does to `a`. It does the same to `b`, but for the sign of `linear`.
    #[inline(always)]
    fn solve(&self, neighbour: &mut Neighbour, is_first: bool, seed: u32) -> Impulses {
        let Self { a, b, params, .. } = *self;
        let (between, size, small) =
            (Vec3A::from(a.counted(a.relative_to(b))), a.radius + b.radius, a.radius.min(b.radius));
        let (distance, per_h) = (between.length(), 1.0 / params.h);
        let normal = if distance > 1e-4 * size {
            between / distance
        } else {
            a.counted(in_cube(seed)).normalize_or(Vec3::X).into()
        };
        let (memory, velocity) = (neighbour.shares(), Vec3A::from(a.velocity) - Vec3A::from(b.velocity));
        let mut rest = (memory.z * size).max((distance - size).min(0.0));
        let (depth, closing) = (size - distance + rest, -velocity.dot(normal));
        let (advance, is_awake) = (closing.max(0.0) * params.h, a.state & b.state & PARTICLE_ASLEEP == 0);
        if is_first {
            rest = self.next_rest(rest, depth);
        }
        if depth + advance <= 0.0 {
            if neighbour.memory != [0; 2] && is_awake {
                neighbour.set_shares(Vec3A::Z * (rest / size), chance(seed));
            }
            let is_near = depth + 2.0 * advance > -PARTICLE_TOUCH * small;
            return Impulses { twist: Vec4::W * f32::from(is_near), ..Impulses::default() };
        }

        let (ours, theirs) = (&self.families[a.family as usize], &self.families[b.family as usize]);
        let (mass_a, mass_b) = (ours.mass_of(a.radius), theirs.mass_of(b.radius));
        // Dampers share a particle's mass. One alone stops the pair dead.
        let (mass, share) = (reduced_mass(mass_a, mass_b), 1.0 / a.touches().max(b.touches()).max(1) as f32);
        let bounce = ours.restitution.max(theirs.restitution) * closing;
        let stop =
            closing + if bounce > 0.0 && bounce > least_bounce(params) { bounce } else { depth.min(0.0) * per_h };
        // Until the end, impulses are per unit of `mass`.
        let push = (PARTICLE_PUSH * depth.max(0.0) * per_h + share * stop).max(0.0);

        let first = normal.cross(SKEW).normalize_or(Vec3A::X);
        let second = normal.cross(first);
        let (spin_a, spin_b) = (Vec3A::from(a.spin), Vec3A::from(b.spin));
        let slip = velocity + normal.cross(spin_a * a.radius + spin_b * b.radius);
        let slip = Vec3A::new(first.dot(slip), second.dot(slip), 0.0);
        let grip = memory.with_z(0.0) * (small / 2.0) + slip * params.h;
        // A sphere's surface gives way sideways 7/2 times as easily as its centre does.
        let limit = ours.friction_root * theirs.friction_root * push;
        let friction =
            shortened((grip * (PARTICLE_GRIP * per_h) + slip * (PARTICLE_SLIP * share)) * (-1.0 / 3.5), limit);
        if is_awake {
            let grip = shortened(grip, limit * params.h * (3.5 / PARTICLE_GRIP));
            neighbour.set_shares(grip.with_z(rest) / Vec3A::new(small / 2.0, small / 2.0, size), chance(seed));
        }

        let settling = settling_friction(a, params).min(settling_friction(b, params));
        let rolling_friction = ours.rolling_friction.max(theirs.rolling_friction).max(settling);
        let mut rolling = Vec4::W * (rolling_friction * small * push * mass);
        if rolling.w > 0.0 {
            let (inertia_a, inertia_b) = (mass_a * a.radius * a.radius, mass_b * b.radius * b.radius);
            rolling = spin_a.lerp(spin_b, inertia_b / (inertia_a + inertia_b)).extend(1.0) * rolling.w;
        }
        Impulses {
            linear: (normal * push + first * friction.x + second * friction.y) * mass,
            twist: ((first * friction.y - second * friction.x) * mass).extend(1.0),
            rolling,
        }
    }

    /// The rest offset for the next step. It is negative for an overlap that no spring built up, which holds no energy.
    ///
    /// Raising it makes a bed swell, and between rough walls that builds up forces far beyond any weight. So it rises
    /// under a load only where the overlap would otherwise be gross.
    fn next_rest(&self, rest: f32, depth: f32) -> f32 {
        let Self { a, b, params, .. } = *self;
        let (small, gravity) = (a.radius.min(b.radius), params.gravity.length());
        let is_deep = depth - rest > DEEP_OVERLAP * small;
        let is_rising = (a.velocity + b.velocity).dot(params.up) > 2.0 * RISING * CALM_SPEED * (gravity * small).sqrt();
        if is_rising && a.level() != AGENTS || a.still_beats().min(b.still_beats()) >= STILL_BEATS && !is_deep {
            return rest;
        }
        let share = (params.dt / PARTICLE_REST_TIME).min(0.1);
        // The depth that parting may press the spring to. People have no pile to bear.
        let ceiling = match is_deep {
            _ if a.level() == AGENTS => HUGE,
            true => DEEP_PUSH * small,
            false => 0.0,
        };
        let light = 2.0 * (LIGHT_PUSH * gravity + LEAST_PUSH) * params.h * params.h / PARTICLE_PUSH;
        let parting = (-rest * share).min(ceiling.max(light) - depth);
        let hardened = (LEAST_REST * (depth - ELASTIC_OVERLAP * small)).min(MAX_PARTICLE_REST * small);
        let hardening =
            if params.has(WITH_SET_SUBSTEPS) || a.level() == AGENTS { (hardened - rest) * share } else { 0.0 };
        rest + parting.max(hardening).max(0.0) + (MOST_REST * depth.max(0.0) - rest).min(0.0) * share
    }
}

/// As `clamp_length_max`, with no branch: whether a contact slides is too random to predict.
#[inline(always)]
fn shortened(vector: Vec3A, most: f32) -> Vec3A {
    vector * (most / vector.length().max(1e-30)).min(1.0)
}
