//! What comes due between steps: actions, lifetimes, shattering, and the steps that real time asks for.

use std::collections::BTreeMap;

use crate::{
    BodyId, Result, Scene,
    scene::{ActionKind, check::Check, limits},
};

/// The most real time that one frame makes up for, in seconds.
const LONGEST_FRAME: f64 = 0.25;

#[derive(Clone)]
pub struct Timeline {
    /// These two are by the number of steps after which each is due.
    pub actions: BTreeMap<u64, Vec<ActionKind>>,
    pub deaths: BTreeMap<u64, Vec<BodyId>>,
    /// When each body with a lifetime dies. It decides, where `deaths` has a body more than once.
    pub ends: BTreeMap<BodyId, u64>,
    /// The bodies that have been hit hard enough to shatter, by when they are to, each with its change of speed.
    pub shatters: BTreeMap<(u64, BodyId), f32>,
    /// The step count at which what was due has last been done.
    pub prepared: Option<u64>,
    /// Real time that is yet to be simulated, in steps.
    pub owed: f64,
}

impl Timeline {
    pub fn new(scene: &Scene) -> Self {
        let mut actions = BTreeMap::<_, Vec<_>>::new();
        for action in &scene.actions {
            actions.entry(scene.settings.step_at(action.time)).or_default().push(action.kind.clone());
        }
        Self {
            actions,
            deaths: BTreeMap::new(),
            ends: BTreeMap::new(),
            shatters: BTreeMap::new(),
            prepared: None,
            owed: 0.0,
        }
    }

    /// Adds a frame's real time to what is owed, and takes out the whole steps.
    pub fn steps_due(&mut self, seconds: f64, rate: f64) -> Result<u32> {
        Check::new("advance", "").within("seconds", seconds, limits::TIME)?;
        self.owed += seconds.min(LONGEST_FRAME) * rate;
        // Frames that sum to a whole step within rounding count as one.
        let steps = (self.owed + 1e-9).floor();
        self.owed = (self.owed - steps).max(0.0);
        Ok(steps as u32)
    }

    pub fn expire(&mut self, step: u64, ids: impl Iterator<Item = BodyId>) {
        self.deaths.entry(step).or_default().extend(ids.inspect(|&id| _ = self.ends.insert(id, step)));
    }

    /// Takes the bodies whose lifetimes have ended by a step count.
    pub fn take_dead(&mut self, steps: u64) -> Vec<BodyId> {
        let due = self
            .deaths
            .extract_if(..=steps, |_, _| true)
            .flat_map(|(step, ids)| ids.into_iter().map(move |id| (id, step)));
        due.filter(|(id, step)| self.ends.get(id) == Some(step)).map(|(id, _)| id).collect()
    }

    /// As `deaths`, with only those that still hold.
    pub fn living_deaths(&self) -> BTreeMap<u64, Vec<BodyId>> {
        let holding = |(&step, ids): (&u64, &Vec<BodyId>)| {
            (step, ids.iter().copied().filter(|id| self.ends.get(id) == Some(&step)).collect())
        };
        self.deaths.iter().map(holding).collect()
    }
}
