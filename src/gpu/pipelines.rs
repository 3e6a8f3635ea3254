//! The compiled kernels of one device.

use std::sync::OnceLock;

use super::kernel::{Kernel, Pipeline};

pub struct Pipelines([OnceLock<Pipeline>; Kernel::ALL.len()]);

impl Default for Pipelines {
    fn default() -> Self {
        Self(std::array::from_fn(|_| OnceLock::new()))
    }
}

impl Pipelines {
    /// Compiled on first use.
    pub fn get(&self, device: &wgpu::Device, kernel: Kernel) -> &Pipeline {
        self.0[kernel as usize].get_or_init(|| kernel.compile(device))
    }
}
