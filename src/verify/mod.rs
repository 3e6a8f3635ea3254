//! Compares the GPU with the CPU, stage by stage.
//!
//! The GPU runs the scene. Each stage's inputs are read back and given to the CPU's stage of the same name, so an
//! error never builds up and the first stage that differs is the one at fault. Where they differ, the CPU runs the
//! stage again with its inputs nudged by rounding errors. If that alone changes the result, the item lies on a
//! threshold, and counts as borderline and not as a difference.

mod digest;
mod grains;
mod nudge;

use std::fmt;

use digest::{Digest, Item, Key};

use crate::{
    BodyId, Gpu, Result, Scene, World,
    backend::{Engine, State},
    layout::*,
};

/// How many nudged runs may show that an item lies on a threshold.
const NUDGES: u64 = 24;

/// What [`verify`] found.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Report {
    /// The stages that ran, in order.
    pub stages: Vec<StageReport>,
    /// The first result beyond its tolerance. `None` means that the backends agree.
    pub first_difference: Option<Difference>,
}

/// One stage's results over all steps.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StageReport {
    /// The stage.
    pub name: &'static str,
    /// How many bodies, pairs, contacts or events were compared.
    pub compared: u64,
    /// How many more were left out, because a rounding error alone changes them.
    pub borderline: u64,
    /// The largest error, relative to the item's own scale. A difference in a whole number counts as 1.
    pub max_error: f32,
    /// The largest error allowed.
    pub tolerance: f32,
}

/// Where the backends first differ.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Difference {
    /// The step, counted from 1.
    pub step: u64,
    /// The stage.
    pub stage: &'static str,
    /// The body, or the owner of the pair.
    pub body: BodyId,
    /// What each backend gave.
    pub detail: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { step, stage, body, detail } = self;
        write!(formatter, "step {step}, stage {stage}, body {}: {detail}", body.to_bits())
    }
}

/// Runs a scene on the GPU, and checks each stage of each step against the CPU. It stops after a step that differs.
pub fn verify(scene: &Scene, gpu: &Gpu, steps: u64) -> Result<Report> {
    verify_with(scene, gpu, steps, |_, _| ())
}

/// `tamper` may change the GPU's results before they are compared.
fn verify_with(scene: &Scene, gpu: &Gpu, steps: u64, tamper: impl Fn(Stage, &mut State)) -> Result<Report> {
    let mut world = World::with_gpu(scene, gpu)?;
    let mut report = Report::default();
    while world.step_count() < steps && report.first_difference.is_none() {
        world.prepare_step()?;
        let geometry = world.baker.geometry.clone();
        let (mut state, mut first) = (State::default(), None);
        world.step_with(|engine, params| {
            let Engine::Gpu(simulation) = engine else { unreachable!("the world was made on a GPU") };
            simulation.step_by_stages(params, |stage, simulation| {
                let before = state.clone();
                simulation.download(&mut state, stage, &params, &geometry)?;
                if let Some(stage) = stage {
                    tamper(stage, &mut state);
                    let found = compare(stage, &params, &before, &state, report.stage(stage));
                    first = first.take().or(found.map(|(key, detail)| (stage.name(), key, detail)));
                }
                Ok(())
            })
        })?;
        world.drain_events();
        let step = world.step_count();
        let id = |key: Key| if key.2 == grains::GRAIN { world.particle_id(key.1, key.0) } else { world.id_at(key.0) };
        report.first_difference = first.map(|(stage, key, detail)| Difference { step, stage, body: id(key), detail });
    }
    Ok(report)
}

impl Report {
    fn stage(&mut self, stage: Stage) -> &mut StageReport {
        let (name, tolerance) = (stage.name(), digest::tolerance(stage));
        let index = self.stages.iter().position(|known| known.name == name).unwrap_or_else(|| {
            self.stages.push(StageReport { name, compared: 0, borderline: 0, max_error: 0.0, tolerance });
            self.stages.len() - 1
        });
        &mut self.stages[index]
    }
}

/// Returns the key and a description of the first item that differs.
fn compare(
    stage: Stage,
    params: &Params,
    before: &State,
    after: &State,
    report: &mut StageReport,
) -> Option<(Key, String)> {
    let on_cpu = |mut state: State| {
        state.run(stage, params);
        Digest::of(stage, &state, params)
    };
    let (cpu, gpu) = (on_cpu(before.clone()), Digest::of(stage, after, params));
    let keys = cpu.items.keys().chain(gpu.items.keys().filter(|key| !cpu.items.contains_key(key)));
    let (agreed, mut suspects): (Vec<_>, Vec<_>) =
        keys.map(|key| (key, cpu.error(&gpu, key))).partition(|&(_, error)| error <= report.tolerance);
    let suspected = suspects.len();
    for seed in 0..NUDGES {
        if !suspects.is_empty() {
            let nudged = on_cpu(nudge::nudged(before, seed));
            // Rounding explains an error if it moves the CPU's own result by a good part of it.
            suspects.retain(|&(key, error)| cpu.error(&nudged, key) < error / 4.0);
        }
    }
    report.borderline += (suspected - suspects.len()) as u64;
    report.compared += (agreed.len() + suspects.len()) as u64;
    report.max_error = agreed.iter().chain(&suspects).map(|&(_, error)| error).fold(report.max_error, f32::max);

    let (key, _) = suspects.into_iter().min_by_key(|&(key, _)| key)?;
    let show = |digest: &Digest| digest.items.get(key).map_or("nothing".into(), Item::to_string);
    let partner =
        if key.1 == NONE || key.2 == grains::GRAIN { String::new() } else { format!("with slot {}, ", key.1) };
    Some((*key, format!("{partner}the CPU gave {} and the GPU {}", show(&cpu), show(&gpu))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Body, Grid, Shape, testing};

    fn pile() -> Scene {
        let crates = Body::dynamic(Shape::cuboid([0.5; 3])).position([0.0, 0.4, 0.0]).random_rotation();
        Scene::new().body(crates.grid(Grid::new([2, 2, 2], [0.7; 3]))).body(Body::fixed(Shape::plane()))
    }

    #[test]
    fn a_planted_fault_is_traced_to_its_stage_and_body() {
        type Fault = fn(&mut State);
        let faults: [(Stage, Fault); 5] = [
            (Stage::Bounds, |state| state.bounds[5].high.x += 0.01),
            (Stage::Axes, |state| state.axes[state.offsets[5] as usize].separation += 0.005),
            (Stage::Forces, |state| state.loads[5].kick.y *= 1.02),
            (Stage::Solve, |state| state.movers[5].linear.x += 0.05),
            (Stage::Advance, |state| state.bodies[5].offset.z += 0.001),
        ];
        for (faulty, fault) in faults {
            let tamper = |stage, state: &mut State| {
                if stage == faulty && (stage != Stage::Axes || state.pairs[state.offsets[5] as usize].is(PAIR_CONTACT))
                {
                    fault(state);
                }
            };
            let found = verify_with(&pile(), testing::gpu(), 60, tamper).unwrap().first_difference;
            let found = found.unwrap_or_else(|| panic!("a fault in {faulty:?} was missed"));
            assert_eq!((found.stage, found.body.to_bits()), (faulty.name(), 5), "{found}");
        }
    }
}
