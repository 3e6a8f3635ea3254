//! The buffers of particles, in host memory.

use glam::Vec4;

use crate::layout::*;

/// The buffers of particles. Between steps, the old ones hold them.
#[derive(Clone, Default)]
pub struct ParticleBuffers {
    pub particles: Vec<Particle>,
    pub old_particles: Vec<Particle>,
    pub tags: Vec<Tag>,
    pub old_tags: Vec<Tag>,
    pub neighbours: Vec<Neighbour>,
    pub old_neighbours: Vec<Neighbour>,
    pub body_contacts: Vec<BodyContact>,
    pub old_body_contacts: Vec<BodyContact>,
    pub external_forces: Vec<ExternalForce>,
    /// For each slot, how many particles share its body's mass.
    pub shares: Vec<u32>,
}

impl ParticleBuffers {
    pub fn end_step(&mut self) {
        std::mem::swap(&mut self.particles, &mut self.old_particles);
        std::mem::swap(&mut self.tags, &mut self.old_tags);
        std::mem::swap(&mut self.neighbours, &mut self.old_neighbours);
        std::mem::swap(&mut self.body_contacts, &mut self.old_body_contacts);
        self.particles.clear();
        self.tags.clear();
    }

    pub fn bytes(&self) -> usize {
        let twins = size_of_val(&*self.old_particles) + size_of_val(&*self.old_tags);
        2 * (twins + size_of_val(&*self.old_neighbours) + size_of_val(&*self.old_body_contacts))
            + size_of_val(&*self.external_forces)
    }
}

/// A neighbour's memory as four shares from -1 to 1.
#[inline]
pub fn unpack(memory: [u32; 2]) -> Vec4 {
    Vec4::from(bytemuck::cast::<_, [i16; 4]>(memory).map(f32::from)) / 32767.0
}

/// Rounds down after adding `dither`. If that is random in 0..1, changes too small for 16 bits still add up.
#[inline]
pub fn pack(shares: Vec4, dither: f32) -> [u32; 2] {
    let steps = shares.clamp(Vec4::NEG_ONE, Vec4::ONE) * 32767.0 + (32768.0 + dither.clamp(0.01, 0.99));
    bytemuck::cast(steps.to_array().map(|step| (step as i32 - 32768) as i16))
}
