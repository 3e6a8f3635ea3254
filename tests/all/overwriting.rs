//! No output replaces a file that the command reads.

use std::{fs, os::unix::fs::symlink};

use crate::{
    cli::{Lab, assert_fails},
    import::gltf,
};

const SCENE: &str = r#"
[[static]]
shape = { type = "mesh", file = "level.gltf" }

[[zone]]
wind = { field = { count = [1, 1, 1], spacing = 1, file = "wind.csv" } }

[crowd]
walkable = "hall.wkt"
goal = [{ name = "exit", area = "POLYGON ((3 0, 4 0, 4 4, 3 4, 3 0))" }]
group = [{ positions = [[1, 1]], goal = "exit" }]
"#;
const RUN: &str = "run all.toml --backend cpu --steps 0";

fn lab() -> Lab {
    let (lab, mut level) = (Lab::new(), gltf::shards());
    level["buffers"][0]["uri"] = "level.bin".into();
    lab.write("all.toml", SCENE);
    lab.write("level.gltf", &level.to_string());
    fs::write(lab.0.path().join("level.bin"), gltf::buffer()).unwrap();
    lab.write("wind.csv", "1,0,0\n");
    lab.write("hall.wkt", "POLYGON ((0 0, 4 0, 4 4, 0 4, 0 0))");
    lab.must(&format!("{RUN} --save start.snap"));
    lab
}

#[test]
fn every_input_is_kept_by_any_spelling_and_through_links() {
    let lab = lab();
    let at = |name: &str| lab.0.path().join(name);
    fs::create_dir(at("out_frames")).unwrap();
    for input in ["all.toml", "level.gltf", "level.bin", "wind.csv", "hall.wkt", "start.snap"] {
        let before = fs::read(at(input)).unwrap();
        let links = ["soft.csv", "hard.png", "out_frames/frame_000007.vtp"].map(at);
        symlink(input, &links[0]).unwrap();
        links[1..].iter().for_each(|link| fs::hard_link(at(input), link).unwrap());
        let mut lines = vec![
            format!("{RUN} --resume start.snap --events out_frames/../{input}"),
            format!("{RUN} --resume start.snap --events hard.png"),
            format!("{RUN} --resume start.snap --out soft.csv"),
            format!("{RUN} --resume start.snap --out out.pvd"),
        ];
        if input != "start.snap" {
            lines.extend([format!("{RUN} --save ./{input}"), "render all.toml --out hard.png".into()]);
        }
        for line in lines {
            assert_fails(lab.command(&line).output(), 2, &format!("would replace the input {input}"));
        }
        assert_eq!(fs::read(at(input)).unwrap(), before);
        links.iter().for_each(|link| fs::remove_file(link).unwrap());
    }
}

#[test]
fn the_resumed_snapshot_and_earlier_outputs_may_be_replaced() {
    let lab = lab();
    lab.write("copy.csv", &lab.read("wind.csv"));
    for _ in 0..2 {
        lab.must(&format!("{RUN} --resume start.snap --save start.snap --out copy.csv --out out.pvd"));
    }
    assert_eq!(lab.rows("copy.csv").len(), 1);
}
