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
pub async fn add_round(profiles: &mut Vec<StageProfile>, engine: &mut Engine, params: Params) -> Result<()> {
    let (timed, counts) = (engine.time_stages(params).await?, engine.counts());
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
    type Whole = (PackedParticle, Traits, Identity);
    type Work = (CellEntry, [u32; 2]);
    let Counts { pairs, contacts, dormant, particles, neighbours, body_contacts } = *counts;
    let (slots, substeps) = (params.slots as usize, params.substeps as usize);
    match stage {
        Stage::Steer | Stage::Rebound => of::<(Body, BodyMotion)>(slots),
        Stage::Aabbs => of::<(Body, BodyMotion, Marks, [Aabb; 3])>(slots),
        Stage::Broadphase => of::<(Body, BodyMotion, [Aabb; 2])>(slots) + of::<([Pair; 4], [u32; 8])>(pairs),
        Stage::ParticleSort => of::<([PackedParticle; 3], [(Traits, Identity); 3], [SortItem; 3], Work)>(particles),
        Stage::ParticleNeighbours => of::<(Whole, Work)>(particles) + of::<[PackedPair; 2]>(neighbours),
        Stage::ParticleBodyContacts => {
            of::<([Whole; 2], Work)>(particles) + of::<PackedPair>(neighbours) + of::<[BodyContact; 4]>(body_contacts)
        }
        Stage::ParticleExternalForces => {
            of::<(Whole, ExternalForce)>(if params.zone_tree == NONE { 0 } else { particles })
        }
        Stage::ParticleSteer | Stage::ParticleScatter => of::<(Whole, Work)>(particles),
        Stage::Narrowphase => of::<(Body, BodyMotion)>(slots) + of::<(Pair, Axis)>(pairs) + of::<Manifold>(contacts),
        Stage::Seams | Stage::Wake | Stage::Events => of::<(Pair, Axis)>(pairs),
        Stage::Forces => of::<(Body, BodyMotion, Marks, Load)>(slots),
        Stage::Colours => of::<Marks>(slots) + of::<[Pair; 2]>(pairs),
        Stage::Manifolds => of::<(Body, BodyMotion)>(slots) + of::<(Pair, Axis)>(pairs) + of::<[Manifold; 2]>(contacts),
        Stage::Solve => {
            let solver_bodies = of::<(SolverVelocity, SolverPose)>(slots);
            let sweep = of::<Manifold>(contacts - dormant) + solver_bodies + of::<Joint>(params.joints as usize);
            let alone = of::<(Load, SolverState)>(slots) + 2 * solver_bodies;
            let particles = of::<([PackedParticle; 2], Traits, u32)>(particles)
                + of::<([PackedPair; 2], u32)>(neighbours)
                + of::<[BodyContact; 2]>(body_contacts);
            of::<(Body, [BodyMotion; 2])>(slots) + (1 + 2 * substeps) * sweep + substeps * (alone + particles)
        }
        Stage::Hazards => of::<(Body, BodyMotion, [HazardTrack; 2], HazardCell)>(slots),
        Stage::Advance => of::<(Body, BodyMotion, Marks, RenderPose)>(slots),
    }
}
