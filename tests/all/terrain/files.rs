//! Survey files in, and maps and tables out. `tests/readers` has the GeoTIFFs.

use rockfall::Heightfield;

use crate::{
    cli::{Lab, assert_fails},
    support::near,
};

const GRID: &str = "ncols 3\nnrows 2\nxllcorner 2600000\nyllcorner 1200000\ncellsize 2\nNODATA_value -9999\n\
                    1.5 2 3\n4 -9999 6\n";

fn load(text: &str) -> rockfall::Result<Heightfield> {
    let lab = Lab::new();
    lab.write("ground.asc", text);
    Heightfield::load(lab.0.path().join("ground.asc"))
}

#[test]
fn an_ascii_grid_is_the_same_however_it_was_saved() {
    let clean = load(GRID).unwrap();
    assert_eq!(clean.east_north([0, 0]).to_array(), [2_600_001.0, 1_200_003.0]);
    assert_eq!([[0, 0], [1, 1], [2, 1]].map(|cell| clean.height(cell)), [Some(1.5), None, Some(6.0)]);
    let centred = GRID.replace("xllcorner 2600000", "XLLCENTER\t2600001").replace("1.5", "1,5");
    for text in [centred, format!("\u{feff}{}", GRID.replace('\n', " \r\n\r\n")), GRID.replace("-9999", "nan")] {
        assert_eq!(format!("{:?}", load(&text).unwrap()), format!("{clean:?}"), "{text}");
    }
}

#[test]
fn a_bad_grid_is_refused_with_its_cause() {
    let in_degrees = GRID.replace("2600000", "8.1").replace("1200000", "46.2").replace("cellsize 2", "cellsize 0.0003");
    for (text, word) in [
        (&GRID[..GRID.len() - 3], "cut short"),
        (&in_degrees, "degrees"),
        (&GRID.replace(" 6", " six"), "line 8"),
        (&GRID.replace("cellsize 2\n", ""), "cellsize"),
        (&GRID.replace("ncols 3", "ncols 2000000000"), "crop"),
    ] {
        let error = load(text).unwrap_err().to_string();
        assert!(error.contains(word) && error.contains("ground.asc"), "{error}");
    }
}

#[test]
fn a_study_runs_until_still_and_writes_its_map_and_table() {
    let (lab, header) = (Lab::new(), "ncols 8\nnrows 8\nxllcorner 500000\nyllcorner 4000000\ncellsize 2\n");
    lab.write("ground.asc", &format!("{header}{}", "700 ".repeat(64)));
    lab.write("cover.asc", &format!("{header}{}", "1 1 1 1 2 2 2 2 ".repeat(8)));
    let scene = r#"
        material.ice.friction = 0
        [[static]]
        shape = { type = "heightfield", file = "ground.asc" }
        ground = [{ material = "ice", file = "cover.asc", value = 1 }]
        [[body]]
        name = "rock"
        shape = { type = "box", size = [0.5, 0.5, 0.5] }
        velocity = [4, 0, 0]
        [body.release]
        area = "POLYGON ((500002 4000004, 500004 4000004, 500004 4000012, 500002 4000012, 500002 4000004))"
        count = 6
        height = 0.25
        independent = true"#;
    lab.write("study.toml", scene);
    for backend in ["cpu", "gpu"] {
        let outputs = "--out map.tif --out map.png --stops stops.csv --json";
        let summary = lab.must(&format!("run study.toml --backend {backend} --seconds 60 --until-still {outputs}"));
        let summary: serde_json::Value = serde_json::from_str(&summary).unwrap();
        assert!(summary["still"] == true && summary["steps"].as_u64().unwrap() < 240, "{summary}");
        let rows = lab.rows("stops.csv");
        assert_eq!(rows.len(), 6);
        for row in rows {
            // From the edge of the ice, it slides v² / 2μg.
            near(row[6].parse::<f64>().unwrap(), 500_008.0 + 16.0 / 9.81, 0.3);
            assert_eq!(&row[10], "stopped");
        }
        for (name, start) in [("map.tif", &b"II*"[..]), ("map.png", b"\x89PNG")] {
            assert!(std::fs::read(lab.0.path().join(name)).unwrap().starts_with(start));
        }
    }
    assert_fails(lab.command("run drop.toml --out none.tif").output(), 2, "heightfield");
}
