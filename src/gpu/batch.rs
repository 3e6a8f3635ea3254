//! Keeps each submission small. Windows resets a GPU that spends 2 s on one, and Metal loses the device once 4,096
//! command buffers are waiting to be submitted, of which wgpu makes three for each compute pass.

use std::sync::Arc;

use super::Gpu;

/// The items of work in one submission: a fraction of a second's worth for a slow GPU.
pub const MOST_ITEMS: u64 = 1 << 22;
/// The compute passes in one submission of ours, or in all of a caller's that are not yet done.
pub const MOST_PASSES: usize = 256;

/// An encoder, and how much has been recorded into it.
pub struct Batch<'a> {
    pub encoder: &'a mut wgpu::CommandEncoder,
    owner: Owner<'a>,
    items: u64,
    passes: usize,
}

enum Owner<'a> {
    /// It is submitted here whenever it is full.
    Simulation(&'a Gpu),
    /// Each pass holds a clone of this until it is done.
    Caller(Arc<()>),
}

impl<'a> Batch<'a> {
    /// Records in as many submissions as it takes. Returns what `record` did, and the last of them.
    pub fn submit<T>(gpu: &Gpu, record: impl FnOnce(&mut Batch) -> T) -> (T, wgpu::SubmissionIndex) {
        let mut encoder = gpu.encoder();
        let outcome = record(&mut Batch { encoder: &mut encoder, owner: Owner::Simulation(gpu), items: 0, passes: 0 });
        (outcome, gpu.queue().submit([encoder.finish()]))
    }

    /// `open_passes` is the same for all of one world's batches.
    pub fn of_caller(encoder: &'a mut wgpu::CommandEncoder, open_passes: &Arc<()>) -> Self {
        Self { encoder, owner: Owner::Caller(open_passes.clone()), items: 0, passes: 0 }
    }

    /// Makes ready for a pass, and returns how many of the dispatches with these items it may hold: at least one.
    pub fn begin_pass(&mut self, items: impl ExactSizeIterator<Item = u32>) -> usize {
        let mut items = items.map(u64::from).peekable();
        let gpu = match &self.owner {
            Owner::Simulation(gpu) => gpu,
            Owner::Caller(open_passes) => {
                let (open, count) = (open_passes.clone(), items.len());
                self.encoder.on_submitted_work_done(move || drop(open));
                self.items += items.sum::<u64>();
                return count;
            }
        };
        let first = items.next().unwrap_or(0);
        if self.passes >= MOST_PASSES || self.passes > 0 && self.items + first > MOST_ITEMS {
            gpu.queue().submit([std::mem::replace(self.encoder, gpu.encoder()).finish()]);
            (self.items, self.passes) = (0, 0);
        }
        (self.items, self.passes) = (self.items + first, self.passes + 1);
        let mut count = 1;
        while let Some(more) = items.next_if(|more| self.items + more <= MOST_ITEMS) {
            (self.items, count) = (self.items + more, count + 1);
        }
        count
    }

    /// Whether further jobs must wait for a later batch. Only a caller's encoder, which we cannot submit, fills up.
    pub fn is_full(&self) -> bool {
        match &self.owner {
            Owner::Simulation(_) => false,
            Owner::Caller(open_passes) => Arc::strong_count(open_passes) > MOST_PASSES,
        }
    }

    /// Whether a caller's encoder has had as much work as one submission should.
    pub fn is_heavy(&self) -> bool {
        matches!(self.owner, Owner::Caller(_)) && self.items > MOST_ITEMS
    }
}
