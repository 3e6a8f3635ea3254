//! The small report that a step or a query batch sends back.

use bytemuck::Pod;

use super::{Download, Gpu, buffers::Buffers};
use crate::{Result, layout::*};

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
    pub download: Download,
    /// Where each list starts, and one more for the end.
    starts: Vec<usize>,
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
            None => buffers.gpu.staging(size)?,
        };
        let lists = lists.iter().zip(&starts).map(|(&(name, bytes), &at)| (name, at, bytes));
        let counts = [("counters", 0, size_of::<Counters>()), ("plan", PLAN_AT, size_of::<Plan>())];
        for (name, at, bytes) in counts.into_iter().chain(lists).filter(|&(.., bytes)| bytes > 0) {
            encoder.copy_buffer_to_buffer(buffers.get(name), 0, &staging, at as u64, bytes as u64);
        }
        Ok(Self { parity: buffers.parity, download: Download::on_submit(encoder, staging), starts })
    }

    /// This and the methods below are for a download that is due.
    pub fn report(&self, gpu: &Gpu) -> Result<Report> {
        let bytes = self.download.bytes(gpu)?;
        let counters = bytemuck::pod_read_unaligned(&bytes[..size_of::<Counters>()]);
        Ok(Report { counters, plan: bytemuck::pod_read_unaligned(&bytes[PLAN_AT..LIST_AT]) })
    }

    /// Hands over the first `bytes` of the first list where they lie, which leaves the copying to whoever reads them.
    pub fn deliver(self, gpu: &Gpu, bytes: usize, delivery: &Delivery) -> Result<()> {
        let view = self.download.bytes(gpu)?;
        delivery.get_or_init(|| (Box::new(view), LIST_AT..LIST_AT + bytes));
        Ok(())
    }

    /// Up to `count` records of one of the lists.
    pub fn records<T: Pod>(&self, gpu: &Gpu, list: usize, count: u32) -> Result<Vec<T>> {
        let bytes = self.download.bytes(gpu)?;
        let records = bytes[self.starts[list]..self.starts[list + 1]].chunks_exact(size_of::<T>());
        Ok(records.take(count as usize).map(bytemuck::pod_read_unaligned).collect())
    }

    /// The same of the first list. The staging buffer then joins the spare ones.
    pub fn list<T: Pod>(self, gpu: &Gpu, count: u32, spare: &mut Vec<wgpu::Buffer>) -> Result<Vec<T>> {
        const MOST_SPARE: usize = 8;
        let list = self.records(gpu, 0, count)?;
        spare.insert(0, self.download.into_staging());
        spare.truncate(MOST_SPARE);
        Ok(list)
    }
}
