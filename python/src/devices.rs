//! GPUs, each opened once, so that its kernels are compiled once.

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

use pyo3::prelude::*;
use rockfall::{Gpu, wgpu::DeviceType};

use crate::errors::{Result, guarded, refuse};

static OPEN: Mutex<BTreeMap<usize, Gpu>> = Mutex::new(BTreeMap::new());

/// By its index in `adapters`.
pub fn open(adapter: usize) -> Result<Gpu> {
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    let gpu = match open.get(&adapter) {
        Some(gpu) => gpu.clone(),
        None if adapter == 0 => Gpu::new()?,
        None => Gpu::with_adapter(adapter)?,
    };
    Ok(open.entry(adapter).or_insert(gpu).clone())
}

/// After a device is lost, later worlds open it again.
pub fn forget() {
    OPEN.lock().unwrap_or_else(PoisonError::into_inner).clear();
}

/// `None` for the CPU.
pub fn choose(backend: &str, adapter: Option<usize>) -> Result<Option<Gpu>> {
    match (&*backend.to_lowercase(), adapter) {
        ("cpu", None) => Ok(None),
        ("cpu", Some(_)) => refuse("`adapter` picks a GPU, and the cpu backend uses none"),
        ("auto", None) => Ok(open(0).ok().filter(Gpu::is_hardware)),
        ("auto" | "gpu", _) => open(adapter.unwrap_or(0)).map(Some),
        _ => refuse(format!("`backend` must be \"auto\", \"gpu\" or \"cpu\", not {backend:?}")),
    }
}

/// The name, graphics API and kind of each, the best first.
#[pyfunction]
pub fn adapters(py: Python) -> PyResult<Vec<(String, String, &'static str)>> {
    let kind = |kind| match kind {
        DeviceType::DiscreteGpu => "discrete",
        DeviceType::IntegratedGpu => "integrated",
        DeviceType::Cpu => "software",
        _ => "other",
    };
    guarded(py, || {
        Ok(Gpu::adapters().into_iter().map(|own| (own.name, own.backend.to_string(), kind(own.device_type))).collect())
    })
}
