//! A substep of the forces between particles.
//!
//! Each pair is solved once, by the task that has its owner. The GPU solves it twice, so that no thread writes to another.

use glam::Vec4;
use rayon::prelude::*;

use super::{
    families, finish,
    pair_force::{End, Impulses, Material, Pairs, material_of},
    round_seed,
};
use crate::{
    backend::{ParticleBuffers, State},
    cpu::{MIN_TASK, tasks::Disjoint},
    geometry::math::gain_under_drag,
    geometry::{lanes::*, surfaces},
    layout::*,
};

/// Holds the room that the substeps of a step share.
#[derive(Default)]
pub struct PairSolver {
    sums: Vec<Impulses>,
    materials: Vec<Material>,
    /// For each task, the owner and the place of each of its pairs.
    pairs: Vec<Vec<[u32; 2]>>,
    /// Whether this substep needs each particle's forces. It is empty if it needs all.
    due: Vec<bool>,
}

impl PairSolver {
    /// Afterwards `old_particles` holds the particles as they were. Those with body contacts are left for
    /// `solve_body_contacts` to finish.
    pub fn solve(&mut self, state: &mut State, substep: u32, params: &Params) {
        let (families, all) = (families(&state.geometry, params), &mut state.particles);
        if substep == 0 {
            self.prepare(all, families);
        }
        self.find_due(all, substep, params);
        self.sum(all, &state.geometry, substep, params);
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

    fn prepare(&mut self, all: &ParticleBuffers, families: &[Family]) {
        let length = task_length(all.particles.len());
        self.sums.resize(all.particles.len(), Impulses::default());
        let material = |particle: &Particle| material_of(particle, &families[particle.family as usize]);
        all.particles.par_iter().with_min_len(8 * MIN_TASK).map(material).collect_into_vec(&mut self.materials);
        let pairs = |(task, tags): (usize, &[Tag])| {
            let mut pairs = Vec::with_capacity(tags.iter().map(|tag| tag.neighbour_count as usize).sum());
            for (index, tag) in ((task * length) as u32..).zip(tags) {
                pairs.extend(tag.neighbour_range().map(|place| [index, place as u32]));
            }
            pairs
        };
        all.tags.par_chunks(length).enumerate().map(pairs).collect_into_vec(&mut self.pairs);
    }

    fn sum(&mut self, all: &mut ParticleBuffers, geometry: &Geometry, substep: u32, params: &Params) {
        let (neighbours, length) = (Disjoint::new(&mut all.neighbours), task_length(all.particles.len()));
        let shared =
            Shared { particles: &all.particles, materials: &self.materials, geometry, neighbours, substep, params };
        let task = |(task, (sums, pairs)): (usize, (&mut [Impulses], &Vec<[u32; 2]>))| {
            // SAFETY: each entry of `neighbours` belongs to one particle, and so to one task.
            let other = |place: u32| unsafe { shared.neighbours.get(place as usize) }.other;
            let is_due = |&[index, place]: &[u32; 2]| self.due[index as usize] || self.due[other(place) as usize];
            let due: Option<Vec<_>> = (!self.due.is_empty()).then(|| pairs.iter().copied().filter(is_due).collect());
            in_lanes!(simd => shared.sum(simd, due.as_ref().unwrap_or(pairs), task * length, sums))
        };
        let foreign: Vec<_> = self.sums.par_chunks_mut(length).zip(&self.pairs).enumerate().map(task).collect();
        foreign.iter().flatten().for_each(|(index, found)| self.sums[*index].add(found));
    }
}

/// The particles in a task. The order of the sums follows from this, so it does not depend on the number of threads.
fn task_length(particles: usize) -> usize {
    (particles / 12).clamp(4 * MIN_TASK, 1 << 15)
}

/// What the tasks of a substep share.
struct Shared<'a> {
    particles: &'a [Particle],
    materials: &'a [Material],
    geometry: &'a Geometry,
    neighbours: Disjoint<'a, Neighbour>,
    substep: u32,
    params: &'a Params,
}

impl Shared<'_> {
    /// What the table of material pairs sets for two particles, with -1 for the rest.
    fn paired(&self, ends: [u32; 2]) -> [f32; 4] {
        let material =
            |index: u32| families(self.geometry, self.params)[self.particles[index as usize].family as usize].material;
        surfaces::paired(self.geometry, ends.map(material), glam::Vec3::NEG_ONE, self.params).extend(0.0).into()
    }

    /// Adds to the `sums` of a task's particles, which start at `first`. Returns what is owed to those of other tasks.
    #[inline(always)]
    fn sum<S: Simd>(&self, simd: S, pairs: &[[u32; 2]], first: usize, sums: &mut [Impulses]) -> Vec<(usize, Impulses)> {
        let (seed, mut foreign) = (round_seed(self.params).wrapping_add(self.substep), Vec::new());
        for batch in pairs.chunks(LANES) {
            let (mut owners, mut others, mut memory) = ([0; LANES], [0; LANES], [[0; LANES]; 2]);
            for lane in 0..LANES {
                // Spare lanes repeat the last pair.
                let [owner, place] = batch[lane.min(batch.len() - 1)];
                // SAFETY: each entry of `neighbours` belongs to one task.
                let neighbour = unsafe { self.neighbours.get(place as usize) };
                (owners[lane], others[lane]) = (owner, neighbour.other);
                [memory[0][lane], memory[1][lane]] = neighbour.memory;
            }
            let (a, b) = (Words::load_array(simd, owners), Words::load_array(simd, others));
            let mut pairs = Pairs {
                a: End::gather(simd, owners, self.particles, self.materials),
                b: End::gather(simd, others, self.particles, self.materials),
                memory: [Words::load_array(simd, memory[0]), Words::load_array(simd, memory[1])],
                seeds: ((a ^ b) + (a.min(b) << 7)) ^ seed,
                paired: match self.params.material_pairs {
                    0 => None,
                    _ => {
                        let rows = std::array::from_fn(|lane| self.paired([owners[lane], others[lane]]));
                        Some(Vectors::split(into_columns(simd, rows)).0)
                    }
                },
                params: self.params,
            };
            let [linear, twist, rolling] = pairs.solve(self.substep == 0);
            for (lane, &[owner, place]) in batch.iter().enumerate() {
                // SAFETY: as above.
                unsafe { self.neighbours.get_mut(place as usize) }.memory =
                    [pairs.memory[0][lane], pairs.memory[1][lane]];
                let (linear, twist, rolling) = (Vec4::from(linear[lane]), twist[lane].into(), rolling[lane].into());
                sums[owner as usize - first].add(&Impulses { linear, twist, rolling });
                let (other, found) = (others[lane] as usize, Impulses { linear: -linear, twist, rolling });
                match sums.get_mut(other.wrapping_sub(first)) {
                    Some(sum) => sum.add(&found),
                    None => foreign.push((other, found)),
                }
            }
        }
        foreign
    }
}

/// A particle with a substep's forces applied, but for those of bodies.
#[inline]
fn pushed(own: &Particle, family: &Family, sum: &Impulses, zones: Option<&ExternalForce>, params: &Params) -> Particle {
    let external_force = zones.copied().unwrap_or_else(|| ExternalForce {
        kick: params.gravity * if family.drag > 0.0 { gain_under_drag(family.drag, params.h) } else { params.h },
        decay: if family.drag > 0.0 { libm::expf(-family.drag * params.h) } else { 1.0 },
        spin_decay: 1.0,
        ..ExternalForce::default()
    });
    let mass = family.mass_of(own.radius);
    let mut particle = Particle {
        velocity: own.velocity * external_force.decay + external_force.kick + (sum.linear / mass).truncate(),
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
