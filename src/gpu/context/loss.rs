//! Turns a lost device, and a lack of memory, into errors.
//!
//! wgpu reports a loss only to the device's one callback, which on a caller's device is not ours. From then on it
//! returns invalid resources with no error, and some of its calls panic.

use std::{
    cell::RefCell,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, OnceLock},
};

use super::Gpu;
use crate::{Error, Result, blocking::CAN_BLOCK};

/// A device's first error, which every later call returns.
pub type Fault = Arc<OnceLock<Error>>;

thread_local! {
    /// The fault of the device whose `catching` this thread is inside.
    static CATCHING: RefCell<Option<Fault>> = const { RefCell::new(None) };
}

/// Takes over a device's error handler, which by default panics, and its device-lost callback.
pub fn watch(device: &wgpu::Device) -> Fault {
    let fault = Fault::default();
    let (on_error, on_loss) = (fault.clone(), fault.clone());
    device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(Error::Gpu(error.to_string())))));
    device.set_device_lost_callback(move |_, message| drop(on_loss.set(lost(&message))));
    fault
}

fn lost(cause: &str) -> Error {
    let cause = if cause.is_empty() { String::new() } else { format!(" ({cause})") };
    Error::DeviceLost(format!("it was reset, removed or destroyed{cause}"))
}

impl Gpu {
    /// An error if the device has reported one.
    pub(crate) fn health(&self) -> Result<()> {
        self.0.fault.get().map_or(Ok(()), |fault| Err(fault.clone()))
    }

    /// As `health`, but also finds a loss that was reported to a caller's callback: a lost device maps no buffer.
    /// A browser's does, and there a loss shows only when something is read back.
    pub(super) fn probe_health(&self) -> Result<()> {
        self.health()?;
        if self.0.source.is_some() || !CAN_BLOCK {
            return Ok(());
        }
        let (buffer, out_of_memory) = self.in_memory_scope(|device| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("probe"),
                size: wgpu::MAP_ALIGNMENT,
                usage: wgpu::BufferUsages::MAP_WRITE,
                mapped_at_creation: true,
            })
        });
        if !out_of_memory && buffer.get_mapped_range_mut(..).is_err() {
            self.0.fault.get_or_init(|| lost(""));
        }
        self.health()
    }

    /// Returns the buffer or texture of `bytes` that `make` creates, if it is valid.
    pub(crate) fn allocate<T>(
        &self,
        label: &'static str,
        bytes: u64,
        make: impl FnOnce(&wgpu::Device) -> T,
    ) -> Result<T> {
        let (resource, out_of_memory) = self.in_memory_scope(make);
        self.probe_health()?;
        if out_of_memory { Err(Error::OutOfMemory { buffer: label, needed: bytes }) } else { Ok(resource) }
    }

    /// Also returns whether the device ran out of memory. A browser says so only later, to the device's error handler.
    fn in_memory_scope<T>(&self, make: impl FnOnce(&wgpu::Device) -> T) -> (T, bool) {
        if !CAN_BLOCK {
            return (make(self.device()), false);
        }
        let scope = self.device().push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let resource = make(self.device());
        (resource, pollster::block_on(scope.pop()).is_some())
    }

    /// Runs calls that panic on a failed device, and returns the failure instead. Any other panic goes on.
    pub(crate) fn catching<T>(&self, calls: impl FnOnce() -> T) -> Result<T> {
        // Polling a device that is known to be lost would also free the mapped buffers that other threads still read.
        self.probe_health()?;
        let outer = CATCHING.replace(Some(self.0.fault.clone()));
        let outcome = panic::catch_unwind(AssertUnwindSafe(calls));
        CATCHING.set(outer);
        self.probe_health()?;
        Ok(outcome.unwrap_or_else(|payload| panic::resume_unwind(payload)))
    }

    /// Keeps the panics that `catching` turns into errors off stderr. The hook is the whole process's.
    #[cfg(feature = "cli")]
    pub(crate) fn silence_caught_panics() {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let caught = CATCHING.try_with(|fault| fault.borrow().as_ref().is_some_and(|fault| fault.get().is_some()));
            if caught != Ok(true) {
                print(info);
            }
        }));
    }
}
