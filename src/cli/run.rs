//! `rockfall run`.

use std::{
    fmt,
    num::NonZeroU64,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use clap::Args;
use serde_json::{Value, json};

use super::{
    console,
    failure::{Failure, Result},
    inputs, interrupt,
    non_finite::NonFiniteNotes,
    options::{self, BackendOption, Length, SceneOptions},
    substeps::SubstepNotes,
};
use crate::{LineFlow, Outputs, Recorder, Scene, Snapshot, World, export, report::steps::milliseconds};

/// Seconds from one look at whether the world is still to the next. Each waits for the GPU.
const STILL_PERIOD: f64 = 0.25;

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    backend: BackendOption,
    #[command(flatten)]
    length: Length,
    /// End early, once all is asleep or has arrived and nothing more is due
    #[arg(long)]
    until_still: bool,
    /// Write frames to a .csv, .npz, .usda, .pvd or .txt (PedPy) file, or a hazard map to a .tif or .png; may be repeated
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// Steps between frames; the first and last are always written
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroU64,
    /// In a .usda file, show each hull or compound as the imported model that it was made from
    #[arg(long)]
    usd_models: bool,
    /// Write zone and contact events to a file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Write what the scene's gauges read in each frame to a .csv file
    #[arg(long, value_name = "FILE")]
    gauges: Option<PathBuf>,
    /// Write where each body began and where it stopped to a .csv file
    #[arg(long, value_name = "FILE")]
    stops: Option<PathBuf>,
    /// Write each person's goal and time of arrival to a .csv file
    #[arg(long, value_name = "FILE")]
    people: Option<PathBuf>,
    /// Write each crossing of the crowd's lines to a .csv file
    #[arg(long, value_name = "FILE")]
    flows: Option<PathBuf>,
    /// Write a map of the crowd's density over the frames to a .csv or .png file; may be repeated
    #[arg(long, value_name = "FILE")]
    density: Vec<PathBuf>,
    /// The edge of that map's squares
    #[arg(long, value_name = "METRES", default_value = "0.5", requires = "density", allow_negative_numbers = true)]
    density_cell: f64,
    /// Write a snapshot of the world at the last step
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on from a snapshot, in place of the scene's start
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

impl Run {
    pub fn execute(&self) -> Result<()> {
        self.backend.start_threads()?;
        let (mut scene, inputs) = self.scene.load_with_inputs()?;
        let outputs = self.outputs();
        self.protect(&outputs, inputs)?;
        let digest = self.save.as_ref().or(self.resume.as_ref()).map(|_| digest(&scene));
        // Without a file for them, events would only pile up.
        scene.events = outputs.filter(scene.events.filter(|_| self.events.is_some()));
        interrupt::listen();
        let (resumed, digest) = match &self.resume {
            Some(path) => self.resumed(path, &scene, digest).map(|(world, digest)| (Some(world), digest))?,
            None => (None, digest),
        };
        let (settings, start) =
            resumed.as_ref().map_or((&scene.settings, 0), |world| (world.settings(), world.step_count()));
        let steps = self.length.steps_from(start, settings)?;
        let gauges = resumed.as_ref().map_or(scene.gauges.len(), |world| world.gauges.all.len());
        let crowd =
            resumed.as_ref().map_or(scene.crowd.as_ref(), |world| world.crowd.as_ref().map(|crowd| &crowd.definition));
        let mut recorder = Recorder::create(&outputs, (gauges, crowd), settings.rate)?;
        let mut world = resumed.map_or_else(|| self.backend.world(&scene), Ok)?;
        if recorder.takes_map() {
            if world.mapped_terrain().is_none() && start > 0 {
                console::note("warning: the snapshot has no hazard map, so this one starts where the run resumes");
            }
            world.ensure_hazard_map(scene.hazard_map.as_deref().unwrap_or_default())?;
        }
        if interrupt::requested() {
            return Err(Failure::Other("interrupted before the first step, so nothing is written".into()));
        }
        let outcome = self.simulate(&mut world, steps, &mut recorder).and_then(|(taken, stepping, is_still)| {
            let ms_per_step = if taken > 0 { milliseconds(stepping) / taken as f64 } else { 0.0 };
            let mut summary = summary(&mut world, &self.scene, taken, ms_per_step)?;
            if self.until_still {
                summary["still"] = is_still.into();
            }
            recorder.write_snapshot(&mut world, digest)?;
            Ok((taken, summary))
        });
        let (taken, summary) = match outcome {
            Err(Failure::DeviceLost(why)) => return Err(Failure::DeviceLost(why + &recorder.salvage(&mut world)?)),
            outcome => outcome?,
        };
        recorder.publish()?;
        console::say(if self.json { summary.to_string() } else { in_words(&summary, world.time()) })?;
        if self.until_still && summary["still"] == false && taken == steps {
            console::note(
                "warning: the world is not yet still; give more --seconds, or `world.bounds` for what falls off the map",
            );
        }
        if taken < steps && summary["still"] != true {
            return Err(Failure::Other(format!("interrupted after {taken} of {steps} steps; the outputs end there")));
        }
        Ok(())
    }

    fn outputs(&self) -> Outputs {
        Outputs {
            out: self.out.clone(),
            every: self.every,
            usd_models: self.usd_models,
            events: self.events.clone(),
            gauges: self.gauges.clone(),
            stops: self.stops.clone(),
            people: self.people.clone(),
            flows: self.flows.clone(),
            density: self.density.clone(),
            density_cell: self.density_cell,
            save: self.save.clone(),
        }
    }

    /// `--save` alone may replace the snapshot that the run resumes.
    fn protect(&self, outputs: &Outputs, mut inputs: Vec<PathBuf>) -> Result<()> {
        inputs::protect(&inputs, &self.save)?;
        inputs.extend(self.resume.clone());
        inputs::protect(&inputs, outputs.results())?;
        inputs::protect(&inputs, self.out.iter().flat_map(|out| export::earlier_frame_files(out)))
    }

    /// Returns the saved world, and the digest of the scene that it began with.
    fn resumed(&self, path: &Path, scene: &Scene, digest: Option<u32>) -> Result<(World, Option<u32>)> {
        let snapshot = Snapshot::load(path)?;
        let mut world = self.backend.restore(&snapshot)?;
        if snapshot.scene_digest().is_some_and(|saved| Some(saved) != digest) {
            let problem = "was saved from a scene that has since changed, or by another release; the snapshot wins";
            console::note(format_args!("warning: {} {problem}", path.display()));
        }
        if let Some(filter) = scene.events.filter(|_| !world.is_listening()) {
            world.listen(filter)?;
        }
        options::announce(&world);
        Ok((world, snapshot.scene_digest()))
    }

    /// Returns the steps taken, the time spent on them without that spent on files, and whether it was seen to be still.
    fn simulate(&self, world: &mut World, steps: u64, recorder: &mut Recorder) -> Result<(u64, Duration, bool)> {
        let progress = console::progress(steps);
        let (mut taken, mut stepping, mut substeps) = (0, Duration::ZERO, SubstepNotes::new(world));
        let period = world.settings().step_at(STILL_PERIOD).max(1);
        let mut non_finite = NonFiniteNotes::default();
        recorder.begin(world)?;
        loop {
            let looks = self.until_still && (taken == steps || world.step_count().is_multiple_of(period));
            let is_still = looks && timed(&mut stepping, || world.is_still())?;
            let last = taken == steps || is_still || interrupt::requested();
            non_finite.note(&recorder.note(world, last)?);
            if last {
                non_finite.close(world)?;
                substeps.close(world);
                return Ok((taken, stepping + recorder.waited, is_still));
            }
            timed(&mut stepping, || world.step())?;
            substeps.note(world);
            taken += 1;
            progress.set_position(taken);
        }
    }
}

/// Of what the scene holds, its meshes included, and not of how its file is laid out.
fn digest(scene: &Scene) -> u32 {
    struct Digest(crc32fast::Hasher);
    impl fmt::Write for Digest {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.update(text.as_bytes());
            Ok(())
        }
    }
    let mut digest = Digest(crc32fast::Hasher::new());
    let _ = fmt::write(&mut digest, format_args!("{scene:?}"));
    digest.0.finalize()
}

fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let outcome = work();
    *total += start.elapsed();
    outcome
}

fn in_words(summary: &Value, seconds: f64) -> String {
    let [steps, bodies, awake] = ["steps", "bodies", "awake"].map(|key| &summary[key]);
    let ms_per_step = summary["ms_per_step"].as_f64().unwrap_or_default();
    let [people, arrived, time] = ["people", "arrived", "seconds"].map(|key| &summary["evacuation"][key]);
    let crowd = match time.as_f64() {
        _ if people.is_null() => String::new(),
        Some(time) => format!("; {arrived} of {people} people arrived, the last at {time:.1} s"),
        None => format!("; {arrived} of {people} people have arrived"),
    };
    let line = |line: &Value| {
        let rate = line["per_second"].as_f64().map_or(String::new(), |rate| format!(", {rate:.2} a second"));
        format!("\nline {}: {} forward, {} backward{rate}", line["name"], line["forward"], line["backward"])
    };
    let lines: String = summary["evacuation"]["lines"].as_array().into_iter().flatten().map(line).collect();
    format!(
        "{steps} steps ({seconds:.2} s) at {ms_per_step:.2} ms a step; {bodies} bodies, {awake} awake{crowd}{lines}"
    )
}

/// What `--json` says of both `run` and `bench`.
pub fn summary(world: &mut World, scene: &SceneOptions, steps: u64, ms_per_step: f64) -> Result<Value> {
    let (stats, hash) = (world.stats()?, world.state_hash()?);
    let line = |(name, flow): (&str, LineFlow)| {
        let LineFlow { forward, backward, first, last } = flow;
        json!({ "name": name, "forward": forward, "backward": backward, "first": first, "last": last, "per_second": flow.per_second() })
    };
    let lines: Vec<_> = world.line_flows().map(line).collect();
    Ok(json!({
        "backend": options::backend_name(world),
        "adapter": world.adapter_name(),
        "seed": world.settings().seed,
        "set": scene.set.iter().cloned().collect::<Value>(),
        "steps": steps,
        "substeps": world.substeps(),
        "bodies": stats.bodies,
        "awake": stats.awake,
        // As text, since many JSON readers round numbers above 2^53.
        "state_hash": format!("{hash:016x}"),
        "ms_per_step": ms_per_step,
        "evacuation": world.evacuation().map(|crowd| json!({
            "people": crowd.people,
            "arrived": crowd.arrived,
            // Null while anyone is still on the way.
            "seconds": (stats.agents == 0 || crowd.arrived == crowd.people).then_some(crowd.last_arrival),
            "lines": lines,
        })),
    }))
}
