//! Times 500 of the ragdolls of `ragdolls.toml` on the CPU backend and, with the `bench-rapier` feature, on Rapier.
//!
//! `cargo bench --bench ragdolls` times each of the first 5 s of steps, in which they fall and pile up.

#[cfg(feature = "bench-rapier")]
mod rapier;

use std::{error::Error, time::Instant};

use rockfall::{
    Backend, BodyState, SceneFile, World,
    glam::{Quat, Vec3},
};
use serde::Deserialize;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ragdolls.toml");
const STEPS: usize = 300;

/// What the benchmark itself needs of the file.
#[derive(Deserialize)]
struct File {
    assembly: [Ragdoll; 1],
}

#[derive(Deserialize)]
struct Ragdoll {
    body: Vec<Part>,
    joint: Vec<Link>,
}

#[derive(Deserialize)]
struct Part {
    name: String,
    position: Vec3,
    #[cfg(feature = "bench-rapier")]
    shape: rapier::Form,
}

#[derive(Deserialize)]
struct Link {
    a: String,
    b: String,
    anchor: Vec3,
    #[cfg(feature = "bench-rapier")]
    #[serde(flatten)]
    kind: rapier::Kind,
}

impl Ragdoll {
    /// For each end of a joint: the number of its part, and its anchor in that part's axes.
    fn ends(&self, link: &Link) -> [(usize, Vec3); 2] {
        [&link.a, &link.b].map(|name| {
            let index = self.body.iter().position(|part| part.name == *name).expect("the scene has loaded");
            (index, link.anchor - self.body[index].position)
        })
    }

    /// Every part of each ragdoll in turn. A world's ids take each part of every ragdoll in turn.
    fn states(&self, world: &mut World) -> Vec<BodyState> {
        let states = world.states().expect("the CPU backend can always be read");
        let copies = states.len() / self.body.len();
        (0..copies).flat_map(|copy| states[copy..].iter().step_by(copies).copied()).collect()
    }

    /// Prints a row for an engine. `poses` gives every part of each ragdoll in turn.
    fn time<T>(&self, name: &str, mut world: T, step: impl Fn(&mut T), poses: impl Fn(&mut T) -> Vec<(Vec3, Quat)>) {
        let (mut seconds, mut gaps) = (0.0, Vec::new());
        for _ in 0..STEPS {
            let start = Instant::now();
            step(&mut world);
            seconds += start.elapsed().as_secs_f64();
            for parts in poses(&mut world).chunks(self.body.len()) {
                let place = |(part, arm): (usize, Vec3)| parts[part].0 + parts[part].1 * arm;
                gaps.extend(self.joint.iter().map(|link| self.ends(link).map(place)).map(|[a, b]| a.distance(b)));
            }
        }
        gaps.sort_unstable_by(f32::total_cmp);
        let [p99, widest] = [gaps.len() * 99 / 100, gaps.len() - 1].map(|rank| gaps[rank] * 1e3);
        println!("{:>12.2}{p99:>18.2}{widest:>12.2}  {name}", seconds * 1e3 / STEPS as f64);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let File { assembly: [ragdoll] } = toml::from_str(&std::fs::read_to_string(FILE)?)?;
    let scene = SceneFile::open(FILE)?.set("assembly.ragdoll.grid.count", "[10, 5, 10]").read()?;
    let world = World::new(&scene, Backend::Cpu)?;
    println!("{} bodies, {} threads", world.body_count(), rayon::current_num_threads());
    println!("{:>12}{:>18}{:>12}", "ms a step", "joint gap p99, mm", "widest");
    #[cfg(feature = "bench-rapier")]
    rapier::run(&ragdoll, &ragdoll.states(&mut World::new(&scene, Backend::Cpu)?));
    let poses = |world: &mut World| {
        ragdoll.states(world).iter().map(|state| (state.position.as_vec3(), state.rotation)).collect()
    };
    ragdoll.time("Rockfall, CPU", world, |world| world.step().expect("the scene fits in memory"), poses);
    Ok(())
}
