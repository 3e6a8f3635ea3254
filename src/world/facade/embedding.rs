//! Stepping and drawing inside a caller's own frame.

use crate::{BodyId, DrawList, Result, World, scene::check::Check};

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
        if u64::from(self.engine.steps_in_doubt(self.context.steps as u32)) >= self.context.settings.lag() {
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
        let polled = self.engine.poll();
        self.take_replies();
        polled?;
        self.engine.dispatch()
    }

    /// Records the filling of a list, as the world stands after the steps and edits so far. It never waits.
    /// The list must be of this world's GPU, and the encoder submitted before any step that is not recorded.
    pub fn fill(&mut self, list: &mut DrawList, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let problem = "needs the GPU backend; on the CPU, draw from `interpolated_states`";
        Check::new("world", "").that(self.gpu().is_some(), "fill", problem)?;
        self.send_all()?;
        let params = self.step_params();
        list.fill(&mut self.engine, encoder, &params)
    }

    /// The buffer of every body's pose, at its [`slot`](Self::slot), as the first 64 bytes of a [`DrawList`]'s
    /// instance. Adding bodies may replace it. `None` on the CPU backend.
    pub fn poses(&self) -> Option<&wgpu::Buffer> {
        self.engine.pose_buffer()
    }

    /// A body's index in the buffer of poses. It is the same for the body's whole life.
    pub fn slot(&self, id: BodyId) -> Result<u32> {
        Ok(self.bodies.registry.body(id)?.0)
    }
}
