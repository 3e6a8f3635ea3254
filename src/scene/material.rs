//! What a body is made of.

use super::{check::Check, limits};
use crate::Result;

/// Density and surface properties.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Material {
    pub(crate) density: f32,
    pub(crate) friction: f32,
    pub(crate) restitution: f32,
    pub(crate) rolling_friction: f32,
    pub(crate) tag: u32,
    /// The key of its name, or zero.
    pub(crate) key: u32,
}

/// It is never zero, and leaves the lowest bit to `SLEEPLESS`.
pub(super) fn key_of(name: &str) -> u32 {
    (crc32fast::hash(name.as_bytes()) & !1).max(2)
}

impl Default for Material {
    fn default() -> Self {
        Self { density: 1000.0, friction: 0.5, restitution: 0.0, rolling_friction: 0.0, tag: 0, key: 0 }
    }
}

impl Material {
    setters! {
        /// In kg/m³. The default is 1000.
        density: f32,
        /// Coulomb friction. The default is 0.5; a pair uses the geometric mean.
        friction: f32,
        /// The share of its approach speed that a bounce keeps, from 0 (the default) to 1; a pair uses the larger.
        restitution: f32,
        /// Rolling is resisted by a torque of up to this × normal force × the smaller round radius, or if neither
        /// body is round, the inner radius across the axis of rolling. The default is 0; a pair uses the larger.
        rolling_friction: f32,
        /// A number of your own, by which a [`Hit`](crate::Hit) tells stone from wood. The default is 0.
        tag: u32,
    }

    /// The name by which a [`MaterialPair`](crate::MaterialPair) knows it.
    #[must_use]
    pub fn name(self, name: &str) -> Self {
        Self { key: key_of(name), ..self }
    }

    /// Its [`density`](Self::density).
    pub fn get_density(&self) -> f32 {
        self.density
    }

    /// Its [`friction`](Self::friction).
    pub fn get_friction(&self) -> f32 {
        self.friction
    }

    /// Its [`restitution`](Self::restitution).
    pub fn get_restitution(&self) -> f32 {
        self.restitution
    }

    /// Its [`rolling_friction`](Self::rolling_friction).
    pub fn get_rolling_friction(&self) -> f32 {
        self.rolling_friction
    }

    /// Its [`tag`](Self::tag).
    pub fn get_tag(&self) -> u32 {
        self.tag
    }

    pub(crate) fn validate(&self, check: Check) -> Result<()> {
        check.within("material.density", self.density, limits::DENSITY)?;
        check.within("material.friction", self.friction, limits::COEFFICIENT)?;
        check.within("material.restitution", self.restitution, 0.0..=1.0)?;
        check.within("material.rolling_friction", self.rolling_friction, limits::COEFFICIENT)
    }
}
