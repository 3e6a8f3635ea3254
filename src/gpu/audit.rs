//! Keeps what each command began with and what it made, for `verify`.

use std::sync::Arc;

use super::{Simulation, jobs::Work};
use crate::{Result, backend::State, layout::*};

pub struct Audited {
    pub command: Command,
    pub before: State,
    pub after: State,
    /// What a query batch found.
    pub hits: Vec<RawHit>,
}

#[derive(Default)]
pub struct Audit {
    pub done: Vec<Audited>,
    /// The command whose jobs are running, and the state before them.
    begun: Option<(Command, State)>,
}

impl Simulation {
    /// Reads the state at the `Work::Audit` that is the oldest job, and lets the later jobs run.
    pub(super) async fn audit_oldest(&mut self) -> Result<()> {
        let (Some(Work::Audit(command)), Some(mut audit)) =
            (self.jobs.pop_front().map(|job| job.work), self.audit.take())
        else {
            return Ok(());
        };
        if let Some(command) = command {
            let reads_shapes = match &*command {
                Command::Edits(edits, _) => edits.iter().any(|edit| edit.kind == EDIT_BLAST_BY_AREA),
                other => matches!(other, Command::QueryBatch(_) | Command::ParticleEdit(_)),
            };
            let rows = if reads_shapes { self.buffers.length::<glam::Vec4>("geometry") } else { 0 };
            let geometry = Arc::new(Geometry { rows: self.read("geometry", 0, rows).await?, cursor: None });
            audit.begun = Some((*command, self.whole_state(&geometry).await?));
        } else if let Some((command, before)) = audit.begun.take() {
            let after = self.whole_state(&before.geometry).await?;
            let hits = match (&command, self.replies.last()) {
                (Command::QueryBatch(_), Some(Reply::Hits(_, hits))) => hits.clone(),
                _ => Vec::new(),
            };
            audit.done.push(Audited { command, before, after, hits });
        }
        self.audit = Some(audit);
        Ok(())
    }

    /// With every slot and joint that there is room for.
    async fn whole_state(&self, geometry: &Arc<Geometry>) -> Result<State> {
        let params = Params { slots: self.slots, joints: self.buffers.length::<Joint>("joints"), ..Params::default() };
        let mut state = State::default();
        self.download(&mut state, None, &params, geometry).await.map(|()| state)
    }
}
