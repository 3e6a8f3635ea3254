//! Coefficients for two materials, in place of the mixing rules.

use std::sync::Arc;

use glam::Vec3;

use super::{check::Check, limits, material::key_of};
use crate::{Result, layout::PairedMaterials};

/// A `[[pair]]` of a scene. It holds for the bodies, particles and types of ground whose materials have these
/// [`name`](crate::Material::name)s. What it does not set follows the mixing rules.
///
/// ```
/// use rockfall::{Material, MaterialPair, Scene};
///
/// let (rock, soil) = (Material::default().name("rock").restitution(0.8), Material::default().name("soil"));
/// let scene = Scene::new().pair(MaterialPair::new("rock", "soil").restitution(0.3));
/// ```
#[derive(Debug, Clone)]
pub struct MaterialPair {
    pub(crate) a: Arc<str>,
    pub(crate) b: Arc<str>,
    pub(crate) friction: Option<f32>,
    pub(crate) restitution: Option<f32>,
    pub(crate) rolling_friction: Option<f32>,
}

impl MaterialPair {
    /// In either order. The two may be the same.
    pub fn new(a: &str, b: &str) -> Self {
        Self { a: a.into(), b: b.into(), friction: None, restitution: None, rolling_friction: None }
    }

    setters! {
        /// In place of the geometric mean.
        friction: f32,
        /// In place of the larger.
        restitution: f32,
        /// In place of the larger.
        rolling_friction: f32,
    }

    pub(crate) fn record(&self) -> PairedMaterials {
        let [a, b] = [&self.a, &self.b].map(|name| key_of(name));
        let given = [self.friction, self.restitution, self.rolling_friction];
        let coefficients = Vec3::from(given.map(|own| own.unwrap_or(-1.0)));
        PairedMaterials { a: a.min(b), b: a.max(b), coefficients, ..PairedMaterials::default() }
    }

    /// The outcome for each of a list.
    pub(crate) fn validate_all(pairs: &[Self]) -> impl Iterator<Item = Result<()>> {
        let (check, mut seen) = (Check::new("pair", ""), std::collections::HashSet::new());
        pairs.iter().map(move |pair| {
            check.within("friction", pair.friction.unwrap_or(0.0), limits::COEFFICIENT)?;
            check.within("restitution", pair.restitution.unwrap_or(0.0), 0.0..=1.0)?;
            check.within("rolling_friction", pair.rolling_friction.unwrap_or(0.0), limits::COEFFICIENT)?;
            let (PairedMaterials { a, b, .. }, again) =
                (pair.record(), format!("are {:?} and {:?} again", pair.a, pair.b));
            check.that(seen.insert((a, b)), "materials", &again)
        })
    }
}
