//! Writing the command's files as a world steps.

use std::{num::NonZeroU64, path::PathBuf};

use pyo3::prelude::*;
use rockfall::Outputs;

use crate::{errors::refuse, world::World};

/// Each file comes after the name of the command's option for it.
#[pyfunction]
pub fn start_recording(
    py: Python,
    world: &World,
    files: Vec<(String, PathBuf)>,
    every: NonZeroU64,
    usd_models: bool,
    density_cell: f64,
) -> PyResult<()> {
    let mut outputs = Outputs::new().every(every).usd_models(usd_models).density_cell(density_cell);
    for (option, path) in files {
        outputs = match &*option {
            "events" => outputs.events(path),
            "gauges" => outputs.gauges(path),
            "stops" => outputs.stops(path),
            "people" => outputs.people(path),
            "flows" => outputs.flows(path),
            "density" => outputs.density(path),
            _ => outputs.out(path),
        };
    }
    world.with_state(py, |state| {
        if state.recorder.is_some() {
            return refuse("this world is already being recorded; give one `record` all the files");
        }
        state.recorder = Some(outputs.start(&mut state.world)?);
        Ok(())
    })
}

/// Unless it is to `keep` them, the files are dropped.
#[pyfunction]
pub fn finish_recording(py: Python, world: &World, keep: bool) -> PyResult<()> {
    world.with_state(py, |state| {
        if let Some(recorder) = state.recorder.take().filter(|_| keep) {
            state.events.extend(recorder.finish(&mut state.world)?);
        }
        Ok(())
    })
}
