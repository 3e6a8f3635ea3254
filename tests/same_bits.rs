//! Whole runs on the CPU backend end in the same state on every machine and any number of threads.
//!
//! It is a binary of its own so that `scripts/same-bits` can build it quickly for Arm. A change to the physics changes
//! these hashes: put the new ones here, and run that script.

use rockfall::{Backend, SceneFile, World};

/// A built-in scene, how many steps it takes, and its hash after them.
const RUNS: [(&str, u32, u64); 9] = [
    ("quarry", 60, 0),
    ("harbour", 90, 0),
    ("wind-tunnel", 20, 0),
    ("demolition", 120, 0),
    ("ragdolls", 90, 0),
    ("machines", 90, 0),
    ("hourglass", 40, 0),
    ("office", 400, 0),
    ("mountainside", 240, 0),
];

/// Changes that make a scene small.
const CHANGES: [(&str, &str, &str); 7] = [
    ("mountainside", "body.rock.release.count", "40"),
    ("quarry", "body.rock.grid.count", "[4, 2, 4]"),
    ("demolition", "body.wall.fracture.pieces", "60"),
    ("ragdolls", "assembly.ragdoll.grid.count", "[2, 2, 2]"),
    ("hourglass", "particles.gold.grid.count", "[8, 6, 8]"),
    ("hourglass", "particles.rust.grid.count", "[8, 3, 8]"),
    ("hourglass", "particles.cream.grid.count", "[8, 3, 8]"),
];

fn hash(name: &str, steps: u32, threads: usize) -> rockfall::Result<u64> {
    let changes = CHANGES.iter().filter(|change| change.0 == name);
    let file = changes.fold(SceneFile::built_in(name)?, |file, (_, path, value)| file.set(path, value));
    let mut world = World::new(&file.read()?, Backend::Cpu)?;
    world.set_thread_count(threads)?;
    (0..steps).try_for_each(|_| world.step())?;
    world.state_hash()
}

#[test]
fn runs_end_in_their_pinned_hashes() {
    for threads in [1, 3] {
        let got = RUNS.map(|(name, steps, _)| (name, hash(name, steps, threads).unwrap()));
        assert_eq!(got, RUNS.map(|(name, .., hash)| (name, hash)), "on {threads} threads");
    }
}
