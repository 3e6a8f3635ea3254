//! The dispatches that make up each stage.

use super::{
    kernel::{Domain, Kernel, Kernel::*},
    room,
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
    pub turn: u32,
    pub workgroups: [u32; 2],
    /// About how many items it takes.
    pub items: u32,
}

pub struct Recorder<'a> {
    pub params: &'a Params,
    pub room: &'a Room,
    /// The counts of the last step that has reported, as a guess at this one's.
    pub recent: &'a Tally,
    pub dispatches: Vec<Dispatch>,
}

impl Recorder<'_> {
    fn dispatch(&mut self, kernel: Kernel, turn: u32, workgroups: [u32; 2], items: u32) {
        self.dispatches.push(Dispatch { kernel, turn, workgroups, items });
    }

    fn run_turn(&mut self, kernel: Kernel, turn: u32) {
        let Self { params, room, recent, .. } = *self;
        let guess = |recent: u32, room: u32| (recent + recent / 8).max(room / 32);
        let threads = match kernel.domain() {
            Domain::Slots | Domain::Entries | Domain::SolverBodies => params.slots,
            Domain::Counters => room.buckets.max(params.slots) + 1,
            Domain::Pairs | Domain::OldPairs => guess(recent.pairs, room.pairs),
            Domain::Queue => guess(recent.queued, room.contacts).max(2 * LARGE_WORKGROUP),
            Domain::Contacts => guess(recent.segments.iter().sum(), room.contacts),
            Domain::Colour if turn >= room.wide_colours => 1,
            Domain::Colour => guess(recent.segments[turn as usize], room.contacts),
            Domain::Overflow => guess(recent.segments[LEFTOVER as usize], room.contacts),
            Domain::Hubs => guess(recent.hubs, room.hubs),
            Domain::Grains | Domain::OldGrains => room.grains,
            Domain::Cells => room::grain_buckets(room.grains),
            Domain::Walls => guess(recent.walls, room.walls),
            Domain::Joints => params.joints,
            Domain::Items => room.items,
            Domain::Own => 1,
        };
        // An edit of everything goes through all the errand's records for each thing.
        let items = if matches!(kernel, EditAll | EditGrains) { threads.saturating_mul(room.items) } else { threads };
        self.dispatch(kernel, turn, [threads.div_ceil(kernel.workgroup()).clamp(1, MOST_WORKGROUPS), 1], items);
    }

    pub fn run(&mut self, kernels: &[Kernel]) {
        kernels.iter().for_each(|&kernel| self.run_turn(kernel, 0));
    }

    /// Turns counts into starts: by `turn`, those of the grid's buckets, of each slot's pairs, or of the grains' buckets.
    fn scan(&mut self, turn: u32) {
        let counts = [self.room.buckets, self.params.slots, room::grain_buckets(self.room.grains) + 1][turn as usize];
        let workgroups = ((counts + 1) / SCAN_BLOCK + 1).min(SCAN_WORKGROUPS);
        for kernel in [SumBlocks, ScanBlocks].into_iter().skip(usize::from(workgroups == 1)) {
            self.dispatch(kernel, turn, [workgroups, 1], counts / 16);
        }
    }

    pub fn stage(&mut self, stage: Stage) {
        match stage {
            Stage::Steer => self.run(&[TakeAim, FollowAim]),
            Stage::Bounds => {
                self.run(&[OpenStep, ClearCounters, FindBounds]);
                self.scan(0);
                self.run(&[FillGrid, PlanGrid]);
            }
            Stage::Pairs => {
                self.run(&[SearchMoving, SearchFixed]);
                if self.params.has(WITH_SLEEP) {
                    self.run(&[KeepSleeping]);
                }
                if self.params.joints > 0 {
                    self.run(&[PairJoints]);
                }
                self.run(&[PlanPairs]);
                self.scan(1);
                self.run(&[GroupPairs, RankPairs]);
            }
            Stage::GrainSort => {
                self.run(&[ClearCells, SeatGrains]);
                self.scan(2);
                self.run(&[PlanGrains, GroupGrains, RankGrains]);
            }
            Stage::GrainLinks => self.run(&[FindLinks]),
            Stage::GrainWalls => self.run(&[ListWalls, PlanWalls, ClearShares, FindPlanes, SettleWalls]),
            Stage::GrainWafts => self.run(if self.params.zone_tree == NONE { &[] } else { &[FindWafts] }),
            Stage::GrainSteer => self.run(&[SteerAgents, MarkArrivals]),
            Stage::GrainScatter => self.run(&[Scatter]),
            Stage::Axes => self.run(&[FindAxes]),
            Stage::Seams => self.run(&[JudgeSeams, MendSeams]),
            Stage::Wake => self.wake(),
            Stage::Forces => self.run(&[FindLoads]),
            Stage::Colours => self.colour(),
            Stage::Contacts => self.run(&[ListContacts, FindManifolds, RecallContacts]),
            Stage::Solve => self.solve(),
            Stage::Rebound => self.run(&[ClaimRebounds, Rebound]),
            Stage::Advance if self.params.fixed_tree == NONE => self.run(&[Advance]),
            Stage::Advance => self.run(&[GuardBodies, Advance]),
            Stage::Events if self.params.has(WITH_AGENTS) => self.run(&[ReportPairs, ReportLost, ReportArrivals]),
            Stage::Events => self.run(&[ReportPairs, ReportLost]),
        }
    }

    pub fn survey(&mut self, mode: u32) {
        if mode == PROBE_STRAYS {
            self.run(&[OpenStep, FindStrays]);
        } else if mode == PROBE_TRAFFIC {
            self.run(&[OpenStep, FindRubble, FindJams]);
        } else {
            self.stage(Stage::Bounds);
            self.run(&[FindSpan, FindHits]);
        }
        self.run(&[CloseSurvey]);
    }

    fn wake(&mut self) {
        self.run(&[MarkNeighbours]);
        if self.params.has(WITH_SLEEP) {
            if self.params.has(WITH_EDITS) {
                self.run(&[WakeTheBereft]);
            }
            (2..=WAKE_DEPTH).rev().for_each(|depth| self.run_turn(SpreadWaking, depth));
        }
    }

    fn colour(&mut self) {
        self.run(&[KeepColours]);
        let few = self.recent.queued <= NARROW_BIDDERS && self.room.pairs <= NARROW_BIDDING_PAIRS;
        if few {
            self.dispatch(BidForColours, 0, [1, 1], self.recent.queued);
        } else {
            (0..=COLOUR_ROUNDS).for_each(|round| self.run_turn(BidForColours, round));
        }
        let blocks = self.params.slots.div_ceil(PLACE_BLOCK).max(1);
        let workgroups = [blocks.min(MOST_WORKGROUPS), blocks.div_ceil(MOST_WORKGROUPS)];
        self.dispatch(PlaceContacts, 0, workgroups, self.recent.pairs);
        self.run(&[PlanContacts]);
    }

    fn solve(&mut self) {
        if self.params.joints > 0 {
            self.run(&[PrepareJoints]);
        }
        self.run(&[Prepare, Warm]);
        self.overflow(WarmOverflow);
        for substep in 0..self.params.substeps {
            if substep > 0 {
                self.run(&[Kick]);
            }
            if self.params.has(WITH_GRAINS) {
                [Press, BraceGrains].into_iter().for_each(|kernel| self.run_turn(kernel, substep % 32));
                self.run(&[GatherShoves]);
            }
            self.sweep(Push, PushOverflow);
            self.run(&[Drift]);
            self.sweep(Relax, RelaxOverflow);
        }
        if self.params.has(WITH_GRAINS) && self.params.substeps % 2 == 1 {
            self.run_turn(CopyGrains, 1);
        }
        self.run(&[Finish]);
    }

    fn sweep(&mut self, coloured: Kernel, overflow: Kernel) {
        (0..=self.room.wide_colours.min(COLOURS - 1)).for_each(|colour| self.run_turn(coloured, colour));
        self.overflow(overflow);
    }

    fn overflow(&mut self, kernel: Kernel) {
        if self.room.overflow != 0 {
            self.run(&[kernel, GatherHubs]);
        }
    }
}
