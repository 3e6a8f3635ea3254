//! The load that each particle bears.

use crate::{
    BodyId,
    backend::ParticleBuffers,
    dynamics::particle_pair::{overlap_and_depth, reduced_mass},
    layout::*,
};

/// What presses on a particle at one instant.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ParticleStress {
    /// Which particle.
    pub id: BodyId,
    /// How many particles and parts of bodies press on it.
    pub contacts: u32,
    /// The mean normal stress within it, in Pa: the sum of its normal forces over its surface area. Times the share of
    /// space that a bed fills, it is the bed's pressure.
    pub pressure: f32,
}

/// Each particle's contacts and pressure, between steps whose substeps last `h` seconds. Dampers are left out.
pub fn stresses(all: &ParticleBuffers, families: &[Family], h: f32) -> Vec<(u32, f32)> {
    let mut loads = vec![(0, 0.0); all.old_particles.len()];
    let mut press = |index: usize, force: f32| {
        if let Some((contacts, pressure)) = loads.get_mut(index).filter(|_| force > 0.0) {
            *contacts += 1;
            *pressure += force / (4.0 * std::f32::consts::PI * all.old_particles[index].radius.powi(2));
        }
    };
    for (index, neighbour) in all.old_pairs() {
        let ends = [index, neighbour.other as usize];
        let [a, b] = ends.map(|end| &all.old_particles[end]);
        let [mass_a, mass_b] =
            [a, b].map(|own| families.get(own.family as usize).map_or(0.0, |family| family.mass_of(own.radius)));
        let force = reduced_mass(mass_a, mass_b) * PARTICLE_PUSH * overlap_and_depth(a, b, neighbour).1 / (h * h);
        ends.into_iter().for_each(|end| press(end, force));
    }
    all.old_body_contacts.iter().for_each(|own| press(own.particle as usize, own.normal_impulse / h));
    loads
}
