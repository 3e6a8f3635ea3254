//! Waiting for the device: on native by polling it, and in a browser by yielding to the page.

use std::sync::atomic::Ordering;

use super::Gpu;
use crate::{Error, Result, blocking::CAN_BLOCK};

impl Gpu {
    /// Waits for a submission, or for all of them. A browser always waits for all.
    pub(crate) async fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.count_wait();
        if CAN_BLOCK {
            return self.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        }
        self.work_done().await;
        self.health()
    }

    /// In a browser, it is ready once all that has been submitted by now is done.
    pub(crate) fn work_done(&self) -> impl Future<Output = ()> + use<> {
        let (sender, done) = async_channel::bounded::<()>(1);
        self.queue().on_submitted_work_done(move || drop(sender));
        async move { done.recv().await.unwrap_or_default() }
    }

    pub(super) fn count_wait(&self) {
        self.0.waits.fetch_add(1, Ordering::Relaxed);
    }

    /// Runs the callbacks of the work that is done.
    pub(crate) fn poll(&self, how: wgpu::PollType) -> Result<()> {
        self.catching(|| self.device().poll(how))?.map(drop).map_err(|error| Error::Gpu(error.to_string()))
    }
}
