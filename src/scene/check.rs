//! Range checks whose errors name the thing and the key.

use std::ops::RangeInclusive;

use glam::{DVec3, Quat};

use super::limits;
use crate::{Error, Result, portable::Dot};

/// Checks the values of one thing.
#[derive(Clone, Copy)]
pub struct Check<'a> {
    kind: &'a str,
    name: &'a str,
}

impl<'a> Check<'a> {
    pub fn new(kind: &'a str, name: &'a str) -> Self {
        Self { kind, name }
    }

    pub fn subject(self) -> String {
        if self.name.is_empty() { self.kind.into() } else { format!("{} {:?}", self.kind, self.name) }
    }

    pub fn fault(self, key: &str, problem: impl Into<String>) -> Error {
        Error::Invalid { subject: self.subject(), key: key.into(), problem: problem.into() }
    }

    /// The error for a name that is none of `known`.
    pub fn unknown<'k>(self, key: &str, name: &str, known: impl IntoIterator<Item = &'k str>) -> Error {
        let hint = nearest(name, known).map_or(String::new(), |nearest| format!("; the nearest name is {nearest:?}"));
        Error::UnknownName { subject: self.subject(), key: key.into(), name: name.into(), hint }
    }

    #[inline]
    pub fn that(self, holds: bool, key: &str, problem: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.fault(key, problem)) }
    }

    pub fn within(self, key: &str, value: impl Into<f64>, range: RangeInclusive<f64>) -> Result<()> {
        let (value, low, high) = (value.into(), *range.start(), *range.end());
        // Compared as f32, so that a bound written in a file is itself in range.
        if (low as f32..=high as f32).contains(&(value as f32)) {
            return Ok(());
        }
        let (low, high, value) = (number(low), number(high), number(value));
        Err(self.fault(key, format!("must be from {low} to {high}, not {value}")))
    }

    /// Checks that no component is beyond ±`limit`.
    #[inline]
    pub fn vector(self, key: &str, value: impl Into<DVec3>, limit: f64) -> Result<()> {
        let value = value.into();
        if value.abs().cmple(DVec3::splat(limit)).all() {
            return Ok(());
        }
        value.to_array().into_iter().try_for_each(|part| self.within(key, part, -limit..=limit))
    }

    pub fn rotation(self, key: &str, value: Quat) -> Result<()> {
        let usable = (1e-12..1e12).contains(&value.portable_dot(value));
        self.that(usable, key, "must be finite, and as a quaternion not zero")
    }

    pub fn room_for(self, total: u64) -> Result<()> {
        if total <= limits::BODIES {
            return Ok(());
        }
        Err(self.fault("grid.count", format!("makes {total} bodies, and a world holds {}", limits::BODIES)))
    }
}

fn number(value: f64) -> String {
    let value = value as f32;
    if value == 0.0 || (1e-4..1e7).contains(&value.abs()) { format!("{value}") } else { format!("{value:e}") }
}

/// The known word that is closest in spelling to `word`.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let likeness = |other: &str| strsim::jaro_winkler(&word, &other.to_lowercase());
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
