//! What each stage of a step costs.

use std::time::Duration;

use crate::{
    Result,
    backend::{Counts, Engine},
    layout::*,
};

/// What one stage of a step cost.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct StageProfile {
    /// The stages and their names may change from one release to the next.
    pub name: &'static str,
    /// On a GPU with [`wgpu::Features::TIMESTAMP_QUERY`], by its own clock; else the time that the host waited.
    pub time: Duration,
    /// Compute dispatches; zero on the CPU.
    pub dispatches: u32,
    /// The size of the lists that it goes through, each counted once for each time that it does.
    pub bytes: u64,
}

/// Takes one round of a step, waiting for each stage, and adds what each cost to `profiles`.
pub fn add_round(profiles: &mut Vec<StageProfile>, engine: &mut Engine, params: Params) -> Result<()> {
    let (timed, counts) = (engine.time_stages(params)?, engine.counts());
    profiles.resize(
        profiles.len().max(timed.len()),
        StageProfile { name: "", time: Duration::ZERO, dispatches: 0, bytes: 0 },
    );
    for (profile, (stage, time, dispatches)) in profiles.iter_mut().zip(timed) {
        profile.name = stage.name();
        profile.time += time;
        profile.dispatches += dispatches;
        profile.bytes += traffic(stage, &params, &counts) as u64;
    }
    Ok(())
}

/// The bytes of whole records that a stage reads and writes, if each is fetched once in each pass over its list.
fn traffic(stage: Stage, params: &Params, counts: &Counts) -> usize {
    fn of<Records>(count: usize) -> usize {
        count * size_of::<Records>()
    }
    let Counts { pairs, contacts, dormant, grains, links, walls } = *counts;
    let (slots, substeps) = (params.slots as usize, params.substeps as usize);
    match stage {
        Stage::Steer | Stage::Rebound => of::<(Body, Mover)>(slots),
        Stage::Bounds => of::<(Body, Mover, Marks, [Bounds; 3])>(slots),
        Stage::Pairs => of::<(Body, Mover, [Bounds; 2])>(slots) + of::<([Pair; 4], [u32; 8])>(pairs),
        Stage::GrainSort => of::<([Grain; 3], [Tag; 3])>(grains),
        Stage::GrainLinks => of::<(Grain, Tag)>(grains) + of::<[Link; 2]>(links),
        Stage::GrainWalls => of::<(Grain, Tag)>(grains) + of::<[Wall; 4]>(walls),
        Stage::GrainWafts => of::<(Grain, Tag, Waft)>(if params.zone_tree == NONE { 0 } else { grains }),
        Stage::GrainSteer | Stage::GrainScatter => of::<(Grain, Tag)>(grains),
        Stage::Axes => of::<(Body, Mover)>(slots) + of::<(Pair, Axis)>(pairs) + of::<Contact>(contacts),
        Stage::Seams | Stage::Wake | Stage::Events => of::<(Pair, Axis)>(pairs),
        Stage::Forces => of::<(Body, Mover, Marks, Load)>(slots),
        Stage::Colours => of::<Marks>(slots) + of::<[Pair; 2]>(pairs),
        Stage::Contacts => of::<(Body, Mover)>(slots) + of::<(Pair, Axis)>(pairs) + of::<[Contact; 2]>(contacts),
        Stage::Solve => {
            let solver_bodies = of::<(SolverVelocity, SolverPose)>(slots);
            let sweep = of::<Contact>(contacts - dormant) + solver_bodies + of::<Joint>(params.joints as usize);
            let alone = of::<(Load, FreeVelocity)>(slots) + 2 * solver_bodies;
            let grains = of::<([Grain; 2], Tag)>(grains) + of::<[Link; 2]>(links) + of::<Wall>(walls);
            of::<(Body, [Mover; 2])>(slots) + (1 + 2 * substeps) * sweep + substeps * (alone + grains)
        }
        Stage::Advance => of::<(Body, Mover, Marks, RenderPose)>(slots),
    }
}
