//! The small report that a step or a query batch sends back.

use std::sync::{Arc, OnceLock};

use bytemuck::Pod;

use super::{
    Gpu,
    buffers::{self, Buffers},
};
use crate::{Error, Result, layout::*};

const PLAN_AT: usize = size_of::<Counters>().next_multiple_of(16);
const LIST_AT: usize = PLAN_AT + size_of::<Plan>();

pub struct Report {
    pub counters: Counters,
    pub plan: Plan,
}

/// A report that is on its way.
pub struct PendingReadback {
    /// Which twin buffers were in use.
    pub parity: bool,
    /// `None` in a caller's encoder.
    pub submission: Option<wgpu::SubmissionIndex>,
    staging: wgpu::Buffer,
    /// Where each list starts, and one more for the end.
    starts: Vec<usize>,
    /// Whether the staging buffer could be mapped.
    outcome: Arc<OnceLock<bool>>,
}

impl PendingReadback {
    /// Asks for the counts, and for the first so many bytes of each buffer that is named.
    pub fn ask(
        encoder: &mut wgpu::CommandEncoder,
        buffers: &Buffers,
        spare: &mut Vec<wgpu::Buffer>,
        lists: &[(&str, usize)],
    ) -> Result<Self> {
        let mut starts = vec![LIST_AT];
        lists.iter().for_each(|(_, bytes)| starts.push(starts[starts.len() - 1] + bytes));
        let size = starts[lists.len()] as u64;
        let staging = match spare.iter().position(|staging| staging.size() == size) {
            Some(index) => spare.remove(index),
            None => buffers.staging(size)?,
        };
        let lists = lists.iter().zip(&starts).map(|(&(name, bytes), &at)| (name, at, bytes));
        let counts = [("counters", 0, size_of::<Counters>()), ("plan", PLAN_AT, size_of::<Plan>())];
        for (name, at, bytes) in counts.into_iter().chain(lists).filter(|&(.., bytes)| bytes > 0) {
            encoder.copy_buffer_to_buffer(buffers.get(name), 0, &staging, at as u64, bytes as u64);
        }
        let outcome = Arc::new(OnceLock::new());
        let signal = outcome.clone();
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |mapped| _ = signal.set(mapped.is_ok()));
        Ok(Self { parity: buffers.parity, submission: None, staging, starts, outcome })
    }

    /// Whether there is nothing more to wait for. If the callback is gone unused, so is its encoder.
    pub fn is_due(&self) -> bool {
        Arc::strong_count(&self.outcome) == 1
    }

    pub fn wait(&self, gpu: &Gpu) -> Result<()> {
        // Another thread's wait may have taken the callback on, and not yet run it.
        let tries = if self.submission.is_some() { 100_000 } else { 100 };
        for attempt in 0..tries {
            if self.is_due() {
                break;
            }
            std::thread::sleep(std::time::Duration::from_micros(200 * attempt.min(1)));
            gpu.wait_for(self.submission.clone())?;
        }
        gpu.health()?;
        match self.outcome.get() {
            Some(true) => Ok(()),
            None if self.submission.is_none() => Err(Error::Unsubmitted),
            _ => Err(Error::DeviceLost("a step's report never came back".into())),
        }
    }

    pub fn report(&self, gpu: &Gpu) -> Result<Report> {
        self.wait(gpu)?;
        let bytes = buffers::mapped(gpu, &self.staging)?;
        let counters = bytemuck::pod_read_unaligned(&bytes[..size_of::<Counters>()]);
        Ok(Report { counters, plan: bytemuck::pod_read_unaligned(&bytes[PLAN_AT..LIST_AT]) })
    }

    /// Hands over the first `bytes` of the first list where they lie, which leaves the copying to whoever reads them.
    pub fn deliver(self, gpu: &Gpu, bytes: usize, delivery: &Delivery) -> Result<()> {
        let view = buffers::mapped(gpu, &self.staging)?;
        delivery.get_or_init(|| (Box::new(view), LIST_AT..LIST_AT + bytes));
        Ok(())
    }

    /// Up to `count` records of one of the lists.
    pub fn records<T: Pod>(&self, gpu: &Gpu, list: usize, count: u32) -> Result<Vec<T>> {
        let bytes = buffers::mapped(gpu, &self.staging)?;
        let records = bytes[self.starts[list]..self.starts[list + 1]].chunks_exact(size_of::<T>());
        Ok(records.take(count as usize).map(bytemuck::pod_read_unaligned).collect())
    }

    /// The same of the first list. The staging buffer then joins the spare ones.
    pub fn list<T: Pod>(self, gpu: &Gpu, count: u32, spare: &mut Vec<wgpu::Buffer>) -> Result<Vec<T>> {
        const MOST_SPARE: usize = 8;
        let list = self.records(gpu, 0, count)?;
        self.staging.unmap();
        spare.insert(0, self.staging);
        spare.truncate(MOST_SPARE);
        Ok(list)
    }
}
