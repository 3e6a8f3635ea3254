//! A report as Markdown.

use super::findings::{Adapter, Checked, Comparison, Findings, Series, Timed};

pub fn page(findings: &Findings) -> String {
    let title = format!("## Rockfall {} on {}", findings.version, findings.adapter.adapter);
    let verdict = match findings.failure() {
        Some(why) => format!("**Failed:** {why}"),
        None => "The backends agree, and runs repeat.".into(),
    };
    let mut blocks = vec![title, verdict, machine(findings), "### Checks".into(), checks(&findings.checks)];
    blocks.extend(findings.timings.iter().filter(|series| !series.sizes.is_empty()).flat_map(series));
    blocks.join("\n\n")
}

fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let head = [line(header.iter().map(ToString::to_string).collect()), "|---".repeat(header.len()) + "|"];
    head.into_iter().chain(rows.into_iter().map(line)).collect::<Vec<_>>().join("\n")
}

fn machine(findings: &Findings) -> String {
    let Adapter { adapter, adapter_type, api, driver, compiler, timestamps } = &findings.adapter;
    let rows = [
        ("driver", format!("{api} {driver}")),
        ("shader compiler", compiler.to_string()),
        ("host", format!("{}, {} threads", findings.system, findings.cpu_threads)),
        ("stages timed by", if *timestamps { "the GPU's clock" } else { "the host's wait" }.into()),
        ("opening the device", format!("{:.2} s", findings.open_seconds)),
        ("this report", format!("{:.0} s", findings.seconds)),
    ];
    table(&["adapter", &format!("{adapter} ({adapter_type})")], rows.map(|(name, value)| vec![name.into(), value]))
}

fn checks(checks: &[Checked]) -> String {
    let row = |check: &Checked| {
        let answer = |good| if good { "yes" } else { "**no**" }.to_string();
        vec![
            check.scene.into(),
            check.steps.to_string(),
            answer(check.first_difference.is_none()),
            check.compared.to_string(),
            check.borderline.to_string(),
            answer(check.repeats),
            format!("{:.2}", check.startup_seconds),
        ]
    };
    let header = ["scene", "steps", "agrees", "compared", "borderline", "repeats", "start-up with compiling, s"];
    table(&header, checks.iter().map(row))
}

/// A heading, a table with a column for each size, and what they come to.
fn series(series: &Series) -> [String; 3] {
    let row = |name: &str, cell: &dyn Fn(&Timed) -> Option<String>| {
        let cells = series.sizes.iter().map(|timed| cell(timed).unwrap_or_default());
        std::iter::once(name.to_string()).chain(cells).collect::<Vec<_>>()
    };
    let span = |[first, last]: [usize; 2]| format!("{first} to {last}");
    let versus = |&Comparison { steps, gpu_ms_per_step: gpu, cpu_ms_per_step: cpu }: &Comparison| {
        format!("{cpu:.3} / {gpu:.3} ({})", span(steps))
    };
    let mut rows = vec![
        row("**ms a step**", &|timed| Some(format!("**{:.3}**", timed.ms_per_step))),
        row("steps timed", &|timed| Some(span(timed.steps))),
        row("CPU / GPU ms (steps)", &|timed| timed.versus_cpu.as_ref().map(versus)),
        row("start-up, s", &|timed| Some(format!("{:.2}", timed.startup_seconds))),
        row("dispatches", &|timed| Some(timed.dispatches_per_step.to_string())),
        row("GPU MB", &|timed| Some(format!("{:.1}", timed.gpu_bytes as f64 / 1e6))),
    ];
    let mut stages = Vec::new();
    for name in series.sizes.iter().flat_map(|timed| &timed.stages).map(|stage| stage.name) {
        if !stages.contains(&name) {
            stages.push(name);
            let ms = |timed: &Timed| Some(format!("{:.3}", timed.stages.iter().find(|stage| stage.name == name)?.ms));
            rows.push(row(&format!("`{name}`, ms"), &ms));
        }
    }
    let header = row("size", &|timed| Some(timed.bodies.to_string()));
    let header: Vec<_> = header.iter().map(String::as_str).collect();
    let overtaking = match series.gpu_faster_from {
        Some(bodies) => format!("The GPU is faster than the CPU from a size of {bodies}."),
        None => "The GPU has not overtaken the CPU at the largest size compared.".into(),
    };
    let stopped = series.stopped.as_ref().map(|why| format!(" Not timed at {why}.")).unwrap_or_default();
    [format!("### Times: {}", series.scene), table(&header, rows), overtaking + &stopped]
}
