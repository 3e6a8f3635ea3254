//! A step on the CPU, and the memory that its stages keep so that they allocate nothing.

use std::time::Duration;

use web_time::Instant;

use super::{moving_tree::MovingTree, tasks::Gathering, *};
use crate::Result;

/// Nothing in it outlasts a step but the tree, whose shape changes no result.
#[derive(Clone, Default)]
pub struct Workspace {
    pub(super) tree: MovingTree,
    pub(super) indices: Gathering<u32>,
    pub(super) pairs: Gathering<Pair>,
    pub(super) events: Gathering<RawEvent>,
    pub(super) joint_pairs: Vec<Pair>,
    /// For each pair, whether a joint keeps its bodies from colliding.
    pub(super) tied_apart: Vec<bool>,
    /// And whether it ends the step with an event begun.
    pub(super) opened: Vec<bool>,
    pub(super) colouring: colours::Colouring,
    /// For each manifold, the joint whose place it holds.
    pub(super) joint_of: Vec<u32>,
    pub(super) split_changes: Vec<Option<[(u32, solve::Change); 2]>>,
    pub(super) tracking: solve::Tracking,
    pub(super) gauging: gauges::Gauging,
    pub(super) verdicts: seams::Verdicts,
    pub(super) guarded: guard::Guarded,
}

impl State {
    /// Takes a step, and tells `timed` of each stage. A stage may run twice, and one that fails has changed no pose.
    pub fn step(&mut self, params: &Params, mut timed: impl FnMut(Stage, Duration)) -> Result<()> {
        let (mut first, mut clock) = (Stage::FIRST, Instant::now());
        parking::check_conditions(self, params);
        'stages: loop {
            self.prepare_lists(params);
            for stage in Stage::of(params).filter(move |&stage| stage >= first) {
                if stage == Stage::Manifolds {
                    self.check_room_for_contacts()?;
                }
                self.run_stage(stage, params);
                // The stages up to here change no state, so they can be run again with what has been unparked.
                let has_unparked = match stage {
                    Stage::Aabbs => parking::unpark_near(self, params),
                    Stage::Wake => parking::unpark_woken(self),
                    _ => false,
                };
                let started = std::mem::replace(&mut clock, Instant::now());
                timed(stage, clock - started);
                if has_unparked {
                    first = Stage::Aabbs;
                    continue 'stages;
                }
            }
            self.end_step();
            parking::park(self, params);
            return Ok(());
        }
    }

    /// Runs one stage on a state that came from the GPU.
    pub fn run(&mut self, stage: Stage, params: &Params) {
        self.prepare_lists(params);
        if stage > Stage::Broadphase {
            broadphase::refit(self, params);
        }
        self.run_stage(stage, params);
    }

    pub fn live_count(&self) -> usize {
        self.bodies.len() - self.parking.store.slots
    }

    /// Puts all that is parked back in the lists, as whatever reads them whole needs.
    pub fn unpark_all(&mut self) {
        self.parking.store.unpark_all();
        parking::list_live(self);
    }

    fn prepare_lists(&mut self, params: &Params) {
        let slots = self.bodies.len();
        self.aabbs.resize(slots, Aabb::default());
        self.marks.resize(slots, Marks::default());
        self.loads.resize(slots, Load::default());
        self.solver_bodies.resize(slots, Default::default());
        parking::list_live_trees(self, params);
        parking::list_live(self);
    }

    fn run_stage(&mut self, stage: Stage, params: &Params) {
        let run = match stage {
            Stage::Steer => steer::run,
            Stage::Aabbs => aabbs::run,
            Stage::Broadphase => broadphase::run,
            Stage::ParticleSort => particles::sort::run,
            Stage::ParticleNeighbours => particles::neighbours::run,
            Stage::ParticleBodyContacts => particles::body_contacts::run,
            Stage::ParticleExternalForces => particles::external_forces::run,
            Stage::Narrowphase => narrowphase::run,
            Stage::Seams => seams::run,
            Stage::Wake => wake::run,
            Stage::Forces => forces::run,
            Stage::Colours => colours::run,
            Stage::Manifolds => manifolds::run,
            Stage::Solve => solve::run,
            Stage::Rebound => rebound::run,
            Stage::Advance => advance::run,
            Stage::ParticleSteer => particles::steer::run,
            Stage::ParticleScatter => particles::scatter::run,
            Stage::Hazards => hazards::run,
            Stage::Events => events::run,
        };
        run(self, params);
    }
}
