//! Cutting a box or hull into convex pieces, and finding the faces that pieces share.

mod cell;
mod nearby;
mod patch;
mod shatter;
mod sites;
#[cfg(test)]
mod tests;
mod touching;
mod voronoi;

use std::sync::Arc;

use glam::Vec3;
pub(crate) use shatter::Shatter;
pub(crate) use touching::{resting_on, touching};
pub(crate) use voronoi::{cut, cut_around};

use super::{Form, Shape, check::Check, hull::Hull};
use crate::Result;

const MOST_PIECES: f64 = 1e6;
/// Pa.
const STRENGTH: std::ops::RangeInclusive<f64> = 0.0..=1e15;

/// How a body is cut into pieces that are bonded face to face.
///
/// ```
/// use rockfall::{Backend, Body, Fracture, Scene, Shape, World};
///
/// let wall = Body::dynamic(Shape::cuboid([4.0, 2.0, 0.3])).fracture(Fracture::new(40, 2e5));
/// assert_eq!(World::new(&Scene::new().body(wall), Backend::Cpu)?.body_count(), 40);
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fracture {
    pub(crate) pieces: u32,
    pub(crate) strength: f32,
    pub(crate) anchored: bool,
    pub(crate) seed: Option<u64>,
}

impl Fracture {
    /// Cuts a box or hull into `pieces` convex pieces, whose bonds break at a stress of `strength` Pa.
    pub fn new(pieces: u32, strength: f32) -> Self {
        Self { pieces, strength, anchored: false, seed: None }
    }

    setters! {
        /// Also bonds the pieces to the statics whose faces they lie on when they are added.
        anchored: bool,
        /// Decides where it is cut, in place of the world's seed.
        seed: u64,
    }

    /// Checks the values, and that `shape` can be cut.
    pub(crate) fn validate(&self, check: Check, shape: &Shape) -> Result<()> {
        check.within("fracture.strength", self.strength, STRENGTH)?;
        check.within("fracture.pieces", self.pieces, 1.0..=MOST_PIECES)?;
        check.that(matches!(shape.0, Form::Box { .. } | Form::Hull(_)), "fracture", "needs a box or a hull to cut")
    }
}

impl super::Body {
    /// Checks it, and does now the slow part of adding it: building a mesh's tree, and cutting it up. Call it on any thread.
    /// A fracture with no [`seed`](Fracture::seed) takes 0.
    ///
    /// ```
    /// use rockfall::{Backend, Body, Fracture, Scene, Shape, World};
    ///
    /// let wall = Body::dynamic(Shape::cuboid([4.0, 2.0, 0.3])).fracture(Fracture::new(40, 2e5));
    /// let loader = std::thread::spawn(|| wall.prepare());
    /// let mut world = World::new(&Scene::new(), Backend::Cpu)?;
    /// assert_eq!(world.spawn_all([loader.join().unwrap()?])?.len(), 40);
    /// # Ok::<(), rockfall::Error>(())
    /// ```
    pub fn prepare(mut self) -> Result<Self> {
        self.validate()?;
        if let Form::Mesh(mesh) = &self.shape.0 {
            mesh.prepare();
        }
        if let Some(pieces @ &Pieces::Cut(fracture, _)) = self.pieces.as_ref() {
            self.pieces = Some(Pieces::Cut(fracture, Some(pieces.make(&self.shape, 0)?)));
        }
        Ok(self)
    }

    /// The hulls of its pieces, in its own axes and in the order of their [`model`](Self::model) numbers: those that it
    /// shatters into, its shards, or those of a fracture that has been [prepared](Self::prepare).
    pub fn piece_shapes(&self) -> Result<Vec<Shape>> {
        match (&self.shatter, &self.pieces) {
            (Some(shatter), _) => shatter.shapes(&self.shape).map(<[_]>::to_vec),
            (_, Some(Pieces::Cut(_, None))) => Err(self.check().fault("fracture", "has not been prepared")),
            (_, Some(pieces)) => Ok(pieces.make(&self.shape, 0)?.pieces.clone()),
            _ => Ok(Vec::new()),
        }
    }
}

/// The pieces that a body comes in.
#[derive(Debug, Clone)]
pub(crate) enum Pieces {
    /// With its cut, if that has been prepared.
    Cut(Fracture, Option<Arc<Cut>>),
    /// Named hulls in a common frame, and the strength of their bonds if they have any.
    Given(Arc<[(Arc<str>, Shape)]>, Option<f32>),
}

impl Pieces {
    pub fn count(&self) -> u64 {
        match self {
            Self::Cut(fracture, _) => fracture.pieces.into(),
            Self::Given(pieces, _) => pieces.len() as u64,
        }
    }

    pub fn strength(&self) -> Option<f32> {
        match *self {
            Self::Cut(fracture, _) => Some(fracture.strength),
            Self::Given(_, strength) => strength,
        }
    }

    pub fn is_anchored(&self) -> bool {
        matches!(self, Self::Cut(fracture, _) if fracture.anchored)
    }

    pub fn validate(&self, check: Check, whole: &Shape) -> Result<()> {
        let (pieces, strength) = match self {
            Self::Cut(fracture, _) => return fracture.validate(check, whole),
            Self::Given(pieces, strength) => (pieces, strength),
        };
        check.within("shards", pieces.len() as f64, 1.0..=MOST_PIECES)?;
        check.that(pieces.iter().all(|(_, shape)| matches!(shape.0, Form::Hull(_))), "shards", "must be hulls")?;
        check.within("shards.strength", strength.unwrap_or(0.0), STRENGTH)
    }

    pub fn make(&self, whole: &Shape, seed: u64) -> Result<Arc<Cut>> {
        match self {
            Self::Cut(_, Some(prepared)) => Ok(prepared.clone()),
            Self::Cut(fracture, None) => cut(whole, fracture.pieces, fracture.seed.unwrap_or(seed)).map(Arc::new),
            Self::Given(named, strength) => {
                let pieces: Vec<_> = named.iter().map(|(_, shape)| shape.clone()).collect();
                Ok(Arc::new(Cut { faces: if strength.is_some() { touching(&pieces) } else { Vec::new() }, pieces }))
            }
        }
    }
}

/// A shape in pieces.
#[derive(Debug, Clone)]
pub(crate) struct Cut {
    /// Hulls, in the frame of the whole.
    pub pieces: Vec<Shape>,
    /// Sorted by `(a, b)`.
    pub faces: Vec<Face>,
}

/// Where two pieces meet, in their common frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Face {
    /// The lower of the pieces' two indices.
    pub a: u32,
    pub b: u32,
    pub area: f32,
    pub centre: Vec3,
    /// From `a` to `b`.
    pub normal: Vec3,
    /// The radius of gyration about the normal through `centre`: the polar moment is `area * radius²`.
    pub radius: f32,
}

/// A box or hull as a hull.
pub(super) fn as_hull(shape: &Shape) -> Option<Arc<Hull>> {
    match &shape.0 {
        Form::Hull(hull) => Some(hull.clone()),
        Form::Box { size } => {
            let corners: Vec<_> = (0..8).map(|bits| cell::corner_signs(bits) * size.as_dvec3() / 2.0).collect();
            Hull::new(&corners).ok().map(Arc::new)
        }
        _ => None,
    }
}
