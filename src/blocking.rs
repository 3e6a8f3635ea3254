//! Calls that wait for the GPU are written once, as `async` functions. A blocking call runs its twin through `block_on`.

use std::{
    pin::pin,
    task::{Context, Poll, Waker},
};

use crate::{Error, Result};

/// A browser gives the GPU's answers only between a page's tasks, so a thread that blocked would never get them.
pub const CAN_BLOCK: bool = !cfg!(target_family = "wasm");

/// Runs a future to its end. In a browser, one that has to wait is dropped, and the result is [`Error::WouldBlock`].
pub fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    let mut future = pin!(future);
    // Most are done at once, and `pollster` would allocate for them.
    match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome,
        Poll::Pending if CAN_BLOCK => pollster::block_on(future),
        Poll::Pending => Err(Error::WouldBlock),
    }
}
