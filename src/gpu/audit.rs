//! Keeps what each errand began with and what it made, for `verify`.

use std::sync::Arc;

use super::Simulation;
use crate::{Result, backend::State, layout::*};

pub struct Audited {
    pub errand: Errand,
    pub before: State,
    pub after: State,
    /// What a survey found.
    pub hits: Vec<RawHit>,
}

impl Simulation {
    /// Runs an errand by itself and waits for it.
    pub(super) fn audited(&mut self, errand: Errand) -> Result<Audited> {
        self.wait()?;
        let rows = if matches!(errand, Errand::Survey(_)) { self.buffers.length::<glam::Vec4>("geometry") } else { 0 };
        let geometry = Arc::new(Geometry { rows: self.read("geometry", 0, rows)?, cursor: None });
        let params = Params { slots: self.slots, joints: self.buffers.length::<Joint>("joints"), ..Params::default() };
        let (mut before, mut after) = (State::default(), State::default());
        self.download(&mut before, None, &params, &geometry)?;
        self.queue_errand(errand.clone())?;
        self.wait()?;
        self.download(&mut after, None, &params, &geometry)?;
        let hits = match (&errand, self.replies.last()) {
            (Errand::Survey(_), Some(Reply::Hits(_, hits))) => hits.clone(),
            _ => Vec::new(),
        };
        Ok(Audited { errand, before, after, hits })
    }
}
