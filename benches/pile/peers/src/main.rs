//! Steps a pile on Rapier and on Box3D. It reads a `Pile` as JSON, and prints an `Outcome` for each.

mod box3d;
mod rapier;
#[path = "../../trial.rs"]
mod trial;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pile: trial::Pile = serde_json::from_reader(std::io::stdin().lock())?;
    println!("{}", serde_json::to_string(&[rapier::run(&pile), box3d::run(&pile)?])?);
    Ok(())
}

/// The 99th percentile.
fn usual_worst(mut depths: Vec<f32>) -> f32 {
    depths.sort_unstable_by(f32::total_cmp);
    depths.get(depths.len() * 99 / 100).copied().unwrap_or(0.0)
}
