//! Making, stepping and saving a world.

use std::{
    mem::ManuallyDrop,
    path::PathBuf,
    sync::Mutex,
    time::{Duration, Instant},
};

use pyo3::prelude::*;
use rockfall::{Backend, Event, Recorder, Snapshot};

use crate::{
    devices,
    errors::{EngineError, Failure, Result, guarded, is_forked},
    scene::Scene,
};

/// How long it steps before Python gets to handle a signal or show progress.
const TURN: Duration = Duration::from_millis(50);
/// Seconds of the world's time between looks at whether it is still, as the command has it.
const STILL_PERIOD: f64 = 0.25;

pub struct State {
    pub world: rockfall::World,
    pub recorder: Option<Recorder>,
    /// What the recorder has taken from the world.
    pub events: Vec<Event>,
}

impl State {
    /// A recording that fails ends there.
    pub fn record(&mut self) -> Result<()> {
        if let Some(mut recorder) = self.recorder.take() {
            self.events.extend(recorder.record(&mut self.world)?);
            self.recorder = Some(recorder);
        }
        Ok(())
    }
}

#[pyclass(frozen, module = "rockfall._native")]
pub struct World(ManuallyDrop<Mutex<State>>);

impl World {
    fn holding(mut world: rockfall::World, threads: Option<usize>) -> Result<Self> {
        threads.map_or(Ok(()), |count| world.set_thread_count(count))?;
        Ok(Self(ManuallyDrop::new(Mutex::new(State { world, recorder: None, events: Vec::new() }))))
    }

    /// Calls from several threads take turns.
    pub fn with_state<T: Send>(&self, py: Python, work: impl FnOnce(&mut State) -> Result<T> + Send) -> PyResult<T> {
        let broken = || Failure::Python(EngineError::new_err("an earlier fault has left this world unusable"));
        guarded(py, || work(&mut *self.0.lock().map_err(|_| broken())?))
    }

    pub fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut rockfall::World) -> rockfall::Result<T> + Send,
    ) -> PyResult<T> {
        self.with_state(py, |state| Ok(work(&mut state.world)?))
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // In a forked child, closing the parent's device or files could hang.
        if !is_forked() {
            // SAFETY: nothing uses it after this.
            unsafe { ManuallyDrop::drop(&mut self.0) }
        }
    }
}

#[derive(FromPyObject)]
enum Stored {
    Bytes(pyo3::pybacked::PyBackedBytes),
    Path(PathBuf),
}

#[pymethods]
impl World {
    #[new]
    fn new(py: Python, scene: &Scene, backend: &str, adapter: Option<usize>, threads: Option<usize>) -> PyResult<Self> {
        guarded(py, || {
            let world = match devices::choose(backend, adapter)? {
                Some(gpu) => rockfall::World::with_gpu(&scene.0, &gpu),
                None => rockfall::World::new(&scene.0, Backend::Cpu),
            };
            Self::holding(world?, threads)
        })
    }

    #[staticmethod]
    fn restore(
        py: Python,
        stored: Stored,
        backend: &str,
        adapter: Option<usize>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        guarded(py, || {
            let snapshot = match stored {
                Stored::Bytes(bytes) => Snapshot::from_bytes(&*bytes)?,
                Stored::Path(path) => Snapshot::load(path)?,
            };
            let gpu = devices::choose(backend, adapter)?;
            Self::holding(gpu.map_or_else(|| snapshot.restore(Backend::Cpu), |gpu| snapshot.restore_on(&gpu))?, threads)
        })
    }

    fn snapshot(&self, py: Python) -> PyResult<Vec<u8>> {
        self.with(py, |world| world.snapshot().map(Snapshot::into_bytes))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.with(py, |world| world.snapshot()?.save(path))
    }

    /// Takes up to `most` steps in one turn. Returns how many, and whether it stopped for being still.
    fn step(&self, py: Python, most: u64, until_still: bool) -> PyResult<(u64, bool)> {
        self.with_state(py, |state| {
            let (start, period) = (Instant::now(), (STILL_PERIOD * state.world.rate()).round().max(1.0) as u64);
            for taken in 1..=most {
                state.world.step()?;
                state.record()?;
                let is_still =
                    until_still && state.world.step_count().is_multiple_of(period) && state.world.is_still()?;
                if is_still || taken < most && start.elapsed() > TURN {
                    return Ok((taken, is_still));
                }
            }
            Ok((most, false))
        })
    }

    /// Its step count, steps a second, and its scene's duration.
    fn clock(&self, py: Python) -> PyResult<(u64, f64, f64)> {
        self.with(py, |world| Ok((world.step_count(), world.rate(), world.duration())))
    }

    /// Its backend's name, and its adapter's.
    fn device(&self, py: Python) -> PyResult<(&'static str, String)> {
        self.with(py, |world| Ok((if world.gpu().is_some() { "gpu" } else { "cpu" }, world.adapter_name().into())))
    }
}
