//! The last seconds, as checkpoints to go back to.

use std::collections::VecDeque;

use crate::{Checkpoint, Result, World};

/// Seconds from one checkpoint to the next, and the most that are kept.
const PERIOD: f64 = 0.2;
const MOST: usize = 50;
/// The bodies, joints and particles that all checkpoints may hold together. One takes under 3 kB.
const BUDGET: u64 = 250_000;

#[derive(Default)]
pub struct Past {
    /// Oldest first.
    kept: VecDeque<Checkpoint>,
    /// The one that the world has been taken back to, if it has not stepped since.
    shown: Option<usize>,
}

impl Past {
    /// Comes before each step. A step from the past drops what had followed.
    pub fn note(&mut self, world: &mut World) -> Result<()> {
        self.shown.take().inspect(|index| self.kept.truncate(index + 1));
        let period = world.settings().step_at(PERIOD).max(1);
        if self.kept.back().is_none_or(|last| world.step_count() >= last.step_count() + period) {
            self.keep(world)?;
        }
        Ok(())
    }

    /// A world so large that not even two fit keeps none.
    fn keep(&mut self, world: &mut World) -> Result<()> {
        let most = MOST.min((BUDGET / world.thing_count().max(1)) as usize);
        self.kept.drain(..self.kept.len().saturating_sub(most.saturating_sub(1)));
        if most >= 2 {
            self.kept.push_back(world.checkpoint()?);
        }
        Ok(())
    }

    /// The steps that the world can be taken to.
    pub fn range(&self, world: &World) -> Option<[u64; 2]> {
        Some([self.kept.front()?.step_count(), self.kept.back()?.step_count().max(world.step_count())])
    }

    /// Goes to the checkpoint that is nearest to a step, and then so many more forward. Returns whether the world has changed.
    pub fn go_to(&mut self, world: &mut World, step: u64, further: isize) -> Result<bool> {
        // The present is kept too, to come back to.
        if self.shown.is_none() && self.kept.back().is_some_and(|last| last.step_count() != world.step_count()) {
            self.keep(world)?;
        }
        let nearest = (0..self.kept.len()).min_by_key(|&index| self.kept[index].step_count().abs_diff(step));
        let Some(index) = nearest.map(|index| index.saturating_add_signed(further).min(self.kept.len() - 1)) else {
            return Ok(false);
        };
        if self.kept[index].step_count() == world.step_count() {
            return Ok(false);
        }
        self.shown = Some(index);
        world.rewind(&self.kept[index]).map(|()| true)
    }
}
