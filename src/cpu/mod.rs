//! The CPU backend: the same stages as the shaders, in plain Rust on rayon.

mod advance;
mod axes;
mod bounds;
mod colours;
mod contacts;
mod edits;
mod events;
mod forces;
mod grains;
mod guard;
mod joints;
mod pairs;
mod probes;
mod rebound;
mod seams;
mod solve;
mod steer;
mod wake;

use std::ops::Range;

use crate::{backend::State, layout::*};

impl State {
    /// Runs one stage of a step on the CPU.
    pub fn run(&mut self, stage: Stage, params: &Params) {
        let run = match stage {
            Stage::Steer => steer::run,
            Stage::Bounds => bounds::run,
            Stage::Pairs => pairs::run,
            Stage::GrainSort => grains::sort::run,
            Stage::GrainLinks => grains::links::run,
            Stage::GrainWalls => grains::walls::run,
            Stage::GrainWafts => grains::wafts::run,
            Stage::Axes => axes::run,
            Stage::Seams => seams::run,
            Stage::Wake => wake::run,
            Stage::Forces => forces::run,
            Stage::Colours => colours::run,
            Stage::Contacts => contacts::run,
            Stage::Solve => solve::run,
            Stage::Rebound => rebound::run,
            Stage::Advance => advance::run,
            Stage::GrainSteer => grains::steer::run,
            Stage::GrainScatter => grains::scatter::run,
            Stage::Events => events::run,
        };
        run(self, params);
    }

    /// Does on the CPU something that comes between steps.
    pub fn run_errand(&mut self, errand: &Errand) -> Option<Reply> {
        match errand {
            Errand::Edits(edits) => edits::run(self, edits),
            Errand::Births(births) => self.place(births),
            Errand::Joints(edits) => joints::edit(self, edits),
            Errand::Newcomers(newcomers) => grains::sow::welcome(self, newcomers),
            Errand::Sowing(sowing) => grains::sow::sow(self, sowing),
            Errand::GrainEdit(edit) => grains::sow::edit(self, edit),
            Errand::Survey(survey) => return Some(Reply::Hits(survey.ticket, probes::run(self, survey))),
        }
        None
    }

    /// Adds slots as needed.
    fn place(&mut self, Births { templates, births }: &Births) {
        let slots = births.iter().fold(self.bodies.len(), |slots, birth| slots.max(birth.slot as usize + 1));
        self.bodies.resize(slots, Body::default());
        self.movers.resize(slots, Mover::default());
        self.poses.resize(slots, RenderPose::default());
        self.old_offsets.resize(slots + 1, self.old_pairs.len() as u32);
        for birth in births {
            let (slot, (body, mover)) = (birth.slot as usize, birth.records(&templates[birth.model as usize]));
            (self.bodies[slot], self.movers[slot], self.poses[slot]) = (body, mover, RenderPose::placed(&body, &mover));
        }
    }
}

/// Where the pairs that `slot` owns lie.
fn owned(offsets: &[u32], slot: u32) -> Range<usize> {
    offsets[slot as usize] as usize..offsets[slot as usize + 1] as usize
}

/// The pair in `pairs` of the same things as `pair`.
fn find_pair<'a>(pairs: &'a [Pair], offsets: &[u32], pair: &Pair) -> Option<&'a Pair> {
    let list = &pairs[owned(offsets, pair.a)];
    list.binary_search_by_key(&pair.key(), Pair::key).ok().map(|index| &list[index])
}

/// Work is split no finer than this many items, so that small worlds stay on one thread.
const GRAIN: usize = 128;
