//! Exceptions, and what guards every call into the engine.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::OnceLock,
};

use pyo3::{
    create_exception,
    exceptions::{PyOSError, PyRuntimeError, PyValueError},
    prelude::*,
};
use rockfall::Error;

create_exception!(rockfall, InputError, PyValueError, "A scene, file or argument is wrong. Nothing was changed.");
create_exception!(rockfall, StaleIdError, InputError, "An id is of something that has gone, or never was.");
create_exception!(rockfall, EngineError, PyRuntimeError, "The machine or the engine cannot do what was asked.");

/// The process in which the engine was first used.
static OWNER: OnceLock<u32> = OnceLock::new();

/// A forked child has none of the engine's threads, and would wait for them for ever.
pub fn is_forked() -> bool {
    *OWNER.get_or_init(std::process::id) != std::process::id()
}

pub enum Failure {
    Engine(Error),
    Python(PyErr),
}

pub type Result<T> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

pub fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(Failure::Python(InputError::new_err(message.into())))
}

pub fn written(path: &std::path::Path, outcome: std::io::Result<()>) -> Result<()> {
    outcome.map_err(|error| Error::Write(format!("cannot write {}: {error}", path.display())).into())
}

/// Does work with the interpreter's lock released.
pub fn guarded<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    if is_forked() {
        return Err(EngineError::new_err(
            "Rockfall cannot be used in a process that was forked from one that had used it; start processes with the \
             \"spawn\" method, as `rockfall.sweep` does",
        ));
    }
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(work))).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        EngineError::new_err(format!("a fault in Rockfall, which is worth reporting: {}", cause.unwrap_or("unknown")))
    })?;
    outcome.map_err(|failure| match failure {
        Failure::Python(error) => error,
        Failure::Engine(error) => match error {
            Error::StaleId(_) => StaleIdError::new_err(error.to_string()),
            Error::Write(message) => PyOSError::new_err(message),
            _ if error.is_bad_input() => InputError::new_err(error.to_string()),
            Error::DeviceLost(_) => {
                crate::devices::forget();
                EngineError::new_err(error.to_string())
            }
            _ => EngineError::new_err(error.to_string()),
        },
    })
}
