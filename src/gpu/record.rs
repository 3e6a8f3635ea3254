//! The dispatches that make up each stage.

use super::{
    Gpu,
    buffers::Buffers,
    kernel::{Domain, Kernel, Kernel::*, SWEEP_WORKGROUP, WORKGROUP},
    room,
};
use crate::layout::*;

const MOST_WORKGROUPS: u32 = 65_535;

pub struct Recorder<'a> {
    pub gpu: &'a Gpu,
    pub pass: wgpu::ComputePass<'a>,
    pub buffers: &'a mut Buffers,
    pub params: &'a Params,
    pub room: &'a Room,
    /// The counts of the last step that has reported, as a guess at this one's.
    pub recent: &'a Tally,
    pub dispatches: u32,
}

impl Recorder<'_> {
    fn dispatch(&mut self, kernel: Kernel, turn: u32, x: u32, y: u32) {
        self.pass.set_pipeline(&self.gpu.pipelines().get(self.gpu.device(), kernel).pipeline);
        self.pass.set_bind_group(0, self.buffers.bind_group(kernel, turn), &[]);
        self.pass.dispatch_workgroups(x, y, 1);
        self.dispatches += 1;
    }

    /// Runs a kernel with `turn` as the uniform of that name: a colour, a round or a depth.
    fn run_turn(&mut self, kernel: Kernel, turn: u32) {
        let guess = |recent: u32, room: u32| (recent + recent / 8).max(room / 32);
        let threads = match kernel.domain() {
            Domain::Slots => self.params.slots,
            Domain::Counters => self.room.buckets.max(self.params.slots) + 1,
            Domain::Pairs | Domain::OldPairs => guess(self.recent.pairs, self.room.pairs),
            Domain::Queue => guess(self.recent.queued, self.room.contacts),
            Domain::Sweep if turn >= self.room.wide_turns => 1,
            Domain::Sweep => guess(room::turn_length(self.recent, turn), self.room.contacts),
            Domain::Grains | Domain::OldGrains => self.room.grains,
            Domain::Cells => room::grain_buckets(self.room.grains),
            Domain::Walls => guess(self.recent.walls, self.room.walls),
            Domain::Joints => self.params.joints,
            Domain::Items => self.room.items,
            Domain::Own => 1,
        };
        let workgroup = if kernel.domain() == Domain::Sweep { SWEEP_WORKGROUP } else { WORKGROUP };
        self.dispatch(kernel, turn, threads.div_ceil(workgroup).clamp(1, MOST_WORKGROUPS), 1);
    }

    pub fn run(&mut self, kernels: &[Kernel]) {
        kernels.iter().for_each(|&kernel| self.run_turn(kernel, 0));
    }

    /// Turns counts into starts: by `turn`, those of the grid's buckets, of each slot's pairs, or of the grains' buckets.
    fn scan(&mut self, turn: u32) {
        let blocks = [self.room.buckets, self.params.slots, room::grain_buckets(self.room.grains) + 1][turn as usize]
            / SCAN_BLOCK
            + 1;
        if blocks > 1 {
            self.dispatch(SumBlocks, turn, blocks, 1);
            self.dispatch(ScanSums, turn, 1, 1);
        }
        self.dispatch(ScanBlocks, turn, blocks, 1);
    }

    pub fn stage(&mut self, stage: Stage) {
        match stage {
            Stage::Steer => self.run(&[TakeAim, FollowAim]),
            Stage::Bounds => {
                self.run(&[OpenStep, ClearCounters, FindBounds, PlanGrid]);
                self.scan(0);
                self.run(&[FillGrid]);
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
            Stage::GrainSteer => self.run(&[SteerAgents]),
            Stage::GrainScatter => self.run(&[Scatter]),
            Stage::Axes => self.run(&[FindAxes]),
            Stage::Seams => self.run(&[JudgeSeams, MendSeams]),
            Stage::Wake => self.wake(),
            Stage::Forces => self.run(&[FindLoads]),
            Stage::Colours => {
                self.run(&[KeepColours]);
                (0..=COLOUR_ROUNDS).for_each(|round| self.run_turn(BidForColours, round));
                let blocks = self.room.pairs.div_ceil(PLACE_BLOCK).max(1);
                self.dispatch(PlaceContacts, 0, blocks.min(MOST_WORKGROUPS), blocks.div_ceil(MOST_WORKGROUPS));
                self.run(&[PlanContacts]);
            }
            Stage::Contacts => self.run(&[MakeContacts]),
            Stage::Solve => self.solve(),
            Stage::Rebound => self.run(&[ClaimRebounds, Rebound]),
            Stage::Advance => self.run(&[Advance]),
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

    fn solve(&mut self) {
        let [warm, push, relax] = if self.params.joints > 0 {
            self.run(&[PrepareJoints]);
            [WarmJointed, PushJointed, RelaxJointed]
        } else {
            [Warm, Push, Relax]
        };
        self.run(&[Prepare]);
        self.sweep(warm);
        for substep in 0..self.params.substeps {
            if substep > 0 {
                self.run(&[Kick]);
            }
            if self.params.has(WITH_GRAINS) {
                [Press, BraceGrains].into_iter().for_each(|kernel| self.run_turn(kernel, substep % 32));
                self.run(&[GatherShoves]);
            }
            self.sweep(push);
            self.run(&[Drift]);
            self.sweep(relax);
        }
        if self.params.has(WITH_GRAINS) && self.params.substeps % 2 == 1 {
            self.run_turn(CopyGrains, 1);
        }
    }

    fn sweep(&mut self, kernel: Kernel) {
        (0..=self.room.wide_turns.min(GATHERING)).for_each(|turn| self.run_turn(kernel, turn));
    }
}
