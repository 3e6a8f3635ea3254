//! A copy of one of a backend's lists, which may still be on its way.

#![cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only exports use all of it"))]

use std::{
    marker::PhantomData,
    ops::{Deref, Range},
    sync::{Arc, OnceLock},
};

use bytemuck::Pod;

/// Bytes that any thread may read, such as a mapped buffer's, and where among them the records lie.
pub type Delivery = Arc<OnceLock<(Box<dyn Deref<Target = [u8]> + Send + Sync>, Range<usize>)>>;

#[derive(Default)]
pub struct Fetched<T> {
    pub delivery: Delivery,
    record: PhantomData<T>,
}

impl<T: Pod + Default> Fetched<T> {
    pub fn copy_of(records: &[T]) -> Self {
        let (fetched, bytes) = (Self::default(), bytemuck::cast_slice::<T, u8>(records));
        fetched.delivery.get_or_init(|| (Box::new(bytes.to_vec()), 0..bytes.len()));
        fetched
    }

    pub fn has_arrived(&self) -> bool {
        self.delivery.get().is_some()
    }

    /// None until it has arrived.
    pub fn records(&self) -> impl Iterator<Item = T> {
        let bytes = self.delivery.get().map_or(&[][..], |(bytes, range)| &bytes[range.clone()]);
        bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }
}
