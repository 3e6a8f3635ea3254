//! `rockfall verify`.

use clap::Args;
use serde_json::{Value, json};

use super::{
    console,
    failure::{Failure, Result},
    options::{AdapterOption, SceneOptions},
};
use crate::{Report, StageReport};

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    adapter: AdapterOption,
    /// Steps to compare
    #[arg(long, value_name = "N", default_value_t = 120, value_parser = clap::value_parser!(u64).range(1..))]
    steps: u64,
    /// Print the comparison as one JSON object
    #[arg(long)]
    json: bool,
}

impl Verify {
    pub fn execute(&self) -> Result<()> {
        let scene = self.scene.load()?;
        let gpu = self.adapter.open()?;
        console::note(format_args!("comparing {} steps of the cpu backend with {}", self.steps, gpu.name()));
        let report = crate::verify(&scene, &gpu, self.steps)?;
        if self.json {
            console::say(json!({
                "adapter": gpu.name(),
                "steps": self.steps,
                "stages": report.stages.iter().map(stage_object).collect::<Vec<_>>(),
                "first_difference": report.first_difference.as_ref().map(ToString::to_string),
                "doubt": report.doubt(),
            }))?;
        } else {
            print_table(&report)?;
        }
        let differs = report.first_difference.as_ref().map(|first| format!("the backends differ: {first}"));
        let unsure = || report.doubt().map(|doubt| format!("the backends cannot be said to agree: {doubt}"));
        differs.or_else(unsure).map_or(Ok(()), |problem| Err(Failure::Other(problem)))
    }
}

fn stage_object(stage: &StageReport) -> Value {
    json!({
        "name": stage.name,
        "compared": stage.compared,
        "borderline": stage.borderline,
        "max_error": stage.max_error,
        "tolerance": stage.tolerance,
    })
}

fn print_table(report: &Report) -> Result<()> {
    console::say("stage               compared  borderline   max error   tolerance")?;
    for StageReport { name, compared, borderline, max_error, tolerance, .. } in &report.stages {
        console::say(format_args!("{name:<16}{compared:>12}{borderline:>12}{max_error:>12.2e}{tolerance:>12.2e}"))?;
    }
    if report.first_difference.is_none() && report.doubt().is_none() {
        console::say("the backends agree")
    } else {
        Ok(())
    }
}
