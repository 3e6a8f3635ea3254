//! Running a scene against the clock: pause, slow motion, single steps and reset.

use std::time::Duration;

use web_time::Instant;

use super::{
    hand::Hand,
    inspector::Inspector,
    past::Past,
    session::{Game, Session},
};
use crate::{Backend, Gpu, Result, Scene, World, render};

/// The most time that one frame simulates, or spends on simulating.
/// A machine that cannot keep up shows slow motion, and stays responsive.
const LONGEST_FRAME: Duration = Duration::from_millis(50);

pub struct Playback<'a> {
    pub session: Session,
    pub hand: Hand,
    pub inspector: Inspector,
    /// Empty in a game, whose own state could not be taken back.
    pub past: Past,
    pub gpu: Gpu,
    pub paused: bool,
    /// The step at which to pause.
    pub until: Option<u64>,
    /// Seconds simulated in a real second.
    pub pace: f64,
    /// Counts the worlds that have been built.
    pub generation: u64,
    /// Asks for the next step to be taken stage by stage, which gives `stage_times`.
    pub time_next_step: bool,
    pub stage_times: Vec<crate::StageProfile>,
    game: Option<&'a mut Game<'a>>,
    scene: Scene,
    /// Real time that is yet to be simulated, in steps. The picture is that far from the previous poses to the current.
    owed: f64,
}

impl<'a> Playback<'a> {
    pub fn new(scene: Scene, backend: Backend, gpu: Gpu, game: Option<&'a mut Game<'a>>) -> Result<Self> {
        let session = Session::new(build(&scene, backend, &gpu, game.is_some())?);
        let (hand, inspector, past, paused, time_next_step, stage_times) = Default::default();
        Ok(Self {
            session,
            hand,
            inspector,
            past,
            gpu,
            paused,
            time_next_step,
            stage_times,
            until: None,
            pace: 1.0,
            generation: 0,
            game,
            scene,
            owed: 1.0,
        })
    }

    pub fn is_game(&self) -> bool {
        self.game.is_some()
    }

    pub fn blend(&self) -> f32 {
        self.owed as f32
    }

    /// Moves the camera by the keys, unless they have other work. Returns whether it moved.
    pub fn steer(&mut self, elapsed: Duration) -> bool {
        let free = !self.is_game() && !self.hand.is_driving();
        free && self.session.camera.steer(&mut self.session.play.keyboard, elapsed.as_secs_f32())
    }

    /// Catches up with the clock.
    pub async fn advance(&mut self, elapsed: Duration) -> Result<()> {
        if !self.paused {
            self.step_for(elapsed).await?;
        }
        // A step that has outgrown a buffer is done again only with a later step, or a wait.
        if self.paused { self.session.world.wait_async().await } else { Ok(()) }
    }

    async fn step_for(&mut self, elapsed: Duration) -> Result<()> {
        let started = Instant::now();
        self.owed += elapsed.min(LONGEST_FRAME).as_secs_f64() * self.pace * self.session.world.settings().rate;
        while self.owed >= 1.0 && started.elapsed() < LONGEST_FRAME {
            if self.until.take_if(|until| *until <= self.session.world.step_count()).is_some() {
                (self.paused, self.owed) = (true, 1.0);
                break;
            }
            self.owed -= 1.0;
            self.step().await?;
        }
        self.owed = self.owed.min(1.0);
        Ok(())
    }

    /// Pauses, and takes one step.
    pub async fn single_step(&mut self) -> Result<()> {
        (self.paused, self.owed) = (true, 1.0);
        self.step().await
    }

    async fn step(&mut self) -> Result<()> {
        self.session.rest_camera();
        if let Some(game) = &mut self.game {
            self.session.call(*game)?;
        } else {
            self.past.note(&mut self.session.world)?;
        }
        self.hand.act(&mut self.session).await?;
        if !std::mem::take(&mut self.time_next_step) {
            return self.session.world.step_async().await;
        }
        self.stage_times = self.session.world.profile_step_async().await?;
        Ok(())
    }

    /// Pauses at the checkpoint that is nearest to a step, or so many further on.
    pub fn scrub(&mut self, step: u64, further: isize) -> Result<()> {
        (self.paused, self.owed) = (true, 1.0);
        if self.past.go_to(&mut self.session.world, step, further)? {
            self.hand.release();
        }
        Ok(())
    }

    pub fn reset(&mut self) -> Result<()> {
        self.load(self.scene.clone())
    }

    /// Starts another scene. If that fails, this one goes on.
    pub fn load(&mut self, scene: Scene) -> Result<()> {
        self.session.replace_world(build(&scene, self.session.world.backend(), &self.gpu, self.is_game())?);
        (self.hand, self.inspector, self.past, self.stage_times) = Default::default();
        (self.scene, self.owed, self.generation) = (scene, 1.0, self.generation + 1);
        Ok(())
    }

    /// For the title bar.
    pub fn status(&self) -> String {
        let world = &self.session.world;
        let (step, time, bodies) = (world.step_count(), world.time(), world.body_count());
        let particles = match world.engine.counts().particles {
            0 => String::new(),
            count => format!(", {count} {}", world.particles_noun()),
        };
        let pace = if self.pace == 1.0 { String::new() } else { format!(", {:.2}x", self.pace) };
        let chosen = self.inspector.chosen().map_or(String::new(), |id| format!(", #{} chosen", id.to_bits()));
        format!(
            "{bodies} bodies{particles}, step {step}, {time:.2} s{pace}{chosen}{}",
            if self.paused { ", paused" } else { "" }
        )
    }
}

/// Only a game would drain the events.
fn build(scene: &Scene, backend: Backend, gpu: &Gpu, keep_events: bool) -> Result<World> {
    render::world_to_draw(&Scene { events: scene.events.filter(|_| keep_events), ..scene.clone() }, backend, gpu)
}
