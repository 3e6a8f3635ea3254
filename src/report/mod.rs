//! Checks and times a GPU, for `rockfall report` and for the page.

mod checks;
mod findings;
mod markdown;
mod scenes;
pub mod steps;
mod timing;

use std::time::Duration;

pub use findings::Findings;
use web_time::Instant;

use crate::{Gpu, Result};

/// About how many seconds a whole report takes.
pub const SECONDS: f64 = 270.0;

/// Takes about `seconds` at most, of which `opening` the device has had its share. `note` is told what comes next.
/// What was found before an error is kept, with the error.
pub async fn take(gpu: &Gpu, opening: Duration, seconds: f64, note: &dyn Fn(String)) -> Findings {
    let (start, mut findings) = (Instant::now(), Findings::new(gpu, opening));
    let deadline = start + Duration::from_secs_f64(seconds).saturating_sub(opening);
    let measured: Result<()> = async {
        for (name, scene) in scenes::to_check()? {
            note(format!("checking {name} on {}", gpu.name()));
            findings.checks.push(checks::check(name, &scene, gpu, checks::steps_within(seconds)).await?);
        }
        timing::time_all(gpu, deadline, note, &mut findings.timings).await
    }
    .await;
    findings.error = measured.err().map(|error| error.to_string());
    findings.seconds = (opening + start.elapsed()).as_secs_f64();
    findings
}
