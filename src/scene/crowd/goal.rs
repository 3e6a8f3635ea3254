//! Where people go, and the lines at which they are counted on the way.

use std::{collections::BTreeSet, sync::Arc};

use glam::DVec2;

use super::Area;
use crate::{
    Result,
    scene::{check::Check, limits},
};

/// A `[[crowd.goal]]` of a scene. People leave the world on reaching it, unless they [`stay`](Self::stay).
#[derive(Debug, Clone)]
pub struct Goal {
    pub(crate) name: Arc<str>,
    pub(crate) place: Place,
    pub(crate) storey: Option<Arc<str>>,
    pub(crate) stay: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum Place {
    Area(Area),
    /// The name of a body or character, and the walking distance from its centre.
    Follow(Arc<str>, f32),
}

impl Goal {
    /// A part of the plan. Several goals may share a name.
    pub fn area(name: &str, area: Area) -> Self {
        Self { name: name.into(), place: Place::Area(area), storey: None, stay: false }
    }

    /// A goal that moves with the oldest body or character named `target`. It is reached within a walk of `radius`
    /// metres from that one's centre.
    pub fn follow(name: &str, target: &str, radius: f32) -> Self {
        Self { name: name.into(), place: Place::Follow(target.into(), radius), storey: None, stay: false }
    }

    setters! {
        /// The name of the storey that its area is on. The default is `ground`.
        storey: &str as Arc<str>,
        /// Whether people remain. Each arrives once, and then makes room for the others or follows on.
        stay: bool,
    }

    pub(crate) fn check(&self) -> Check<'_> {
        Check::new("goal", &self.name)
    }

    pub(crate) fn target(&self) -> Option<&str> {
        if let Place::Follow(target, _) = &self.place { Some(target) } else { None }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let Place::Follow(_, radius) = self.place else { return Ok(()) };
        self.check().that(self.storey.is_none(), "storey", "cannot stand beside `follow`")?;
        self.check().within("radius", radius, 0.05..=1e3)
    }

    /// `names` are those of the scene's bodies and characters.
    pub(crate) fn validate_target(&self, names: &BTreeSet<&str>) -> Result<()> {
        match self.target().filter(|target| !names.contains(target)) {
            Some(target) => Err(self.check().unknown("follow", target, names.iter().copied())),
            None => Ok(()),
        }
    }
}

/// A `[[crowd.line]]` of a scene: it counts the people whose centres cross it.
#[derive(Debug, Clone)]
pub struct FlowLine {
    pub(crate) name: Arc<str>,
    pub(crate) ends: [DVec2; 2],
    pub(crate) storey: Option<Arc<str>>,
}

impl FlowLine {
    /// Between two points of the plan. To one who looks from `from` to `to`, forward is from left to right.
    pub fn new(name: &str, from: impl Into<DVec2>, to: impl Into<DVec2>) -> Self {
        Self { name: name.into(), ends: [from.into(), to.into()], storey: None }
    }

    setters! {
        /// The name of the storey that it is on. The default is `ground`, or in a crowd with no storeys, any height.
        storey: &str as Arc<str>,
    }

    pub(crate) fn check(&self) -> Check<'_> {
        Check::new("line", &self.name)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let (check, [from, to]) = (self.check(), self.ends);
        check.vector("from", from.extend(0.0), limits::COORDINATE)?;
        check.vector("to", to.extend(0.0), limits::COORDINATE)?;
        check.that(from.distance(to) > 1e-3, "to", "must differ from `from`")
    }
}
