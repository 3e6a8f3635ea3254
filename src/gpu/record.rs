//! The dispatches that make up each stage.

use super::{
    capacities,
    kernel::{Domain, Kernel, Kernel::*},
    source::LARGE_WORKGROUP,
};
use crate::layout::*;

const MOST_WORKGROUPS: u32 = 65_535;
/// The most workgroups of a scan. Each adds up the sums of all those before it.
pub const SCAN_WORKGROUPS: u32 = 2048;
/// One workgroup takes all the rounds of bidding if this few contacts bid in the last step. If the guess is wrong it
/// is slow for a step, so a world with room for more than `NARROW_BIDDING_PAIRS` pairs never does so.
const NARROW_BIDDERS: u32 = 4 * LARGE_WORKGROUP;
const NARROW_BIDDING_PAIRS: u32 = 1 << 20;

#[derive(Clone, Copy)]
pub struct Dispatch {
    pub kernel: Kernel,
    /// The uniform of that name: a colour, a round or a depth.
    pub pass_index: u32,
    pub workgroups: [u32; 2],
    /// About how many items it takes.
    pub items: u32,
}

pub struct Recorder<'a> {
    pub params: &'a Params,
    pub capacities: &'a Capacities,
    /// The counts of the last step that has reported, as a guess at this one's.
    pub recent: &'a Counters,
    pub dispatches: Vec<Dispatch>,
}

impl Recorder<'_> {
    fn dispatch(&mut self, kernel: Kernel, pass_index: u32, workgroups: [u32; 2], items: u32) {
        self.dispatches.push(Dispatch { kernel, pass_index, workgroups, items });
    }

    fn run_pass(&mut self, kernel: Kernel, pass_index: u32) {
        let Self { params, capacities, recent, .. } = *self;
        let guess = |recent: u32, capacities: u32| (recent + recent / 8).max(capacities / 32);
        let threads = match kernel.domain() {
            Domain::Slots | Domain::Entries | Domain::SolverBodies => params.slots,
            Domain::Buckets => capacities.buckets.max(params.slots) + 1,
            Domain::PairsOrTracked | Domain::ContactsOrTracked if pass_index > 0 => {
                guess(recent.tracked, capacities.manifolds)
            }
            Domain::Tracked => guess(recent.tracked, capacities.manifolds),
            Domain::Trees => params.trees,
            Domain::Pairs | Domain::OldPairs | Domain::PairsOrTracked => guess(recent.pairs, capacities.pairs),
            Domain::Queue => guess(recent.queued, capacities.manifolds).max(2 * LARGE_WORKGROUP),
            Domain::Contacts | Domain::ContactsOrTracked => guess(recent.segments.iter().sum(), capacities.manifolds),
            Domain::Colour if pass_index >= capacities.wide_colours => 1,
            Domain::Colour => guess(recent.segments[pass_index as usize], capacities.manifolds),
            Domain::Overflow => guess(recent.segments[OVERFLOW_COLOUR as usize], capacities.manifolds),
            Domain::SplitBodies => guess(recent.split_bodies, capacities.split_bodies),
            // While they rest, most of these have nothing to do.
            Domain::Particles | Domain::Unsorted | Domain::OldMembers | Domain::Cells if self.may_rest() => {
                capacities.particles / 16
            }
            Domain::Particles | Domain::OldParticles | Domain::Unsorted | Domain::OldMembers => capacities.particles,
            Domain::RestingParticles | Domain::RestingContacts => capacities.particles / 16,
            Domain::Runs => capacities.particles / PARTICLE_RUN,
            Domain::LoadGroups => LOAD_GROUPS,
            Domain::GaugeSums => 2 * params.gauged,
            Domain::Cells => capacities::particle_buckets(capacities.particles),
            Domain::BodyContacts | Domain::OldBodyContacts => guess(recent.body_contacts, capacities.body_contacts),
            Domain::Joints => params.joints,
            Domain::Watched => params.watched_bodies + params.watched_joints,
            Domain::Items => capacities.items,
            Domain::Own => 1,
        };
        let items = match kernel {
            // An edit of everything goes through all the command's records for each thing.
            EditAll | EditParticles | FindParticleHits => threads.saturating_mul(capacities.items),
            SolveTrees => params.tree_entries.saturating_mul(TREE_TRIES),
            // They may wake.
            _ if kernel.domain() == Domain::Particles => capacities.particles,
            _ => threads,
        };
        self.dispatch(kernel, pass_index, [threads.div_ceil(kernel.workgroup()).clamp(1, MOST_WORKGROUPS), 1], items);
    }

    /// Whether the particles rested in the last step that has reported, and may again.
    fn may_rest(&self) -> bool {
        self.params.has(WITH_REST) && self.recent.unrest == 0
    }

    fn run_if(&mut self, flags: u32, kernels: &[Kernel]) {
        self.run(if self.params.flags & flags == flags { kernels } else { &[] });
    }

    pub fn run(&mut self, kernels: &[Kernel]) {
        kernels.iter().for_each(|&kernel| self.run_pass(kernel, 0));
    }

    /// Turns counts into starts: by `pass_index`, those of the grid's buckets, of each slot's pairs, or of the
    /// particles' buckets.
    fn scan(&mut self, pass_index: u32) {
        let cells = capacities::particle_buckets(self.capacities.particles) + TILE_CELLS;
        let counts = [self.capacities.buckets, self.params.slots, cells][pass_index as usize];
        let workgroups = ((counts + 1) / SCAN_BLOCK + 1).min(SCAN_WORKGROUPS);
        for kernel in [SumBlocks, ScanBlocks].into_iter().skip(usize::from(workgroups == 1)) {
            self.dispatch(kernel, pass_index, [workgroups, 1], counts / 16);
        }
    }

    pub fn stage(&mut self, stage: Stage) {
        match stage {
            Stage::Steer => self.run(&[TakeAim, FollowAim]),
            Stage::Aabbs => {
                self.run(&[OpenStep]);
                if self.params.has(WITH_BODIES) {
                    self.run(&[ClearBuckets, FindAabbs]);
                    if !self.params.has(WITHOUT_GRID) {
                        self.scan(0);
                    }
                    self.run(&[FillGrid, PlanGrid]);
                }
            }
            Stage::Broadphase => {
                self.run(if self.params.has(WITHOUT_GRID) { &[SearchFixed] } else { &[SearchMoving, SearchFixed] });
                self.run_if(WITH_SLEEP, &[KeepSleeping]);
                if self.params.joints > 0 {
                    self.run(&[PairJoints]);
                }
                self.run(&[PlanPairs]);
                self.scan(1);
                self.run(&[GroupPairs, RankPairs]);
            }
            Stage::ParticleSort => {
                self.run_if(WITH_REST, &[FindUnrest, PlanRest, KeepParticles, KeepContacts]);
                self.run(&[ClearCells, CountParticles]);
                self.scan(2);
                self.run(&[GroupParticles, PlanParticles, RankParticles]);
            }
            Stage::ParticleNeighbours => self.run(&[FindNeighbours]),
            Stage::ParticleBodyContacts => {
                self.run(&[OrderPairs, ListBodyContacts, PlanBodyContacts, FindPlanes]);
                self.run_if(WITH_BODIES, &[ClearShares]);
                self.run(&[SettleBodyContacts]);
                self.run_if(WITH_BODIES | WITH_SLEEP, &[WakeBodiesOfTheDead]);
            }
            Stage::ParticleExternalForces => {
                self.run(if self.params.zone_tree == NONE { &[] } else { &[FindExternalForces] })
            }
            Stage::ParticleSteer => self.run(&[SteerAgents]),
            Stage::ParticleScatter => {
                self.run(&[Scatter]);
                self.run_if(WITH_SLEEP | WITH_GRAINS, &[CountSleepers]);
            }
            Stage::Narrowphase => self.run(&[FindAxes]),
            Stage::Seams => self.run(&[JudgeSeams, MendSeams]),
            Stage::Wake => self.wake(),
            Stage::Forces if self.params.features & HAS_OWN_FORCE != 0 => self.run(&[GatherForceInputs, FindLoads]),
            Stage::Forces => self.run(&[FindLoads]),
            Stage::Colours => self.colour(),
            Stage::Manifolds => self.run(&[ListContacts, FindManifolds, RecallManifolds]),
            Stage::Solve => self.solve(),
            Stage::Rebound => self.run(&[ClaimRebounds, Rebound]),
            Stage::Advance => self.run(&[GuardBodies, Advance]),
            Stage::Hazards => self.run(&[FollowBodies]),
            Stage::Events => {
                self.run_if(WITH_BODIES, &[ReportPairs, ReportLost]);
                self.run_if(WITH_SHATTER, &[ReportShatters]);
                self.run_if(WITH_AGENTS, &[ReportAgents]);
                self.run_if(WITH_AGENTS | WITH_TOUCH_EVENTS, &[ReportTouches]);
                self.run_if(WITH_PARTICLE_ZONES, &[RecallZones, ReportZones, ReportDeadMembers]);
                self.gauge(ReportGauges);
            }
        }
    }

    /// With `has_grid`, the last one that was built will do.
    pub fn query_batch(&mut self, probes: &[Probe], has_grid: bool) {
        match probes[0].mode {
            PROBE_OUT_OF_BOUNDS => self.run(&[OpenStep, FindOutOfBounds]),
            PROBE_TRAFFIC => self.run(&[OpenStep, FindRubble, FindJams]),
            PROBE_TARGET => self.run(&[OpenStep, FindTargets]),
            PROBE_LOAD => self.run(&[OpenStep, SampleLoad]),
            _ => {
                if has_grid {
                    self.run(&[OpenStep])
                } else {
                    self.stage(Stage::Aabbs)
                }
                self.run_if(WITH_BODIES, &[RefitGrid]);
                self.run(&[FindHits]);
                if probes.iter().any(|probe| probe.particles != 0) {
                    self.run_if(WITH_PARTICLES, &[FindParticleHits]);
                }
            }
        }
        self.run(&[CloseQueryBatch]);
    }

    pub fn place_on_hazard_map(&mut self, clear: bool) {
        self.run(if clear { &[ClearHazards] } else { &[] });
        self.run_pass(FollowBodies, 1);
    }

    pub fn rescale(&mut self) {
        self.run_pass(RescaleManifolds, 1);
        self.run(&[RescaleJoints]);
        if self.capacities.particles > 0 {
            self.run(&[RescalePairs, RescaleBodyContacts]);
        }
    }

    fn gauge(&mut self, kernel: Kernel) {
        if self.params.gauged > 0 {
            self.run(&[kernel]);
        }
    }

    fn wake(&mut self) {
        self.run(&[MarkNeighbours]);
        if self.params.has(WITH_SLEEP) {
            if self.params.has(WITH_EDITS) {
                self.run(&[WakeUnsupported]);
            }
            (2..=WAKE_DEPTH).rev().for_each(|depth| self.run_pass(SpreadWaking, depth));
            self.trees(WakeTrees, 0);
        }
    }

    fn colour(&mut self) {
        self.run(&[KeepColours]);
        let few = self.recent.queued <= NARROW_BIDDERS && self.capacities.pairs <= NARROW_BIDDING_PAIRS;
        if few {
            self.dispatch(BidForColours, 0, [1, 1], self.recent.queued);
        } else {
            (0..=COLOUR_ROUNDS).for_each(|round| self.run_pass(BidForColours, round));
        }
        let blocks = self.params.slots.div_ceil(PLACE_BLOCK).max(1);
        let workgroups = [blocks.min(MOST_WORKGROUPS), blocks.div_ceil(MOST_WORKGROUPS)];
        self.dispatch(PlaceContacts, 0, workgroups, self.recent.pairs);
        self.run(&[PlanContacts]);
    }

    fn solve(&mut self) {
        self.gauge(ClearGaugeSums);
        if self.params.has(WITH_BODIES) {
            self.solve_with_bodies();
        } else {
            (0..self.params.substeps).for_each(|substep| self.solve_particles(substep));
        }
        if self.params.has(WITH_PARTICLES) && self.params.substeps % 2 == 1 {
            self.run_pass(CopyParticles, 1);
        }
    }

    fn solve_particles(&mut self, substep: u32) {
        if self.params.has(WITH_PARTICLES) {
            [SolvePairs, SolveBodyContacts].into_iter().for_each(|kernel| self.run_pass(kernel, substep));
            self.run_if(WITH_BODIES, &[GatherImpulseSums]);
        }
    }

    fn solve_with_bodies(&mut self) {
        if self.params.joints > 0 {
            self.run(&[PrepareJoints]);
        }
        self.run(&[Prepare, Warm]);
        self.trees(ClaimTrees, 0);
        self.overflow(WarmOverflow);
        for substep in 0..self.params.substeps {
            if substep > 0 {
                self.track();
                self.run(&[Kick]);
            }
            self.solve_particles(substep);
            let may_bounce = self.params.features & HAS_RESTITUTION != 0;
            if may_bounce {
                self.trees(SolveTrees, 2);
            }
            self.sweep(Push, PushOverflow);
            if may_bounce {
                self.gauge(GaugeBounces);
            }
            self.trees(SolveTrees, 0);
            self.run(&[Drift]);
            self.sweep(Relax, RelaxOverflow);
            self.trees(SolveTrees, 1);
            self.gauge(GaugeContacts);
        }
        self.run(&[Finish]);
    }

    /// The narrowphase again, for the tracked pairs, from the motions so far.
    fn track(&mut self) {
        if self.capacities.tracking != 0 {
            let seams: &[_] = if self.params.has(WITH_SEAMS) { &[JudgeSeams, MendSeams] } else { &[] };
            let kernels = [&[Finish, FindAxes], seams, &[FindManifolds, RenewManifolds]].concat();
            kernels.into_iter().for_each(|kernel| self.run_pass(kernel, 1));
        }
    }

    fn trees(&mut self, kernel: Kernel, pass_index: u32) {
        if self.params.trees > 0 {
            self.run_pass(kernel, pass_index);
        }
    }

    fn sweep(&mut self, coloured: Kernel, overflow: Kernel) {
        (0..=self.capacities.wide_colours.min(COLOURS - 1)).for_each(|colour| self.run_pass(coloured, colour));
        self.overflow(overflow);
    }

    fn overflow(&mut self, kernel: Kernel) {
        if self.capacities.overflow != 0 {
            self.run(&[kernel, GatherSplitBodies]);
        }
    }
}
