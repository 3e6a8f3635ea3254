//! Compares the GPU with the CPU, stage by stage.
//!
//! The GPU runs the scene. The inputs of each stage, spawn, edit and query are read back and given to the CPU, so an
//! error never builds up and the first stage that differs is the one at fault. Where they differ, the CPU runs the
//! stage again with its inputs nudged by rounding errors. If that alone changes the result, the item lies on a
//! threshold, and counts as borderline and not as a difference.

mod between;
mod digest;
mod item;
mod nudge;
mod particles;
mod report;
#[cfg(test)]
mod tests;

use item::{Digest, Item, Key};
pub use report::{Difference, Report, StageReport};

use crate::{
    Backend, BodyId, Gpu, Query, Result, Scene, Shape, World,
    backend::{Audited, State},
    blocking::block_on,
    layout::*,
    scene::random::Random,
};

/// How many nudged runs may show that an item lies on a threshold.
const NUDGES: u64 = 24;
/// Steps from one batch of trial queries to the next.
const QUERY_PERIOD: u64 = 10;

/// Runs a scene on the GPU, and checks each stage of each step against the CPU, with the scene's spawns and edits
/// and some queries. It stops after a step that differs.
pub fn verify(scene: &Scene, gpu: &Gpu, steps: u64) -> Result<Report> {
    block_on(verify_async(scene, gpu, steps))
}

/// The [twin](crate#in-a-browser) of [`verify`].
pub async fn verify_async(scene: &Scene, gpu: &Gpu, steps: u64) -> Result<Report> {
    verify_with(scene, gpu, steps, &|_, _, _| ()).await
}

/// May change what the GPU gave for the stage of this name, before it is compared.
type Tamper<'a> = &'a (dyn Fn(&str, &mut State, &mut Vec<RawHit>) + Sync);

async fn verify_with(scene: &Scene, gpu: &Gpu, steps: u64, tamper: Tamper<'_>) -> Result<Report> {
    let mut world = World::with_gpu(scene, gpu)?;
    let mut judge = Judge { report: Report::default(), first: None, tamper };
    judge.start(&mut world, &mut World::new(scene, Backend::Cpu)?).await?;
    world.engine.take_audit();
    while world.step_count() < steps && judge.first.is_none() {
        if world.step_count() % QUERY_PERIOD == 1 {
            try_queries(&mut world).await?;
        }
        let rounds = world.begin_step()?;
        world.engine.wait().await?;
        world.engine.take_audit().into_iter().for_each(|audited| judge.command(audited));
        let geometry = world.baker.geometry.clone();
        for round in rounds {
            let params = world.round_params(round);
            let each = |stage, before: &State, after: &mut State| judge.stage(stage, &params, before, after);
            let outcome = world.engine.show_stages(params, &geometry, each).await;
            world.end_round(outcome)?;
        }
        world.end_step();
        world.drain_events();
    }
    let first_difference = judge.first.map(|(stage, key, detail)| Difference {
        step: world.step_count().max(1),
        stage,
        body: id_of(key, &world),
        detail,
    });
    Ok(Report { first_difference, ..judge.report })
}

/// Sends rays and casts at a few of the things that move, and asks the scene's sensors.
async fn try_queries(world: &mut World) -> Result<()> {
    let (states, mut random) = (world.states_async().await?, Random::new(world.step_count(), 0));
    let mut queries = Vec::new();
    for state in states.iter().step_by(states.len() / 4 + 1) {
        let direction = random.in_cube().with_y(-1.0);
        let origin = state.position - 3.0 * direction.as_dvec3();
        let ray = Query::ray(origin, direction).max_distance(8.0);
        queries.extend([
            ray.clone().every(true).particles(true),
            ray,
            Query::cast(Shape::sphere(0.1), origin, direction).max_distance(8.0).particles(true),
        ]);
    }
    // A body that has left the range of coordinates cannot be aimed at.
    queries.retain(|query| query.origin.abs().max_element() < crate::scene::limits::COORDINATE);
    world.query_async(&queries).await?;
    world.sense_async().await
}

async fn state_of(world: &mut World) -> Result<State> {
    world.wait_async().await?;
    world.engine.state(&world.step_params(), &world.baker.geometry).await
}

fn id_of(key: Key, world: &World) -> BodyId {
    match key {
        Key::Particle(family, serial)
        | Key::Event(EVENT_ARRIVE, (serial, family, ..))
        | Key::Event(EVENT_PARTICLE_ZONE, (serial, _, family, _))
        | Key::Hit { slot: NONE, probe: family, part: serial } => world.particle_id(family, serial),
        Key::Hit { slot: slot @ PARTICLE_HIT.., part, .. } => world.particle_id(slot - PARTICLE_HIT, part),
        Key::Event(EVENT_GAUGE, (key @ JOINT_PART.., ..)) => {
            world.id_at(world.joints.all[(key - JOINT_PART) as usize].slots[0])
        }
        Key::Body(slot)
        | Key::Pair((slot, ..))
        | Key::Joint(slot, _)
        | Key::Event(_, (slot, ..))
        | Key::Hit { slot, .. } => world.id_at(slot),
    }
}

struct Judge<'a> {
    report: Report,
    /// The stage, item and description of the first difference.
    first: Option<(&'static str, Key, String)>,
    tamper: Tamper<'a>,
}

impl Judge<'_> {
    /// Compares what a scene starts with.
    async fn start(&mut self, on_gpu: &mut World, on_cpu: &mut World) -> Result<()> {
        let (mut gpu, cpu, empty) = (state_of(on_gpu).await?, state_of(on_cpu).await?, State::default());
        (self.tamper)(between::SPAWNS.0, &mut gpu, &mut Vec::new());
        self.compare(between::SPAWNS, &between::changes(&empty, &gpu), |_| between::changes(&empty, &cpu));
        Ok(())
    }

    fn stage(&mut self, stage: Stage, params: &Params, before: &State, after: &mut State) {
        (self.tamper)(stage.name(), after, &mut Vec::new());
        self.compare((stage.name(), digest::tolerance(stage)), &digest::of(stage, after, params), |seed| {
            let mut state = nudge::nudged(before, seed);
            state.run(stage, params);
            digest::of(stage, &state, params)
        });
    }

    fn command(&mut self, Audited { command, before, mut after, mut hits }: Audited) {
        let kind = between::kind_of(&command);
        (self.tamper)(kind.0, &mut after, &mut hits);
        let digest = |before: &State, after: &State, hits: &[RawHit]| match &command {
            Command::QueryBatch(query_batch) => between::hits(hits, &query_batch.probes),
            _ => between::changes(before, after),
        };
        self.compare(kind, &digest(&before, &after, &hits), |seed| {
            let before = nudge::nudged(&before, seed);
            let mut state = before.clone();
            let hits = if let Some(Reply::Hits(_, hits)) = state.run_command(&command) { hits } else { Vec::new() };
            digest(&before, &state, &hits)
        });
    }

    /// `on_cpu` gives the CPU's results, with its inputs nudged if it is given a seed.
    fn compare(&mut self, kind: (&'static str, f32), gpu: &Digest, on_cpu: impl Fn(Option<u64>) -> Digest) {
        let (report, cpu) = (self.report.stage(kind), on_cpu(None));
        let keys = cpu.keys().chain(gpu.keys().filter(|key| !cpu.contains_key(key)));
        let errors = keys.map(|key| (key, Item::error(cpu.get(key), gpu.get(key))));
        let (agreed, suspects): (Vec<_>, Vec<_>) = errors.partition(|&(_, error)| error <= report.tolerance);
        // No rounding excuses a number that is not finite.
        let is_finite = |key: &Key| [&cpu, gpu].iter().all(|digest| digest.get(key).is_none_or(Item::is_finite));
        let (mut suspects, mut wrong): (Vec<_>, Vec<_>) = suspects.into_iter().partition(|(key, _)| is_finite(key));
        let suspected = suspects.len();
        for seed in 0..NUDGES {
            if !suspects.is_empty() {
                let nudged = on_cpu(Some(seed));
                suspects.retain(|(key, _)| !Item::is_explained([&cpu, gpu, &nudged].map(|digest| digest.get(key))));
            }
        }
        report.borderline += (suspected - suspects.len()) as u64;
        wrong.extend(suspects);
        report.compared += (agreed.len() + wrong.len()) as u64;
        report.max_error = agreed.iter().chain(&wrong).map(|&(_, error)| error).fold(report.max_error, f32::max);

        if let Some(&key) = wrong.into_iter().map(|(key, _)| key).min().filter(|_| self.first.is_none()) {
            let show = |digest: &Digest| digest.get(&key).map_or("nothing".into(), Item::to_string);
            let detail = format!("for {key:?} the CPU gave {} and the GPU {}", show(&cpu), show(gpu));
            self.first = Some((kind.0, key, detail));
        }
    }
}
