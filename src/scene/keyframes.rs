//! The poses that a kinematic body goes through.

use glam::{DVec3, Quat};

use super::{Body, Motion, limits};
use crate::{
    Result,
    portable::{Unit, slerp},
};

/// A pose at a time, for [`Body::keyframes`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Keyframe {
    pub(crate) time: f64,
    pub(crate) position: Option<DVec3>,
    pub(crate) rotation: Option<Quat>,
}

impl Keyframe {
    /// At this many seconds after the body is added. What it is not given is as in the key before, or else in the body.
    pub fn at(time: f64) -> Self {
        Self { time, position: None, rotation: None }
    }

    setters! {
        /// Where the shape's origin lies.
        position: impl Into<DVec3> as DVec3,
        /// How it is turned.
        rotation: Quat,
    }
}

impl Body {
    /// Takes a kinematic body through poses, in straight lines and by the shortest turns. It stands still before the first
    /// and after the last.
    #[must_use]
    pub fn keyframes(self, keys: impl IntoIterator<Item = Keyframe>) -> Self {
        let repeated = |last: &mut Keyframe, key: Keyframe| {
            *last =
                Keyframe { position: key.position.or(last.position), rotation: key.rotation.or(last.rotation), ..key };
            Some(*last)
        };
        Self { keyframes: Some(keys.into_iter().scan(Keyframe::at(0.0), repeated).collect()), ..self }
    }

    /// Where its valid keys have it at a time; `None` if it has none.
    pub(crate) fn keyed_pose(&self, time: f64) -> Option<(DVec3, Quat)> {
        let keys = self.keyframes.as_deref()?;
        let next = keys.partition_point(|key| key.time <= time);
        let [from, to] = [next.saturating_sub(1), next.min(keys.len() - 1)].map(|index| keys[index]);
        let [start, end] = [from, to].map(|key| {
            (key.position.unwrap_or(self.position), key.rotation.or(self.rotation).unwrap_or_default().unit())
        });
        let share = (time - from.time) / (to.time - from.time);
        let turned = || slerp(start.1.as_dquat().normalize(), end.1.as_dquat().normalize(), share).as_quat().unit();
        Some(if start == end {
            start
        } else {
            (start.0.lerp(end.0, share), if start.1 == end.1 { start.1 } else { turned() })
        })
    }

    pub(super) fn validate_keyframes(&self) -> Result<()> {
        let (Some(keys), check) = (&self.keyframes, self.check()) else { return Ok(()) };
        check.that(self.motion == Motion::Kinematic, "keyframes", "need a kinematic body")?;
        check.that(!keys.is_empty(), "keyframes", "must hold at least one key")?;
        check.that(
            keys.is_sorted_by(|a, b| a.time < b.time),
            "keyframes",
            "must each come later than the one before",
        )?;
        let is_one = self.copies() == 1 && self.grid.jitter == 0.0 && self.rotation.is_some();
        check.that(is_one, "keyframes", "give the poses of one body, which has no `grid` and nothing random")?;
        let is_free =
            self.velocity == Default::default() && self.angular_velocity == Default::default() && self.drive.is_none();
        check.that(is_free, "keyframes", "cannot stand beside a velocity or a `drive`")?;
        keys.iter().try_for_each(|key| {
            check.within("keyframes.time", key.time, limits::TIME)?;
            check.vector("keyframes.position", key.position.unwrap_or_default(), limits::COORDINATE)?;
            check.rotation("keyframes.rotation", key.rotation.unwrap_or_default())
        })
    }
}
