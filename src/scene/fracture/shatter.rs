//! A body that is whole until it is hit hard.

use std::sync::{Arc, OnceLock};

use super::{MOST_PIECES, cut};
use crate::{
    Result,
    scene::{Body, Form, Motion, Shape, limits},
};

#[derive(Debug, Clone)]
pub(crate) struct Shatter {
    pub pieces: u32,
    /// In m/s.
    pub speed: f32,
    /// They follow from the count and the body's shape alone, so all copies share them.
    pub shapes: Arc<OnceLock<Vec<Shape>>>,
}

impl Shatter {
    pub fn shapes(&self, whole: &Shape) -> Result<&[Shape]> {
        if self.shapes.get().is_none() {
            let pieces = cut(whole, self.pieces, 0)?.pieces;
            self.shapes.get_or_init(|| pieces);
        }
        Ok(self.shapes.get().map_or(&[], Vec::as_slice))
    }
}

impl Body {
    /// Keeps a box or hull as one body until contacts change its velocity by more than `speed` m/s within a step. After the
    /// world's [`shatter_delay`](crate::Settings::shatter_delay), it becomes this many loose pieces, with its name and new ids.
    #[must_use]
    pub fn shatter(self, pieces: u32, speed: f32) -> Self {
        Self { shatter: Some(Shatter { pieces, speed, shapes: Arc::default() }), ..self }
    }

    /// It is cut here, so that nothing can be wrong with its pieces when it is hit.
    pub(in crate::scene) fn validate_shatter(&self) -> Result<()> {
        let Some(shatter) = &self.shatter else { return Ok(()) };
        self.check().within("shatter.speed", shatter.speed, 1e-3..=limits::SPEED)?;
        self.check().that(self.motion != Motion::Fixed, "shatter", "needs a body that moves")?;
        self.check().that(self.pieces.is_none(), "shatter", "cannot stand beside `fracture` or `shards`")?;
        self.check_cut(shatter.pieces, || shatter.shapes(&self.shape).map(<[_]>::to_vec)).map(drop)
    }

    /// Checks that it can be cut into this many pieces, and then the pieces that `cut` makes.
    pub(crate) fn check_cut(&self, pieces: u32, cut: impl FnOnce() -> Result<Vec<Shape>>) -> Result<Vec<Shape>> {
        let check = self.check();
        check.within("shatter.pieces", pieces, 1.0..=MOST_PIECES)?;
        let needs = "needs a box or a hull to cut, with its own centre of mass";
        check.that(matches!(self.shape.0, Form::Box { .. } | Form::Hull(_)), "shatter", needs)?;
        let too_fine = "makes pieces that are too small or too light to simulate";
        let shapes = cut().map_err(|_| check.fault("shatter.pieces", too_fine))?;
        let density = self.mass.map_or(self.material.density, |mass| mass / self.shape.volume());
        let is_heavy = |piece: &Shape| f64::from(piece.volume() * density) >= *limits::MASS.start();
        check.that(shapes.iter().all(is_heavy), "shatter.pieces", too_fine).map(|()| shapes)
    }
}
