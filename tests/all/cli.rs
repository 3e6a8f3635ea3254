//! The `rockfall` command, driven as a user would drive it.

use std::{
    fs,
    io::BufRead,
    process::{Command, Output, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

const DROP: &str = r#"
[[static]]
shape = { type = "plane" }

[[body]]
name = "=ball, \"red\""
shape = { type = "sphere", radius = 0.25 }
position = [0, 1, 0]
velocity_jitter = 0.01

[[zone]]
name = "gate"
shape = { type = "box", size = [2, 0.01, 2] }
position = [0, 0.65, 0]
"#;

/// A folder that holds `drop.toml`, in which commands run.
pub struct Lab(pub TempDir);

impl Lab {
    pub fn new() -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        lab.write("drop.toml", DROP);
        lab
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rockfall"));
        command.args(line.split(' ')).current_dir(&self.0);
        command
    }

    #[track_caller]
    pub fn must(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.must(&format!("{line} --json"))).unwrap()
    }

    pub fn rows(&self, name: &str) -> Vec<csv::StringRecord> {
        csv::Reader::from_reader(self.read(name).as_bytes()).records().map(Result::unwrap).collect()
    }
}

#[track_caller]
pub fn assert_fails(output: std::io::Result<Output>, code: i32, word: &str) {
    let output = output.unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(code) && message.contains(word), "{}, for {word:?}: {message}", output.status);
}

#[test]
fn run_writes_the_first_frame_the_last_and_those_between() {
    let lab = Lab::new();
    for backend in ["cpu", "gpu"] {
        let summary = lab.json(&format!("run drop.toml --backend {backend} --seconds 1 --every 25 --out out.CSV"));
        assert_eq!(
            (&summary["backend"], &summary["steps"], &summary["bodies"]),
            (&backend.into(), &60.into(), &1.into())
        );
        assert!(lab.read("out.CSV").starts_with("step,time,id,name,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz,mass\n"));
        let rows = lab.rows("out.CSV");
        assert_eq!(rows.iter().map(|row| &row[0]).collect::<Vec<_>>(), ["0", "25", "50", "60"]);
        assert_eq!(&rows[0][3], "'=ball, \"red\"");
        assert!((rows[3][5].parse::<f64>().unwrap() - 0.25).abs() < 0.003);
    }
}

#[test]
fn positions_keep_their_digits_far_from_the_origin() {
    let lab = Lab::new();
    lab.write("far.toml", "[[body]]\nshape = { type = \"sphere\", radius = 1 }\nposition = [10000000.001, 0, 0]");
    lab.must("run far.toml --backend cpu --steps 0 --out out.csv");
    assert!((lab.rows("out.csv")[0][4].parse::<f64>().unwrap() - 10_000_000.001).abs() < 1e-5);
}

#[test]
fn events_are_written_and_filtered() {
    let lab = Lab::new();
    let events = |flags: &str| -> Vec<Value> {
        lab.must(&format!("run drop.toml --backend cpu --seconds 1 --events events.jsonl{flags}"));
        lab.read("events.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let types = |events: &[Value]| events.iter().map(|event| event["type"].clone()).collect::<Vec<_>>();
    let all = events("");
    assert_eq!(types(&all), ["zone_enter", "zone_exit", "contact_begin", "impact"]);
    assert_eq!(all[0]["zone"], "gate");
    assert!(all[2]["impulse"].as_f64().unwrap() > 100.0);
    assert_eq!(types(&events(" --set events.zones=false --set events.impacts=false")), ["contact_begin"]);
}

#[test]
fn the_hash_follows_the_seed() {
    let lab = Lab::new();
    let hash = |flags| lab.json(&format!("run drop.toml --backend cpu --steps 5 {flags}"))["state_hash"].clone();
    assert_eq!(hash("--seed 2"), hash("--set world.seed=2"));
    assert_ne!(hash("--seed 2"), hash("--seed 3"));
}

#[test]
fn bad_input_exits_with_2_and_leaves_earlier_output_alone() {
    let lab = Lab::new();
    lab.write("out.csv", "earlier");
    let cases = [
        ("absent.toml", "absent.toml"),
        ("quary", "\"quarry\""),
        ("drop.toml --set world.rate=0", "`rate`"),
        ("drop.toml --set world.rate", "`=`"),
        ("drop.toml --seconds -1", "--seconds"),
        ("drop.toml --seconds 1 --steps 1", "--steps"),
        ("drop.toml --every 0", "--every"),
        ("drop.toml --out out.xls", "unknown format"),
        ("drop.toml --events nowhere/events.jsonl", "nowhere"),
        ("drop.toml --events out.csv", "both"),
        ("drop.toml --out ./out.csv", "both"),
    ];
    for (words, cause) in cases {
        assert_fails(lab.command(&format!("run --out out.csv {words}")).output(), 2, cause);
    }
    assert_fails(lab.command("render drop.toml --out out.csv").output(), 2, ".png");
    assert_fails(lab.command("render drop.toml --out out.png --size 0x9").output(), 2, "size");
    assert_eq!(lab.read("out.csv"), "earlier");
    assert_eq!(fs::read_dir(&lab.0).unwrap().count(), 2, "a temporary file was left");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let lab = Lab::new();
    let mut run = lab.command("run drop.toml --backend cpu --steps 1");
    let closed = || Stdio::from(writer.try_clone().unwrap());
    assert!(run.stdout(closed()).stderr(closed()).status().unwrap().success());
}

#[test]
fn verify_and_bench_report_each_stage() {
    let lab = Lab::new();
    let verified = lab.json("verify drop.toml --steps 30");
    assert!(verified["first_difference"].is_null());
    assert!(verified["stages"].as_array().unwrap().iter().any(|stage| stage["compared"].as_u64() > Some(0)));

    let timed = lab.json("bench drop.toml --backend gpu --warmup 30 --steps 3");
    assert!(timed["dispatches_per_step"].as_u64() > Some(0) && timed["gpu_bytes"].as_u64() > Some(0));
    assert!(timed["stages"][0]["ms"].is_number() && timed["overlap"]["p99"].is_number());
}

#[test]
fn check_list_and_info_describe_what_there_is() {
    let lab = Lab::new();
    assert!(lab.must("check drop.toml").contains("1 bodies, 1 statics, 1 zones"));
    assert!(lab.must("list").starts_with("quarry "));
    assert!(lab.must("info").contains("adapter 0: "));
}

#[test]
fn render_writes_a_png_of_the_size_asked_for() {
    let lab = Lab::new();
    lab.must("render drop.toml --backend cpu --steps 2 --size 90x50 --out drop.png");
    let file = std::io::BufReader::new(fs::File::open(lab.0.path().join("drop.png")).unwrap());
    assert_eq!(png::Decoder::new(file).read_info().unwrap().info().size(), (90, 50));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_exits_with_1() {
    let lab = Lab::new();
    assert_fails(lab.command("run drop.toml --backend cpu --seconds 1 --events /dev/full").output(), 1, "cannot write");
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_adapter_auto_takes_the_cpu_and_gpu_fails() {
    let lab = Lab::new();
    let run = |line| {
        let no_drivers = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|variable| (variable, "absent.json"));
        lab.command(line).envs(no_drivers).output()
    };
    assert_fails(run("run drop.toml --steps 1"), 0, "cpu backend");
    assert_fails(run("run drop.toml --steps 1 --backend gpu"), 1, "adapter");
    assert_fails(run("render drop.toml --out drop.png"), 1, "adapter");
}

#[test]
fn an_adapter_is_chosen_by_number_or_name() {
    let (lab, name) = (Lab::new(), crate::support::gpu().name());
    assert!(lab.must("info").contains(&format!("adapter 0: {name}")));
    assert_eq!(lab.json("run drop.toml --steps 0 --adapter 0")["adapter"], name);
    let unknown = lab.command("run drop.toml --adapter abacus").output();
    assert_fails(unknown, 2, &format!("0: {name}"));
    assert_fails(lab.command("verify drop.toml --adapter 99").output(), 2, "matches no adapter");
    assert_fails(lab.command("bench drop.toml --adapter 0 --backend cpu").output(), 2, "uses none");
}

#[test]
fn bench_gives_each_stage_its_share_of_the_dispatches() {
    let figures = Lab::new().json("bench drop.toml --backend gpu --warmup 40 --steps 1");
    let stages = figures["stages"].as_array().unwrap();
    let sum = |key: &str| stages.iter().map(|stage| stage[key].as_f64().unwrap()).sum::<f64>();
    // One more closes the step.
    assert_eq!(sum("dispatches") + 1.0, figures["dispatches_per_step"].as_f64().unwrap());
    assert!(sum("bytes") > 0.0 && sum("ms") > 0.0, "{figures}");
}

#[test]
fn a_body_that_overflows_is_named_however_short_the_run() {
    let lab = Lab::new();
    for steps in [1, 30] {
        let line = format!("run drop.toml --steps {steps} --set body.0.mass=1e-12 --set body.0.force=[1e15,0,0]");
        assert_fails(lab.command(&line).output(), 0, "body 0 is no longer finite");
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Lab::new().must(&format!("completions {shell}")).contains("warmup"), "{shell}");
    }
}

#[cfg(unix)]
#[test]
fn the_sweep_example_gives_a_line_for_each_run() {
    let (lab, folder) = (Lab::new(), std::path::Path::new(env!("CARGO_BIN_EXE_rockfall")).parent().unwrap());
    let output = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/sweep.sh"))
        .args(["drop.toml", "body.0.velocity", "[0,0,0] [1,0,0]", "7 8", "--steps", "2"])
        .env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()))
        .env("ADAPTERS", "0 0")
        .current_dir(&lab.0)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let runs: Vec<Value> = output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
    let what = |run: &Value| format!("{} {} {}", run["backend"], run["set"]["body.0.velocity"], run["seed"]);
    let expected = ["\"[0,0,0]\" 7", "\"[0,0,0]\" 8", "\"[1,0,0]\" 7", "\"[1,0,0]\" 8"];
    assert_eq!(runs.iter().map(what).collect::<Vec<_>>(), expected.map(|run| format!("\"gpu\" {run}")));
    assert_ne!(runs[0]["state_hash"], runs[1]["state_hash"]);
}

/// 4 m of grains between two pairs of smooth walls, solved in two substeps.
const TOWER: &str = r#"
static = [
    { shape = { type = "plane" } },
    { shape = { type = "plane" }, position = [0.2, 0, 0], rotation = [0, 0, 90] },
    { shape = { type = "plane" }, position = [-0.2, 0, 0], rotation = [0, 0, -90] },
    { shape = { type = "plane" }, position = [0, 0, 0.2], rotation = [-90, 0, 0] },
    { shape = { type = "plane" }, position = [0, 0, -0.2], rotation = [90, 0, 0] },
]

[world]
substeps = 2

[[particles]]
radius = 0.05
material = { friction = 0 }
position = [0, 2, 0]
fill = { type = "box", size = [0.4, 4, 0.4] }
"#;

#[test]
fn run_writes_gauges_as_a_table_and_as_events() {
    let lab = Lab::new();
    lab.write(
        "scales.toml",
        "[[static]]\nname = 'floor'\nshape = { type = 'plane' }\n[[gauge]]\nname = '=scales'\ntarget = 'floor'\n\
        [[body]]\nshape = { type = 'box', size = [1, 1, 1] }\nposition = [2, 0.5, 0]\nmass = 10",
    );
    for backend in ["cpu", "gpu"] {
        lab.must(&format!("run scales.toml --backend {backend} --steps 60 --gauges loads.csv --events events.jsonl"));
        assert!(lab.read("loads.csv").starts_with("step,time,gauge,fx,fy,fz,tx,ty,tz\n"));
        let row = lab.rows("loads.csv").pop().unwrap();
        assert_eq!((&row[0], &row[2]), ("60", "'=scales"));
        let [force, torque] = [4, 8].map(|column| row[column].parse::<f64>().unwrap());
        assert!((force + 98.1).abs() < 0.5 && (torque + 196.2).abs() < 1.0, "{row:?}");

        let event: Value = serde_json::from_str(lab.read("events.jsonl").lines().last().unwrap()).unwrap();
        assert_eq!((&event["type"], &event["gauge"]), (&"gauge".into(), &"=scales".into()));
        assert!((event["force"][1].as_f64().unwrap() - force).abs() < 1e-3, "{event}");
    }
}

#[test]
fn run_warns_of_too_few_substeps_and_keeps_them() {
    let lab = Lab::new();
    let notes = |scene: &str| {
        lab.write("tower.toml", scene);
        let output = lab.command("run tower.toml --backend cpu --steps 180 --json").output().unwrap();
        let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
        (summary["substeps"].as_u64().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    let (substeps, said) = notes(TOWER);
    assert!(substeps == 2 && said.matches("2 substeps are too few").count() == 1, "{substeps}: {said}");
    let (substeps, said) = notes(&TOWER.replace("substeps = 2", ""));
    assert!(substeps > 4 && !said.contains("warning"), "{substeps}: {said}");
}

#[test]
fn render_draws_only_what_is_in_view_and_less_of_what_is_far() {
    let lab = Lab::new();
    let grid = "grid = { count = [100, 1, 1], spacing = 2 }";
    let logs = format!("[[body]]\nshape = {{ type = 'capsule', radius = 0.3, height = 1 }}\n{grid}");
    lab.write("row.toml", &format!("{logs}\n[[particles]]\nradius = 0.5\nposition = [0, 2, 0]\n{grid}"));
    for backend in ["cpu", "gpu"] {
        let drawn = |eye: &str| {
            let view = format!("--size 320x180 --eye {eye} --target 100,1,0");
            let tally = lab.json(&format!("render row.toml --backend {backend} --steps 0 {view} --out row.png"));
            ["draws", "triangles", "points"].map(|key| tally[key].as_u64().unwrap())
        };
        let ([draws, near, near_points], far) = (drawn("100,1,4"), drawn("100,1,3000"));
        // The finest capsule has 1,680 triangles. Three are in view, and a dozen cast shadows.
        assert!(
            draws == 12 && (3 * 1680..17 * 1680).contains(&near) && near_points == 0,
            "{draws} {near} {near_points}"
        );
        assert_eq!(far, [12, 0, 400]);
    }
}
