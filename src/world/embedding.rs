//! Stepping inside a caller's own frame.

use super::World;
use crate::{BodyId, Result};

impl World {
    /// Records the edits so far and one step into the caller's encoder, in place of [`step`](Self::step). It never
    /// waits. Encoders must be submitted in the order they were recorded into, and before any call that waits.
    ///
    /// Returns false, with no step taken, while the GPU is an eighth of a second behind. It is behind for a moment
    /// when a step outgrows a buffer: the world stands still, and a later call records the lost steps again.
    /// On the CPU backend this is just a step.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<bool> {
        self.poll()?;
        if self.gpu().is_none() {
            return self.step().map(|()| true);
        }
        self.engine.record(encoder, None)?;
        if u64::from(self.engine.steps_in_doubt(self.steps as u32)) >= self.settings.lag() {
            return Ok(false);
        }
        self.step_with(|engine, params| engine.record(encoder, Some(params)))?;
        Ok(true)
    }

    /// Records the edits and queries so far with no step, for a frame that draws without stepping.
    pub fn record_edits(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        self.poll()?;
        self.engine.record(encoder, None)?;
        self.send_all()?;
        self.engine.record(encoder, None)
    }

    /// Takes in the events and hits that have come back from the GPU, without waiting. Each step does so too.
    pub fn poll(&mut self) -> Result<()> {
        self.engine.poll()?;
        self.take_replies();
        self.engine.dispatch()
    }

    /// A body's index in the buffer of poses. It is the same for the body's whole life.
    pub fn slot(&self, id: BodyId) -> Result<u32> {
        Ok(self.registry.body(id)?.0)
    }
}
