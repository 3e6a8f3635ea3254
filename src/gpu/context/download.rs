//! A staging buffer on its way to the host.

use std::sync::{Arc, OnceLock};

use super::Gpu;
use crate::{Error, Result, blocking::CAN_BLOCK};

pub struct Download {
    /// `None` while it is in an encoder that we have not submitted, such as a caller's.
    pub submission: Option<wgpu::SubmissionIndex>,
    staging: wgpu::Buffer,
    /// Whether the buffer could be mapped.
    outcome: Arc<OnceLock<bool>>,
    /// Closes when the mapping's callback has run, or is gone unused with its encoder.
    ended: async_channel::Receiver<()>,
}

impl Download {
    /// Has a staging buffer mapped once the encoder that fills it is done.
    pub fn on_submit(encoder: &wgpu::CommandEncoder, staging: wgpu::Buffer) -> Self {
        let (outcome, (sender, ended)) = (Arc::new(OnceLock::new()), async_channel::bounded(1));
        let signal = outcome.clone();
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |mapped| {
            signal.get_or_init(|| mapped.is_ok());
            drop(sender);
        });
        Self { submission: None, staging, outcome, ended }
    }

    /// Submits an encoder that fills a staging buffer.
    pub fn submit(gpu: &Gpu, encoder: wgpu::CommandEncoder, staging: wgpu::Buffer) -> Result<Self> {
        let download = Self::on_submit(&encoder, staging);
        Ok(Self { submission: Some(gpu.catching(|| gpu.queue().submit([encoder.finish()]))?), ..download })
    }

    /// Submits an encoder, with a copy of `size` bytes of a buffer at its end.
    pub fn of(gpu: &Gpu, mut encoder: wgpu::CommandEncoder, source: &wgpu::Buffer, at: u64, size: u64) -> Result<Self> {
        let staging = gpu.staging(size)?;
        encoder.copy_buffer_to_buffer(source, at, &staging, 0, size);
        Self::submit(gpu, encoder, staging)
    }

    /// Whether there is nothing more to wait for. On native, that changes only when the device is polled.
    pub fn is_due(&self) -> bool {
        self.ended.is_closed()
    }

    pub async fn wait(&self, gpu: &Gpu) -> Result<()> {
        if !CAN_BLOCK && self.submission.is_some() && !self.is_due() {
            gpu.count_wait();
            self.ended.recv().await.ok();
        }
        // Another thread's wait may have taken the callback on, and not yet run it.
        let tries = if self.submission.is_some() { 100_000 } else { 100 };
        for attempt in 0..tries {
            if self.is_due() {
                break;
            }
            if CAN_BLOCK && attempt > 0 {
                std::thread::sleep(std::time::Duration::from_micros(200));
            }
            gpu.wait_for(self.submission.clone()).await?;
        }
        self.check(gpu)
    }

    fn check(&self, gpu: &Gpu) -> Result<()> {
        gpu.health()?;
        match self.outcome.get() {
            Some(true) => Ok(()),
            None if self.submission.is_none() => Err(Error::Unsubmitted),
            _ => Err(Error::DeviceLost("a buffer could not be read back".into())),
        }
    }

    /// Once it is due.
    pub fn bytes(&self, gpu: &Gpu) -> Result<wgpu::BufferView> {
        self.check(gpu)?;
        self.staging.get_mapped_range(..).map_err(|error| Error::DeviceLost(error.to_string()))
    }

    /// As `bytes`.
    #[cfg(any(feature = "cli", feature = "viewer"))]
    pub fn records<T: bytemuck::Pod>(&self, gpu: &Gpu) -> Result<Vec<T>> {
        Ok(self.bytes(gpu)?.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }

    /// Its buffer, to be used again.
    pub fn into_staging(self) -> wgpu::Buffer {
        self.staging.unmap();
        self.staging
    }
}
