//! Taking steps.

use super::{
    World,
    scale::{self, Pace},
};
use crate::{
    Result,
    backend::Engine,
    layout::*,
    scene::{check::Check, limits},
};

/// The most real time that one call of [`World::advance`] makes up for, in seconds.
const LONGEST_FRAME: f64 = 0.25;

impl World {
    /// Takes one step of 1 / rate seconds.
    pub fn step(&mut self) -> Result<()> {
        self.step_with(Engine::step)
    }

    pub(crate) fn step_with(&mut self, mut run: impl FnMut(&mut Engine, Params) -> Result<()>) -> Result<()> {
        self.prepare_step()?;
        for round in 0..self.pace().rounds {
            let params = Params { round, ..self.step_params() };
            run(&mut self.engine, params)?;
            self.params.flags = 0;
        }
        self.steps += 1;
        self.registry.families.bury();
        self.take_replies();
        let settled = self.steps.saturating_sub(self.settings.lag());
        self.registry.free_vacated(settled);
        self.ties.free_vacated(settled);
        Ok(())
    }

    /// Does what is due, and sends the backend all that has changed.
    pub(crate) fn prepare_step(&mut self) -> Result<()> {
        if self.prepared.replace(self.steps) != Some(self.steps) {
            self.emit()?;
            self.admit()?;
            self.act()?;
            self.remove_strays()?;
            self.reroute()?;
            self.move_characters()?;
        }
        self.send_all()
    }

    pub(crate) fn send_all(&mut self) -> Result<()> {
        self.send()?;
        self.refresh_guides();
        self.send_geometry()
    }

    pub(super) fn send_geometry(&mut self) -> Result<()> {
        if self.baker.is_stale() {
            self.engine.release_geometry();
        }
        let changed = self.baker.refresh(&self.registry, &self.settings, self.origin, &mut self.params);
        self.engine.set_geometry(&self.baker.geometry, &changed)
    }

    pub(crate) fn step_params(&self) -> Params {
        let (Pace { rounds, substeps }, filter) = (self.pace(), self.filter);
        let dt = 1.0 / (self.settings.rate * f64::from(rounds));
        let everywhere = [-HUGE, HUGE].map(glam::Vec3::splat);
        let fence = self.settings.bounds.map_or(everywhere, |corners| corners.map(|at| (at - self.origin).as_vec3()));
        let flags = [
            (self.settings.sleep, WITH_SLEEP),
            (self.registry.seam_makers > 0, WITH_SEAMS),
            (filter.zones, WITH_ZONE_EVENTS | WITH_EVENTS),
            (filter.contacts, WITH_CONTACT_EVENTS | WITH_EVENTS),
            (filter.losses, WITH_LOSS_EVENTS | WITH_EVENTS),
            (true, self.registry.guides.stages),
            (!self.registry.families.is_empty(), WITH_GRAINS),
            (self.throng.as_ref().is_some_and(|throng| !throng.members.is_empty()), WITH_AGENTS | WITH_EVENTS),
        ];
        let features = [
            (!self.ties.all.is_empty(), HAS_JOINTS),
            (self.registry.guides.stages & WITH_REBOUNDS != 0, HAS_RESTITUTION),
        ];
        let gather = |first: u32, more: &[(bool, u32)]| {
            more.iter().filter(|(on, _)| *on).fold(first, |all, (_, bits)| all | bits)
        };
        Params {
            gravity: self.settings.gravity,
            up: -self.settings.gravity.normalize_or_zero(),
            dt: dt as f32,
            h: (dt / f64::from(substeps)) as f32,
            substeps,
            step: self.steps as u32,
            slots: self.registry.slot_count(),
            flags: gather(self.params.flags, &flags),
            features: gather(self.registry.features.in_use(), &features),
            finest_cell: self.scale.finest_cell(),
            grain_cell: scale::grain_cell(self.registry.families.sizes),
            fence_low: fence[0],
            fence_high: fence[1],
            joints: self.ties.all.len() as u32,
            event_layers: filter.layers,
            min_impulse: filter.min_impulse,
            ..self.params
        }
    }

    /// Waits until the backend has done every step and edit so far.
    pub fn wait(&mut self) -> Result<()> {
        self.send()?;
        self.engine.wait()?;
        self.take_replies();
        Ok(())
    }

    /// Takes as many steps as fit in `seconds` of real time and what earlier calls left over, and returns how many.
    ///
    /// Call it once a frame, at any frame rate, and draw with [`blend`](Self::blend). A frame counts as a quarter
    /// of a second at most, so that a slow machine shows slow motion and does not fall ever further behind.
    pub fn advance(&mut self, seconds: f64) -> Result<u32> {
        let steps = self.steps_due(seconds)?;
        (0..steps).try_for_each(|_| self.step())?;
        Ok(steps)
    }

    /// As [`advance`](Self::advance), but leaves the steps for the caller to take or to [`record`](Self::record).
    pub fn steps_due(&mut self, seconds: f64) -> Result<u32> {
        Check::new("advance", "").within("seconds", seconds, limits::TIME)?;
        self.owed += seconds.min(LONGEST_FRAME) * self.settings.rate;
        // Frames that sum to a whole step within rounding count as one.
        let steps = (self.owed + 1e-9).floor();
        self.owed = (self.owed - steps).max(0.0);

        Ok(steps as u32)
    }

    /// How far real time has come from the previous pose, 0, to the current one, 1.
    pub fn blend(&self) -> f32 {
        self.owed as f32
    }
}
