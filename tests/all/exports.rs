//! What becomes of the files that `run` writes, however it ends. `tests/readers` checks what is in them.

use std::{collections::BTreeMap, fs, path::Path};

use crate::cli::{Lab, assert_fails};

const RUN: &str = "run drop.toml --backend cpu --out a.csv --out a.npz --out a.usda --out a.pvd --events a.jsonl";

/// Every file under a folder, hidden ones too.
fn files(folder: impl AsRef<Path>) -> BTreeMap<String, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            found.extend(files(entry.path()).into_iter().map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)));
        }
        found.insert(name, fs::read(entry.path()).unwrap_or_default());
    }
    found
}

#[test]
fn a_run_replaces_the_frames_of_a_longer_one_and_nothing_else() {
    let (lab, fresh) = (Lab::new(), Lab::new());
    lab.must(&format!("{RUN} --steps 9"));
    lab.write("a_frames/notes.txt", "mine");
    lab.must(&format!("{RUN} --steps 2 --seed 2"));
    fresh.must(&format!("{RUN} --steps 2 --seed 2"));
    fresh.write("a_frames/notes.txt", "mine");
    assert!(files(&lab.0) == files(&fresh.0));
    let frames: Vec<_> = files(lab.0.path().join("a_frames")).into_keys().collect();
    assert_eq!(frames, ["frame_000000.vtp", "frame_000001.vtp", "frame_000002.vtp", "notes.txt"]);
}

#[test]
fn a_file_where_the_frames_would_go_is_refused() {
    let lab = Lab::new();
    lab.write("a_frames", "mine");
    let before = files(&lab.0);
    assert_fails(lab.command(RUN).output(), 2, "a_frames");
    assert!(files(&lab.0) == before);
}

#[cfg(target_os = "linux")]
mod endings {
    use std::{
        io::{BufRead, BufReader},
        process::{Child, ChildStdout, Command, Stdio},
    };

    use serde_json::Value;

    use super::*;

    /// `rockfall`, started by a shell that first does `setup`.
    fn after(setup: &str, lab: &Lab, line: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{setup}; exec \"$0\" {line}"), env!("CARGO_BIN_EXE_rockfall")]).current_dir(&lab.0);
        shell
    }

    /// Starts a run that would not end, which also writes frames to its stdout.
    fn endless(setup: &str, lab: &Lab) -> (Child, BufReader<ChildStdout>) {
        let mut run = after(setup, lab, &format!("{RUN} --out live.csv --steps 1000000000 --every 3 --json"));
        let mut child = run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut frames = BufReader::new(child.stdout.take().unwrap());
        assert!(frames.read_line(&mut String::new()).unwrap() > 0);
        (child, frames)
    }

    fn lab_with_earlier_outputs() -> Lab {
        let lab = Lab::new();
        lab.must(&format!("{RUN} --steps 2"));
        lab
    }

    fn link_stdout(lab: &Lab) {
        std::os::unix::fs::symlink("/dev/stdout", lab.0.path().join("live.csv")).unwrap();
    }

    fn unlink_stdout(lab: &Lab) {
        fs::remove_file(lab.0.path().join("live.csv")).unwrap();
    }

    fn signal(child: &Child, name: &str) {
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
    }

    #[test]
    fn an_interrupted_run_leaves_the_files_of_a_run_of_that_length() {
        for name in ["INT", "TERM"] {
            let (lab, planned) = (Lab::new(), Lab::new());
            link_stdout(&lab);
            let (child, output) = endless(":", &lab);
            signal(&child, name);
            let summary: Value = serde_json::from_str(&output.lines().last().unwrap().unwrap()).unwrap();
            assert_fails(child.wait_with_output(), 1, "interrupted");
            unlink_stdout(&lab);
            planned.must(&format!("{RUN} --steps {} --every 3", summary["steps"]));
            assert!(files(&lab.0) == files(&planned.0));
        }
    }

    #[test]
    fn a_run_outlives_a_hang_up_under_nohup_and_leaves_no_trace_when_killed() {
        let lab = lab_with_earlier_outputs();
        let before = files(&lab.0);
        link_stdout(&lab);
        let (mut child, output) = endless("trap '' HUP", &lab);
        signal(&child, "HUP");
        // Far more lines than the pipe and the writer hold.
        let mut lines = output.lines();
        assert!(lines.nth(4000).is_some());
        child.kill().unwrap();
        child.wait().unwrap();
        unlink_stdout(&lab);
        assert!(files(&lab.0) == before);
    }

    #[test]
    fn a_refused_write_is_one_clear_error_and_replaces_nothing() {
        let lab = lab_with_earlier_outputs();
        let before = files(&lab.0);
        // With 4 KiB a file, the first two fail as they are finished, and the rest on the way.
        let runs = [("npz", 40), ("usda", 40), ("csv", 2000), ("npz", 2000), ("usda", 2000), ("pvd", 2000)];
        for (format, steps) in runs {
            let line = format!("run drop.toml --backend cpu --events a.jsonl --out a.{format} --steps {steps}");
            let output = after("trap '' XFSZ; ulimit -f 8", &lab, &line).output().unwrap();
            assert_eq!(output.stderr.lines().count(), 2, "{output:?}");
            assert_fails(Ok(output), 1, &format!("cannot write a.{format}: File too large"));
        }
        assert_fails(lab.command(&format!("{RUN} --steps 60").replace("a.jsonl", "/dev/full")).output(), 1, "No space");
        assert!(files(&lab.0) == before);
    }
}

#[test]
fn usd_can_show_a_model_in_place_of_its_hull() {
    let lab = Lab::new();
    // A tetrahedron, and a triangle inside it that reaches x = 0.1875.
    lab.write(
        "rock.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 0.1875 0.25 0.25\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 5\n",
    );
    lab.write("rock.toml", "[[body]]\nshape = { type = 'hull', file = 'rock.obj' }");
    let has_dent = |flag: &str| {
        lab.must(&format!("run rock.toml --backend cpu --steps 1 --out rock.usda{flag}"));
        String::from_utf8_lossy(&files(&lab.0)["rock.usda"]).contains("(-0.0625,")
    };
    assert_eq!([has_dent(""), has_dent(" --usd-models")], [false, true]);
}
