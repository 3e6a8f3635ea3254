//! What every part of a world refers to.

use glam::DVec3;

use super::scale::{self, Scale};
use crate::{
    Scene, Settings,
    layout::{NONE, Params},
    scene::random::Random,
};

#[derive(Clone)]
pub struct Context {
    pub settings: Settings,
    /// The point that the backends measure from.
    pub origin: DVec3,
    /// Steps taken.
    pub steps: u64,
    pub scale: Scale,
    /// Where the sections of the geometry buffer start. Its other fields are filled in for each step.
    pub sections: Params,
    /// Bodies, zones and particles take their ids from one sequence.
    pub next_id: u64,
    /// Definitions added so far. Each takes its own stream of random numbers.
    pub definitions: u64,
    /// The last collision group that was given out, or zero.
    pub last_group: u32,
}

impl Context {
    pub fn new(scene: &Scene) -> Self {
        Self {
            settings: scene.settings.clone(),
            origin: scale::origin_of(scene),
            steps: 0,
            scale: Scale::default(),
            sections: Params::default(),
            next_id: 0,
            definitions: 0,
            last_group: 0,
        }
    }

    /// Counts a new definition, and gives its stream of random numbers.
    pub fn next_stream(&mut self) -> Random {
        self.definitions += 1;
        Random::new(self.settings.seed, self.definitions - 1)
    }

    /// A collision group of its own: never zero or `NONE`.
    pub fn next_group(&mut self) -> u32 {
        self.last_group = self.last_group % (NONE - 1) + 1;
        self.last_group
    }

    /// The step count after `seconds` more.
    pub fn steps_after(&self, seconds: f64) -> u64 {
        self.steps + self.settings.step_at(seconds)
    }
}
