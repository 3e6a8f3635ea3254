//! The CPU backend: the same stages as the shaders, in plain Rust on rayon.

mod aabbs;
mod advance;
mod broadphase;
mod colours;
mod edits;
mod events;
mod forces;
mod gauges;
mod guard;
mod hazards;
mod joints;
mod manifolds;
mod moving_tree;
mod narrowphase;
mod parking;
mod particles;
mod probes;
mod rebound;
mod rescale;
mod seams;
mod solve;
mod steer;
mod step;
mod tasks;
mod wake;

use std::ops::Range;

pub use parking::{Live, Parking};
use rayon::prelude::*;
pub use step::Workspace;
use tasks::MIN_TASK;

use crate::{backend::State, layout::*};

impl State {
    /// Does on the CPU something that comes between steps.
    pub fn run_command(&mut self, command: &Command) -> Option<Reply> {
        match command {
            Command::Edits(edits, templates) => edits::run(self, edits, templates),
            Command::BodySpawns(spawns) => self.place(spawns),
            Command::Joints(edits) => joints::edit(self, edits),
            Command::SeverBonds(reach, _) => joints::sever(self, reach),
            Command::Placements(placements) => particles::spawn::place(self, placements),
            Command::Rescale { ratio, .. } => {
                self.unpark_all();
                rescale::run(self, *ratio);
            }
            Command::ParticleSpawn(particle_spawn) => particles::spawn::spawn_particles(self, particle_spawn),
            Command::ParticleEdit(edit) => particles::spawn::edit(self, edit),
            Command::AgentEdits(edits) => particles::spawn::edit_agents(self, edits),
            Command::QueryBatch(query_batch) => {
                parking::list_live(self);
                return Some(Reply::Hits(query_batch.ticket, probes::run(self, query_batch)));
            }
        }
        None
    }

    /// Whether a search for bodies out of bounds would find any.
    pub fn has_strays(&mut self, fence: &Probe) -> bool {
        parking::list_live(self);
        probes::strays(self, fence).any(|_| true)
    }

    /// What the watch list gets of a step that is done.
    pub fn watched(&self, params: &Params) -> Option<Reply> {
        let count = params.watched_bodies + params.watched_joints;
        let all: &[u32] = (count > 0).then(|| self.geometry.packed(params.watch_table, 0, count))?;
        let (slots, joints) = all.split_at(params.watched_bodies as usize);
        let body = |&slot: &u32| WatchedBody::new(slot, &self.bodies[slot as usize], &self.motions[slot as usize]);
        let joints = joints.iter().map(|&index| self.joints[index as usize]).collect();
        Some(Reply::Watched(params.step, params.h, slots.iter().map(body).collect(), joints))
    }

    /// Adds slots as needed.
    fn place(&mut self, BodySpawns { templates, spawns }: &BodySpawns) {
        let slots = spawns.iter().fold(self.bodies.len(), |slots, spawn| slots.max(spawn.slot as usize + 1));
        self.bodies.resize(slots, Body::default());
        self.motions.resize(slots, BodyMotion::default());
        self.poses.resize(slots, RenderPose::default());
        for spawn in spawns {
            self.parking.disturb(spawn.slot);
            let parent = spawn.parent.checked_sub(1).map(|slot| slot as usize);
            let spawn = parent.map_or(*spawn, |slot| spawn.on(&self.bodies[slot], &self.motions[slot]));
            let (slot, (body, motion)) = (spawn.slot as usize, spawn.records(&templates[spawn.model as usize]));
            (self.bodies[slot], self.motions[slot], self.poses[slot]) =
                (body, motion, RenderPose::placed(&body, &motion));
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
