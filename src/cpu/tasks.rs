//! Splitting a stage among threads, so that neither the split nor the number of threads changes any result.

use std::{marker::PhantomData, ops::Range, sync::atomic::AtomicU32};

use rayon::{iter::MinLen, prelude::*};

use crate::layout::Marks;

/// Work is split no finer than this many items of the usual cost.
pub const MIN_TASK: usize = 128;

pub trait Tasks: IndexedParallelIterator {
    /// Splits it no finer than `least` items. A small world steps outside rayon's pool, and there nothing is split,
    /// since waking a thread would take longer than the work.
    fn tasks(self, least: usize) -> MinLen<Self> {
        self.with_min_len(if rayon::current_thread_index().is_some() { least } else { usize::MAX })
    }
}

impl<I: IndexedParallelIterator> Tasks for I {}

/// A range in pieces of `length`, but for the last.
pub fn in_tasks(all: Range<usize>, length: usize) -> impl IndexedParallelIterator<Item = Range<usize>> {
    let end = all.end;
    all.into_par_iter().step_by(length).map(move |start| start..end.min(start + length)).tasks(1)
}

/// A list that threads fill, in order. It keeps its memory from step to step.
#[derive(Clone)]
pub struct Gathering<T>(Vec<Vec<T>>);

impl<T> Default for Gathering<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy + Default + Send + Sync> Gathering<T> {
    /// Sets `all` to what `add` appends for each index below `count`. A task has `length` of them.
    pub fn gather(&mut self, all: &mut Vec<T>, count: usize, length: usize, add: impl Fn(usize, &mut Vec<T>) + Sync) {
        let tasks = count.div_ceil(length);
        self.0.resize_with(self.0.len().max(tasks), Vec::new);
        in_tasks(0..count, length).zip(&mut self.0).for_each(|(task, kept)| {
            // Neighbouring lists share a cache line, so each is filled from the stack.
            let mut list = std::mem::take(kept);
            list.clear();
            task.for_each(|index| add(index, &mut list));
            *kept = list;
        });
        all.resize(self.0[..tasks].iter().map(Vec::len).sum(), T::default());
        concatenate(&self.0[..tasks], all);
    }
}

fn concatenate<T: Copy + Send + Sync>(lists: &[Vec<T>], mut all: &mut [T]) {
    if lists.len() > 1 && all.len() > 32 * MIN_TASK && rayon::current_thread_index().is_some() {
        let (left, right) = lists.split_at(lists.len() / 2);
        let (first, second) = all.split_at_mut(left.iter().map(Vec::len).sum());
        rayon::join(|| concatenate(left, first), || concatenate(right, second));
        return;
    }
    for list in lists {
        all.split_off_mut(..list.len()).expect("there is room for every list").copy_from_slice(list);
    }
}

/// Asks for a record to be brought into the cache. Stable Rust can do so only on x86.
#[inline(always)]
pub fn prefetch<T>(_record: *const T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of::<T>()).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: it is only a hint, and no address can make it fault.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(_record.cast::<i8>().wrapping_add(offset)) };
    }
}

/// Indices in rising order, each once.
#[derive(Clone, Default)]
pub struct Indices(Vec<u32>);

impl Indices {
    /// Takes them all out of `more`.
    pub fn append(&mut self, more: &mut Vec<u32>) {
        if !more.is_empty() {
            self.0.append(more);
            self.0.sort();
            self.0.dedup();
        }
    }

    /// Takes them all out of `new`, in place of its own.
    pub fn replace(&mut self, new: &mut Vec<u32>) {
        self.0.clear();
        self.0.append(new);
        self.0.sort_unstable();
        self.0.dedup();
    }

    pub fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        self.0.retain(|&index| keep(index as usize));
    }

    pub fn par_iter(&self) -> impl IndexedParallelIterator<Item = usize> {
        self.0.par_iter().map(|&index| index as usize)
    }

    /// The items at these indices.
    pub fn pick<'a, T: Send + Sync>(&'a self, items: &'a mut [T]) -> impl IndexedParallelIterator<Item = &'a mut T> {
        let items = Disjoint::new(items);
        // SAFETY: no index comes twice.
        self.par_iter().map(move |index| unsafe { items.get_mut(index) })
    }
}

impl std::ops::Deref for Indices {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

/// `Marks` that threads raise at once. Ors, maxima and sums of integers come to the same in any order.
#[repr(C)]
pub struct SharedMarks {
    pub colours: AtomicU32,
    pub bids: [AtomicU32; 2],
    pub wake: AtomicU32,
    pub flags: AtomicU32,
    pub overflow_contacts: AtomicU32,
    split_body: AtomicU32,
    pub carried: AtomicU32,
}

impl SharedMarks {
    pub fn of(marks: &mut [Marks]) -> &[Self] {
        const { assert!(size_of::<Self>() == size_of::<Marks>() && align_of::<Self>() <= align_of::<Marks>()) };
        // SAFETY: both are nothing but words, and the borrow rules out any use that is not atomic.
        unsafe { std::slice::from_raw_parts(marks.as_mut_ptr().cast(), marks.len()) }
    }
}

/// Records that are nothing but words, for threads to add to and raise at once.
pub fn atomic_words<T: bytemuck::Pod>(records: &mut [T]) -> &[AtomicU32] {
    let words: &mut [u32] = bytemuck::cast_slice_mut(records);
    // SAFETY: an `AtomicU32` is laid out as a `u32` is, and the borrow rules out any use that is not atomic.
    unsafe { std::slice::from_raw_parts(words.as_mut_ptr().cast(), words.len()) }
}

/// A slice that several threads write at once, each to its own elements.
pub struct Disjoint<'a, T> {
    first: *mut T,
    length: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: elements are reached only through the unsafe methods, whose callers rule out races.
unsafe impl<T: Send + Sync> Sync for Disjoint<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Send + Sync> Send for Disjoint<'_, T> {}

impl<'a, T> Disjoint<'a, T> {
    pub fn new(slice: &'a mut [T]) -> Self {
        Self { first: slice.as_mut_ptr(), length: slice.len(), borrow: PhantomData }
    }

    /// Of an element, which need not exist.
    #[inline(always)]
    pub fn address(&self, index: usize) -> *const T {
        self.first.wrapping_add(index)
    }

    /// # Safety
    /// Nothing may write this element while the reference is in use.
    #[inline(always)]
    pub unsafe fn get(&self, index: usize) -> &'a T {
        assert!(index < self.length);
        // SAFETY: the index is in bounds, and the caller rules out writes.
        unsafe { &*self.first.add(index) }
    }

    /// # Safety
    /// Nothing else may read or write this element while the reference is in use.
    #[inline(always)]
    pub unsafe fn get_mut(&self, index: usize) -> &'a mut T {
        assert!(index < self.length);
        // SAFETY: the index is in bounds, and the caller rules out other uses.
        unsafe { &mut *self.first.add(index) }
    }
}
