//! The buffers of particles, in host memory.

use glam::Vec4;

use crate::layout::*;

/// The buffers of grains. Between steps, the old ones hold them.
#[derive(Clone, Default)]
pub struct Grains {
    pub grains: Vec<Grain>,
    pub old_grains: Vec<Grain>,
    pub tags: Vec<Tag>,
    pub old_tags: Vec<Tag>,
    pub links: Vec<Link>,
    pub old_links: Vec<Link>,
    pub walls: Vec<Wall>,
    pub old_walls: Vec<Wall>,
    pub wafts: Vec<Waft>,
    /// For each slot, how many grains share its body's mass.
    pub shares: Vec<u32>,
}

impl Grains {
    pub fn end_step(&mut self) {
        std::mem::swap(&mut self.grains, &mut self.old_grains);
        std::mem::swap(&mut self.tags, &mut self.old_tags);
        std::mem::swap(&mut self.links, &mut self.old_links);
        std::mem::swap(&mut self.walls, &mut self.old_walls);
        self.grains.clear();
        self.tags.clear();
    }

    pub fn bytes(&self) -> usize {
        let twins = size_of_val(&*self.old_grains) + size_of_val(&*self.old_tags);
        2 * (twins + size_of_val(&*self.old_links) + size_of_val(&*self.old_walls)) + size_of_val(&*self.wafts)
    }
}

/// A link's memory as four shares from -1 to 1.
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
