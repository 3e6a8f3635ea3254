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
mod joints;
mod lanes;
mod manifolds;
mod narrowphase;
mod particles;
mod probes;
mod rebound;
mod rescale;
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
            Stage::Events => events::run,
        };
        run(self, params);
    }

    /// Does on the CPU something that comes between steps.
    pub fn run_command(&mut self, command: &Command) -> Option<Reply> {
        match command {
            Command::Edits(edits, templates) => edits::run(self, edits, templates),
            Command::BodySpawns(spawns) => self.place(spawns),
            Command::Joints(edits) => joints::edit(self, edits),
            Command::SeverBonds(reach, _) => joints::sever(self, reach),
            Command::Placements(placements) => particles::spawn::place(self, placements),
            Command::Rescale { ratio, .. } => rescale::run(self, *ratio),
            Command::ParticleSpawn(particle_spawn) => particles::spawn::spawn_particles(self, particle_spawn),
            Command::ParticleEdit(edit) => particles::spawn::edit(self, edit),
            Command::AgentEdits(edits) => particles::spawn::edit_agents(self, edits),
            Command::QueryBatch(query_batch) => {
                return Some(Reply::Hits(query_batch.ticket, probes::run(self, query_batch)));
            }
        }
        None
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
        self.old_offsets.resize(slots + 1, self.old_pairs.len() as u32);
        for spawn in spawns {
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

/// Work is split no finer than this many items, so that small worlds stay on one thread.
const MIN_TASK: usize = 128;
