//! The files that a run is to write.

use std::{
    num::NonZeroU64,
    path::{Path, PathBuf},
};

use super::{Recorder, Subject};
use crate::{Crowd, Error, EventFilter, Result, World};

/// Files to write as a world runs: those of `rockfall run`, whose options these are named for.
///
/// ```no_run
/// use rockfall::{Backend, Outputs, Scene, World};
///
/// let mut world = World::new(&Scene::built_in("quarry")?, Backend::Auto)?;
/// let mut recorder = Outputs::new().out("quarry.usda").out("quarry.csv").start(&mut world)?;
/// for _ in 0..600 {
///     world.step()?;
///     recorder.record(&mut world)?;
/// }
/// recorder.finish(&mut world)?;
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Outputs {
    pub(crate) out: Vec<PathBuf>,
    pub(crate) every: NonZeroU64,
    pub(crate) usd_models: bool,
    pub(crate) events: Option<PathBuf>,
    pub(crate) gauges: Option<PathBuf>,
    pub(crate) stops: Option<PathBuf>,
    pub(crate) people: Option<PathBuf>,
    pub(crate) flows: Option<PathBuf>,
    pub(crate) density: Vec<PathBuf>,
    pub(crate) density_cell: f64,
    pub(crate) save: Option<PathBuf>,
}

macro_rules! paths {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        pub fn $name(self, path: impl Into<PathBuf>) -> Self {
            Self { $name: Some(path.into()), ..self }
        }
    )*};
}

impl Default for Outputs {
    fn default() -> Self {
        Self {
            out: Vec::new(),
            every: NonZeroU64::MIN,
            usd_models: false,
            events: None,
            gauges: None,
            stops: None,
            people: None,
            flows: None,
            density: Vec::new(),
            density_cell: 0.5,
            save: None,
        }
    }
}

impl Outputs {
    /// No files, and a frame in every step.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file of frames (.csv, .npz, .usda, .pvd or PedPy's .txt), or a hazard map (.tif or .png).
    pub fn out(mut self, path: impl Into<PathBuf>) -> Self {
        self.out.push(path.into());
        self
    }

    /// The steps from one frame to the next. The first and last are always written.
    pub fn every(self, every: NonZeroU64) -> Self {
        Self { every, ..self }
    }

    /// Whether a .usda file shows each hull or compound as the imported model that it was made from.
    pub fn usd_models(self, usd_models: bool) -> Self {
        Self { usd_models, ..self }
    }

    paths! {
        /// Events, as JSON Lines.
        events,
        /// A .csv file of what the gauges read in each frame.
        gauges,
        /// A .csv file of where each body began and where it stopped.
        stops,
        /// A .csv file of each person's goal and time of arrival.
        people,
        /// A .csv file of each crossing of the crowd's lines.
        flows,
    }

    /// Adds a map of the crowd's density over the frames, as a .csv or .png file.
    pub fn density(mut self, path: impl Into<PathBuf>) -> Self {
        self.density.push(path.into());
        self
    }

    /// The edge of that map's squares, in metres.
    pub fn density_cell(self, density_cell: f64) -> Self {
        Self { density_cell, ..self }
    }

    /// Starts the files with the world as it is, and has it gather the events and the hazard map that they need.
    pub fn start(&self, world: &mut World) -> Result<Recorder> {
        let crowd = world.crowd.as_ref().map(|crowd| &crowd.definition);
        let mut recorder = Recorder::create(self, (world.gauges.all.len(), crowd), world.rate())?;
        if recorder.takes_map() {
            world.ensure_hazard_map("")?;
        }
        let before = world.events.filter;
        if let Some(filter) = self.filter(world.is_listening().then_some(before)) {
            recorder.earlier_filter = Some((before, world.is_listening()));
            world.listen(filter)?;
        }
        recorder.begin(world).map(|()| recorder)
    }

    /// What a world must listen for, given what it already does.
    pub(crate) fn filter(&self, own: Option<EventFilter>) -> Option<EventFilter> {
        let mut filter = own.or(self.events.as_ref().map(|_| EventFilter::default()));
        // The file has impacts along with contacts, unless the scene says otherwise.
        if let Some(filter) = filter.as_mut().filter(|_| self.events.is_some()) {
            filter.impacts.get_or_insert(filter.contacts);
        }
        if self.people.is_some() || self.flows.is_some() {
            filter = Some(filter.unwrap_or(EventFilter::none()).arrivals(true));
        }
        filter
    }

    pub(super) fn tables(&self) -> impl Iterator<Item = (&PathBuf, Subject)> {
        let tables = [(&self.gauges, Subject::Gauges), (&self.people, Subject::People), (&self.flows, Subject::Flows)];
        tables.into_iter().filter_map(|(path, subject)| Some((path.as_ref()?, subject)))
    }

    /// All but the snapshot.
    pub(crate) fn results(&self) -> impl Iterator<Item = &Path> {
        let listed = self.out.iter().chain(&self.density).chain(&self.events).chain(&self.stops);
        listed.chain(self.tables().map(|(path, _)| path)).map(PathBuf::as_path)
    }

    /// Checks that a scene with this many gauges has something for each file.
    pub(super) fn check_needs(&self, gauges: usize, crowd: Option<&Crowd>) -> Result<()> {
        let has_lines = crowd.is_some_and(|crowd| !crowd.lines.is_empty());
        let needs = [
            (self.gauges.is_some() && gauges == 0, "--gauges needs a [[gauge]]"),
            (self.people.is_some() && crowd.is_none(), "--people needs a [crowd]"),
            (self.flows.is_some() && !has_lines, "--flows needs a [[crowd.line]]"),
            (!self.density.is_empty() && crowd.is_none(), "--density needs a [crowd]"),
        ];
        needs.iter().find(|need| need.0).map_or(Ok(()), |(_, need)| Err(Error::File(format!("{need} in the scene"))))
    }
}
