//! Times a pass on the GPU's own clock.

use std::time::Duration;

use wgpu::BufferUsages as Usage;

use super::{Download, Gpu};
use crate::Result;

pub struct Stopwatch {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

impl Stopwatch {
    /// `None` on a device with no timestamp queries.
    pub fn new(gpu: &Gpu) -> Result<Option<Self>> {
        if !gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Ok(None);
        }
        let descriptor =
            wgpu::QuerySetDescriptor { label: Some("stopwatch"), ty: wgpu::QueryType::Timestamp, count: 2 };
        let size = size_of::<[u64; 2]>() as u64;
        Ok(Some(Self {
            queries: gpu.allocate("stopwatch", size, |device| device.create_query_set(&descriptor))?,
            resolved: gpu.buffer("timestamps", size, Usage::QUERY_RESOLVE | Usage::COPY_SRC)?,
        }))
    }

    /// For one of the passes that are timed together.
    pub fn writes(&self, is_first: bool, is_last: bool) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        (is_first || is_last).then_some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: is_first.then_some(0),
            end_of_pass_write_index: is_last.then_some(1),
        })
    }

    /// How long the last passes with these `writes` took. They have been submitted.
    pub async fn read(&self, gpu: &Gpu) -> Result<Duration> {
        let mut encoder = gpu.encoder();
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        let download = Download::of(gpu, encoder, &self.resolved, 0, self.resolved.size())?;
        download.wait(gpu).await?;
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&download.bytes(gpu)?);
        let nanoseconds = end.saturating_sub(start) as f64 * f64::from(gpu.queue().get_timestamp_period());
        Ok(Duration::from_nanos(nanoseconds as u64))
    }
}
