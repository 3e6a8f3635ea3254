//! Copies of a body that start at random above the ground.

use std::sync::Arc;

use glam::{DVec3, UVec3};

use super::{Area, Body, Grid, Motion, limits};
use crate::{Result, portable::Cubed};

/// The most sizes that one release has. Each is a shape of its own.
const SIZES: u32 = 32;

/// Where the copies of a [`Body`] start, in place of its position and grid.
///
/// ```
/// use rockfall::{Area, Body, Release, Shape};
///
/// let cliff = Area::rectangle([2_600_020.0, 1_200_040.0], [2_600_035.0, 1_200_080.0])?;
/// let trials = Release::new(cliff, 10_000, 2.0).scale([0.5, 1.5]).independent(true);
/// let rocks = Body::dynamic(Shape::cuboid([0.8, 0.6, 0.5])).random_rotation().release(trials);
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Release {
    pub(crate) area: Area,
    pub(crate) count: u32,
    pub(crate) height: f64,
    pub(crate) scale: [f32; 2],
    pub(crate) independent: bool,
}

impl Release {
    /// `count` copies at random in an area of (east, north), with their centres `height` metres above the statics there.
    /// They start apart, and none starts where there is no static.
    pub fn new(area: Area, count: u32, height: f64) -> Self {
        Self { area, count, height, scale: [1.0; 2], independent: false }
    }

    setters! {
        /// The least and the greatest factor on the shape's lengths. The copies are shared evenly among up to 32 sizes, each
        /// in the middle of its part of that range. A given mass goes as the cube of the factor.
        scale: [f32; 2],
        /// Makes each copy a trial of its own: it passes through all other independent bodies, and need not start apart.
        independent: bool,
    }
}

impl Body {
    /// Makes many copies, at random above the ground.
    #[must_use]
    pub fn release(self, release: Release) -> Self {
        Self { independent: release.independent, release: Some(Arc::new(release)), ..self }
    }

    /// A definition for each size of its release, the largest first. Their grids count their copies, and place none.
    pub(crate) fn sizes(&self, release: &Release) -> Result<Vec<Self>> {
        let ([least, most], count) = (release.scale, u64::from(release.count));
        let sizes = release.count.min(if least == most { 1 } else { SIZES });
        let size = |index: u32| {
            let factor = most + (least - most) * (index as f32 + 0.5) / sizes as f32;
            let [before, after] = [index, index + 1].map(|index| count * u64::from(index) / u64::from(sizes));
            let body = Self {
                shape: self.shape.scaled(factor)?,
                mass: self.mass.map(|mass| mass * factor.cubed()),
                inertia: self.inertia.map(|moments| moments * factor.cubed() * factor * factor),
                grid: Grid::new(UVec3::ONE.with_x((after - before) as u32), DVec3::ZERO),
                release: None,
                ..self.clone()
            };
            Ok(if let Some(whole) = &self.shatter { body.shatter(whole.pieces, whole.speed) } else { body })
        };
        (0..sizes).map(size).collect()
    }

    pub(super) fn validate_release(&self) -> Result<()> {
        let (Some(release), check) = (&self.release, self.check()) else { return Ok(()) };
        check.that(self.motion == Motion::Dynamic, "release", "needs a dynamic body")?;
        check.that(self.pieces.is_none(), "release", "cannot stand beside `fracture` or `shards`; `shatter` can")?;
        let is_unplaced = self.position == DVec3::ZERO && self.grid.count == UVec3::ONE && self.grid.jitter == 0.0;
        check.that(is_unplaced, "release", "takes the place of `position` and `grid`")?;
        check.within("release.count", release.count, 0.0..=limits::BODIES as f64)?;
        check.within("release.height", release.height, 0.0..=limits::HEIGHT)?;
        check.within("release.scale", release.scale[0], 1e-3..=1e3)?;
        check.within("release.scale", release.scale[1], release.scale[0].into()..=1e3)?;
        self.sizes(release)?.iter().try_for_each(Self::validate)
    }
}
