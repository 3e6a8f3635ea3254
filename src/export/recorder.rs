//! Writes a run's files as it goes.

use std::{
    collections::VecDeque,
    io::Write,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    Background, EventLines, EventTable, Exposure, FORMATS, Outputs, Plan, Start, Stops, density,
    files::{all_different, create, created, format, written},
};
use crate::{Crowd, Event, EventFilter, Result, World, staged::Staged};

/// Frames that may be on their way from the GPU before the run waits for them.
const EXPOSURES: usize = 3;

/// What goes in a file of `Outputs::out`.
#[derive(Clone, Copy)]
enum Content {
    Frames(Start),
    /// The hazard map, as a GeoTIFF or as a picture.
    Bands,
    Hillshades,
}

const MAPS: [(&str, Content); 3] = [("tif", Content::Bands), ("tiff", Content::Bands), ("png", Content::Hillshades)];

/// The open files of some [`Outputs`]. None takes its name before [`finish`](Self::finish), so if it is dropped, any earlier
/// files stay as they were.
#[derive(Default)]
pub struct Recorder {
    frames: Vec<(PathBuf, Background)>,
    every: u64,
    with_stresses: bool,
    exposures: VecDeque<Exposure>,
    /// The steps of the last frame that was asked for, and of the last that was written.
    last_exposure: Option<u64>,
    last_frame: Option<u64>,
    events: Option<(PathBuf, EventLines)>,
    tables: Vec<(PathBuf, EventTable)>,
    /// The snapshot, and the hazard maps with whether each is a picture: these are written at the last step.
    snapshot: Option<(PathBuf, Staged)>,
    maps: Vec<(PathBuf, Staged, bool)>,
    stops: Option<(PathBuf, Staged, Stops)>,
    /// The world's own filter, to give back, and whether it took any events.
    pub(super) earlier_filter: Option<(EventFilter, bool)>,
    /// The time that it has waited for the world's steps.
    pub(crate) waited: Duration,
}

impl Recorder {
    /// Call it after each step. It takes the world's events, and returns those that the world was listening for anyway, so
    /// use these in place of [`World::drain_events`].
    pub fn record(&mut self, world: &mut World) -> Result<Vec<Event>> {
        self.note(world, false).map(|events| self.wanted(events))
    }

    /// Writes the last frame, gives the files their names, and returns the last events.
    pub fn finish(mut self, world: &mut World) -> Result<Vec<Event>> {
        let events = self.note(world, true).map(|events| self.wanted(events))?;
        self.earlier_filter.map_or(Ok(()), |(filter, _)| world.listen(filter))?;
        self.publish().map(|()| events)
    }

    fn wanted(&self, events: Vec<Event>) -> Vec<Event> {
        if self.earlier_filter.is_some_and(|(_, took_any)| !took_any) { Vec::new() } else { events }
    }

    /// For a scene with a number of gauges, perhaps a crowd, and `rate` steps a second.
    pub(crate) fn create(outputs: &Outputs, (gauges, crowd): (usize, Option<&Crowd>), rate: f64) -> Result<Self> {
        outputs.check_needs(gauges, crowd)?;
        all_different(outputs.results().chain(outputs.save.as_deref()))?;
        let (every, with_models) = (outputs.every.get(), outputs.usd_models);
        let mut recorder = Self { every, ..Self::default() };
        let contents = FORMATS.map(|(extension, start)| (extension, Content::Frames(start)));
        for path in &outputs.out {
            let start = match format(path, &[&contents[..], &MAPS].concat())? {
                Content::Frames(start) => start,
                map => {
                    recorder.maps.push((path.clone(), create(path)?, matches!(map, Content::Hillshades)));
                    continue;
                }
            };
            let writer = created(path, start(create(path)?, &Plan { path, rate, every, with_models }))?;
            recorder.with_stresses |= writer.takes_stresses();
            recorder.frames.push((path.clone(), written(path, Background::new(writer))?));
        }
        if let Some(path) = &outputs.events {
            recorder.events = Some((path.clone(), EventLines::new(create(path)?)));
        }
        for (path, crowd) in outputs.density.iter().zip(crowd.into_iter().cycle()) {
            let form = format(path, &density::FORMS)?;
            let writer = density::start(create(path)?, form, crowd, outputs.density_cell)?;
            recorder.frames.push((path.clone(), written(path, Background::new(writer))?));
        }
        for (path, subject) in outputs.tables() {
            format(path, &[("csv", ())])?;
            recorder.tables.push((path.clone(), written(path, EventTable::new(subject, create(path)?))?));
        }
        if let Some(path) = &outputs.stops {
            format(path, &[("csv", ())])?;
            recorder.stops = Some((path.clone(), create(path)?, Stops::default()));
        }
        if let Some(path) = &outputs.save {
            recorder.snapshot = Some((path.clone(), create(path)?));
        }
        Ok(recorder)
    }

    pub(crate) fn takes_map(&self) -> bool {
        !self.maps.is_empty()
    }

    /// Notes where the bodies start, and asks for the first frame.
    pub(crate) fn begin(&mut self, world: &mut World) -> Result<()> {
        self.stops.iter_mut().try_for_each(|(.., stops)| stops.note(world, false))?;
        self.expose(world)
    }

    /// Writes what is due at this step, and returns all the world's events.
    pub(crate) fn note(&mut self, world: &mut World, is_last: bool) -> Result<Vec<Event>> {
        if is_last || world.step_count().is_multiple_of(self.every) {
            self.expose(world)?;
        }
        // This bounds the memory of the frames on their way.
        if is_last || self.exposures.len() > EXPOSURES {
            let start = Instant::now();
            world.wait()?;
            self.waited += start.elapsed();
        }
        let events = self.write_arrived(world)?;
        if is_last {
            self.write_last(world)?;
        }
        Ok(events)
    }

    /// Asks for a frame of the world as it is now, and for its sensors' and gauges' readings.
    fn expose(&mut self, world: &mut World) -> Result<()> {
        if self.last_exposure.replace(world.step_count()) == Some(world.step_count()) {
            return Ok(());
        }
        if !self.frames.is_empty() {
            self.exposures.push_back(Exposure::begin(world, self.with_stresses)?);
        }
        world.sense()
    }

    /// Hands the frames and events that have arrived to their writers.
    fn write_arrived(&mut self, world: &mut World) -> Result<Vec<Event>> {
        while let Some(exposure) = self.exposures.pop_front_if(|exposure| exposure.has_arrived()) {
            self.last_frame = Some(exposure.step);
            let frame = Arc::new(exposure.develop());
            self.frames.iter_mut().try_for_each(|(path, writer)| written(path, writer.write(&frame)))?;
        }
        let events = world.drain_events();
        self.tables.iter_mut().try_for_each(|(path, table)| written(path, table.write(&events, world)))?;
        self.events.iter_mut().try_for_each(|(path, lines)| written(path, lines.write(&events)))?;
        Ok(events)
    }

    /// The people who have not arrived, where the bodies have stopped, and the hazard maps.
    fn write_last(&mut self, world: &mut World) -> Result<()> {
        for (path, table) in self.tables.iter_mut().filter(|(_, table)| table.takes_remaining()) {
            let agents = world.agents()?;
            written(path, table.write_remaining(agents.iter().map(|agent| agent.id), world))?;
        }
        self.stops.iter_mut().try_for_each(|(.., stops)| stops.note(world, true))?;
        if self.maps.is_empty() {
            return Ok(());
        }
        let map = world.hazard_map()?;
        let write = |(path, file, is_picture): (PathBuf, Staged, bool)| {
            let file = if is_picture { map.picture().encode_png(file) } else { map.encode_geotiff(file) };
            written(&path, file).map(|file| (path, file, is_picture))
        };
        self.maps = self.maps.drain(..).map(write).collect::<Result<_>>()?;
        Ok(())
    }

    pub(crate) fn write_snapshot(&mut self, world: &mut World, scene_digest: Option<u32>) -> Result<()> {
        let Some((path, file)) = &mut self.snapshot else { return Ok(()) };
        written(path, file.write_all(world.snapshot()?.with_scene_digest(scene_digest).as_bytes()))
    }

    /// After the GPU is lost, ends the files with the frames and events that had arrived. An earlier snapshot, map
    /// or table of stops stays, and so does every earlier file if no frame had arrived. Returns what to add to the error's message.
    pub(crate) fn salvage(mut self, world: &mut World) -> Result<String> {
        self.write_arrived(world)?;
        (self.maps, self.stops) = Default::default();
        let unsaved = if self.snapshot.take().is_some() { ", and no snapshot is saved" } else { "" };
        let ending = match self.last_frame {
            Some(step) => format!("the frames end at step {step}"),
            None if self.frames.is_empty() && (self.events.is_some() || !self.tables.is_empty()) => {
                "the events end there".into()
            }
            None => return Ok("; nothing is written".into()),
        };
        self.publish()?;
        Ok(format!("; {ending}{unsaved}"))
    }

    /// No file takes its name until all are whole, so that earlier outputs stay a set.
    pub(crate) fn publish(self) -> Result<()> {
        let whole =
            self.frames.into_iter().map(|(path, writer)| Ok((path.clone(), written(&path, writer.complete())?)));
        let last = self.maps.into_iter().map(|(path, file, _)| (path, file)).chain(self.snapshot);
        let last = last.map(|(path, file): (PathBuf, Staged)| Ok((path.clone(), written(&path, file.complete())?)));
        let stops = self.stops.map(|(path, file, stops)| Ok((path.clone(), written(&path, stops.complete(file))?)));
        let tables = self.tables.into_iter().map(|(path, table)| Ok((path.clone(), written(&path, table.complete())?)));
        let whole = whole.chain(tables).chain(stops).chain(last).collect::<Result<Vec<_>>>()?;
        self.events.map_or(Ok(()), |(path, lines)| written(&path, lines.finish()))?;
        whole.into_iter().try_for_each(|(path, publish)| written(&path, publish()))
    }
}
