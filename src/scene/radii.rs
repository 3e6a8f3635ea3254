//! How the radii of particles are distributed.

use super::{check::Check, limits, random::Random};
use crate::{Result, layout::RADIUS_BINS};

/// The sizes of a set of [`Particles`](crate::Particles), in metres. A number converts to one size for all.
#[derive(Debug, Clone)]
pub struct Radii {
    /// Each is a weight by number, and the least and greatest of its radii, which are uniform between them.
    pub(crate) bins: Vec<[f32; 3]>,
}

impl From<f32> for Radii {
    fn from(radius: f32) -> Self {
        Self::uniform(radius, radius)
    }
}

impl Radii {
    /// Evenly spread between two radii.
    pub fn uniform(min: f32, max: f32) -> Self {
        Self { bins: vec![[1.0, min, max]] }
    }

    /// The logarithm of the radius is normal with deviation `sigma`, cut at 2.5 deviations, in 16 bins.
    pub fn log_normal(median: f32, sigma: f32) -> Self {
        let deviations = |edge: f32| 5.0 * edge / RADIUS_BINS as f32 - 2.5;
        let bin = |index: u32| {
            let [low, middle, high] = [0.0, 0.5, 1.0].map(|within| deviations(index as f32 + within));
            [libm::expf(-middle * middle / 2.0), median * libm::expf(sigma * low), median * libm::expf(sigma * high)]
        };
        Self { bins: (0..RADIUS_BINS).map(bin).collect() }
    }

    /// Up to 16 radii, each with its share of the particles by number. The shares need not sum to one.
    pub fn mixture(radii_and_shares: impl IntoIterator<Item = (f32, f32)>) -> Self {
        Self { bins: radii_and_shares.into_iter().map(|(radius, share)| [share, radius, radius]).collect() }
    }

    /// The least and the greatest.
    pub(crate) fn range(&self) -> (f32, f32) {
        self.bins.iter().fold((f32::MAX, 0.0), |(low, high), bin| (low.min(bin[1]), high.max(bin[2])))
    }

    /// The mean by number of a function of the radius, taken at the middle of each bin.
    pub(crate) fn mean_of(&self, function: impl Fn(f32) -> f32) -> f32 {
        let total: f32 = self.bins.iter().map(|bin| bin[0]).sum();
        self.bins.iter().map(|&[share, low, high]| share / total * function(low.midpoint(high))).sum()
    }

    pub(crate) fn draw(&self, random: &mut Random) -> f32 {
        let mut left = self.bins.iter().map(|bin| bin[0]).sum::<f32>() * random.signed().abs();
        let is_drawn = |bin: &&[f32; 3]| {
            left -= bin[0];
            left < 0.0
        };
        let [_, low, high] = *self.bins.iter().find(is_drawn).unwrap_or(&self.bins[0]);
        low + (high - low) * random.signed().abs()
    }

    pub(crate) fn validate(&self, check: Check) -> Result<()> {
        check.that((1..=RADIUS_BINS as usize).contains(&self.bins.len()), "radius", "must have from 1 to 16 sizes")?;
        for &[share, low, high] in &self.bins {
            check.within("radius.shares", share, 1e-9..=1e9)?;
            check.within("radius", low, limits::PARTICLE_RADIUS)?;
            check.within("radius", high, limits::PARTICLE_RADIUS)?;
            check.that(low <= high, "radius", "must go from the least to the greatest, with no negative `sigma`")?;
        }
        Ok(())
    }
}
