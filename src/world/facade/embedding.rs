//! Stepping and drawing inside a caller's own frame.

use glam::DVec3;

use crate::{
    BodyId, DrawList, ModelList, Result, World, bake,
    layout::Params,
    scene::{check::Check, limits},
};

impl World {
    /// Records the edits so far and one step into the caller's encoder, in place of [`step`](Self::step). It never
    /// waits. Encoders must be submitted in the order they were recorded into, and before any call that waits.
    ///
    /// Returns false, with no step taken, while the GPU is an eighth of a second behind, or more than the
    /// [`shatter_delay`](crate::Settings::shatter_delay) if any body shatters. It is behind for a moment
    /// when a step outgrows a buffer: the world stands still, and a later call records the lost steps again.
    /// On the CPU backend this is just a step.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<bool> {
        self.poll()?;
        if self.gpu().is_none() {
            return self.step().map(|()| true);
        }
        self.engine.record(encoder, None)?;
        if self.engine.steps_in_doubt() > self.shatter_lag().unwrap_or(self.context.settings.lag() - 1) {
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
        let params = self.listing_params(list.origin)?;
        list.fill(&mut self.engine, encoder, &params)
    }

    /// As [`fill`](Self::fill), for a list by models.
    pub fn fill_models(&mut self, list: &mut ModelList, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let params = self.listing_params(list.origin)?;
        list.fill(&mut self.engine, encoder, &params)
    }

    fn listing_params(&mut self, origin: Option<DVec3>) -> Result<Params> {
        let (check, origin) = (Check::new("world", ""), origin.unwrap_or(self.context.origin));
        check.that(
            self.gpu().is_some(),
            "fill",
            "needs the GPU backend; on the CPU, draw from `interpolated_states`",
        )?;
        check.vector("origin", origin, limits::COORDINATE)?;
        self.send_all()?;
        let (list_tile, list_offset) = bake::split(origin - self.context.origin);
        Ok(Params { list_tile, list_offset, ..self.step_params() })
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

    /// The body that is in a [`slot`](Self::slot) now, if any.
    pub fn body_in_slot(&self, slot: u32) -> Option<BodyId> {
        Some(BodyId(self.bodies.registry.slots.get(slot as usize)?.id)).filter(|&id| self.contains(id))
    }
}
