//! What a run says of bodies whose motion is no longer finite.

use super::console;
use crate::{BodyId, Event, EventKind, Result, World};

/// Bodies that are named in warnings, before the rest are only counted.
const WARNINGS: usize = 10;

#[derive(Default)]
pub struct NonFiniteNotes {
    count: usize,
}

impl NonFiniteNotes {
    pub fn note(&mut self, events: &[Event]) {
        for event in events {
            if let EventKind::NonFinite { body } = event.kind {
                self.warn_of(body);
            }
        }
    }

    fn warn_of(&mut self, body: BodyId) {
        self.count += 1;
        if self.count <= WARNINGS {
            let (id, advice) = (body.to_bits(), "look for a force or impulse that is vast for its mass");
            console::note(format_args!(
                "warning: the motion of body {id} is no longer finite, so it is taken out; {advice}"
            ));
        }
    }

    /// Warns of the bodies that were non-finite too late for their events.
    pub fn close(&mut self, world: &mut World) -> Result<()> {
        crate::blocking::block_on(world.non_finite())?.into_iter().for_each(|body| self.warn_of(body));
        if self.count > WARNINGS {
            console::note(format_args!("warning: the same goes for {} more bodies", self.count - WARNINGS));
        }
        Ok(())
    }
}
