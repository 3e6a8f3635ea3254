//! `rockfall report`.

use serde_json::{Value, json};

use crate::cli::{Lab, assert_fails};

#[test]
fn with_no_time_a_report_still_checks_every_scene_and_times_the_smallest() {
    let lab = Lab::new();
    let report: Value = serde_json::from_str(&lab.must("report --seconds 0 --adapter 0 --json")).unwrap();
    let info = lab.must("info");
    for key in ["adapter", "driver", "compiler"] {
        assert!(info.contains(report[key].as_str().unwrap()), "{key}: {report}");
    }
    let [checks, timings] = ["checks", "timings"].map(|key| report[key].as_array().unwrap());
    assert_eq!((checks.len(), timings.len(), &report["error"]), (4, 3, &Value::Null));
    for check in checks {
        let passed = check["repeats"] == true && check["first_difference"].is_null();
        assert!(passed && check["compared"].as_u64() > Some(100), "{check}");
    }
    for series in timings {
        let [timed] = &series["sizes"].as_array().unwrap()[..] else { panic!("{series}") };
        assert_eq!([&timed["steps"], &timed["versus_cpu"]["steps"]], [&json!([2, 2]); 2]);
        assert!(timed["stages"].as_array().unwrap().iter().any(|stage| stage["name"] == "solve"), "{timed}");
        assert!(series["stopped"].as_str().unwrap().contains("too little time"), "{series}");
    }
}

#[test]
fn a_report_is_markdown_whose_tables_are_rectangular() {
    let lab = Lab::new();
    let page = lab.must("report --seconds 0");
    let tables: Vec<_> = page.split("\n\n").filter(|block| block.starts_with('|')).collect();
    assert!(page.contains("The backends agree") && tables.len() == 5, "{page}");
    for table in tables {
        let widths: Vec<_> = table.lines().map(|line| line.matches('|').count()).collect();
        assert!(widths.len() > 2 && widths.iter().all(|&width| width == widths[0]), "{table}");
    }
    assert_fails(lab.command("report --seconds -1").output(), 2, "--seconds");
}
