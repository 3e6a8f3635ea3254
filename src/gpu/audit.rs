//! Keeps what each command began with and what it made, for `verify`.

use std::sync::Arc;

use super::Simulation;
use crate::{Result, backend::State, layout::*};

pub struct Audited {
    pub command: Command,
    pub before: State,
    pub after: State,
    /// What a query batch found.
    pub hits: Vec<RawHit>,
}

impl Simulation {
    /// Runs a command by itself and waits for it.
    pub(super) fn audited(&mut self, command: Command) -> Result<Audited> {
        self.wait()?;
        let reads_shapes = match &command {
            Command::Edits(edits, _) => edits.iter().any(|edit| edit.kind == EDIT_BLAST_BY_AREA),
            other => matches!(other, Command::QueryBatch(_) | Command::ParticleEdit(_)),
        };
        let rows = if reads_shapes { self.buffers.length::<glam::Vec4>("geometry") } else { 0 };
        let geometry = Arc::new(Geometry { rows: self.read("geometry", 0, rows)?, cursor: None });
        let params = Params { slots: self.slots, joints: self.buffers.length::<Joint>("joints"), ..Params::default() };
        let (mut before, mut after) = (State::default(), State::default());
        self.download(&mut before, None, &params, &geometry)?;
        self.queue_command(command.clone())?;
        self.wait()?;
        self.download(&mut after, None, &params, &geometry)?;
        let hits = match (&command, self.replies.last()) {
            (Command::QueryBatch(_), Some(Reply::Hits(_, hits))) => hits.clone(),
            _ => Vec::new(),
        };
        Ok(Audited { command, before, after, hits })
    }
}
