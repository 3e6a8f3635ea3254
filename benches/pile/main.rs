//! Times piles on each backend and, with the `bench-rapier` feature, on Rapier and Box3D from the same start.
//!
//! `cargo bench --bench pile -- [all|boxes|stirred|pyramid|small|spheres] [SIDE] [WARMUP] [STEPS]`

#[path = "../support/peers.rs"]
mod peers;
mod scenes;
mod trial;

use std::error::Error;

use rockfall::{Backend, Gpu, World};
use trial::{Outcome, Pile};

fn run(engine: String, mut world: World, pile: &Pile) -> rockfall::Result<Outcome> {
    let ms_per_step = pile.time(|| world.step().and_then(|()| world.wait()))?;
    let top = world.states()?.iter().map(|state| state.position.y as f32).fold(0.0, f32::max);
    Ok(Outcome { engine, ms_per_step, overlap: world.overlap()?.p99, top })
}

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let word = |index: usize, default: &'static str| words.get(index).map_or(default, String::as_str);
    let names: Vec<_> = scenes::NAMES.into_iter().filter(|&name| [name, "all"].contains(&word(0, "all"))).collect();
    if names.is_empty() {
        return Err(format!("{:?} is none of all, {}", word(0, ""), scenes::NAMES.join(", ")).into());
    }
    let steps = [word(2, "240").parse()?, word(3, "60").parse::<std::num::NonZeroUsize>()?.get()];
    let gpu = Gpu::new().ok().filter(Gpu::is_hardware);
    for name in names {
        let (scene, pile) = scenes::make(name, word(1, "22").parse()?, steps)?;
        let mut rows: Vec<Outcome> = peers::run("pile", &pile)?;
        let best_peer = rows.iter().map(|row| row.ms_per_step).reduce(f64::min);
        rows.push(run("Rockfall, CPU".into(), World::new(&scene, Backend::Cpu)?, &pile)?);
        if let Some(gpu) = &gpu {
            rows.push(run(format!("Rockfall, {}", gpu.name()), World::with_gpu(&scene, gpu)?, &pile)?);
        }
        println!("\n{name}: {} bodies, {} threads", pile.bodies.len(), pile.threads);
        println!("{:>12}{:>22}{:>18}{:>10}", "ms a step", "over the faster peer", "overlap p99, mm", "top, m");
        for Outcome { engine, ms_per_step, overlap, top } in rows {
            let ratio = best_peer.map_or("-".into(), |best| format!("{:.2}", ms_per_step / best));
            println!("{ms_per_step:>12.3}{ratio:>22}{:>18.1}{top:>10.2}  {engine}", overlap * 1e3);
        }
    }
    Ok(())
}
