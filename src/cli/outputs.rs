//! The files that a command writes.

use std::{
    collections::{HashSet, VecDeque},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    console,
    failure::{Failure, Result},
};
use crate::{
    BodyId, Crowd, EventKind, World,
    export::{self, Background, EventLines, EventTable, Exposure, Plan, Stops, Subject, density, hazard},
    staged::Staged,
};

/// Frames that may be on their way from the GPU before the run waits for them.
const EXPOSURES: usize = 3;
/// Bodies that are named in warnings, before the rest are only counted.
const WARNINGS: usize = 10;

/// What `--out` writes to a file.
#[derive(Clone, Copy)]
enum Content {
    Frames(export::Start),
    /// The hazard map, as a GeoTIFF or as a picture.
    Bands,
    Hillshades,
}

const MAPS: [(&str, Content); 3] = [("tif", Content::Bands), ("tiff", Content::Bands), ("png", Content::Hillshades)];

pub fn is_hazard_map(path: &Path) -> bool {
    format(path, &MAPS).is_ok()
}

/// Picks from `formats` by a file's extension.
pub fn format<T: Copy>(path: &Path, formats: &[(&str, T)]) -> Result<T> {
    let extension = path.extension().unwrap_or_default();
    let format = formats.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).ok_or_else(|| {
        let known: Vec<_> = formats.iter().map(|(known, _)| format!(".{known}")).collect();
        Failure::BadInput(format!("{}: unknown format; the name must end in {}", path.display(), known.join(" or ")))
    })?;
    Ok(format.1)
}

/// Starts a file. This comes before the work, so that a wrong path wastes none.
pub fn create(path: &Path) -> Result<Staged> {
    created(path, Staged::create(path))
}

fn created<T>(path: &Path, outcome: io::Result<T>) -> Result<T> {
    outcome.map_err(|error| {
        let full = matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded);
        let failure = if full { Failure::Other } else { Failure::BadInput };
        failure(format!("cannot create {}: {error}", path.display()))
    })
}

pub fn written<T>(path: &Path, outcome: io::Result<T>) -> Result<T> {
    outcome.map_err(|error| Failure::Other(format!("cannot write {}: {error}", path.display())))
}

/// The files that a run is to write.
pub struct Wanted<'a> {
    /// Frames, and hazard maps.
    pub frames: &'a [PathBuf],
    pub stops: Option<&'a Path>,
    /// Whether USD has imported meshes in place of their hulls.
    pub with_models: bool,
    pub events: Option<&'a Path>,
    pub tables: Vec<(&'a Path, Subject)>,
    /// Maps of a crowd's density, and the metres of their squares.
    pub densities: (&'a [PathBuf], f64),
    pub snapshot: Option<&'a Path>,
}

impl<'a> Wanted<'a> {
    /// All but the snapshot.
    pub fn results(&self) -> impl Iterator<Item = &'a Path> {
        let listed = self.frames.iter().chain(self.densities.0).map(PathBuf::as_path);
        listed.chain(self.events).chain(self.stops).chain(self.tables.iter().map(|(path, _)| *path))
    }
}

/// The files of a run.
pub struct Outputs<'a> {
    frames: Vec<(&'a Path, Background)>,
    exposures: VecDeque<Exposure>,
    /// The step of the last frame that was written.
    last_frame: Option<u64>,
    /// How many bodies have been found not to be finite.
    non_finite: usize,
    events: Option<(&'a Path, EventLines)>,
    tables: Vec<(&'a Path, EventTable)>,
    /// The snapshot, and the hazard maps with whether each is a picture: these are written at the last step.
    snapshot: Option<(&'a Path, Staged)>,
    maps: Vec<(&'a Path, Staged, bool)>,
    stops: Option<(&'a Path, Staged, Stops)>,
    with_stresses: bool,
}

impl<'a> Outputs<'a> {
    /// `rate` is in steps per second, and `every` in steps per frame.
    pub fn create(wanted: Wanted<'a>, crowd: Option<&Crowd>, rate: f64, every: u64) -> Result<Self> {
        all_different(wanted.results().chain(wanted.snapshot))?;
        let Wanted { frames, stops, with_models, events, tables, densities: (densities, cell), snapshot } = wanted;
        let mut outputs = Self {
            frames: Vec::new(),
            exposures: VecDeque::new(),
            last_frame: None,
            non_finite: 0,
            events: None,
            tables: Vec::new(),
            snapshot: None,
            maps: Vec::new(),
            stops: None,
            with_stresses: false,
        };
        let contents = export::FORMATS.map(|(extension, start)| (extension, Content::Frames(start)));
        for path in frames {
            let start = match format(path, &[&contents[..], &MAPS].concat())? {
                Content::Frames(start) => start,
                map => {
                    outputs.maps.push((path, create(path)?, matches!(map, Content::Hillshades)));
                    continue;
                }
            };
            let writer = created(path, start(create(path)?, &Plan { path, rate, every, with_models }))?;
            outputs.with_stresses |= writer.takes_stresses();
            outputs.frames.push((path, written(path, Background::new(writer))?));
        }
        if let Some(path) = events {
            outputs.events = Some((path, EventLines::new(create(path)?)));
        }
        for path in densities {
            let crowd = crowd.ok_or_else(|| Failure::BadInput("--density needs a [crowd] in the scene".into()))?;
            let form = format(path, &density::FORMS)?;
            outputs
                .frames
                .push((path, written(path, Background::new(density::start(create(path)?, form, crowd, cell)?))?));
        }
        for (path, subject) in tables {
            format(path, &[("csv", ())])?;
            outputs.tables.push((path, written(path, EventTable::new(subject, create(path)?))?));
        }
        if let Some(path) = stops {
            format(path, &[("csv", ())])?;
            outputs.stops = Some((path, create(path)?, Stops::default()));
        }
        if let Some(path) = snapshot {
            outputs.snapshot = Some((path, create(path)?));
        }
        Ok(outputs)
    }

    /// Asks for a frame of the world as it is now, if any file takes them.
    pub fn expose(&mut self, world: &mut World) -> Result<()> {
        if !self.frames.is_empty() {
            self.exposures.push_back(Exposure::begin(world, self.with_stresses)?);
        }
        Ok(())
    }

    /// Whether the world should be waited for, to bound the memory of the frames on their way.
    pub fn is_behind(&self) -> bool {
        self.exposures.len() > EXPOSURES
    }

    /// Hands the frames that have arrived to their writers.
    pub fn write_frames(&mut self) -> Result<()> {
        while let Some(exposure) = self.exposures.pop_front_if(|exposure| exposure.has_arrived()) {
            self.last_frame = Some(exposure.step);
            let frame = Arc::new(exposure.develop());
            self.frames.iter_mut().try_for_each(|(path, writer)| written(path, writer.write(&frame)))?;
        }
        Ok(())
    }

    fn warn_of(&mut self, body: BodyId) {
        self.non_finite += 1;
        if self.non_finite <= WARNINGS {
            let (id, advice) = (body.to_bits(), "look for a force or impulse that is vast for its mass");
            console::note(format_args!(
                "warning: the motion of body {id} is no longer finite, so it is taken out; {advice}"
            ));
        }
    }

    /// Warns of the bodies that were non-finite too late for their events.
    pub fn close_warnings(&mut self, world: &mut World) -> Result<()> {
        world.non_finite()?.into_iter().for_each(|body| self.warn_of(body));
        if self.non_finite > WARNINGS {
            console::note(format_args!("warning: the same goes for {} more bodies", self.non_finite - WARNINGS));
        }
        Ok(())
    }

    pub fn write_events(&mut self, world: &mut World) -> Result<()> {
        let events = world.drain_events();
        for event in &events {
            if let EventKind::NonFinite { body } = event.kind {
                self.warn_of(body);
            }
        }
        self.tables.iter_mut().try_for_each(|(path, table)| written(path, table.write(&events, world)))?;
        self.events.as_mut().map_or(Ok(()), |(path, lines)| written(path, lines.write(&events)))
    }

    /// Adds the people who have not arrived to the tables that list them.
    pub fn write_remaining(&mut self, world: &mut World) -> Result<()> {
        for (path, table) in self.tables.iter_mut().filter(|(_, table)| table.takes_remaining()) {
            let agents = world.agents()?;
            written(path, table.write_remaining(agents.iter().map(|agent| agent.id), world))?;
        }
        Ok(())
    }

    /// Notes where the bodies are at the run's start, or at its end.
    pub fn note_stops(&mut self, world: &mut World, is_end: bool) -> Result<()> {
        Ok(self.stops.iter_mut().try_for_each(|(.., stops)| stops.note(world, is_end))?)
    }

    pub fn write_maps(&mut self, world: &mut World) -> Result<()> {
        if self.maps.is_empty() {
            return Ok(());
        }
        let map = world.hazard_map()?;
        let write = |(path, file, is_picture): (&'a Path, Staged, bool)| {
            let file = if is_picture { hazard::draw(&map).encode_png(file) } else { map.encode_geotiff(file) };
            Ok((path, written(path, file)?, is_picture))
        };
        self.maps = self.maps.drain(..).map(write).collect::<Result<_>>()?;
        Ok(())
    }

    pub fn write_snapshot(&mut self, world: &mut World, scene_digest: Option<u32>) -> Result<()> {
        let Some((path, file)) = &mut self.snapshot else { return Ok(()) };
        written(path, file.write_all(world.snapshot()?.with_scene_digest(scene_digest).as_bytes()))
    }

    /// After the GPU is lost, ends the files with the frames and events that had arrived. An earlier snapshot, map
    /// or table of stops stays, and so does every earlier file if no frame had arrived. Returns what to add to the error's message.
    pub fn salvage(mut self, world: &mut World) -> Result<String> {
        self.write_frames()?;
        self.write_events(world)?;
        (self.maps, self.stops) = Default::default();
        let unsaved = if self.snapshot.take().is_some() { ", and no snapshot is saved" } else { "" };
        let ending = match self.last_frame {
            Some(step) => format!("the frames end at step {step}"),
            None if self.frames.is_empty() && (self.events.is_some() || !self.tables.is_empty()) => {
                "the events end there".into()
            }
            None => return Ok("; nothing is written".into()),
        };
        self.finish()?;
        Ok(format!("; {ending}{unsaved}"))
    }

    /// No file takes its name until all are whole, so that earlier outputs stay a set.
    pub fn finish(self) -> Result<()> {
        let whole = self.frames.into_iter().map(|(path, writer)| Ok((path, written(path, writer.complete())?)));
        let last = self.maps.into_iter().map(|(path, file, _)| (path, file)).chain(self.snapshot);
        let last = last.map(|(path, file)| Ok((path, written(path, file.complete())?)));
        let stops = self.stops.map(|(path, file, stops)| Ok((path, written(path, stops.complete(file))?)));
        let tables = self.tables.into_iter().map(|(path, table)| Ok((path, written(path, table.complete())?)));
        let whole = whole.chain(tables).chain(stops).chain(last).collect::<Result<Vec<_>>>()?;
        self.events.map_or(Ok(()), |(path, lines)| written(path, lines.finish()))?;
        whole.into_iter().try_for_each(|(path, publish)| written(path, publish()))
    }
}

fn all_different<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<()> {
    let mut seen = HashSet::new();
    for path in paths {
        if !seen.insert(std::path::absolute(path).unwrap_or_else(|_| path.into())) {
            return Err(Failure::BadInput(format!("two outputs both name {}", path.display())));
        }
    }
    Ok(())
}
