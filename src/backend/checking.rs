//! What `verify` needs of the GPU backend. On the CPU there is nothing to compare, and these do nothing.

use std::sync::Arc;

use super::{Audited, Engine, State};
use crate::{Result, layout::*};

impl Engine {
    /// The commands since the last call, each with the state before and after it. The first call starts the record.
    pub fn take_audit(&mut self) -> Vec<Audited> {
        let Self::Gpu(simulation) = self else { return Vec::new() };
        simulation.audit.replace(Vec::new()).unwrap_or_default()
    }

    /// Takes a step, and shows `each` the state before and after each stage.
    pub fn step_by_stages(
        &mut self,
        params: Params,
        geometry: &Arc<Geometry>,
        mut each: impl FnMut(Stage, &State, &mut State),
    ) -> Result<()> {
        let Self::Gpu(simulation) = self else { return Ok(()) };
        let mut state = State::default();
        simulation.step_by_stages(params, |stage, simulation| {
            let before = state.clone();
            simulation.download(&mut state, stage, &params, geometry)?;
            stage.into_iter().for_each(|stage| each(stage, &before, &mut state));
            Ok(())
        })
    }
}
