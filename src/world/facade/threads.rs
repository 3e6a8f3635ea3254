//! The threads that a world works on.

use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{
    Result, World,
    scene::{check::Check, limits},
};

impl World {
    /// Steps and queries on this many threads of its own, in place of rayon's global pool. No result depends on it.
    pub fn set_thread_count(&mut self, count: usize) -> Result<()> {
        let check = Check::new("world", "");
        check.that(
            (1..=limits::THREADS).contains(&count),
            "threads",
            &format!("must be from 1 to {}", limits::THREADS),
        )?;
        let pool = ThreadPoolBuilder::new().num_threads(count).thread_name(|index| format!("rockfall {index}")).build();
        match pool {
            Ok(pool) => self.set_thread_pool(Arc::new(pool)),
            Err(error) => check.that(false, "threads", &format!("cannot be started: {error}"))?,
        }
        Ok(())
    }

    /// Steps and queries on a pool of the caller's. To build a world there too, do so within the pool's `install`.
    pub fn set_thread_pool(&mut self, pool: Arc<ThreadPool>) {
        self.pool = Some(pool);
    }

    /// How many threads it works on.
    pub fn thread_count(&self) -> usize {
        self.pool.as_ref().map_or_else(rayon::current_num_threads, |pool| pool.current_num_threads())
    }

    /// Does work on the world's pool, if it has one.
    pub(super) fn pooled<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        match self.pool.clone() {
            Some(pool) => pool.install(|| work(self)),
            None => work(self),
        }
    }
}
