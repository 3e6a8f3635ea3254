//! Runs a trial on Rapier and on Box3D. Its argument is `pile` or `slope`. It reads that as JSON, and prints the outcomes.

mod box3d;
mod rapier;
#[path = "../../rocks/slope.rs"]
mod slope;
#[path = "../../pile/trial.rs"]
mod trial;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (input, output) = (std::io::stdin().lock(), std::io::stdout().lock());
    if std::env::args().any(|word| word == "slope") {
        return Ok(serde_json::to_writer(output, &[rapier::descend(&serde_json::from_reader(input)?)])?);
    }
    let pile: trial::Pile = serde_json::from_reader(input)?;
    serde_json::to_writer(output, &[rapier::run(&pile), box3d::run(&pile)?])?;
    Ok(())
}

/// The 99th percentile.
fn usual_worst(mut depths: Vec<f32>) -> f32 {
    depths.sort_unstable_by(f32::total_cmp);
    depths.get(depths.len() * 99 / 100).copied().unwrap_or(0.0)
}
