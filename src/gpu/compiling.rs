//! Compiles a step's kernels ahead of it, one at a time, so that a page can show how far it has come.

use super::{Simulation, kernel::Kernel, record::Recorder};
use crate::{Result, layout::*};

impl Simulation {
    /// `progress` is told how many are done, and how many there are. Those that the device has already are left out.
    pub async fn compile(&self, params: &Params, progress: impl Fn(usize, usize)) -> Result<()> {
        let mut recorder =
            Recorder { params, capacities: &self.capacities, recent: &self.recent, dispatches: Vec::new() };
        Stage::of(params).for_each(|stage| recorder.stage(stage));
        let mut kernels: Vec<Kernel> = Vec::new();
        for kernel in recorder.dispatches.iter().map(|dispatch| dispatch.kernel) {
            if !kernels.contains(&kernel) && !self.gpu.pipelines().has(kernel, params.features) {
                kernels.push(kernel);
            }
        }
        for (done, &kernel) in kernels.iter().enumerate() {
            progress(done, kernels.len());
            self.gpu.pipelines().get(self.gpu.device(), kernel, params.features);
            // A browser compiles in the order of its queue.
            self.gpu.wait_for(None).await?;
        }
        Ok(())
    }
}
