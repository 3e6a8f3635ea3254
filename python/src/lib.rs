//! `rockfall._native`: the public Rust API, in flat arrays. The package in `python/rockfall` checks shapes and adds the rest.

mod columns;
mod devices;
mod edits;
mod errors;
mod events;
mod hazards;
mod reading;
mod recording;
mod scene;
mod world;

use pyo3::prelude::*;

/// The system's allocator maps each large array afresh, and its page faults take longer than filling it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        devices::adapters,
        edits::{change, explode, remove, set_goal, set_gravity, set_heights, set_motor, spawn, spawn_particles},
        errors::{EngineError, InputError, StaleIdError},
        events::{events, listen, sense},
        hazards::{HazardMap, hazard_map, map_hazards},
        reading::{bodies, cast_rays, gauges, ids, particles, people, render, save_picture, summary},
        recording::{finish_recording, start_recording},
        scene::{Scene, built_ins},
        world::World,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn command_line(py: Python, words: Vec<OsString>) -> u8 {
        py.detach(|| rockfall::command_line_with(words))
    }
}
