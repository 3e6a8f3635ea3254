//! Counts, which wait for nothing while the world runs; and times, which are taken only now and then.

use std::time::Duration;

use egui::{Grid, ProgressBar, Ui};
use web_time::Instant;

use crate::{Result, viewer::playback::Playback};

const REFRESH: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Figures {
    /// Whether the last frame showed the counts.
    is_counting: bool,
    /// The bodies that are awake; with the world's generation, step and revision, and when they were counted.
    awake: Option<(usize, [u64; 3], Instant)>,
    timed: Option<Instant>,
}

impl Figures {
    /// Comes before each frame. A GPU would have to be waited for, so its bodies are counted only in a pause.
    pub async fn count_awake(&mut self, playback: &mut Playback<'_>) -> Result<()> {
        let world = &mut playback.session.world;
        let moment = [playback.generation, world.step_count(), world.revision()];
        let is_fresh = |&(_, counted, time): &(usize, [u64; 3], Instant)| {
            counted == moment || counted[0] == moment[0] && !playback.paused && time.elapsed() < REFRESH
        };
        if !std::mem::take(&mut self.is_counting) || world.gpu().is_some() && !playback.paused {
            self.awake = None;
        } else if !self.awake.as_ref().is_some_and(is_fresh) {
            self.awake = Some((world.awake_bodies().await?, moment, Instant::now()));
        }
        Ok(())
    }

    pub fn counts(&mut self, ui: &mut Ui, playback: &Playback) {
        self.is_counting = true;
        let (world, stats) = (&playback.session.world, playback.session.world.recent_stats());
        let awake = self.awake.map(|(awake, ..)| format!(", {awake} awake")).unwrap_or_default();
        let particles = world.particles_noun();
        ui.add(egui::Label::new(world.adapter_name()).truncate());
        let rows = [
            ("time", format!("{:.2} s, step {}", world.time(), world.step_count())),
            ("bodies", format!("{}{awake}", world.body_count())),
            (particles, stats.particles.to_string()),
            ("contacts", format!("{}, of {} pairs", stats.contacts, stats.pairs)),
            ("substeps", world.substeps().to_string()),
            ("memory", format!("{:.1} MB", stats.bytes as f64 / 1e6)),
        ];
        Grid::new("counts").min_row_height(0.0).show(ui, |ui| {
            for (name, value) in rows.into_iter().filter(|(name, _)| *name != particles || stats.particles > 0) {
                ui.label(name);
                ui.label(value);
                ui.end_row();
            }
        });
    }

    pub fn stages(&mut self, ui: &mut Ui, playback: &mut Playback) {
        if self.timed.is_none_or(|timed| timed.elapsed() > 2 * REFRESH) || playback.paused {
            (playback.time_next_step, self.timed) = (true, Some(Instant::now()));
        }
        let total: Duration = playback.stage_times.iter().map(|stage| stage.time).sum();
        if total.is_zero() {
            ui.label("The next step will be timed.");
            return;
        }
        Grid::new("stages").min_row_height(0.0).show(ui, |ui| {
            for (name, time) in
                playback.stage_times.iter().map(|stage| (stage.name, stage.time)).chain([("all", total)])
            {
                ui.label(name);
                ui.add(ProgressBar::new(time.div_duration_f32(total)).desired_width(90.0).desired_height(6.0));
                ui.label(format!("{:.2} ms", time.as_secs_f64() * 1e3));
                ui.end_row();
            }
        });
    }
}
