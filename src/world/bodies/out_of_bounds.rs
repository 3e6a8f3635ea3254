//! Finds the bodies that have left the world's bounds, or the range of its numbers.

use glam::Vec3;

use super::Bodies;
use crate::{BodyId, EventKind, bake, layout::*, world::context::Context};

impl Bodies {
    /// Takes what the last search found: each body, with the event that its removal is.
    pub fn take_out_of_bounds(&mut self) -> Vec<(BodyId, EventKind)> {
        let found = std::mem::take(&mut self.out_of_bounds);
        let stray = |&(body, hit): &(BodyId, RawHit)| match hit.part {
            0 => (body, EventKind::OutOfBounds { body }),
            _ => (body, EventKind::NonFinite { body }),
        };
        found.answer().unwrap_or_default().iter().map(stray).collect()
    }

    /// The probe that searches for them; `None` if nothing can move.
    pub fn stray_probe(&self, context: &Context) -> Option<Probe> {
        let endless = Probe { half: Vec3::splat(HUGE), mode: PROBE_OUT_OF_BOUNDS, ..Probe::default() };
        let bounded = context.settings.bounds.map(|[low, high]| {
            let (tile, offset) = bake::split((low + high) / 2.0 - context.origin);
            Probe { tile, offset, half: ((high - low) / 2.0).as_vec3(), ..endless }
        });
        (self.registry.moving > 0).then(|| bounded.unwrap_or(endless))
    }
}
