//! A list on the host with a copy on the device, which is sent only what has changed.

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::targets::{room, upload};
use crate::{Gpu, Result};

pub struct Mirrored<T> {
    items: Vec<T>,
    /// The indices of the items that the buffer lacks, if there is one.
    stale: Vec<usize>,
    buffer: Option<wgpu::Buffer>,
}

impl<T> Default for Mirrored<T> {
    fn default() -> Self {
        Self { items: Vec::new(), stale: Vec::new(), buffer: None }
    }
}

impl<T> std::ops::Deref for Mirrored<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T: Pod> Mirrored<T> {
    /// It grows with zeros to hold the index.
    pub fn set(&mut self, index: usize, item: T) {
        self.items.resize(self.items.len().max(index + 1), T::zeroed());
        self.items[index] = item;
        self.buffer.take_if(|buffer| buffer.size() < size_of_val(&self.items[..]) as u64);
        self.stale.extend(self.buffer.as_ref().map(|_| index));
    }

    /// A storage buffer, which may have zeros to spare at its end.
    pub fn buffer(&mut self, gpu: &Gpu, label: &'static str) -> Result<wgpu::Buffer> {
        let mut stale = std::mem::take(&mut self.stale);
        let Some(buffer) = &self.buffer else {
            let mut padded = self.items.clone();
            padded.resize(room::<T>(gpu, self.items.len()), T::zeroed());
            let buffer = upload(gpu, label, &padded, BufferUsages::STORAGE | BufferUsages::COPY_DST)?;
            return Ok(self.buffer.insert(buffer).clone());
        };
        stale.sort_unstable();
        for run in stale.chunk_by(|a, b| a + 1 >= *b) {
            let (first, last) = (run[0], run[run.len() - 1]);
            let bytes = bytemuck::cast_slice(&self.items[first..=last]);
            gpu.catching(|| gpu.queue().write_buffer(buffer, (first * size_of::<T>()) as u64, bytes))?;
        }
        Ok(buffer.clone())
    }
}
