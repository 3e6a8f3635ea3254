//! `rockfall report`: checks and times this machine's GPU.

mod checks;
mod findings;
mod markdown;
mod scenes;
mod timing;

use std::time::{Duration, Instant};

use clap::Args;
use findings::{Adapter, Findings};
use serde_json::json;

use super::{
    console,
    failure::{Failure, Result},
    options::AdapterOption,
};
use crate::{Gpu, scene::check::Check};

#[derive(Args)]
pub struct Report {
    #[command(flatten)]
    adapter: AdapterOption,
    /// About how long it may take; with less, it takes fewer steps and smaller sizes
    #[arg(long, value_name = "S", default_value = "270", allow_negative_numbers = true)]
    seconds: f64,
    /// Print the report as one JSON object, in place of Markdown
    #[arg(long)]
    json: bool,
}

impl Report {
    pub fn execute(&self) -> Result<()> {
        Check::new("option", "").within("--seconds", self.seconds, 0.0..=86_400.0)?;
        let start = Instant::now();
        let gpu = self.adapter.open()?;
        let mut findings = Findings::new(Adapter::of(&gpu), start.elapsed());
        // What was found before an error is printed all the same.
        let outcome = self.measure(&gpu, start + Duration::from_secs_f64(self.seconds), &mut findings);
        findings.error = outcome.err().map(Failure::message);
        findings.seconds = start.elapsed().as_secs_f64();
        console::say(if self.json { json!(findings).to_string() } else { markdown::page(&findings) })?;
        findings.failure().map_or(Ok(()), |why| Err(Failure::Other(why)))
    }

    fn measure(&self, gpu: &Gpu, deadline: Instant, findings: &mut Findings) -> Result<()> {
        for (name, scene) in scenes::to_check()? {
            console::note(format_args!("checking {name} on {}", gpu.name()));
            findings.checks.push(checks::check(name, &scene, gpu, checks::steps_within(self.seconds))?);
        }
        Ok(timing::time_all(gpu, deadline, &mut findings.timings)?)
    }
}
