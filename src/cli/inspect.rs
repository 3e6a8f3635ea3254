//! `rockfall check`, `list`, `info` and `completions`: the commands that simulate nothing.

use super::{
    console,
    failure::Result,
    options::{self, SceneOptions},
};
use crate::{Assembly, Gpu, SceneFile, scene::Motion};

pub fn check(options: &SceneOptions) -> Result<()> {
    let scene = options.load()?;
    let count = |fixed: bool| -> u64 {
        scene.all_bodies().filter(|body| (body.motion == Motion::Fixed) == fixed).map(|body| body.slots()).sum()
    };
    let (name, zones, actions) = (options.scene.display(), scene.zones.len(), scene.actions.len());
    let (bodies, statics) = (count(false), count(true));
    let more = [
        (scene.particles.iter().map(|particles| particles.count()).sum(), "particles"),
        (scene.crowd.iter().flat_map(|crowd| &crowd.groups).map(|group| group.count()).sum(), "people"),
        (scene.characters.len() as u64, "characters"),
        (scene.emitters.len() as u64, "emitters"),
        (scene.joints.len() as u64 + scene.assemblies.iter().map(Assembly::joint_count).sum::<u64>(), "joints"),
    ];
    let more: String =
        more.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}")).collect();
    console::say(format_args!(
        "{name} is valid: {bodies} bodies, {statics} statics, {zones} zones, {actions} actions{more}"
    ))
}

pub fn list() -> Result<()> {
    SceneFile::built_ins().try_for_each(|(name, about)| console::say(format_args!("{name:<14}{about}")))
}

pub fn completions(shell: clap_complete::Shell, mut command: clap::Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "rockfall", &mut script);
    console::say(String::from_utf8_lossy(&script).trim_end())
}

pub fn info() -> Result<()> {
    console::say(format_args!("rockfall {}", env!("CARGO_PKG_VERSION")))?;
    console::say(format_args!("cpu: {} threads", rayon::current_num_threads()))?;
    for (index, adapter) in Gpu::adapters().iter().enumerate() {
        let wgpu::AdapterInfo { name, device_type, backend, driver, driver_info, .. } = adapter;
        console::say(format_args!("adapter {index}: {name} ({device_type:?}, {backend}, {driver} {driver_info})"))?;
        console::say(format_args!("  shader compiler: {}", Gpu::shader_compiler(adapter)))?;
    }
    match Gpu::new().inspect(options::warn_of_fxc) {
        Ok(gpu) if gpu.is_hardware() => console::say(format_args!("--backend auto and gpu take {}", gpu.name())),
        Ok(gpu) => console::say(format_args!("--backend auto takes the cpu, and --backend gpu takes {}", gpu.name())),
        Err(error) => console::say(format_args!("--backend auto takes the cpu: {error}")),
    }
}
