//! Runs a trial on other engines.

use std::{
    error::Error,
    process::{Command, Stdio},
};

use serde::{Serialize, de::DeserializeOwned};

/// Builds the crate in `benches/peers` for every instruction that this machine has, and runs it. Without the
/// `bench-rapier` feature there are no outcomes.
pub fn run<T: DeserializeOwned>(kind: &str, trial: &impl Serialize) -> Result<Vec<T>, Box<dyn Error>> {
    if !cfg!(feature = "bench-rapier") {
        return Ok(Vec::new());
    }
    let mut peers = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--release", "--target-dir", concat!(env!("CARGO_TARGET_TMPDIR"), "/peers"), kind])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers"))
        .envs([("RUSTFLAGS", "-Ctarget-cpu=native"), ("CFLAGS", "-march=native -O3")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    serde_json::to_writer(std::io::BufWriter::new(peers.stdin.take().ok_or("the peers take no input")?), trial)?;
    Ok(serde_json::from_slice(&peers.wait_with_output()?.stdout)?)
}
