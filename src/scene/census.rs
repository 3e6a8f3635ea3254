//! Which bodies the names in a scene stand for.

use std::collections::BTreeMap;

use super::{Body, Joint, Motion, Scene, Target, check::Check};
use crate::Result;

/// For each name, how many bodies have it, and how the last of them moves; `None` for a character.
pub struct Census<'a>(BTreeMap<&'a str, (u64, Option<Motion>)>);

impl Scene {
    pub(crate) fn census(&self) -> Census<'_> {
        let mut census = Census::of(self.all_bodies());
        self.characters.iter().for_each(|character| census.add(&character.name, 1, None));
        census
    }
}

impl<'a> Census<'a> {
    pub fn of(bodies: impl IntoIterator<Item = &'a Body>) -> Self {
        let mut census = Self(BTreeMap::new());
        for body in bodies {
            body.names().for_each(|(name, count)| census.add(name, count, Some(body.motion)));
        }
        census
    }

    fn add(&mut self, name: &'a str, count: u64, motion: Option<Motion>) {
        if !name.is_empty() {
            let entry = self.0.entry(name).or_default();
            *entry = (entry.0.saturating_add(count), motion);
        }
    }

    /// Checks the names of an `[[ignore]]`.
    pub fn validate_ignored(&self, [a, b]: &[std::sync::Arc<str>; 2]) -> Result<()> {
        let check = Check::new("ignore", "");
        let count = |key, name: &str| {
            self.0.get(name).map(|own| own.0).ok_or_else(|| check.unknown(key, name, self.0.keys().copied()))
        };
        let pairs = count("a", a)?.saturating_mul(count("b", b)?);
        let most = super::limits::IGNORED_PAIRS;
        check.that(pairs <= most, "b", &format!("makes {pairs} pairs, and at most {most} can be listed; use layers"))
    }

    /// Checks a joint, and that its ends are bodies that it can join.
    pub fn validate(&self, joint: &Joint) -> Result<()> {
        joint.validate()?;
        let (check, mut motions) = (joint.check(), Vec::new());
        for (key, end) in joint.ends() {
            let Target::Name(name) = end else {
                return Err(check.fault(key, "must be a name in a scene or an assembly, which has no ids yet"));
            };
            let &(count, motion) =
                self.0.get(&**name).ok_or_else(|| check.unknown(key, name, self.0.keys().copied()))?;
            only_one(check, key, name, count)?;
            motions.push((key, motion));
        }
        joinable(check, &motions, joint.b.as_ref() == Some(&joint.a))
    }
}

pub fn only_one(check: Check, key: &str, name: &str, count: u64) -> Result<()> {
    check.that(
        count == 1,
        key,
        &format!("is {name:?}, which names {count} bodies; a joint needs a name that only one has"),
    )
}

/// Each end is its key and how it moves; `None` for a character.
pub fn joinable(check: Check, ends: &[(&str, Option<Motion>)], same: bool) -> Result<()> {
    ends.iter()
        .try_for_each(|(key, motion)| check.that(motion.is_some(), key, "is a character, which cannot be jointed"))?;
    check.that(!same, "b", "must be another body than `a`")?;
    check.that(ends.iter().any(|(_, motion)| *motion == Some(Motion::Dynamic)), "a", "or `b` must be a dynamic body")
}
