//! What `verify` needs of the GPU backend. On the CPU there is nothing to compare, and these do nothing.

use std::sync::Arc;

use super::{Audited, Engine, State};
use crate::{Result, layout::*};

impl Engine {
    /// The commands since the last call, each with the state before and after it. The first call starts the record.
    /// The backend must have been waited for.
    pub fn take_audit(&mut self) -> Vec<Audited> {
        let Self::Gpu(simulation) = self else { return Vec::new() };
        std::mem::take(&mut simulation.audit.get_or_insert_default().done)
    }

    /// Takes a step, and shows `each` the state before and after each stage.
    pub async fn show_stages(
        &mut self,
        params: Params,
        geometry: &Arc<Geometry>,
        each: impl FnMut(Stage, &State, &mut State),
    ) -> Result<()> {
        let Self::Gpu(simulation) = self else { return Ok(()) };
        simulation.show_stages(params, geometry, each).await
    }
}
