//! Chooses substeps from the load on particles.
//!
//! A spring between particles is as stiff as the substep allows, so a load presses it by a depth that goes as the square
//! of the substep. The backend samples that depth at fixed steps, and the answer is used a fixed number of steps later,
//! so the choice is the same in every run.

use glam::Vec3;

use crate::{
    BodyId, Settings,
    layout::RawHit,
    portable::Cubed,
    scene::limits,
    world::{queries::Asked, scale::ROUND},
};

/// Of the smaller radius: how far the most loaded springs should be pressed. The bottom of a bed is then about 2% denser
/// than its top.
const DEPTH: f32 = 0.05;
/// Under a bed of height H, that is about this many times g h² H / r, as measured between smooth walls.
const BED_DEPTH: f32 = 6.0;
/// A blow is let pass unless it asks for this many times the substeps that there are.
const BLOW: f32 = 1.75;
/// The share of the samples' groups that may be pressed farther, which is about 1% of the particles.
const OUTLIERS: f32 = 0.125;
/// Substeps come down once this many samples in a row have asked for less than this share of them.
const LIGHT_SAMPLES: u32 = 8;
const LIGHT: f32 = 0.7;
/// Of the smaller radius: with a mean overlap above this in as many samples, a bed is several percent too dense.
const CRUSHED: f32 = 0.025;

#[derive(Clone, Default)]
pub struct LoadWatch {
    /// The last sample.
    pub asked: Asked,
    /// What the last one asked for, if that was more than there were; else zero.
    pub heavy: u32,
    /// How many samples in a row have asked for fewer substeps, and the most that they asked for.
    pub light: (u32, u32),
    /// How many samples in a row have shown a crushed bed, and the substeps that the last asked for.
    pub crushed: (u32, u32),
}

fn in_rounds(substeps: f32) -> u32 {
    (substeps.ceil().min(*limits::SUBSTEPS.end() as f32) as u32).next_multiple_of(ROUND)
}

/// The substeps to start with, for `count` particles of about this radius whose centres lie in a box of this size.
/// Overlap that is there when substeps are added stays, so it is better to start with enough.
pub fn substeps_for_bed(size: Vec3, count: u64, radius: f32, settings: &Settings) -> u32 {
    let size = size + 2.0 * radius;
    // A loose set will fall, and strike about as hard as a full one presses.
    let fullness = (count as f32 * (2.0 * radius).cubed() / size.element_product() / 0.5).min(1.0);
    let load = BED_DEPTH * size.dot(settings.gravity.abs()) * fullness;
    in_rounds((load / DEPTH).sqrt() / radius / settings.rate as f32)
}

impl LoadWatch {
    /// Takes in the last sample, of steps that had `substeps`. Returns how many the load now needs, if that has changed.
    pub fn take_sample(&mut self, substeps: u32) -> Option<u32> {
        let asked = std::mem::take(&mut self.asked);
        let groups = asked.answer()?;
        let high = |value: fn(&(BodyId, RawHit)) -> f32| {
            let mut values: Vec<_> = groups.iter().map(value).collect();
            values.sort_unstable_by(|a, b| b.total_cmp(a));
            values.get((OUTLIERS * crate::layout::LOAD_GROUPS as f32) as usize).copied().unwrap_or(0.0)
        };
        let needed = substeps as f32 * (high(|(_, hit)| hit.distance) / DEPTH).sqrt();
        let rounded = in_rounds(needed);
        let is_crushed = high(|(_, hit)| hit.point.x) > CRUSHED && rounded > substeps;
        self.crushed = if is_crushed { (self.crushed.0.saturating_add(1), rounded) } else { (0, 0) };
        let is_light = needed < LIGHT * substeps as f32;
        self.light = if is_light { (self.light.0 + 1, self.light.1.max(rounded)) } else { (0, 0) };
        let heavy = std::mem::replace(&mut self.heavy, if needed > substeps as f32 { rounded } else { 0 });
        if self.light.0 >= LIGHT_SAMPLES {
            return Some(std::mem::take(&mut self.light).1);
        }
        Some(if needed > BLOW * substeps as f32 { rounded } else { rounded.min(heavy) }).filter(|&more| more > substeps)
    }

    /// The substeps that the load needs, if it has crushed the particles for a while.
    pub fn shortfall(&self) -> Option<u32> {
        (self.crushed.0 >= LIGHT_SAMPLES).then_some(self.crushed.1)
    }
}
