//! A scene that has been read and checked.

use std::{fmt::Write, hash::Hasher, path::PathBuf};

use numpy::{PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rockfall::SceneFile;

use crate::errors::guarded;

#[pyclass(frozen, module = "rockfall._native")]
pub struct Scene(pub rockfall::Scene);

#[pymethods]
impl Scene {
    /// From a path or a built-in name, or else from TOML text.
    #[new]
    fn new(
        py: Python,
        path: Option<PathBuf>,
        text: &str,
        changes: Vec<(String, String)>,
        arrays: Vec<(String, PyReadonlyArray2<f64>)>,
    ) -> PyResult<Self> {
        let copied =
            |(name, rows): &(String, PyReadonlyArray2<f64>)| Ok((name.clone(), rows.shape()[1], rows.to_vec()?));
        let arrays = arrays.iter().map(copied).collect::<PyResult<Vec<_>>>()?;
        guarded(py, || {
            let file = path.map_or_else(|| Ok(SceneFile::from_text(text)), SceneFile::find)?;
            let file = changes.iter().fold(file, |file, (key, value)| file.set(key, value));
            let file = arrays.into_iter().fold(file, |file, (name, width, numbers)| file.array(&name, width, numbers));
            Ok(Self(file.read()?))
        })
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    /// Of all that it holds, the files that it names included. It may differ between releases.
    fn digest(&self, py: Python) -> PyResult<u64> {
        struct Digest(std::hash::DefaultHasher);
        impl Write for Digest {
            fn write_str(&mut self, text: &str) -> std::fmt::Result {
                self.0.write(text.as_bytes());
                Ok(())
            }
        }
        guarded(py, || {
            let mut digest = Digest(Default::default());
            let _ = write!(digest, "{:?}", self.0);
            Ok(digest.0.finish())
        })
    }
}

#[pyfunction]
pub fn built_ins() -> Vec<(&'static str, &'static str)> {
    SceneFile::built_ins().collect()
}
