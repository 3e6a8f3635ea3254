//! Times a pass on the GPU's own clock.

use std::time::Duration;

use wgpu::BufferUsages as Usage;

use super::{
    Gpu,
    buffers::{self, Buffers},
};
use crate::Result;

pub struct Stopwatch {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    staging: wgpu::Buffer,
}

impl Stopwatch {
    /// `None` on a device with no timestamp queries.
    pub fn new(gpu: &Gpu, buffers: &Buffers) -> Result<Option<Self>> {
        if !gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Ok(None);
        }
        let descriptor =
            wgpu::QuerySetDescriptor { label: Some("stopwatch"), ty: wgpu::QueryType::Timestamp, count: 2 };
        let size = size_of::<[u64; 2]>() as u64;
        Ok(Some(Self {
            queries: gpu.allocate("stopwatch", size, |device| device.create_query_set(&descriptor))?,
            resolved: gpu.buffer("timestamps", size, Usage::QUERY_RESOLVE | Usage::COPY_SRC)?,
            staging: buffers.staging(size)?,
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
    pub fn read(&self, gpu: &Gpu) -> Result<Duration> {
        let mut encoder = gpu.encoder();
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.staging, 0, self.staging.size());
        let submission = gpu.queue().submit([encoder.finish()]);
        self.staging.map_async(wgpu::MapMode::Read, .., drop);
        gpu.wait_for(Some(submission))?;
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&buffers::mapped(gpu, &self.staging)?);
        self.staging.unmap();
        let nanoseconds = end.saturating_sub(start) as f64 * f64::from(gpu.queue().get_timestamp_period());
        Ok(Duration::from_nanos(nanoseconds as u64))
    }
}
