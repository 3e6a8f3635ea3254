//! Whole runs on the CPU backend end in the same state on every machine and any number of threads.
//!
//! It is a binary of its own so that `scripts/same-bits` can build it quickly for Arm. A change to the physics changes
//! these hashes: put the new ones here, and run that script.

use rockfall::{Backend, SceneFile, World};

/// A built-in scene, how many steps it takes, and its hash after them.
const RUNS: [(&str, u32, u64); 9] = [
    ("quarry", 60, 0xf7cb_f8b1_a31c_fb24),
    ("harbour", 90, 0xa3fd_e7a6_1efc_26ed),
    ("wind-tunnel", 20, 0x12f9_a8d0_49e2_5a96),
    ("demolition", 120, 0x8706_b648_a6d7_955a),
    ("ragdolls", 90, 0x5141_bb93_b010_0b17),
    ("machines", 90, 0x47ff_562d_c542_8f9e),
    ("hourglass", 40, 0xe9a6_d75b_41d9_f2ef),
    ("office", 400, 0x572e_6b51_d1a8_11e8),
    ("mountainside", 240, 0x57bf_c379_8062_42ed),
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
        assert!(got == RUNS.map(|(name, .., hash)| (name, hash)), "on {threads} threads: {got:#x?}");
    }
}
