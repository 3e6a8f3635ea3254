//! Ctrl-C, and the signal with which a job scheduler asks a process to end.

#![cfg_attr(target_family = "wasm", allow(unused, reason = "a browser has no signals"))]

use std::{
    sync::OnceLock,
    time::{Duration, Instant},
};

use super::console;

/// Signals this close together are one request: `timeout`, for one, sends two.
const ONE_REQUEST: Duration = Duration::from_secs(1);

static FIRST: OnceLock<Instant> = OnceLock::new();

/// From now on a first request is only noted, and a second ends the process at once.
pub fn listen() {
    #[cfg(not(target_family = "wasm"))]
    keeping_nohup(|| {
        // If it cannot be set, a signal ends the process as it otherwise would.
        let _ = ctrlc::set_handler(|| {
            if FIRST.get_or_init(Instant::now).elapsed() > ONE_REQUEST {
                console::note("error: interrupted again, so the outputs are not finished");
                std::process::exit(1);
            }
        });
    });
}

pub fn requested() -> bool {
    FIRST.get().is_some()
}

/// `ctrlc` takes over the hang-up signal even where `nohup` has it ignored.
#[cfg(unix)]
fn keeping_nohup(set_handler: impl FnOnce()) {
    // SAFETY: ignoring a signal installs no code.
    let ignore = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    let was_ignored = ignore() == libc::SIG_IGN;
    set_handler();
    if was_ignored {
        ignore();
    }
}

#[cfg(not(unix))]
fn keeping_nohup(set_handler: impl FnOnce()) {
    set_handler();
}
