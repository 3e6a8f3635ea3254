//! Options that several commands share.

use std::{path::PathBuf, sync::Once};

use clap::{Args, ValueEnum};

use super::{
    console,
    failure::{Failure, Result},
};
use crate::{
    Backend, Gpu, Scene, SceneFile, Settings, Snapshot, World,
    scene::{check::Check, limits},
};

#[derive(Args)]
pub struct SceneOptions {
    /// A scene file, or the name of a built-in scene
    pub scene: PathBuf,
    /// Replace the scene's seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Change a value of the scene, as in world.rate=120 or body.rubble.grid.count=[50,20,50]
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    pub set: Vec<(String, String)>,
}

fn key_and_value(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("it needs an `=`, as in world.rate=120")?;
    Ok((key.into(), value.into()))
}

impl SceneOptions {
    /// Reads the scene and prints its warnings.
    pub fn load(&self) -> Result<Scene> {
        self.load_with_inputs().map(|(scene, _)| scene)
    }

    /// Also returns the files that it came from.
    pub fn load_with_inputs(&self) -> Result<(Scene, Vec<PathBuf>)> {
        let file = self.set.iter().fold(SceneFile::find(&self.scene)?, |file, (key, value)| file.set(key, value));
        let (mut scene, inputs) = file.read_with_inputs()?;
        scene.settings.seed = self.seed.unwrap_or(scene.settings.seed);
        for warning in scene.warnings() {
            console::note(format_args!("warning: {warning}"));
        }
        Ok((scene, inputs))
    }
}

#[derive(Args)]
pub struct AdapterOption {
    /// The GPU to use: its number in `rockfall info`, or part of its name [default: the best]
    #[arg(long, value_name = "N|NAME")]
    adapter: Option<String>,
}

impl AdapterOption {
    /// The adapter that was asked for, if one was.
    pub fn chosen(&self) -> Result<Option<Gpu>> {
        let Some(wanted) = &self.adapter else { return Ok(None) };
        let names: Vec<_> = Gpu::adapters().into_iter().map(|info| info.name).collect();
        let fits = |index: &usize| match wanted.parse::<usize>() {
            Ok(number) if number < names.len() => number == *index,
            // A number such as 4090 is part of a name, but a small one is a slip.
            Ok(..100) => false,
            _ => names[*index].to_lowercase().contains(&wanted.to_lowercase()),
        };
        let problem = match (0..names.len()).filter(fits).collect::<Vec<_>>()[..] {
            [index] => return Ok(Some(Gpu::with_adapter(index)?)),
            [] => "matches no adapter",
            _ => "matches several adapters, so give a number",
        };
        let list: String = names.iter().enumerate().map(|(index, name)| format!("\n  {index}: {name}")).collect();
        Err(Failure::BadInput(format!("--adapter {wanted:?} {problem}. This machine has {}{list}", names.len())))
    }

    pub fn open(&self) -> Result<Gpu> {
        let gpu = self.chosen()?.map_or_else(Gpu::new, Ok)?;
        warn_of_fxc(&gpu);
        Ok(gpu)
    }
}

pub fn warn_of_fxc(gpu: &Gpu) {
    static WARNED: Once = Once::new();
    if Gpu::uses_fxc(&gpu.device().adapter_info()) {
        WARNED.call_once(|| {
            console::note(
                "warning: shaders are compiled by FXC, which can take minutes. To use DXC, put dxcompiler.dll beside \
                rockfall.exe or build with `--features static-dxc`, and leave WGPU_DX12_COMPILER unset",
            );
        });
    }
}

#[derive(Args)]
pub struct BackendOption {
    /// Where to simulate
    #[arg(long, value_enum, default_value = "auto", ignore_case = true)]
    backend: BackendName,
    #[command(flatten)]
    pub adapter: AdapterOption,
    /// Threads to work on, which changes no result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=limits::THREADS as i64))]
    threads: Option<u16>,
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    /// A hardware GPU if there is one, and else the CPU
    Auto,
    /// The best adapter, even a software one
    Gpu,
    /// The reference backend
    Cpu,
}

impl BackendOption {
    pub fn choice(&self) -> Backend {
        match self.backend {
            BackendName::Auto if self.adapter.adapter.is_none() => Backend::Auto,
            BackendName::Auto | BackendName::Gpu => Backend::Gpu,
            BackendName::Cpu => Backend::Cpu,
        }
    }

    /// Sizes rayon's global pool, which nothing may have used yet.
    pub fn start_threads(&self) -> Result<()> {
        let Some(count) = self.threads else { return Ok(()) };
        let started = rayon::ThreadPoolBuilder::new().num_threads(count.into()).build_global();
        started.map_err(|error| Failure::BadInput(format!("--threads {count}: {error}")))
    }

    /// Makes the world, and says what was chosen for it.
    pub fn world(&self, scene: &Scene) -> Result<World> {
        let world = self.gpu()?.map_or_else(|| World::new(scene, self.choice()), |gpu| World::with_gpu(scene, &gpu))?;
        announce(&world);
        Ok(world)
    }

    pub fn restore(&self, snapshot: &Snapshot) -> Result<World> {
        Ok(self.gpu()?.map_or_else(|| snapshot.restore(self.choice()), |gpu| snapshot.restore_on(&gpu))?)
    }

    /// The adapter that was asked for, by a command that draws nothing.
    fn gpu(&self) -> Result<Option<Gpu>> {
        if self.adapter.adapter.is_some() && self.choice() == Backend::Cpu {
            return Err(Failure::BadInput("--adapter picks a GPU, and --backend cpu uses none".into()));
        }
        self.adapter.chosen()
    }
}

pub fn announce(world: &World) {
    world.gpu().inspect(|gpu| warn_of_fxc(gpu));
    let (backend, adapter) = (backend_name(world), world.adapter_name());
    let (bodies, particles, substeps) = (world.body_count(), world.particles_born(), world.substeps());
    let particles = if particles > 0 { format!(" and {particles} particles or people") } else { String::new() };
    console::note(format_args!("{bodies} bodies{particles} on the {backend} backend ({adapter}), {substeps} substeps"));
}

pub fn backend_name(world: &World) -> &'static str {
    if world.backend() == Backend::Cpu { "cpu" } else { "gpu" }
}

#[derive(Args)]
#[group(multiple = false)]
pub struct Length {
    /// Steps to take [default: the scene's duration]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Seconds to simulate [default: the scene's duration]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    seconds: Option<f64>,
}

impl Length {
    pub fn steps(&self, scene: &Scene) -> Result<u64> {
        self.steps_from(0, &scene.settings)
    }

    /// For a world that has taken `start` steps: as many more as were asked for, or else the rest of its duration.
    pub fn steps_from(&self, start: u64, settings: &Settings) -> Result<u64> {
        Check::new("option", "").within("--seconds", self.seconds.unwrap_or(0.0), limits::TIME)?;
        let (asked, end) =
            (self.steps.or(self.seconds.map(|seconds| settings.step_at(seconds))), settings.step_at(settings.duration));
        if asked.is_none() && start > 0 && start >= end {
            console::note("warning: the run has already reached its duration; --steps or --seconds takes it further");
        }
        Ok(asked.unwrap_or(end.saturating_sub(start)))
    }
}
