//! Taking steps, and the clock.

use crate::{
    Error, Result, StageProfile, World,
    backend::Engine,
    blocking::{CAN_BLOCK, block_on},
    layout::{Params, SLEEP_BEAT, WITH_BEAT},
    world::{
        profile,
        scale::{Pace, Scale},
    },
};

/// How many steps the host runs ahead of the GPU when it submits them itself.
const STEPS_AHEAD: u64 = 3;

impl World {
    /// Takes one step of 1 / rate seconds. It waits only while the GPU is three steps behind.
    pub fn step(&mut self) -> Result<()> {
        block_on(self.step_async())
    }

    /// The [twin](crate#in-a-browser) of [`step`](Self::step).
    pub async fn step_async(&mut self) -> Result<()> {
        self.catch_up().await?;
        self.pooled(|world| world.step_with(Engine::step))
    }

    /// Takes one step, waiting for each stage, and returns what each cost. The result is that of [`step`](Self::step).
    pub fn profile_step(&mut self) -> Result<Vec<StageProfile>> {
        if self.gpu().is_some() && !CAN_BLOCK {
            return Err(Error::WouldBlock);
        }
        self.pooled(|world| block_on(world.profile_step_async()))
    }

    /// The [twin](crate#in-a-browser) of [`profile_step`](Self::profile_step). Dropping it unfinished leaves half a
    /// step taken.
    pub async fn profile_step_async(&mut self) -> Result<Vec<StageProfile>> {
        let mut profiles = Vec::new();
        self.catch_up().await?;
        for round in self.begin_step()? {
            let params = self.round_params(round);
            let outcome = profile::add_round(&mut profiles, &mut self.engine, params).await;
            self.end_round(outcome)?;
        }
        self.end_step();
        Ok(profiles)
    }

    /// Waits until the GPU is near enough for the next step to be prepared.
    async fn catch_up(&mut self) -> Result<()> {
        if self.gpu().is_none() {
            return Ok(());
        }
        let caught_up = self.engine.catch_up(self.shatter_lag().unwrap_or(u64::MAX).min(STEPS_AHEAD - 1)).await;
        self.pooled(Self::take_replies);
        caught_up
    }

    /// Takes a step, of which `run` gives each round to the backend.
    pub(super) fn step_with(&mut self, mut run: impl FnMut(&mut Engine, Params) -> Result<()>) -> Result<()> {
        for round in self.begin_step()? {
            let params = self.round_params(round);
            let outcome = run(&mut self.engine, params);
            self.end_round(outcome)?;
        }
        self.end_step();
        Ok(())
    }

    /// Returns the step's rounds. Each is to be given to the backend and ended, and then the step.
    pub(crate) fn begin_step(&mut self) -> Result<std::ops::Range<u32>> {
        self.prepare_step().map(|()| 0..self.pace().rounds)
    }

    pub(crate) fn end_round(&mut self, outcome: Result<()>) -> Result<()> {
        outcome.inspect_err(|_| self.take_replies())?;
        (self.bodies.edited, self.events.refiltered) = (false, false);
        Ok(())
    }

    pub(crate) fn end_step(&mut self) {
        self.context.steps += 1;
        self.particles.bury(self.context.steps);
        self.take_replies();
        let settled = self.context.steps.saturating_sub(self.context.settings.lag());
        self.bodies.registry.free_vacated(settled);
        self.joints.free_vacated(settled);
        self.particles.forget_buried(settled);
    }

    /// Waits until the backend has done every step and edit so far.
    pub fn wait(&mut self) -> Result<()> {
        block_on(self.wait_async())
    }

    /// The [twin](crate#in-a-browser) of [`wait`](Self::wait).
    pub async fn wait_async(&mut self) -> Result<()> {
        let waited = match self.pooled(Self::send) {
            Ok(()) => self.engine.wait().await,
            failed => failed,
        };
        // Events that came back before a device failed are still the user's.
        self.pooled(Self::take_replies);
        waited
    }

    /// Takes as many steps as fit in `seconds` of real time and what earlier calls left over, and returns how many.
    ///
    /// Call it once a frame, at any frame rate, and draw with [`blend`](Self::blend). A frame counts as a quarter
    /// of a second at most, so that a slow machine shows slow motion and does not fall ever further behind.
    pub fn advance(&mut self, seconds: f64) -> Result<u32> {
        block_on(self.advance_async(seconds))
    }

    /// The [twin](crate#in-a-browser) of [`advance`](Self::advance).
    pub async fn advance_async(&mut self, seconds: f64) -> Result<u32> {
        let steps = self.steps_due(seconds)?;
        for _ in 0..steps {
            self.step_async().await?;
        }
        Ok(steps)
    }

    /// As [`advance`](Self::advance), but leaves the steps for the caller to take or to [`record`](Self::record).
    pub fn steps_due(&mut self, seconds: f64) -> Result<u32> {
        self.timeline.steps_due(seconds, self.context.settings.rate)
    }

    /// How far real time has come from the previous pose, 0, to the current one, 1.
    pub fn blend(&self) -> f32 {
        self.timeline.owed as f32
    }

    /// Steps taken.
    pub fn step_count(&self) -> u64 {
        self.context.steps
    }

    /// Its steps a second.
    pub fn rate(&self) -> f64 {
        self.context.settings.rate
    }

    /// The seconds that its scene asks to be run for.
    pub fn duration(&self) -> f64 {
        self.context.settings.duration
    }

    /// Seconds simulated.
    pub fn time(&self) -> f64 {
        self.context.steps as f64 / self.context.settings.rate
    }

    /// Substeps in a step, as set or as chosen from the bodies that there are and from the load on particles.
    pub fn substeps(&self) -> u32 {
        self.pace().rounds * self.pace().substeps
    }

    /// If the particles have overlapped too far for about a second, the substeps that their load needs. It is for a
    /// world whose [`substeps`](crate::Settings::substeps) are set, since any other takes more by itself.
    pub fn substeps_needed(&self) -> Option<u32> {
        self.load.shortfall()
    }

    pub(crate) fn round_params(&self, round: u32) -> Params {
        let (params, rounds) = (self.step_params(), self.pace().rounds);
        let beats = |round: u32| {
            let steps = self.context.steps as f64 + f64::from(round) / f64::from(rounds);
            (steps / (self.context.settings.rate * f64::from(SLEEP_BEAT))).floor()
        };
        // Only the last round reports to the watch list.
        let [watched_bodies, watched_joints] =
            [params.watched_bodies, params.watched_joints].map(|count| count * u32::from(round + 1 == rounds));
        Params {
            round,
            watched_bodies,
            watched_joints,
            flags: params.flags | if beats(round + 1) > beats(round) { WITH_BEAT } else { 0 },
            ..params
        }
    }

    pub(super) fn pace(&self) -> Pace {
        let is_crowd_alone = self.crowd.is_some() && self.bodies.registry.moving == 0 && !self.particles.has_any(false);
        let scale = Scale { least_inner: self.bodies.registry.least_inner(), ..self.context.scale };
        scale.pace(self.particles.sizes, is_crowd_alone, &self.context.settings)
    }
}
