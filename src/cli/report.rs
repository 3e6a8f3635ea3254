//! `rockfall report`: checks and times this machine's GPU.

use std::time::Instant;

use clap::Args;
use serde_json::json;

use super::{
    console,
    failure::{Failure, Result},
    options::AdapterOption,
};
use crate::{report, scene::check::Check};

#[derive(Args)]
pub struct Report {
    #[command(flatten)]
    adapter: AdapterOption,
    /// About how long it may take; with less, it takes fewer steps and smaller sizes
    #[arg(long, value_name = "S", default_value_t = report::SECONDS, allow_negative_numbers = true)]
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
        let findings = pollster::block_on(report::take(&gpu, start.elapsed(), self.seconds, &console::note));
        console::say(if self.json { json!(findings).to_string() } else { findings.markdown() })?;
        findings.failure().map_or(Ok(()), |why| Err(Failure::Other(why)))
    }
}
